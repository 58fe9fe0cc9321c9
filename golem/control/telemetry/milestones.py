"""The six events. Each property is a number, or a word from a list that no owner writes."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Final

from sqlalchemy import Connection, select

from golem.control.telemetry.sink import Properties
from golem.core.buckets import bucket, signed_bucket
from golem.core.calendar import DAY_S, HOUR_S
from golem.core.charter import Charter
from golem.core.death.record import Cause
from golem.core.events.living import StageExited
from golem.core.money import to_usd
from golem.core.payloads import Stage
from golem.core.snapshot.outline import mode_of, strategy_type
from golem.core.state import GolemState, golem_id_of, profit_micros
from golem.core.trading.orders import Side
from golem.store import lineages, records
from golem.store.lineages import Lineage
from golem.store.tables import ledger

_ROUNDING: Final = 1e-9  # of growth, which is a float
_NETWORKS: Final = {8453: "base", 84532: "base-sepolia", 31337: "anvil"}  # any other is named by its owner


@dataclass(slots=True)
class Told:
    """How far a lineage's story has been told."""

    firsts: list[str] = field(default_factory=list)
    deaths: int = 0
    ended: bool = False


@dataclass(frozen=True, slots=True)
class Milestone:
    event: str
    wallet: str | None  # None if it died before it had one
    generation: int
    properties: Properties


def news(connection: Connection, lineage: Lineage, told: Told) -> list[Milestone]:
    """What has not been told, which is then marked in `told`."""
    newest = lineages.golem(connection, lineage.newest_id).state
    found = [
        Milestone(event, newest.estate.wallet, 0, describe(connection, lineage.charter, newest))
        for event, is_reached, describe in _FIRSTS
        if event not in told.firsts and is_reached(newest)
    ]
    told.firsts += [milestone.event for milestone in found]
    deaths = newest.identity.generation + (newest.stage is Stage.DEAD)
    for generation in range(told.deaths, deaths):
        found += _last_things(lineages.golem(connection, golem_id_of(lineage.name, generation)).state)
    told.deaths, told.ended = deaths, lineage.ended
    return found


def _is_set_up(state: GolemState) -> bool:
    failed = state.stage is Stage.PROVISIONING or state.provision.error is not None
    return state.identity.generation > 0 or (not failed and state.heartbeat.interval_s > 0)


def _has_traded(state: GolemState) -> bool:
    estate = state.estate
    return bool(estate.performance.buys or estate.book.stakes or state.counters.trades)


def _has_gained(state: GolemState) -> bool:
    """The peak remembers a gain that came and went between two looks."""
    return _has_traded(state) and state.estate.performance.peak > 1 + _ROUNDING


def _created(connection: Connection, charter: Charter, _: GolemState) -> Properties:
    exits = (each.event for each in records.events(connection, golem_id_of(charter.name, 0), [StageExited.type]))
    took_s = next((e.duration for e in exits if isinstance(e, StageExited) and e.phase == Stage.PROVISIONING), None)
    return {
        "mode": mode_of(charter).value,
        "network": _network(charter),
        "used_template": not charter.strategy.sources,
        "custody_mode": charter.chain.custody.value if charter.chain else "none",
        # A replay's clock stands still while it is set up.
        "total_time_ms": None if took_s is None or charter.market.is_replay else took_s * 1000,
    }


def _network(charter: Charter) -> str:
    return _NETWORKS.get(charter.chain.network.chain_id, "other") if charter.chain else "paper"


def _funded(_: Connection, charter: Charter, __: GolemState) -> Properties:
    return {"amount_bucket": bucket(to_usd(charter.capital_micros))}


def _first_trade(connection: Connection, charter: Charter, _: GolemState) -> Properties:
    fills = select(ledger.c.kind, ledger.c.time_s).where(ledger.c.lineage == charter.name, ledger.c.kind.in_(Side))
    side, time_s = connection.execute(fills.order_by(ledger.c.entry).limit(1)).one()
    since_ms = max(0, time_s - charter.market.start_s) * 1000
    return {"trade_type": side, "protocol": _network(charter), "time_since_creation_ms": since_ms}


def _profitable(connection: Connection, charter: Charter, state: GolemState) -> Properties:
    """A fast replay may be years past its first gain, and then its closed trades tell when that was."""
    trades = records.trades(connection, charter.name)
    totals = accumulate(trade.pnl_micros for trade in trades)
    time_s = next((t.exit_s for t, total in zip(trades, totals, strict=True) if total > 0), state.estate.now_s)
    days = round((time_s - charter.market.start_s) / DAY_S, 1)
    return {"days_to_profitability": days, "strategy_type": strategy_type(charter)}


def _last_things(state: GolemState) -> Iterator[Milestone]:
    assert state.death is not None
    death, who = state.death, (state.estate.wallet, state.identity.generation)
    lived: Properties = {"lifetime_hours": round(state.vitality.lived_s / HOUR_S, 1)}
    insights = max(0, state.mind.counts.get("entries", 0) - state.mind.inherited)
    yield Milestone("golem_death", *who, lived | {"death_cause": death.cause.value, "insights_generated": insights})
    if death.cause is Cause.OWNER_DESTROY:
        pnl, closed = signed_bucket(to_usd(profit_micros(state.estate))), death.settlement.positions_closed
        yield Milestone("golem_destroyed", *who, lived | {"net_pnl_bucket": pnl, "positions_closed": closed})


_FIRSTS: Final = (
    ("golem_created", _is_set_up, _created),
    ("golem_funded", _is_set_up, _funded),
    ("golem_first_trade", _has_traded, _first_trade),
    ("golem_profitable", _has_gained, _profitable),
)
