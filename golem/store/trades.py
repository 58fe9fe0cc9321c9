"""Reading closed round trips."""

from sqlalchemy import Connection, select

from golem.core.trading.positions import Trade
from golem.store import tables
from golem.store.codec import decode


def trades(
    connection: Connection, lineage: str, golem_id: str | None = None, between_s: tuple[int, int] | None = None
) -> list[Trade]:
    table = tables.trades
    query = select(table.c.body).where(table.c.lineage == lineage).order_by(table.c.id)
    if golem_id:
        query = query.where(table.c.golem_id == golem_id)
    if between_s:
        query = query.where(table.c.exit_s.between(*between_s))
    return [decode(Trade, body) for body in connection.execute(query).scalars().all()]
