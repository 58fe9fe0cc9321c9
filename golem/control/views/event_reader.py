"""Reading a lineage's events in order, across its generations."""

from collections.abc import Callable, Collection

from sqlalchemy import Connection

from golem.control.status import locate
from golem.core.events.event import CATALOGUE, Envelope, Event
from golem.core.state import golem_id_of
from golem.core.visibility import Visibility
from golem.store import records
from golem.store.database import Database


def owners_event_types(routine: bool) -> list[str]:
    kinds = CATALOGUE.values()
    return [kind.type for kind in kinds if kind.visibility <= Visibility.OWNER and (routine or not kind.routine)]


class EventReader:
    """Reads a lineage's events, or one Golem's, in order. Each call goes on from the last."""

    def __init__(
        self, database: Database, name: str, types: Collection[str], keep: Callable[[Event], bool] | None = None
    ) -> None:
        self._database = database
        self._name = name
        self._types = types
        self._keep = keep
        self._golem_index = 0
        self._after = 0

    def read(self, newest: int | None = None) -> list[tuple[str, Envelope]]:
        with self._database.read() as connection:
            ids, reach = golem_ids_of(connection, self._name), newest
            while True:
                found = self._newest(connection, ids, reach)
                kept = [each for each in found if self._keep is None or self._keep(each[1].event)]
                if newest is None or reach is None or len(kept) >= newest or len(found) < reach:
                    break
                reach *= 4
        if found:
            self._golem_index, self._after = ids.index(found[-1][0]), found[-1][1].sequence
        return kept[-newest:] if newest else kept

    def page(self, count: int, before: tuple[int, int] | None = None) -> tuple[list[tuple[str, Envelope]], int]:
        """The newest before a (generation, sequence), newest first; and how many of its types there are in all."""
        found: list[tuple[str, Envelope]] = []
        with self._database.read() as connection:
            ids = golem_ids_of(connection, self._name)
            for golem_id in reversed(ids):
                generation = generation_in(golem_id)
                if before and generation > before[0]:
                    continue
                end = before[1] if before and generation == before[0] else None
                while len(found) < count and (
                    older := records.events(connection, golem_id, self._types, newest=2 * count, before=end)
                ):
                    found += [(golem_id, each) for each in older[::-1] if not self._keep or self._keep(each.event)]
                    end = older[0].sequence
            return found[:count], records.count_events(connection, ids, self._types)

    def _newest(self, connection: Connection, ids: list[str], count: int | None) -> list[tuple[str, Envelope]]:
        found: list[tuple[str, Envelope]] = []
        for index in range(len(ids) - 1, self._golem_index - 1, -1):
            after = self._after if index == self._golem_index else 0
            room = None if count is None else count - len(found)
            found[:0] = [
                (ids[index], each) for each in records.events(connection, ids[index], self._types, after, room)
            ]
        return found


def generation_in(golem_id: str) -> int:
    return int(golem_id.rpartition("-g")[2])


def golem_ids_of(connection: Connection, name: str) -> list[str]:
    """Every generation of a lineage, oldest first; or the one Golem with that id."""
    lineage, golem_id = locate(connection, name)
    if name != lineage.name:
        return [golem_id]
    return [golem_id_of(name, generation) for generation in range(generation_in(golem_id) + 1)]
