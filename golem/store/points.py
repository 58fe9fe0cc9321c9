"""Memories as Qdrant points, and a collection of them in this process's memory.

A point is a vector and nothing more: its id is the vector's digest. Which memories it stands for is always looked up in
what the caller holds, so no index can answer with a memory that was rolled back, or with another Golem's.
"""

import itertools
import weakref
from array import array
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from hashlib import blake2b
from typing import TYPE_CHECKING, Final, Generic, NamedTuple, TypeVar

from golem.core.mind.entries import Entry
from golem.core.mind.features import REGISTRY, situation
from golem.core.mind.retrieval import Memory, likeness

if TYPE_CHECKING:
    from qdrant_client import QdrantClient

SPARE: Final = 5  # points fetched beyond those wanted, since Qdrant's 32-bit scores may swap near neighbours
_SLACK: Final = 100  # points
_numbers: Final = itertools.count()

_M = TypeVar("_M", bound=Memory)


class Point(NamedTuple, Generic[_M]):
    id: int
    vector: Sequence[float]
    memory: _M


def points_of(memories: Iterable[_M], scope: str = "") -> list[Point[_M]]:
    """A memory with no situation, such as one from before the first candle, is left out."""
    points, prefix = [], scope.encode()
    for memory in memories:
        if len(memory.features) == len(REGISTRY) and any(vector := situation(memory.features)):
            digest = blake2b(prefix + array("d", vector).tobytes(), digest_size=8).digest()
            points.append(Point(int.from_bytes(digest) >> 1, vector, memory))
    return points


def closest(
    points: Iterable[Point[_M]], ids: Iterable[int], query: Sequence[float], count: int
) -> list[tuple[_M, float]]:
    """The memories at the points that were found, in an order that does not depend on how the index was built."""
    hits = set(ids)
    found = [(point.memory, 2 * likeness(point.vector, query) - 1) for point in points if point.id in hits]
    found.sort(key=lambda pair: (-pair[1], not isinstance(pair[0], Entry), -pair[0].number))
    return found[:count]


class LocalCollection:
    """In qdrant-client's local mode, which is not thread-safe: whoever shares one holds a lock."""

    def __init__(self) -> None:
        self._name = f"memories-{next(_numbers)}"
        self._held: set[int] | None = None
        self._added = 0
        self._drop: Callable[[], object] = bool

    def search(self, vectors: Mapping[int, Sequence[float]], query: Sequence[float], count: int) -> list[int]:
        """The ids of the nearest of `vectors`. Only what has changed since the last search is written."""
        if not vectors:
            return []
        from qdrant_client import models  # slow to import

        client, name = _client(), self._name
        held, self._held = self._held, None  # one that fails half way is not used again
        # Local mode only hides a deleted point, so its memory is freed by starting again.
        if held is None or self._added > 1.5 * len(vectors) + _SLACK:
            self._drop()
            self._drop, held, self._added = weakref.finalize(self, client.delete_collection, name), set(), 0
            client.create_collection(name, models.VectorParams(size=len(query), distance=models.Distance.COSINE))
        if gone := held - vectors.keys():
            client.delete(name, models.PointIdsList(points=[*gone]))
        if new := [key for key in vectors if key not in held]:
            client.upsert(name, models.Batch(ids=[*new], vectors=[list(vectors[key]) for key in new]))
        self._held, self._added = set(vectors), self._added + len(new)
        return [int(hit.id) for hit in client.query_points(name, list(query), limit=count, with_payload=False).points]


@cache
def _client() -> "QdrantClient":
    """One for all collections: each costs 16 ms and 0.7 MB to make."""
    from qdrant_client import QdrantClient

    return QdrantClient(":memory:")
