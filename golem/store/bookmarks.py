"""Where readers outside the tick keep their place. Write one in the transaction that acts on what was read."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeVar

from sqlalchemy import Connection, delete, select

from golem.store.codec import decode, encode
from golem.store.database import Database
from golem.store.tables import bookmarks

_T = TypeVar("_T")


def find(connection: Connection, reader: str, subject: str, record: type[_T], lock: bool = False) -> _T | None:
    """With `lock`, no other transaction can change it until this one ends."""
    query = select(bookmarks.c.body).where(bookmarks.c.reader == reader, bookmarks.c.subject == subject)
    body = connection.execute(query.with_for_update() if lock else query).scalar()
    return decode(record, body) if body else None


def keep(database: Database, connection: Connection, reader: str, subject: str, record: object) -> None:
    row = {"reader": reader, "subject": subject, "body": encode(record)}
    connection.execute(database.upsert(bookmarks, "body"), row)


@contextmanager
def amend(database: Database, connection: Connection, reader: str, subject: str, record: type[_T]) -> Iterator[_T]:
    """No other transaction can change it meanwhile. Every field of `record` needs a default."""
    connection.execute(database.upsert(bookmarks), {"reader": reader, "subject": subject, "body": encode(record())})
    found = find(connection, reader, subject, record, lock=True)
    assert found is not None
    yield found
    keep(database, connection, reader, subject, found)


def forget(connection: Connection, reader: str, subject: str | None = None) -> None:
    theirs = delete(bookmarks).where(bookmarks.c.reader == reader)
    connection.execute(theirs if subject is None else theirs.where(bookmarks.c.subject == subject))
