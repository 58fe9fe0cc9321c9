"""Reading every living Golem for a scrape, in a few queries and one transaction."""

import logging
from collections import defaultdict
from dataclasses import dataclass
from typing import Any, Final

from sqlalchemy import Connection, Row, func, select

from golem.core.charter import Charter
from golem.core.clade.kin import Link
from golem.core.mind.entries import EntryType
from golem.core.payloads import Stage
from golem.core.state import GolemState
from golem.store import memories, tables
from golem.store.codec import decode
from golem.store.database import Database
from golem.store.tables import golems, lineages, outbox, styx_links

GRIMOIRES_A_SCRAPE: Final = 10
_LIVING: Final = (
    select(golems, lineages.c.charter, lineages.c.pace, styx_links.c.body.label("link"))
    .join(lineages, lineages.c.name == golems.c.lineage)
    .outerjoin(styx_links, styx_links.c.lineage == golems.c.lineage)
    .where(golems.c.lifecycle.in_([stage.value for stage in Stage if stage is not Stage.DEAD]))
    .order_by(golems.c.id)
)
_POPULATION: Final = select(golems.c.lifecycle, func.count()).group_by(golems.c.lifecycle)
_WAITING: Final = select(outbox.c.lineage, func.count()).group_by(outbox.c.lineage)
log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Shelves:
    """A Grimoire, as it stood at one commit."""

    committed_at: float
    confidences: dict[EntryType, list[float]]
    disk_bytes: int


@dataclass(frozen=True, slots=True)
class Reading:
    charter: Charter
    state: GolemState
    link: Link
    pace: float
    committed_at: float
    is_failing: bool
    shelves: Shelves | None


@dataclass(frozen=True, slots=True)
class Census:
    population: dict[str, int]  # by lifecycle, the dead too
    living: dict[str, Reading | None]  # None for one that cannot be read


class Reader:
    """A Grimoire costs many times a state to read, so each scrape reads only a few, the longest unread first."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._shelves: dict[str, Shelves | None] = {}  # in the order of their reading; None for a damaged one
        self._unreadable: set[str] = set()

    def read(self) -> Census:
        """One call at a time."""
        with self._database.read() as connection:
            rows = {row.id: row for row in connection.execute(_LIVING)}
            waiting = {row[0]: row[1] for row in connection.execute(_WAITING)}
            population = {row[0]: row[1] for row in connection.execute(_POPULATION)}
            self._shelves = {golem_id: kept for golem_id, kept in self._shelves.items() if golem_id in rows}
            due = [golem_id for golem_id in rows if golem_id not in self._shelves]
            due += [i for i, kept in self._shelves.items() if not kept or kept.committed_at != rows[i].committed_at]
            living = {
                golem_id: self._reading(
                    connection, row, waiting.get(row.lineage, 0), golem_id in due[:GRIMOIRES_A_SCRAPE]
                )
                for golem_id, row in rows.items()
            }
        self._unreadable = {golem_id for golem_id, reading in living.items() if reading is None}
        return Census(population, living)

    def _reading(self, connection: Connection, row: Row[Any], waiting: int, with_grimoire: bool) -> Reading | None:
        if with_grimoire:
            self._shelves.pop(row.id, None)
            self._shelves[row.id] = None
        try:
            charter, state = decode(Charter, row.charter), decode(GolemState, row.state)
            link = decode(Link, row.link) if row.link else Link()
            if with_grimoire:
                self._shelves[row.id] = _shelves(connection, row, charter, state)
        except ValueError as failure:
            if row.id not in self._unreadable:
                log.warning("No metrics: a stored record cannot be read: %s", failure, extra={"golem_id": row.id})
            return None
        if row.id in self._shelves and self._shelves[row.id] is None:  # as it was at its last turn
            return None
        link.waiting = waiting
        shelves = self._shelves.get(row.id)
        return Reading(charter, state, link, row.pace, row.committed_at, row.trouble is not None, shelves)


def _shelves(connection: Connection, row: Row[Any], charter: Charter, state: GolemState) -> Shelves:
    confidences = defaultdict(list)
    for entry in memories.load_grimoire(connection, row.id, ["entries"]).entries:
        fades = charter.faculties.demurrage
        confidences[entry.type].append(entry.confidence_at(state.estate.now_s) if fades else entry.confidence)
    kept = tables.memories.c
    size = connection.execute(select(func.sum(func.length(kept.body))).where(kept.golem_id == row.id)).scalar()
    return Shelves(row.committed_at, dict(confidences), int(size or 0))
