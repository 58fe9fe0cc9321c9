"""Building a snapshot. It is worked out when someone looks, so a tick pays nothing for it."""

from collections.abc import Sequence
from typing import Final

from golem.core.calendar import iso
from golem.core.charter import Charter
from golem.core.death.testament import SECTIONS
from golem.core.heartbeat.escalation import CACHE_HIT
from golem.core.heartbeat.freshness import data_age_s
from golem.core.heartbeat.machine import SHOWN_AS
from golem.core.money import to_usd
from golem.core.payloads import Stage
from golem.core.snapshot import components, details, sleeping, thinking
from golem.core.snapshot.clocks import economic_of, vitality_of
from golem.core.snapshot.money import performance_of
from golem.core.snapshot.outline import mode_of, strategy_type
from golem.core.state import GolemState
from golem.core.tiers import Severity, Tier
from golem.core.trading.positions import Trade
from golem.core.windows import Windows

SHELVES: Final = ("entries", "borrowed", "dreams")  # all that a snapshot reads of the Grimoire


def snapshot_of(
    charter: Charter, state: GolemState, windows: Windows, recent: Sequence[Trade], grimoire_bytes: int = 0
) -> components.Snapshot:
    """`recent` holds the lineage's round trips of the last 30 days."""
    performance, economic = performance_of(charter, state, windows, recent), economic_of(charter, state)
    grimoire = windows.grimoire
    return components.Snapshot(
        seq=state.seq,
        tick=state.heartbeat.tick,
        timestamp=iso(state.estate.now_s),
        lifecycle=state.stage,
        identity=_identity(charter, state),
        heartbeat=_heartbeat(charter, state, windows, economic),
        vitality=vitality_of(charter, state, windows, performance.pnl_24h),
        mood=thinking.mood_of(state),
        dream=sleeping.dream_of(charter, state, grimoire),
        hypnagogia=sleeping.hypnagogia_of(state, grimoire),
        cognition=thinking.cognition_of(charter, state, grimoire),
        performance=performance,
        memory=thinking.memory_of(state, grimoire, grimoire_bytes),
        economic=economic,
        death=_death(state),
    )


def _identity(charter: Charter, state: GolemState) -> components.Identity:
    terms = charter.chain
    return (components.ChainIdentity if terms else components.Identity)(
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
        strategy_type=strategy_type(charter),
        mode=mode_of(charter),
        owner_address=terms.owner if terms else None,
        custody=terms.custody if terms else None,
        chain_id=terms.network.chain_id if terms else None,
    )


def _heartbeat(
    charter: Charter, state: GolemState, windows: Windows, economic: components.Economic
) -> components.Heartbeat:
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
        escalation=details.Escalation(
            severity,
            fired,
            tier.name,
            heart.escalation.reason,
            heart.thought,
            thinking.recalled(state),
            thinking.applicable(state, windows),
        ),
        ticks_by_tier={each.name: heart.ticks_by_tier[each] for each in Tier},
        data_age_seconds=data_age_s(state.estate, charter.market.candle_s),
        data_stale=state.estate.feed_stale,
        data_trouble=state.estate.feed_trouble,
        dream_sub_phase=sleeping.sub_phase(state),
        cache_hit=heart.escalation == CACHE_HIT,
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
