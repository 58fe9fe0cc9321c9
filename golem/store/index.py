"""The index of situations that living Golems search. It is rebuilt from the Grimoire, so losing it loses nothing."""

import logging
import threading
from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Final

from golem.core.mind.grimoire import Grimoire
from golem.core.mind.retrieval import Memory
from golem.store.points import SPARE, LocalCollection, closest, points_of
from golem.store.qdrant_server import QdrantServer

LOCAL_COLLECTIONS: Final = 1_000  # a process keeps those of the lineages that searched last

log = logging.getLogger("golem.index")
_collections: Final[OrderedDict[str, LocalCollection]] = OrderedDict()
_LOCK: Final = threading.Lock()


@dataclass(frozen=True, slots=True)
class QdrantIndex:
    """`scope` names a lineage, so a successor's points replace its predecessor's."""

    scope: str
    server: QdrantServer | None = None

    def nearest(self, grimoire: Grimoire, situation: Sequence[float], count: int) -> list[tuple[Memory, float]]:
        memories: list[Memory] = [*grimoire.entries, *grimoire.episodes]
        points = points_of(memories, self.scope)
        if not (points and any(situation)):
            return []
        vectors = {point.id: point.vector for point in points}
        ids = self.server.search(self.scope, vectors, situation, count + SPARE) if self.server else None
        if ids is None:
            try:
                with _LOCK:
                    ids = _collection(self.scope).search(vectors, situation, count + SPARE)
            except Exception:  # whatever is wrong with the library, the tick goes on
                log.exception("The search of %s's memories failed, so it recalls nothing.", self.scope)
                return []
        return closest(points, ids, situation, count)


def _collection(scope: str) -> LocalCollection:
    _collections[scope] = collection = _collections.pop(scope, None) or LocalCollection()
    if len(_collections) > LOCAL_COLLECTIONS:
        _collections.popitem(last=False)
    return collection
