"""Each lineage's link to Styx: its cursors, how things stand, and which courier holds its outbox."""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import Connection, select, update

from golem.core.clade.kin import Link
from golem.store import outbox
from golem.store.codec import decode, encode
from golem.store.database import Database
from golem.store.tables import styx_links as table


def find(connection: Connection, lineage: str) -> Link:
    body = connection.execute(select(table.c.body).where(table.c.lineage == lineage)).scalar()
    link = decode(Link, body) if body else Link()
    link.waiting = outbox.count(connection, lineage)
    return link


@contextmanager
def amend(database: Database, lineage: str) -> Iterator[tuple[Connection, Link]]:
    """One transaction, in which no other courier can change the link."""
    ours = table.c.lineage == lineage
    with database.write() as connection:
        _ensure(database, connection, lineage)
        link = decode(Link, connection.execute(select(table.c.body).where(ours).with_for_update()).scalar_one())
        yield connection, link
        connection.execute(update(table).where(ours), {"body": encode(link)})


def lease(database: Database, lineage: str, courier: str, now: float, until: float) -> bool:
    """Take, renew or, with an `until` of 0, give up the right to drain a lineage's outbox."""
    free = (table.c.courier == courier) | (table.c.leased_until <= now)
    with database.write() as connection:
        _ensure(database, connection, lineage)
        take = update(table).where(table.c.lineage == lineage, free)
        return bool(connection.execute(take, {"courier": courier, "leased_until": until}).rowcount)


def _ensure(database: Database, connection: Connection, lineage: str) -> None:
    row = {"lineage": lineage, "body": encode(Link()), "courier": "", "leased_until": 0.0}
    connection.execute(database.upsert(table), row)
