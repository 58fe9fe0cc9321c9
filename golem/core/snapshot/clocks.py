"""The vitality and economic components of a snapshot."""

from math import exp

from golem.core.charter import Charter
from golem.core.death.record import Cause
from golem.core.money import MICROS, UNITS, to_usd
from golem.core.mortality import chance, costs, credit
from golem.core.mortality.burn import SHORTEST_GAS_SPAN_S as SHORTEST_GAS_SPAN_S
from golem.core.mortality.burn import gas_micros_per_hour, projected_life_hours
from golem.core.mortality.fitness import DOMAIN_WEIGHTS
from golem.core.mortality.respawning import mortality_mode as mortality_mode
from golem.core.mortality.vitality import AGE_UNIT_S, FULL_AGE, Phase
from golem.core.offspring.tally import phage_tally, replicant_tally
from golem.core.payloads import Stage
from golem.core.snapshot import components, details
from golem.core.state import GolemState
from golem.core.windows import Windows

NEWBORN_TICKS = 100


def vitality_of(charter: Charter, state: GolemState, windows: Windows, pnl_24h: float) -> components.Vitality:
    clocks = state.vitality
    return components.Vitality(
        composite=clocks.composite,
        phase=clocks.phase.label,
        ticks_in_phase=state.heartbeat.tick - clocks.phase_since_tick,
        previous_phase=None if clocks.previous_phase is None else clocks.previous_phase.label,
        projected_life_hours=projected_life_hours(state),
        survival_pressure=1 - clocks.composite,
        bardo=_bardo(state),
        mortality=mortality_mode(charter, state),
        economic=clocks.econ,
        epistemic=clocks.fitness.value,
        age_factor=min(1.0, clocks.lived_s / AGE_UNIT_S / FULL_AGE),
        age_seconds=clocks.lived_s,
        epistemic_detail=_epistemic(state, windows),
        stochastic_detail=_stochastic(charter, state),
        economic_detail=_economy(charter, state, pnl_24h),
    )


def economic_of(charter: Charter, state: GolemState) -> components.Economic:
    daily = state.estate.daily
    return components.Economic(
        projected_ttl_hours=projected_life_hours(state),
        balance_usdc=to_usd(state.credit.balance),
        burn_rate_per_hour=_burn_rate(charter, state).total_per_hour,
        partitions=_partitions(charter, state),
        cost_cap_state=daily.state,
        daily_accumulator=to_usd(daily.micros),
        daily_remaining=to_usd(max(0, charter.daily_cap_micros - daily.micros)),
        spent_usdc=to_usd(state.meter.total),
        replicants=replicant_tally([state]),
        phages=phage_tally([state]),
        real_cost_usdc=to_usd(state.meter.real),
        gas=gas_of(charter, state),
    )


def gas_of(charter: Charter, state: GolemState) -> details.Gas | None:
    if charter.chain is None:
        return None
    known, price = state.estate.chain, state.estate.price
    tank = None if known is None or known.block is None else max(0, known.gas_wei) / UNITS
    worth = None if tank is None or price is None else round(tank * price, 6)
    return details.Gas(to_usd(state.meter.gas_real), tank, worth, charter.chain.network.real_money)


def _bardo(state: GolemState) -> str:
    if state.stage is Stage.PROVISIONING:
        return "birth"
    if state.death:
        return "becoming" if state.stage is Stage.DEAD else "dharmata"
    if state.vitality.phase <= Phase.CONSERVATION:
        return "dying"
    return "dream" if state.heartbeat.tick < NEWBORN_TICKS else "meditation"


def _epistemic(state: GolemState, windows: Windows) -> details.Epistemic:
    fitness, past = state.vitality.fitness, windows.fitness.points
    died_of_it = state.death is not None and state.death.cause is Cause.EPISTEMIC_SENESCENCE
    return details.Epistemic(
        fitness=fitness.value,
        fitness_trend=fitness.value - past[0] if past else 0.0,
        domain_fitness={name: seen.fitness if (seen := fitness.domains.get(name)) else None for name in DOMAIN_WEIGHTS},
        ticks_below_threshold=fitness.ticks_below,
        senescent=fitness.stage >= 2,
        senescence_stage=3 if died_of_it else fitness.stage,
        peak_fitness=fitness.peak,
        peak_fitness_tick=fitness.peak_tick,
    )


def _stochastic(charter: Charter, state: GolemState) -> details.Stochastic:
    clocks, terms, interval_s = state.vitality, charter.mortality, state.heartbeat.interval_s
    remaining = None
    if interval_s and not terms.immortal and not state.death:
        remaining = chance.median_remaining_s(clocks.lived_s, clocks.fitness.value, terms.base_hazard) // interval_s
    return details.Stochastic(
        tick_number=state.heartbeat.tick,
        current_hazard=chance.hazard(clocks.lived_s / AGE_UNIT_S, clocks.fitness.value, terms.base_hazard),
        survival_probability=exp(-clocks.hazard_exposure),
        survived=state.death is None or state.death.cause is not Cause.STOCHASTIC,
        estimated_median_remaining_ticks=remaining,
        last_roll=clocks.last_roll,
    )


def _burn_rate(charter: Charter, state: GolemState) -> details.BurnRate:
    clocks, metered = state.vitality, charter.mortality.metered
    if clocks.phase <= Phase.CONSERVATION:
        profile = "conservation" if clocks.phase is Phase.CONSERVATION else "declining"
    elif clocks.previous_phase is not None and clocks.previous_phase <= Phase.CONSERVATION:
        profile = "recovery"
    else:
        profile = "volatile" if state.estate.senses.regime.volatility_quintile >= 4 else "ranging"
    compute, insurance = (
        metered * costs.COMPUTE_MICROS_PER_HOUR / MICROS,
        metered * costs.INSURANCE_MICROS_PER_HOUR / MICROS,
    )
    inference = state.meter.inference_per_hour / MICROS
    gas = gas_micros_per_hour(state) / MICROS
    return details.BurnRate(compute, inference, insurance, compute + inference + insurance + gas, profile, gas)


def _partitions(charter: Charter, state: GolemState) -> dict[str, details.Partition]:
    return {
        name: details.Partition(to_usd(part.spent + part.remaining), to_usd(part.spent), to_usd(part.remaining))
        for name, part in state.credit.partitions.items()
        if charter.mortality.metered
    }


def _economy(charter: Charter, state: GolemState, pnl_24h: float) -> details.Economy:
    burn, revenue = _burn_rate(charter, state), pnl_24h / 24
    ratio = revenue / burn.total_per_hour if burn.total_per_hour else None
    pays_its_way = ratio is not None and ratio >= 1
    return details.Economy(
        remaining_usdc=to_usd(state.credit.balance),
        burn_rate=burn,
        partitions=_partitions(charter, state),
        reserve=details.Reserve(
            total_usdc=to_usd(state.credit.reserve),
            settle=to_usd(credit.settle_micros(len(state.estate.book.held_assets))),
            life_review=to_usd(credit.LIFE_REVIEW_MICROS),
            legacy=to_usd(credit.LEGACY_MICROS),
            locked=state.credit.locked,
        ),
        net_income_rate_24h=revenue - burn.total_per_hour,
        sustainability=details.Sustainability(
            revenue, burn.total_per_hour, ratio, 0 if pays_its_way else None, pays_its_way
        ),
    )
