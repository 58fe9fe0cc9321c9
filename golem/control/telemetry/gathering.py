"""Finding what is new, and keeping it until the sink has it. One bookmark holds both, so they change together."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Final

from sqlalchemy import Connection, select

from golem.control.telemetry.milestones import Milestone, Told, news
from golem.control.telemetry.pseudonyms import Pseudonyms
from golem.control.telemetry.sink import Capture, Properties
from golem.core.calendar import HOUR_S, iso
from golem.store import bookmarks, lineages, tables
from golem.store.database import Database

READER: Final = "telemetry"
MOST_WAITING: Final = 1_000  # beyond it the oldest are dropped
_SUBJECT: Final = "home"
_ANONYMOUS: Final[Properties] = {"$process_person_profile": False, "$geoip_disable": True}
log = logging.getLogger(__name__)


@dataclass(slots=True)
class Progress:
    told: dict[str, Told] = field(default_factory=dict)  # by a lineage's name and time of founding
    waiting: list[Capture] = field(default_factory=list)
    unseen: list[str] = field(default_factory=list)  # there when telemetry was turned on, and not yet read


def gather(database: Database, pseudonyms: Pseudonyms, now: float) -> list[Capture]:
    """All that waits to be sent. The first call only notes what has happened so far, and that is never sent."""
    with database.read() as connection:
        before = bookmarks.find(connection, READER, _SUBJECT, Progress)
        every = select(tables.lineages.c.name, tables.lineages.c.founded_at).order_by(tables.lineages.c.founded_at)
        names = {f"{name}/{founded_at!r}": name for name, founded_at in connection.execute(every)}
        past = before or Progress(unseen=list(names))
        after = Progress(waiting=list(past.waiting))
        for key, name in names.items():
            after.told[key], found = _catch_up(connection, name, past.told.get(key, Told()))
            if key not in past.unseen:
                after.waiting += (_capture(pseudonyms, key, milestone, now) for milestone in found or ())
            elif found is None:
                after.unseen.append(key)
    after.waiting = after.waiting[-MOST_WAITING:]
    if after != before:
        with database.write() as connection:
            if bookmarks.find(connection, READER, _SUBJECT, Progress, lock=True) != before:
                return []  # another server has gathered the same
            bookmarks.keep(database, connection, READER, _SUBJECT, after)
    return after.waiting


def mark_sent(database: Database, captures: Sequence[Capture]) -> None:
    sent = {capture.uuid for capture in captures}
    with database.write() as connection:
        if progress := bookmarks.find(connection, READER, _SUBJECT, Progress, lock=True):
            progress.waiting = [capture for capture in progress.waiting if capture.uuid not in sent]
            bookmarks.keep(database, connection, READER, _SUBJECT, progress)


def forget(database: Database) -> None:
    """Turned on again, telemetry starts afresh, and so says nothing of the time between."""
    with database.read() as connection:
        if not connection.execute(
            select(tables.bookmarks.c.subject).where(tables.bookmarks.c.reader == READER)
        ).first():
            return
    with database.write() as connection:
        bookmarks.forget(connection, READER)


def _catch_up(connection: Connection, name: str, told: Told) -> tuple[Told, list[Milestone] | None]:
    """None for a lineage that cannot be read."""
    if told.ended:
        return told, []
    further = replace(told, firsts=list(told.firsts))
    try:
        lineage = lineages.find(connection, name)
        assert lineage is not None
        return further, news(connection, lineage, further)
    except ValueError as failure:
        log.warning("Telemetry: %s cannot be read, and is left out: %s", name, failure)
        return told, None


def _capture(pseudonyms: Pseudonyms, key: str, milestone: Milestone, now: float) -> Capture:
    return Capture(
        uuid=pseudonyms.of_event(f"{key}/{milestone.generation}/{milestone.event}"),
        event=milestone.event,
        distinct_id=pseudonyms.of_wallet(milestone.wallet or key),
        timestamp=iso(int(now) // HOUR_S * HOUR_S),  # an exact time could be matched with a public trade
        properties=milestone.properties | _ANONYMOUS,
    )
