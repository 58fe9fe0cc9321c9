"""Leaving out what a reorg took back. The ledger keeps such an entry, and its mirror image after it."""

from collections import Counter
from collections.abc import Iterable

from sqlalchemy import Connection, select

from golem.core.trading.ledger import REORG, Entry
from golem.core.trading.orders import Fill, Order, Side
from golem.store import records
from golem.store.lineages import Lineage
from golem.store.tables import ledger

_DEALS = frozenset(Side)


def standing(entries: Iterable[Entry]) -> list[Entry]:
    """Without the deals that were undone, and without the entries that undid them."""
    kept: dict[int, Entry] = {}
    newest: dict[str | None, int] = {}  # the deal of each order
    for entry in entries:
        if entry.kind == REORG and entry.order_id in newest:
            del kept[newest.pop(entry.order_id)]
            continue
        kept[entry.seq] = entry
        if entry.kind in _DEALS:
            newest[entry.order_id] = entry.seq
    return list(kept.values())


def standing_fills(
    connection: Connection, lineage: Lineage, between_s: tuple[int, int], most: int | None
) -> list[tuple[Order, Fill]]:
    """The newest, oldest first."""
    undone = _undone(connection, lineage.name) if lineage.charter.chain else Counter()
    found = []
    for order, fill in records.newest_fills(connection, lineage.name, between_s, most and most + undone.total()):
        if undone[order.id, fill.time_s]:
            undone[order.id, fill.time_s] -= 1
        else:
            found.append((order, fill))
    return found[-most:] if most else found


def _undone(connection: Connection, name: str) -> Counter[tuple[str | None, int]]:
    ours = (ledger.c.lineage == name) & (ledger.c.line == 0)
    reorged = select(ledger.c.order_id).where(ours, ledger.c.kind == REORG).correlate(None)
    query = select(ledger).where(ours, ledger.c.order_id.in_(reorged), ledger.c.kind.in_([*_DEALS, REORG]))
    rows = connection.execute(query.order_by(ledger.c.entry))
    entries = [Entry(row.entry, row.time_s, row.kind, (), row.order_id) for row in rows]
    stand = {entry.seq for entry in standing(entries)}
    return Counter((each.order_id, each.time_s) for each in entries if each.kind != REORG and each.seq not in stand)
