"""Following a Golem's events by sequence number, and remembering which numbers a restore has put in doubt."""

import logging
import secrets
from dataclasses import dataclass
from typing import Final

from pydantic import ValidationError
from sqlalchemy import Connection, bindparam, func, select

from golem.core.events.catalogue import CATALOGUE
from golem.core.events.event import Envelope
from golem.core.payloads import Stage
from golem.core.state import golem_id_of
from golem.store import bookmarks, lineages, tables
from golem.store.codec import decode
from golem.store.database import Database
from golem.store.tables import events, golems

log = logging.getLogger(__name__)
_READER: Final = "restores"
_ITS_OWN = events.c.golem_id == bindparam("golem")
_LATEST = select(func.max(events.c.sequence)).where(_ITS_OWN).scalar_subquery()
_HEAD = select(golems.c.lineage, golems.c.generation, golems.c.lifecycle, _LATEST.label("latest")).where(
    golems.c.id == bindparam("golem")
)
_AFTER = (
    select(events.c.sequence, events.c.tick, events.c.time_s, events.c.type, events.c.payload)
    .where(_ITS_OWN, events.c.sequence > bindparam("after"))
    .order_by(events.c.sequence)
)


@dataclass(frozen=True, slots=True)
class Rewind:
    """Sequences up to `through` may have been given to other events before a restore."""

    through: int
    restore: str  # differs from one restore to the next


@dataclass(frozen=True, slots=True)
class LogHead:
    lineage: str
    latest: int
    dead: bool  # so no event follows `latest`
    successor_id: str | None
    rewind: Rewind | None


@dataclass(frozen=True, slots=True)
class Stretch:
    """Every event after `start`, to the end of the log."""

    start: int
    envelopes: list[Envelope]


def head_of(connection: Connection, golem_id: str) -> LogHead | None:
    if (row := connection.execute(_HEAD, {"golem": golem_id}).first()) is None:
        return None
    dead, heir = row.lifecycle == Stage.DEAD.value, golem_id_of(row.lineage, row.generation + 1)
    successor_id = heir if dead and lineages.name_of(connection, heir) else None
    return LogHead(row.lineage, row.latest or 0, dead, successor_id, rewind_of(connection, golem_id))


def since(connection: Connection, golem_id: str, after: int) -> Stretch:
    """It starts later than `after` if events were pruned, or cannot be read, so that it never has a hole."""
    start, expected = after, after + 1
    found: list[Envelope] = []
    for sequence, tick, time_s, kind, payload in connection.execute(_AFTER, {"golem": golem_id, "after": after}).all():
        if sequence != expected:
            start, found = sequence - 1, []
        expected = sequence + 1
        try:
            found.append(Envelope(sequence, tick, time_s, decode(CATALOGUE[kind], payload)))
        except (KeyError, ValidationError):
            log.warning("Event %d (%s) cannot be read", sequence, kind, extra={"golem_id": golem_id})
            start, found = sequence, []
    return Stretch(start, found)


def rewind_of(connection: Connection, golem_id: str) -> Rewind | None:
    return bookmarks.find(connection, _READER, golem_id, Rewind)


def reached(connection: Connection) -> dict[str, int]:
    """The highest sequence that each Golem has ever had in this database, before earlier restores too."""
    marks = select(tables.bookmarks).where(tables.bookmarks.c.reader == _READER)
    highest = {row.subject: decode(Rewind, row.body).through for row in connection.execute(marks)}
    latest = select(events.c.golem_id, func.max(events.c.sequence)).group_by(events.c.golem_id)
    return highest | {each: max(last, highest.get(each, 0)) for each, last in connection.execute(latest)}


def note_restore(database: Database, connection: Connection, heads: dict[str, int]) -> None:
    """`heads` is what `reached` said before the restore. A Golem that is gone may be born again under its id."""
    restore = secrets.token_hex(8)
    for golem_id, through in heads.items():
        earlier = rewind_of(connection, golem_id)
        rewind = Rewind(max(through, earlier.through if earlier else 0), restore)
        bookmarks.keep(database, connection, _READER, golem_id, rewind)
