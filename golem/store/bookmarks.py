"""Where readers outside the tick keep their place. Write one in the transaction that acts on what was read."""

from typing import TypeVar

from sqlalchemy import Connection, select

from golem.store.codec import decode, encode
from golem.store.database import Database
from golem.store.tables import bookmarks

_T = TypeVar("_T")


def find(connection: Connection, reader: str, subject: str, record: type[_T]) -> _T | None:
    query = select(bookmarks.c.body).where(bookmarks.c.reader == reader, bookmarks.c.subject == subject)
    body = connection.execute(query).scalar()
    return decode(record, body) if body else None


def keep(database: Database, connection: Connection, reader: str, subject: str, record: object) -> None:
    row = {"reader": reader, "subject": subject, "body": encode(record)}
    connection.execute(database.upsert(bookmarks, "body"), row)
