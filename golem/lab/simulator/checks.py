"""What must hold once a simulated lineage has ended, whatever happened on the way."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

from sqlalchemy import Connection, func, select

from golem.core.calendar import DAY_S
from golem.core.charter import Charter
from golem.core.mind.grimoire import Grimoire
from golem.core.money import CASH, UNITS, to_micros
from golem.core.mortality.costs import upkeep_micros
from golem.core.state import GolemState
from golem.core.tiers import Tier
from golem.core.trading.ledger import CAPITAL, Entry, balances_of, digest
from golem.core.trading.orders import Order, Report, Side
from golem.core.windows import Windows
from golem.lab.simulator.mind_checks import contents, dream_violations
from golem.reasoners.offline import LIFE_REVIEW_MICROS, PRICES_MICROS
from golem.store import lineages, memories, records, tables
from golem.store.audit import audit
from golem.store.codec import decode


@dataclass(frozen=True, slots=True)
class Remains:
    charter: Charter
    states: list[GolemState]
    entries: list[Entry]
    orders: dict[str, Order]
    reports: dict[str, Report]  # the venue's own, by order
    wallet: dict[str, int]
    grimoires: list[Grimoire]

    @classmethod
    def of(cls, connection: Connection, charter: Charter) -> "Remains":
        requests = connection.execute(select(tables.paper_requests))
        golems = lineages.generations(connection, charter.name)
        return cls(
            charter,
            [golem.state for golem in golems],
            records.entries(connection, charter.name),
            {row.id: decode(Order, row.body) for row in connection.execute(select(tables.orders))},
            {
                row.request_id: decode(Report, row.report)
                for row in requests
                if not row.request_id.startswith("transfer")
            },
            json.loads(connection.execute(select(tables.paper_wallets.c.balances)).scalar() or "{}"),
            [memories.load_grimoire(connection, golem.head.golem_id) for golem in golems],
        )


def violations(connection: Connection, remains: Remains) -> Iterator[str]:
    yield from _orders(remains)
    yield from _positions(remains)
    yield from _credit(remains)
    yield from _cage(remains)
    yield from _candles(remains)
    yield from dream_violations(remains.grimoires)
    yield from _records(connection, remains)
    yield from (f"audit: {problem}" for problem in audit(connection, remains.charter.name).problems)


def differences(remains: Remains, entries: list[Entry], generations: list[Windows]) -> Iterator[str]:
    """From the same lineage, undisturbed."""
    if digest(remains.entries) != digest(entries):
        yield "the digest is not that of an undisturbed life"
    if [*map(contents, remains.grimoires)] != [contents(windows.grimoire) for windows in generations]:
        yield "the Grimoire is not that of an undisturbed life"


def _orders(remains: Remains) -> Iterator[str]:
    last = remains.states[-1]
    assert last.death is not None
    told = " ".join(left.why for left in last.death.settlement.failed)
    unsettled = {open_.order.id for open_ in last.estate.book.orders}
    yield from (
        f"order {order_id} is still open, and nobody was told" for order_id in unsettled if order_id not in told
    )
    for order_id in sorted((remains.orders.keys() | remains.reports.keys()) - unsettled):
        order, report = remains.orders.get(order_id), remains.reports.get(order_id)
        if order is None or report is None or not report.status.is_final:
            yield f"order {order_id} was forgotten: the venue and the books do not both hold its end"
            continue
        if tuple(entry.fill for entry in remains.entries if entry.order_id == order_id) != report.fills:
            yield f"order {order_id} is not booked as the venue filled it"
        used = sum(fill.micros + fill.fee_micros if order.side is Side.BUY else fill.units for fill in report.fills)
        if used > order.amount:
            yield f"order {order_id} was filled more than once"


def _positions(remains: Remains) -> Iterator[str]:
    for state, heir in zip(remains.states, [*remains.states[1:], None], strict=True):
        death, book = state.death, state.estate.book
        assert death is not None
        listed = sum(
            int(Fraction(left.size) * UNITS) for left in death.settlement.leftovers if left.what in ("position", "dust")
        )
        held = sum(position.units for position in book.positions.values())
        if death.bequest == "successor" and heir is None:
            yield f"{state.identity.golem_id} handed its positions to nobody"
        elif death.bequest != "successor" and held != listed:
            yield f"{state.identity.golem_id} died holding {held / UNITS}, and listed {listed / UNITS}"
    book = remains.states[-1].estate.book
    wallet = {asset: amount for asset, amount in remains.wallet.items() if amount}
    if not book.pending_ids and wallet != balances_of(CAPITAL, remains.entries):
        yield f"the venue holds {wallet}, which is not what the ledger says"


def _credit(remains: Remains) -> Iterator[str]:
    for state, grimoire in zip(remains.states, remains.grimoires, strict=True):
        golem_id, spent, tiers = state.identity.golem_id, state.meter.spent, state.heartbeat.ticks_by_tier
        review = spent.get("inference", 0) - sum(tiers[tier] * PRICES_MICROS[tier] for tier in Tier)
        review -= sum(dream.spent_micros for dream in grimoire.dreams)
        # What a model cost is checked against its server's own bill. The miner's pay is not kept apart.
        is_priced = not (state.mind.counsel.calls or state.meter.real or state.mind.mined)
        if sum(tiers) != state.heartbeat.tick or (is_priced and review not in (0, 2_000, 4_000, LIFE_REVIEW_MICROS)):
            yield f"{golem_id} was not charged exactly once for each tick's thought"
        owed, paid = upkeep_micros(0, state.vitality.lived_s)[0], spent.get("compute", 0)
        if paid > owed or (paid < owed and state.vitality.econ > 0):
            yield f"{golem_id} paid {paid} for compute, and owed {owed}"
    for cost in ("compute", "insurance", "inference", "phages", "replicants"):
        metered = sum(state.meter.spent.get(cost, 0) for state in remains.states)
        if balances_of(cost, remains.entries).get(CASH, 0) != metered:
            yield f"the ledger's {cost} is not what was metered"


def _cage(remains: Remains) -> Iterator[str]:
    limits = remains.charter.limits
    assert limits.max_trade_usd is not None and limits.max_trades_per_day is not None
    filled = {order_id for order_id, report in remains.reports.items() if report.fills}
    buys = [order for order in remains.orders.values() if order.side is Side.BUY and order.id in filled]
    for order in buys:
        that_day = sum(order.placed_s - DAY_S < other.placed_s <= order.placed_s for other in buys)
        if order.amount > to_micros(limits.max_trade_usd) or that_day > limits.max_trades_per_day:
            yield f"order {order.id} broke the cage"


def _candles(remains: Remains) -> Iterator[str]:
    market, estate = remains.charter.market, remains.states[-1].estate
    if estate.last_candle_s is not None:
        earliest_s = market.start_s - (0 if market.is_replay else 5 * market.candle_s)
        there_were = (estate.last_candle_s - earliest_s) // market.candle_s + 1
        if estate.performance.candles > there_were or (market.is_replay and estate.performance.candles < there_were):
            yield f"it read {estate.performance.candles} candles of {there_were}"
        if estate.last_candle_s + market.candle_s > estate.now_s:
            yield "it read a candle that had not closed"


def _records(connection: Connection, remains: Remains) -> Iterator[str]:
    events, commands = tables.events, tables.commands
    counts = select(events.c.golem_id, func.count(), func.max(events.c.sequence)).group_by(events.c.golem_id)
    stored = {golem_id: (count, last) for golem_id, count, last in connection.execute(counts)}
    for state in remains.states:
        if stored.get(state.identity.golem_id) != (state.seq, state.seq):
            yield f"the events of {state.identity.golem_id} have a gap"
    told = connection.execute(select(events.c.payload).where(events.c.type == "owner.command")).scalars()
    applied = [json.loads(payload)["request_id"] for payload in told]
    for row in connection.execute(select(commands)).all():
        if row.accepted is None or applied.count(row.request_id) not in ((1,) if row.accepted else (0, 1)):
            yield f"command {row.request_id} was not answered exactly once"
