"""What has come from Styx. A courier puts it here with its cursor, and a tick reads it with one query."""

from collections.abc import Sequence
from typing import cast

from sqlalchemy import Connection, bindparam, case, delete, func, insert, not_, select

from golem.core import bounds
from golem.core.clade.kin import Dealings, Link
from golem.core.clade.mail import KINDS, Arrival, Claim
from golem.store.codec import decode, encode
from golem.store.database import Database
from golem.store.tables import quarantine as table

_OURS = table.c.lineage == bindparam("name")
_IS_CLAIM = table.c.kind == Claim.__name__
_IS_READ = (_IS_CLAIM & (table.c.number <= bindparam("claims"))) | (~_IS_CLAIM & (table.c.number <= bindparam("news")))
_LANE = case((_IS_CLAIM, 1), else_=0)
_UNREAD = select(table).where(_OURS, not_(_IS_READ)).order_by(_LANE, table.c.number).limit(bounds.ARRIVALS_A_TICK)


class SqlQuarantine:
    def __init__(self, database: Database, lineage: str) -> None:
        self._database, self._lineage = database, lineage

    def unread(self, news_after: int, claims_after: int) -> Sequence[tuple[int, Arrival]]:
        with self._database.read() as connection:
            rows = connection.execute(_UNREAD, {"name": self._lineage, "news": news_after, "claims": claims_after})
            return [(row.number, cast(Arrival, decode(KINDS[row.kind], row.body))) for row in rows]


def put(connection: Connection, lineage: str, link: Link, arrivals: Sequence[Arrival]) -> None:
    """The caller holds the link's row, so numbers are committed in their order."""
    if not arrivals:
        return
    rows = [
        {"lineage": lineage, "number": number, "kind": type(each).__name__, "body": encode(each)}
        for number, each in enumerate(arrivals, start=link.arrivals + 1)
    ]
    link.arrivals += len(rows)
    connection.execute(insert(table), rows)
    ours = table.c.lineage == lineage
    if (excess := connection.execute(select(func.count()).where(ours)).scalar_one() - bounds.QUARANTINE) > 0:
        oldest = select(table.c.number).where(ours).order_by(table.c.number).limit(excess)
        connection.execute(delete(table).where(ours, table.c.number.in_(oldest)))


def discard_read(connection: Connection, lineage: str, dealings: Dealings) -> None:
    read = {"name": lineage, "news": dealings.news_read, "claims": dealings.claims_read}
    connection.execute(delete(table).where(_OURS, _IS_READ), read)
