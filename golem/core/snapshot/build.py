"""Building a snapshot. It is worked out when someone looks, so a tick pays nothing for it."""

from collections.abc import Sequence

from golem.core.calendar import iso
from golem.core.charter import Charter
from golem.core.death.testament import SECTIONS
from golem.core.heartbeat.guard import data_age_s
from golem.core.heartbeat.machine import SHOWN_AS
from golem.core.money import to_usd
from golem.core.payloads import Stage
from golem.core.snapshot import components, details, mind
from golem.core.snapshot.clocks import economic_of, vitality_of
from golem.core.snapshot.money import performance_of
from golem.core.state import GolemState
from golem.core.tiers import Severity, Tier
from golem.core.trading.positions import Trade
from golem.core.windows import Windows


def snapshot_of(charter: Charter, state: GolemState, windows: Windows, recent: Sequence[Trade]) -> components.Snapshot:
    """`recent` holds the lineage's round trips of the last 30 days."""
    performance, economic = performance_of(charter, state, windows, recent), economic_of(charter, state)
    regime, now = state.estate.senses.regime, iso(state.estate.now_s)
    tag = details.Regime(
        regime.volatility_quintile,
        regime.trend_direction,
        regime.gas_price_level,
        regime.liquidity_condition,
        now,
    )
    return components.Snapshot(
        seq=state.seq,
        tick=state.heartbeat.tick,
        timestamp=now,
        lifecycle=state.stage,
        identity=_identity(charter, state),
        heartbeat=_heartbeat(charter, state, economic),
        vitality=vitality_of(charter, state, windows, performance.pnl_24h),
        dream=mind.Dream("dying" if state.death else "dreaming" if state.stage is Stage.DREAMING else "waking"),
        cognition=mind.Cognition(None if charter.plain else tag),
        performance=performance,
        economic=economic,
        death=_death(state),
    )


def _identity(charter: Charter, state: GolemState) -> components.Identity:
    return components.Identity(
        golem_id=state.identity.golem_id,
        name=charter.name,
        wallet_address=state.estate.wallet,
        erc8004_id=state.identity.registry_id,
        lineage_id=charter.name,
        generation_number=state.identity.generation,
        strategy_family=charter.strategy.name,
        disposition=charter.disposition,
        created_at=iso(state.identity.born_s),
        chains=[charter.network],
        market=charter.market.label,
    )


def _heartbeat(charter: Charter, state: GolemState, economic: components.Economic) -> components.Heartbeat:
    heart, tier = state.heartbeat, state.heartbeat.escalation.tier
    severity = max((firing.severity for firing in heart.firings), default=Severity.NONE).name.lower()
    fired = [firing.probe for firing in heart.firings]
    return components.Heartbeat(
        phase=SHOWN_AS[heart.beat],
        tick_number=heart.tick,
        tick_interval_seconds=heart.interval_s,
        last_tick_at=None if heart.last_tick_s is None else iso(heart.last_tick_s),
        tier=tier.name,
        suppressed=tier is Tier.T0,
        tick_cost_usdc=to_usd(heart.cost_micros),
        daily_cost_usdc=economic.daily_accumulator,
        daily_cost_remaining_usdc=economic.daily_remaining,
        cost_cap_state=economic.cost_cap_state,
        last_tick_duration_ms=heart.duration_ms,
        probes=heart.firings,
        escalation=details.Escalation(severity, fired, tier.name, heart.escalation.reason, heart.thought),
        ticks_by_tier={each.name: heart.ticks_by_tier[each] for each in Tier},
        data_age_seconds=data_age_s(state.estate, charter.market.candle_s),
        data_stale=state.estate.feed_stale,
        data_trouble=state.estate.feed_trouble,
    )


def _death(state: GolemState) -> components.Death:
    if (death := state.death) is None:
        return components.Death()
    progress, dying = death.settlement, state.stage is Stage.TERMINAL
    return components.Death(
        protocol_active=dying,
        phase=death.phase if dying else None,
        cause=death.cause,
        started_at_tick=death.tick,
        successor_id=death.successor_id,
        settlement_progress=components.SettlementProgress(
            progress.positions_total,
            progress.positions_closed,
            progress.positions_handed_over,
            to_usd(progress.recovered_micros),
            progress.failed,
        ),
        testament_progress=components.TestamentProgress(
            len(SECTIONS) if death.testament_checksum else 0, len(SECTIONS)
        ),
    )
