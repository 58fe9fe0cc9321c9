"""Reading what lives have committed: the ledger, trades, events and documents."""

from collections.abc import Collection
from itertools import groupby
from typing import Any, Final, TypeVar

from sqlalchemy import Connection, func, select

from golem.core.events import clade, living, mind, offspring, persona, trading, transactions
from golem.core.events.event import CATALOGUE, Envelope
from golem.core.trading.ledger import Entry, Line
from golem.core.trading.orders import Fill, Order
from golem.store import tables
from golem.store.codec import decode
from golem.store.trades import trades as trades

LEDGER_KIND: Final = "ledger"  # of the audit record that mirrors a ledger entry
TRADE_KIND: Final = "trade"
_EVENT_MODULES: Final = (clade, living, mind, offspring, persona, trading, transactions)  # they fill the catalogue
_T = TypeVar("_T")


def ledger_rows(lineage: str, golem_id: str, entry: Entry) -> list[dict[str, Any]]:
    shared = {"lineage": lineage, "entry": entry.seq, "golem_id": golem_id, "time_s": entry.time_s, "kind": entry.kind}
    return [
        {**shared, "line": line, "order_id": entry.order_id, "account": account, "asset": asset, "amount": str(amount)}
        for line, (account, asset, amount) in enumerate(entry.lines)
    ]


def entries(connection: Connection, lineage: str) -> list[Entry]:
    ledger, fills = tables.ledger, tables.fills
    bodies = {row.entry: row.body for row in connection.execute(select(fills).where(fills.c.lineage == lineage))}
    rows = connection.execute(select(ledger).where(ledger.c.lineage == lineage).order_by(ledger.c.entry, ledger.c.line))
    found = []
    for seq, group in groupby(rows.all(), key=lambda row: row.entry):
        parts = list(group)
        lines = tuple(Line(part.account, part.asset, int(part.amount)) for part in parts)
        fill = decode(Fill, bodies[seq]) if seq in bodies else None
        found.append(Entry(seq, parts[0].time_s, parts[0].kind, lines, parts[0].order_id, fill))
    return found


def events(
    connection: Connection,
    golem_id: str,
    types: Collection[str],
    after: int = 0,
    newest: int | None = None,
    before: int | None = None,
) -> list[Envelope]:
    table = tables.events
    query = select(table).where(table.c.golem_id == golem_id, table.c.sequence > after, table.c.type.in_(types))
    if before is not None:
        query = query.where(table.c.sequence < before)
    rows = connection.execute(query.order_by(table.c.sequence.desc()).limit(newest)).all()
    return [
        Envelope(row.sequence, row.tick, row.time_s, decode(CATALOGUE[row.type], row.payload)) for row in rows[::-1]
    ]


def count_events(connection: Connection, golem_ids: Collection[str], types: Collection[str]) -> int:
    table = tables.events
    query = select(func.count()).where(table.c.golem_id.in_(golem_ids), table.c.type.in_(types))
    return connection.execute(query).scalar_one()


def newest_fills(
    connection: Connection, lineage: str, between_s: tuple[int, int], most: int | None
) -> list[tuple[Order, Fill]]:
    """Oldest first."""
    fills, ledger, orders = tables.fills, tables.ledger, tables.orders
    query = (
        select(orders.c.body, fills.c.body)
        .select_from(fills)
        .join(ledger, (ledger.c.lineage == fills.c.lineage) & (ledger.c.entry == fills.c.entry) & (ledger.c.line == 0))
        .join(orders, orders.c.id == ledger.c.order_id)
        .where(fills.c.lineage == lineage, ledger.c.time_s.between(*between_s))
    )
    rows = connection.execute(query.order_by(fills.c.entry.desc()).limit(most)).all()
    return [(decode(Order, order), decode(Fill, fill)) for order, fill in rows[::-1]]


def document(connection: Connection, golem_id: str, kind: str, record: type[_T]) -> _T | None:
    table = tables.documents
    body = connection.execute(select(table.c.body).where(table.c.golem_id == golem_id, table.c.kind == kind)).scalar()
    return decode(record, body) if body else None


def seal_of(connection: Connection, golem_id: str, kind: str) -> tuple[int, str]:
    """The audit record, and its hash, that a document seals."""
    table = tables.documents
    row = connection.execute(select(table).where(table.c.golem_id == golem_id, table.c.kind == kind)).one()
    return row.audit_seq, row.audit_hash
