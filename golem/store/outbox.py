"""Letters for Styx. They are written in a step's own transaction, and wait here until a courier has delivered them."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Final, cast

from sqlalchemy import Connection, case, delete, func, insert, select

from golem.core import bounds
from golem.core.clade.mail import KINDS, Backup, Beat, Legacy, Letter
from golem.store.codec import decode, encode
from golem.store.tables import outbox as table

_ONLY_THE_LATEST: Final = (Beat, Backup)


@dataclass(frozen=True, slots=True)
class Posted:
    number: int
    golem_id: str
    letter: Letter
    posted_at: float


def post(connection: Connection, lineage: str, golem_id: str, letters: Sequence[tuple[int, Letter]]) -> None:
    ours, sender = table.c.lineage == lineage, {"lineage": lineage, "golem_id": golem_id, "posted_at": time.time()}
    for number, letter in letters:
        kind = type(letter).__name__
        if isinstance(letter, _ONLY_THE_LATEST):
            connection.execute(delete(table).where(ours, table.c.kind == kind))
        connection.execute(insert(table), {"number": number, "kind": kind, "body": encode(letter), **sender})
    if (excess := count(connection, lineage) - bounds.OUTBOX) > 0:
        backups_first = case((table.c.kind == Backup.__name__, 0), else_=1), table.c.number
        spare = select(table.c.number).where(ours, table.c.kind != Legacy.__name__).order_by(*backups_first)
        connection.execute(delete(table).where(ours, table.c.number.in_(spare.limit(excess))))


def count(connection: Connection, lineage: str) -> int:
    return connection.execute(select(func.count()).where(table.c.lineage == lineage)).scalar_one()


def senders(connection: Connection) -> list[str]:
    """The lineages with something to send, dead or alive."""
    return list(connection.execute(select(table.c.lineage).distinct()).scalars())


def waiting(connection: Connection, lineage: str, most: int | None = None, only: type | None = None) -> list[Posted]:
    query = select(table).where(table.c.lineage == lineage).order_by(table.c.number).limit(most)
    rows = connection.execute(query.where(table.c.kind == only.__name__) if only else query)
    return [
        Posted(row.number, row.golem_id, cast(Letter, decode(KINDS[row.kind], row.body)), row.posted_at) for row in rows
    ]


def remove(connection: Connection, lineage: str, number: int) -> bool:
    """Returns whether it was still there."""
    return bool(connection.execute(delete(table).where(table.c.lineage == lineage, table.c.number == number)).rowcount)
