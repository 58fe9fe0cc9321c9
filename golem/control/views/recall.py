"""What a stored Golem had seen, before some moment, that was like that moment. It explains decisions after the fact."""

import threading
import time
from bisect import bisect_left
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from math import inf, nan
from typing import Final

from golem.control.inspection import locate
from golem.core.mind import retrieval
from golem.core.mind.daimon import NEUTRAL
from golem.core.mind.features import REGISTRY, situation
from golem.core.mind.grimoire import Grimoire
from golem.core.mind.records import Episode
from golem.store import lineages, memories
from golem.store.database import Database
from golem.store.points import SPARE, LocalCollection, Point, closest, points_of

CACHED_GOLEMS: Final = 4
FRESH_S: Final = 30  # a running Golem commits several times a second, and its past hardly changes
_LOCK: Final = threading.Lock()


@dataclass(slots=True)
class _Past:
    version: int = -1
    read_at: float = -inf
    points: list[Point[Episode]] = field(default_factory=list)  # oldest first
    collection: LocalCollection = field(default_factory=LocalCollection)

    def serves(self, version: int, before_s: int) -> bool:
        reaches = bool(self.points) and self.points[-1].memory.time_s >= before_s
        return version == self.version or (reaches and time.monotonic() - self.read_at < FRESH_S)


def similar(
    database: Database, golem_id: str, features: Mapping[str, float | str], before_s: int, count: int
) -> list[Episode]:
    """The best of the episodes from before `before_s`, five at most, for a row as `features.named` gives it.

    Calls in order of time are cheapest, since each then adds a few points to the last one's collection.
    """
    query = situation(_row(features))
    if not any(query):
        return []
    with _LOCK:
        past = _past(database, golem_id, before_s)
        points = past.points[: bisect_left(past.points, before_s, key=lambda point: point.memory.time_s)]
        ids = past.collection.search({point.id: point.vector for point in points}, query, retrieval.FETCHED + SPARE)
    kept = retrieval.best(closest(points, ids, query, retrieval.FETCHED), before_s, NEUTRAL)
    return [memory for memory in kept if isinstance(memory, Episode)][:count]


def _row(features: Mapping[str, float | str]) -> list[float]:
    row = []
    for name, feature in REGISTRY.items():
        value = features.get(name, nan)
        if isinstance(value, str):
            value = feature.labels.index(value) if value in feature.labels else nan
        row.append(value)
    return row


def _past(database: Database, name: str, before_s: int) -> _Past:
    with database.read() as connection:
        lineage, golem_id = locate(connection, name)
        version, _ = lineages.version_and_pace(connection, golem_id) or (0, 0)
        past = _cached(database.label, golem_id, lineage.founded_at)
        if not past.serves(version, before_s):
            past.points = points_of(memories.stored(connection, golem_id, Grimoire().episodes))
            past.version, past.read_at = version, time.monotonic()
    return past


@lru_cache(CACHED_GOLEMS)
def _cached(database: str, golem_id: str, founded_at: float) -> _Past:
    """A name can be used again, so the time of founding is part of the key."""
    return _Past()
