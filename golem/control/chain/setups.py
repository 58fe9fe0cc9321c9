"""What a set-up was begun for. It is kept before any money moves, so that the money can be sent back."""

from dataclasses import dataclass
from typing import Final

from golem.core.chain.terms import ChainTerms
from golem.core.charter import Charter
from golem.store import bookmarks, lineages
from golem.store.database import Database

_READER: Final = "set-up"


@dataclass(frozen=True, slots=True)
class SetUp:
    charter: Charter
    abandoned: bool = False  # a refund has begun, so no lineage may have this key
    is_open: bool = True  # its key may hold something

    @property
    def terms(self) -> ChainTerms:
        assert self.charter.chain is not None
        return self.charter.chain


def unfinished(database: Database, name: str) -> SetUp | None:
    """The set-up of that name, unless a lineage on a chain came of it."""
    if not (name.isascii() and name.isprintable()):
        return None
    with database.read() as connection:
        founded = lineages.find(connection, name)
        return None if founded and founded.charter.chain else bookmarks.find(connection, _READER, name, SetUp)


def keep(database: Database, set_up: SetUp) -> None:
    with database.write() as connection:
        bookmarks.keep(database, connection, _READER, set_up.charter.name, set_up)
