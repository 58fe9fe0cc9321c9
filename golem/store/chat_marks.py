"""How each chat channel is doing, kept as a bookmark."""

from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import Final

from sqlalchemy import Connection

from golem.store import bookmarks
from golem.store.bookmarks import amend as amend
from golem.store.bookmarks import forget as forget
from golem.store.database import Database

_CHANNEL: Final = "chat.channel"


@dataclass(slots=True)
class ChannelState:
    holder: str = ""  # the one server that may use the channel,
    leased_until: float = 0.0  # and for how long
    quiet_until: float = 0.0  # as the service asked
    last_sent_at: float | None = None
    dropped: int = 0
    troubles: dict[str, str] = field(default_factory=dict)  # by the recipient or the job that each is about


def channel(connection: Connection, name: str) -> ChannelState:
    return bookmarks.find(connection, _CHANNEL, name, ChannelState) or ChannelState()


def amend_channel(database: Database, connection: Connection, name: str) -> AbstractContextManager[ChannelState]:
    return bookmarks.amend(database, connection, _CHANNEL, name, ChannelState)
