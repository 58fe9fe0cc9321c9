"""Qdrant, as an index of the vectors in SQL. It only suggests keys, and SQL decides which of them a caller may read."""

import logging
import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Final

if TYPE_CHECKING:
    from qdrant_client import QdrantClient, models

SPACES_KEPT: Final = 32
REST_S: Final = 60
UPLOAD: Final = 500

log = logging.getLogger("golem.styx")
Point = tuple[str, list[float], dict[str, Any]]  # a row's key, its vector, and what a search may filter by


@dataclass(frozen=True, slots=True)
class Space:
    """One owner's vectors from one model, or Lethe's."""

    name: str
    keys: Collection[str]
    load: Callable[[Sequence[str]], list[Point]]


@dataclass(frozen=True, slots=True)
class Wanted:
    vector: list[float]
    among: Mapping[str, Sequence[str] | bool]
    min_confidence: float
    eligible: Collection[str]  # what SQL says passes those filters
    count: int


class Index:
    def __init__(self, connect: "Callable[[], QdrantClient] | None" = None) -> None:
        self._connect, self._resting_until = connect, 0.0
        self._lock = threading.Lock()  # local mode is not thread-safe
        self._local: OrderedDict[str, _Mirror] = OrderedDict()
        self._remote: OrderedDict[str, _Mirror] = OrderedDict()

    def nearest(self, space: Space, wanted: Wanted) -> list[str]:
        with self._lock:
            if self._connect and time.monotonic() >= self._resting_until:
                try:
                    return _search(self._remote, self._connect, space, wanted)
                except Exception as failure:  # noqa: BLE001  (the client has no one error, and they quote the URL)
                    log.warning("The Qdrant server failed (%s). Searching in memory.", type(failure).__name__)
                    self._resting_until = time.monotonic() + REST_S
            return _search(self._local, _in_memory, space, wanted)


def _in_memory() -> "QdrantClient":
    from qdrant_client import QdrantClient  # slow to import

    return QdrantClient(":memory:")


def _search(
    mirrors: "OrderedDict[str, _Mirror]", connect: "Callable[[], QdrantClient]", space: Space, wanted: Wanted
) -> list[str]:
    mirror = mirrors.pop(space.name, None)  # one that fails half way is not used again
    keys = mirror.search(space, wanted) if mirror and not mirror.is_bloated else None
    if mirror is None or keys is None or len(keys) < min(wanted.count, len(wanted.eligible)):  # or it has lost points
        mirror = _Mirror(connect(), space.name, len(wanted.vector))
        keys = mirror.search(space, wanted)
    mirrors[space.name] = mirror
    if len(mirrors) > SPACES_KEPT:
        mirrors.popitem(last=False)
    return keys


class _Mirror:
    def __init__(self, client: "QdrantClient", space: str, size: int) -> None:
        from qdrant_client import models

        self._client, self._collection, self._added = client, f"styx_texts_{size}", 0
        self._held: set[str] = set()
        self._own = models.FieldCondition(key="space", match=models.MatchValue(value=space))
        if client.collection_exists(self._collection):
            client.delete(self._collection, models.FilterSelector(filter=models.Filter(must=[self._own])))
            return
        client.create_collection(self._collection, models.VectorParams(size=size, distance=models.Distance.COSINE))
        if client.init_options.get("location") != ":memory:":
            client.create_payload_index(self._collection, "space", models.PayloadSchemaType.KEYWORD)

    @property
    def is_bloated(self) -> bool:
        """Local mode only hides a deleted point."""
        return self._added > 2 * len(self._held) + UPLOAD

    def search(self, space: Space, wanted: Wanted) -> list[str]:
        from qdrant_client import models

        if gone := self._held.difference(space.keys):
            self._client.delete(self._collection, models.PointIdsList(points=[_id_of(key) for key in gone]))
        new = [key for key in space.keys if key not in self._held]
        for start in range(0, len(new), UPLOAD):
            if not (points := space.load(new[start : start + UPLOAD])):
                continue
            keys, vectors, facts = zip(*points, strict=True)
            payloads = [each | {"space": space.name, "key": key} for key, each in zip(keys, facts, strict=True)]
            batch = models.Batch(ids=[_id_of(key) for key in keys], vectors=list(vectors), payloads=payloads)
            self._client.upsert(self._collection, batch)
        self._held, self._added = set(space.keys), self._added + len(new)
        found = self._client.query_points(
            self._collection, wanted.vector, query_filter=self._filter(wanted), limit=wanted.count
        )
        return [key for hit in found.points if (key := (hit.payload or {}).get("key", "")) in wanted.eligible]

    def _filter(self, wanted: Wanted) -> "models.Filter":
        from qdrant_client import models

        conditions = [self._own]
        if wanted.min_confidence:
            conditions.append(models.FieldCondition(key="confidence", range=models.Range(gte=wanted.min_confidence)))
        for name, values in wanted.among.items():
            match = models.MatchValue(value=values) if isinstance(values, bool) else models.MatchAny(any=list(values))
            conditions.append(models.FieldCondition(key=name, match=match))
        return models.Filter(must=[*conditions])


def _id_of(key: str) -> int:
    return int(key[:16], 16) >> 1
