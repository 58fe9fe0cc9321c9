"""Drafting a testament. Every sentence is a figure from the Golem's own record."""

from collections.abc import Sequence
from math import sqrt

from golem.core.calendar import DAY_S, iso
from golem.core.death.record import IN_WORDS, Bequest, Cause, Death
from golem.core.death.testament import VERSION, Landmark, Lifetime, SettlementRecord, Testament
from golem.core.life import Life
from golem.core.money import UNITS, dollars, figure, to_usd
from golem.core.mortality.fitness import DOMAIN_WEIGHTS
from golem.core.snapshot.positions import positions_of, stake_type
from golem.core.state import GolemState, profit_micros
from golem.core.tiers import Tier
from golem.core.trading.positions import Trade
from golem.core.trading.stakes import LENT

ENOUGH_TRADES = 3  # to say anything of a regime at all, and then only as a suspicion


def draft(life: Life, death: Death, trades: Sequence[Trade]) -> Testament:
    state, progress, chain = life.state, death.settlement, life.charter.chain
    assert death.budget is not None
    better, worse, chance = _forecasts(state)
    regimes = _regimes(trades)
    return Testament(
        golem_id=state.identity.golem_id,
        cause=death.cause,
        budget_tier=death.budget.tier,
        what_i_learned=_record(trades) + better,
        what_i_got_wrong=_mistakes(trades) + worse,
        what_confused_me=_alarms(state) + chance,
        what_i_never_tested=_untested(state, trades),
        what_killed_me=_killer(state, death),
        what_i_would_change=_changes(state, death, trades),
        what_i_suspect=regimes,
        strongest_causal_edges=[],
        emotional_topology=[],
        successor_advice=_advice(life, death),
        lifetime=_lifetime(state, death, trades),
        settlement=SettlementRecord(
            death.bequest,
            progress.positions_total,
            progress.positions_closed,
            progress.positions_handed_over,
            to_usd(progress.recovered_micros),
            progress.leftovers,
        ),
        version=VERSION,
        landmark_trades=_landmarks(trades),
        network=life.charter.network,
        real_money=chain is not None and chain.network.real_money,
        gas_usd=to_usd(state.meter.gas_real),
    )


def _landmarks(trades: Sequence[Trade]) -> list[Landmark]:
    by_gain = sorted(trades, key=lambda trade: trade.pnl_micros)
    return [
        Landmark(
            which,
            iso(trade.entry_s),
            trade.entry_price / UNITS,
            iso(trade.exit_s),
            trade.exit_price / UNITS,
            to_usd(trade.pnl_micros),
            trade.reason,
            stake_type(trade),
        )
        for which, trade in zip(("first", "best", "worst"), [*trades[:1], *by_gain[-1:], *by_gain[:1]], strict=False)
    ]


def _usd(micros: int) -> str:
    return dollars(to_usd(micros))


def _told(trade: Trade) -> str:
    bought, sold = figure(trade.entry_price / UNITS), figure(trade.exit_price / UNITS)
    day = iso(trade.entry_s)[:10]
    if trade.stake == LENT:
        deal = f"lent on {day}, took it back on {iso(trade.exit_s)[:10]}"
    elif trade.stake:
        deal = f"opened a range at {bought} on {day}, closed it at {sold}"
    else:
        deal = f"bought at {bought} on {day}, sold at {sold}"
    return f"{deal} ({trade.reason}), {_usd(trade.pnl_micros)}"


def _record(trades: Sequence[Trade]) -> list[str]:
    if not trades:
        return []
    wins, best = sum(trade.pnl_micros > 0 for trade in trades), max(trades, key=lambda trade: trade.pnl_micros)
    total = _usd(sum(trade.pnl_micros for trade in trades))
    lines = [f"{wins} of my {len(trades)} round trips gained, and together they came to {total} after fees."]
    lines.append(f"My first trade: {_told(trades[0])}.")
    return [*lines, f"My best trade: {_told(best)}."] if best.pnl_micros > 0 and best is not trades[0] else lines


def _mistakes(trades: Sequence[Trade]) -> list[str]:
    losses = [trade for trade in trades if trade.pnl_micros < 0]
    if not losses:
        return []
    lines = [f"My worst trade: {_told(min(losses, key=lambda trade: trade.pnl_micros))}."]
    if stopped := [trade for trade in losses if "stop" in trade.reason]:
        lost = _usd(-sum(trade.pnl_micros for trade in stopped))
        lines.append(f"Stops ended {len(stopped)} of my trades, at a loss of {lost}.")
    return lines


def _forecasts(state: GolemState) -> tuple[list[str], list[str], list[str]]:
    """The domains where its forecasts beat a coin, lost to one, or could not be told from one."""
    better: list[str] = []
    worse: list[str] = []
    chance: list[str] = []
    for name, domain in state.vitality.fitness.domains.items():
        sigmas = (2 * domain.hits - domain.scored) / sqrt(domain.scored)
        share = domain.hits / domain.scored
        fact = f"I was right about the {name.replace('_', ' ')} in {share:.0%} of {domain.scored:,} forecasts"
        if abs(sigmas) < 2:
            chance.append(f"{fact}, which I cannot tell from a coin.")
        else:
            (better if sigmas > 0 else worse).append(f"{fact}: {'more' if sigmas > 0 else 'less'} often than chance.")
    return better, worse, chance


def _alarms(state: GolemState) -> list[str]:
    heart = state.heartbeat
    loudest = sorted(heart.firings_by_probe.items(), key=lambda item: (-item[1], item[0]))[:3]
    return [f"My {probe} probe fired on {count:,} of {heart.tick:,} ticks." for probe, count in loudest]


def _untested(state: GolemState, trades: Sequence[Trade]) -> list[str]:
    lines = [] if trades else ["I closed no trade, so I cannot say whether my strategy pays."]
    if unseen := [name.replace("_", " ") for name in DOMAIN_WEIGHTS if name not in state.vitality.fitness.domains]:
        lines.append(f"I never scored a forecast of {', '.join(unseen)}.")
    untraded = [t for t in ("calm", "normal", "volatile") if not any(trade.regime.startswith(t) for trade in trades)]
    if trades and untraded:
        lines.append(f"None of my trades began in a {' or '.join(untraded)} market.")
    return lines


def _killer(state: GolemState, death: Death) -> list[str]:
    clocks = state.vitality
    lines = [
        f"I died after {clocks.lived_s / DAY_S:.1f} days: {IN_WORDS[death.cause]}.",
        f"My vitality was {death.final_vitality:.2f}, with {clocks.econ:.0%} of my credit left "
        f"and {clocks.fitness.value:.0%} of my recent forecasts right.",
    ]
    return [*lines, death.detail] if death.detail else lines


def _changes(state: GolemState, death: Death, trades: Sequence[Trade]) -> list[str]:
    lines = []
    fees, pnl = sum(trade.fee_micros for trade in trades), sum(trade.pnl_micros for trade in trades)
    if fees and fees > abs(pnl) / 2:
        lines.append(f"I would trade less often: fees took {_usd(fees)}, against a result of {_usd(pnl)}.")
    if (gas := state.meter.gas_real) > 0 and trades and gas > abs(pnl) / 2:
        lines.append(f"I would send fewer transactions: gas took {_usd(gas)}, against a result of {_usd(pnl)}.")
    if death.cause is Cause.CREDIT_EXHAUSTION and state.meter.spent:
        cost, micros = max(state.meter.spent.items(), key=lambda item: item[1])
        lines.append(f"I would ask for more credit: {cost} alone took {_usd(micros)} of it.")
    return lines


def _regimes(trades: Sequence[Trade]) -> list[str]:
    groups: dict[str, list[int]] = {}
    for trade in trades:
        if trade.regime:
            groups.setdefault(trade.regime, []).append(trade.pnl_micros)
    ranked = sorted((sum(pnls), name, len(pnls)) for name, pnls in groups.items() if len(pnls) >= ENOUGH_TRADES)
    notable = [group for group in ranked[:1] if group[0] < 0] + [group for group in ranked[-1:] if group[0] > 0]
    return [
        f"Entries in a {name} market may {'pay' if pnl > 0 else 'lose'}: my {count} came to {_usd(pnl)}. Untested."
        for pnl, name, count in notable
    ]


def _advice(life: Life, death: Death) -> list[str]:
    estate = life.state.estate
    lines = []
    if death.bequest is Bequest.SUCCESSOR:
        lines += [f"You take over {held.words}." for held in positions_of(life.charter, estate)]
    if death.respawns and (skipped := estate.performance.skipped):
        reason, count = max(skipped.items(), key=lambda item: item[1])
        lines.append(f"Our commonest reason to skip a signal, {count} times so far: {reason}.")
    return lines


def _lifetime(state: GolemState, death: Death, trades: Sequence[Trade]) -> Lifetime:
    return Lifetime(
        born=iso(state.identity.born_s),
        died=iso(death.time_s),
        ticks=death.tick,
        trades=len(trades),
        wins=sum(trade.pnl_micros > 0 for trade in trades),
        pnl_usd=to_usd(profit_micros(state.estate) - state.opening_profit_micros),
        fees_usd=to_usd(sum(trade.fee_micros for trade in trades)),
        credit_spent_usd=to_usd(state.meter.total),
        real_cost_usd=to_usd(state.meter.real),
        peak_fitness=state.vitality.fitness.peak,
        final_fitness=state.vitality.fitness.value,
        final_vitality=death.final_vitality,
        ticks_by_tier={tier.name: state.heartbeat.ticks_by_tier[tier] for tier in Tier},
    )
