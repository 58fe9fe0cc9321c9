"""Chat's bookmarks: changing one under a lock, forgetting them, and how each channel is doing."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from typing import Final, TypeVar

from sqlalchemy import Connection, delete, select

from golem.store import bookmarks
from golem.store.codec import decode, encode
from golem.store.database import Database
from golem.store.tables import bookmarks as table

_CHANNEL: Final = "chat.channel"
_T = TypeVar("_T")


@dataclass(slots=True)
class ChannelState:
    holder: str = ""  # the one server that may use the channel,
    leased_until: float = 0.0  # and for how long
    quiet_until: float = 0.0  # as the service asked
    last_sent_at: float | None = None
    dropped: int = 0
    troubles: dict[str, str] = field(default_factory=dict)  # by the recipient or the job that each is about


@contextmanager
def amend(database: Database, connection: Connection, reader: str, subject: str, record: type[_T]) -> Iterator[_T]:
    """No other transaction can change it meanwhile. Every field of `record` needs a default."""
    connection.execute(database.upsert(table), {"reader": reader, "subject": subject, "body": encode(record())})
    query = select(table.c.body).where(table.c.reader == reader, table.c.subject == subject)
    found = decode(record, connection.execute(query.with_for_update()).scalar_one())
    yield found
    bookmarks.keep(database, connection, reader, subject, found)


def forget(connection: Connection, reader: str, subject: str | None = None) -> None:
    theirs = delete(table).where(table.c.reader == reader)
    connection.execute(theirs if subject is None else theirs.where(table.c.subject == subject))


def channel(connection: Connection, name: str) -> ChannelState:
    return bookmarks.find(connection, _CHANNEL, name, ChannelState) or ChannelState()


def amend_channel(database: Database, connection: Connection, name: str) -> AbstractContextManager[ChannelState]:
    return amend(database, connection, _CHANNEL, name, ChannelState)
