"""Why each trade or veto went as it did, put together from a lineage's events, fills and round trips."""

import threading
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Final

from golem.control.inspection import locate
from golem.control.views.event_reader import EventReader
from golem.control.views.reorgs import standing_fills
from golem.core.calendar import iso
from golem.core.events.event import Envelope
from golem.core.events.mind import Decided, RuleFired
from golem.core.events.trading import OrderEnded, OrderPlaced, SignalCut, StakeMoved
from golem.core.mind.rules import combined
from golem.core.money import UNITS, dollars, to_usd
from golem.core.trading.orders import Fill, Side
from golem.core.trading.positions import Trade
from golem.store import records
from golem.store.database import Database

RECALLED_DECISIONS: Final = 3
RECALLED_EPISODES: Final = 2
CACHED_LINEAGES: Final = 4
_LOCK: Final = threading.Lock()
_END_OF_TIME_S: Final = 2**62
_EVENTS: Final = (
    SignalCut.type,
    OrderPlaced.type,
    Decided.type,
    StakeMoved.type,
    OrderEnded.type,
)  # one decision has one of each at most
_FORCED: Final = {
    **dict.fromkeys(("stop-loss", "trailing stop", "take-profit"), "stop"),
    **dict.fromkeys(("lineage loss limit", "health factor", "impermanent loss limit"), "limit"),
    **dict.fromkeys(("settlement: owner kill", "settlement: owner destroy"), "kill"),
    "owner's steer": "steer",
    "terminal phase": "settlement",
}


@dataclass(frozen=True, slots=True)
class Ending:
    """A sale of what one buy bought."""

    time: str
    by: str  # "signal", "stop", "limit", "steer", "kill" or "settlement"
    reason: str
    size: float
    price: float
    pnl_usd: float


@dataclass(slots=True)
class Decision:
    """What was not recorded is None or empty: a plain Golem keeps no reasoning, and a stop needs none."""

    golem_id: str
    tick: int
    time_s: int
    time: str
    side: str | None = None  # None for a signal that was dropped unread
    outcome: str = "skipped"  # or "vetoed", "open", or how its order ended
    by: str = "signal"
    signal: str | None = None
    order_id: str | None = None
    amount: str | None = None
    order_detail: str = ""
    features: dict[str, float | str] = field(default_factory=dict)
    probes: list[str] = field(default_factory=list)
    tier: str | None = None
    thought: str = ""
    rules: tuple[RuleFired, ...] = ()
    wanted_usd: float | None = None
    after_rules_usd: float | None = None
    allowed_usd: float | None = None
    mood: str | None = None
    mood_factor: float = 1.0
    mood_acted: bool = False
    limit: str | None = None
    filled_size: float = 0.0
    fill_price: float | None = None
    endings: list[Ending] = field(default_factory=list)
    similar: list[str] = field(default_factory=list)
    stake: StakeMoved | None = None  # what it lent, put into a range or took back


def decisions(database: Database, name: str, newest: int) -> tuple[list[Decision], bool]:
    """The newest of a lineage's, or of one Golem's, oldest first; and whether there are earlier ones."""
    assembled = _assemble(EventReader(database, name, _EVENTS).read(len(_EVENTS) * (newest + 2)))
    return with_outcomes(database, name, assembled[-newest:], assembled), len(assembled) > newest


def every_decision(database: Database, name: str) -> list[Decision]:
    """Oldest first, without their fills and endings. Asked again, it reads only the events that are new."""
    with database.read() as connection:
        lineage, _ = locate(connection, name)
    with _LOCK:
        reader, told = _told(database, name, lineage.founded_at)
        told += reader.read()
        return _assemble(told)


@lru_cache(CACHED_LINEAGES)
def _told(database: Database, name: str, founded_at: float) -> tuple[EventReader, list[tuple[str, Envelope]]]:
    return EventReader(database, name, _EVENTS), []


def buys_behind(database: Database, name: str, trades: Sequence[Trade]) -> dict[int, tuple[str, str]]:
    """By their time of entry, the id and the reason of the order that opened these round trips."""
    times_s = [trade.entry_s for trade in trades]
    with database.read() as connection:
        lineage, _ = locate(connection, name)
        dealt = standing_fills(connection, lineage, (min(times_s), max(times_s)), None) if trades else []
    return {fill.time_s: (order.id, order.reason) for order, fill in dealt[::-1] if order.side is Side.BUY}


def with_outcomes(
    database: Database, name: str, found: list[Decision], assembled: Sequence[Decision]
) -> list[Decision]:
    """Add to `found` what was filled, and how it was sold. Only the records from the first of them on are read."""
    if not found:
        return found
    with database.read() as connection:
        lineage, _ = locate(connection, name)
        # A stop deals inside the candle that set it off.
        since_s = min(each.time_s for each in found) - lineage.charter.market.candle_s, _END_OF_TIME_S
        dealt = standing_fills(connection, lineage, since_s, None)
        trades = records.trades(connection, lineage.name, between_s=since_s)
    fills: dict[str | None, list[Fill]] = {}
    for order, fill in dealt:
        fills.setdefault(order.id, []).append(fill)
    bought = dict.fromkeys(order.id for order, _ in dealt if order.side is Side.BUY)
    closed = _closed_by_order({order_id: fills[order_id] for order_id in bought}, trades)
    signals = {each.signal for each in assembled if each.side == "sell" and each.tier}
    for decision in found:
        if own := fills.get(decision.order_id):
            units = sum(fill.units for fill in own)
            decision.filled_size = units / UNITS
            decision.fill_price = sum(fill.price * fill.units for fill in own) / (units * UNITS)
        decision.endings = [_ending(trade, signals) for trade in closed.get(decision.order_id, ())]
    return found


def add_similar(database: Database, found: Sequence[Decision]) -> None:
    """To the newest few entries, the earlier episodes that were most like them."""
    from golem.control.views.recall import similar

    for each in [each for each in found if each.side == "buy" and each.mood][-RECALLED_DECISIONS:]:
        episodes = similar(database, each.golem_id, each.features, each.time_s, RECALLED_EPISODES)
        each.similar = [episode.summary for episode in episodes]


def _assemble(events: Iterable[tuple[str, Envelope]]) -> list[Decision]:
    """A cut, its order and its reasoning follow one another, and any of them may be missing."""
    found: list[Decision] = []
    orders: dict[str, Decision] = {}
    newest: dict[str, Decision] = {}  # by side. A stake has one order at a time, and its event names none
    cut_at: tuple[str, int] | None = None  # where the event that goes on from the last cut would be
    for golem_id, envelope in events:
        event, fresh = envelope.event, Decision(golem_id, envelope.tick, envelope.time_s, iso(envelope.time_s))
        cut = found[-1] if cut_at == (golem_id, envelope.sequence) else None
        if isinstance(event, SignalCut):
            fresh.limit, cut_at = event.rule, (golem_id, envelope.sequence + 1)
            if event.wanted_usd:
                fresh.side, fresh.wanted_usd, fresh.allowed_usd = event.action_kind, event.wanted_usd, event.allowed_usd
            if event.permit_id:
                orders[event.permit_id] = fresh
            decision = fresh
        elif isinstance(event, OrderPlaced):
            earlier = orders.get(event.permit_id) or cut  # an older format's cut names no permit
            decision = orders[event.permit_id] = earlier if earlier and earlier.allowed_usd else fresh
            newest[event.name] = decision
            decision.side, decision.order_id, decision.amount = event.name, event.permit_id, event.amount
            decision.signal, decision.features, decision.outcome = event.reason, dict(event.features), "open"
            decision.by = "signal" if Side(event.name).is_entry else _cause(event.reason)
        elif isinstance(event, Decided):
            decision = orders.get(event.order_id or "") or cut or fresh
            _take_reasoning(decision, event)
        else:
            if isinstance(event, StakeMoved) and (moving := newest.get(event.action)):
                moving.stake = event
            if isinstance(event, OrderEnded) and (ended := orders.get(event.permit_id)):
                ended.outcome, ended.order_detail = event.result, event.detail
            continue
        if decision is fresh:
            found.append(fresh)
    return found


def _take_reasoning(decision: Decision, told: Decided) -> None:
    decision.side, decision.signal, decision.by = told.side, told.signal, "signal"
    decision.features, decision.probes = told.features, told.probes
    decision.tier, decision.thought, decision.rules = told.tier, told.thought, told.rules
    if told.side == "buy":
        decision.wanted_usd, decision.after_rules_usd = told.wanted_usd, told.after_rules_usd
        decision.allowed_usd, decision.limit = told.allowed_usd, told.limit or _room(told)
        decision.mood, decision.mood_factor, decision.mood_acted = told.mood, told.mood_factor, told.mood_acted
        if told.wanted_usd and not told.after_rules_usd:
            decision.outcome = "vetoed"


def _room(told: Decided) -> str | None:
    """Rules and mood scale what the cash and the cage would have let through, so no limit is met after them."""
    share = combined(fired.factor for fired in told.rules if fired.standing == "acted")
    if share > 1:
        return None
    share *= told.mood_factor if told.mood_acted else 1.0
    if 0 < told.allowed_usd < told.wanted_usd * share - 0.01:
        return f"the cash and the cage had room for {dollars(told.allowed_usd / share)}, and that is what was scaled"
    return None


def _closed_by_order(buys: dict[str | None, list[Fill]], trades: Iterable[Trade]) -> dict[str | None, list[Trade]]:
    """A round trip carries the time of its lot's first fill. Lots of one moment are sold in the order bought."""
    unsold = {order_id: sum(fill.units - fill.fee_units for fill in own) for order_id, own in buys.items()}
    at: dict[int, list[str | None]] = {}
    for order_id, own in buys.items():
        at.setdefault(own[0].time_s, []).append(order_id)
    closed: dict[str | None, list[Trade]] = {}
    for trade in trades:
        if not trade.stake and (candidates := at.get(trade.entry_s)):
            order_id = next((each for each in candidates if unsold[each] > 0), candidates[-1])
            unsold[order_id] -= trade.units
            closed.setdefault(order_id, []).append(trade)
    return closed


def _ending(trade: Trade, signals: set[str | None]) -> Ending:
    by = "signal" if trade.reason in signals else _cause(trade.reason)
    return Ending(
        iso(trade.exit_s), by, trade.reason, trade.units / UNITS, trade.exit_price / UNITS, to_usd(trade.pnl_micros)
    )


def _cause(reason: str) -> str:
    return _FORCED.get(reason) or ("settlement" if reason.startswith("settlement: ") else "signal")
