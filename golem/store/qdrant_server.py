"""A Qdrant server, with one collection for every lineage. A tick waits a second for it at most, and seldom."""

import logging
import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future
from functools import cached_property, partial
from typing import TYPE_CHECKING, Final, TypeVar

from golem.core.errors import GolemError
from golem.core.mind.features import SITUATION_SIZE

if TYPE_CHECKING:
    from qdrant_client import QdrantClient

COLLECTION: Final = f"golem_situations_{SITUATION_SIZE}"
PATIENCE_S: Final = 1.0
REQUEST_S: Final = 5  # a first upload may finish after its tick has moved on
FIRST_REST_S: Final = 15
LONGEST_REST_S: Final = 600
TRACKED_LINEAGES: Final = 500

_T = TypeVar("_T")
log = logging.getLogger("golem.index")


class QdrantUnavailable(GolemError):
    """Its words never quote the URL, the key or what the server said."""


class QdrantServer:
    def __init__(self, url: str, api_key: str | None = None, monotonic: Callable[[], float] = time.monotonic) -> None:
        self._url, self._api_key, self._monotonic = url, api_key, monotonic
        self._lock = threading.Lock()
        self._written: OrderedDict[str, set[int]] = OrderedDict()  # what this process last left there, by lineage
        self._rest_s = self._resting_until = 0.0

    def search(
        self, scope: str, vectors: Mapping[int, Sequence[float]], query: Sequence[float], count: int
    ) -> list[int] | None:
        """The ids of the nearest of `vectors`, or None while the server is failing."""
        with self._lock:
            if self._monotonic() < self._resting_until:
                return None
            if self._rest_s:  # one tick finds out whether it is back, and the others do not wait
                self._resting_until = self._monotonic() + self._rest_s
        try:
            ids = self._within(PATIENCE_S, partial(self._search, scope, vectors, query, count))
        except QdrantUnavailable as failure:
            with self._lock:
                self._rest_s = rest_s = min(LONGEST_REST_S, max(FIRST_REST_S, 2 * self._rest_s))
                self._resting_until = self._monotonic() + rest_s
            log.warning("%s Searching in memory for the next %d s.", failure, rest_s)
            return None
        with self._lock:
            self._rest_s = self._resting_until = 0.0
        return ids

    def check(self) -> None:
        """Raises QdrantUnavailable, with the cause. It writes nothing."""
        self._within(REQUEST_S, lambda client: client.collection_exists(COLLECTION))

    def connect(self, timeout_s: int) -> "QdrantClient":
        from qdrant_client import QdrantClient  # slow to import

        return QdrantClient(self._url, api_key=self._api_key, timeout=timeout_s, check_compatibility=False)

    @cached_property
    def _client(self) -> "QdrantClient":
        return self.connect(REQUEST_S)

    def _within(self, patience_s: float, work: "Callable[[QdrantClient], _T]") -> _T:
        """On a thread, since a timeout for each read would wait for ever on a server that drips."""
        answer: Future[_T] = Future()

        def attempt(client: "QdrantClient") -> None:
            try:
                answer.set_result(work(client))
            except Exception as failure:  # noqa: BLE001  (raised again by the caller)
                answer.set_exception(failure)

        try:
            threading.Thread(target=attempt, args=[self._client], name="qdrant", daemon=True).start()
            return answer.result(patience_s)
        except Exception as failure:  # noqa: BLE001  (the client has no one error for a wrong answer)
            raise QdrantUnavailable(f"The Qdrant server {_cause(failure, patience_s)}.") from None

    def _search(
        self,
        scope: str,
        vectors: Mapping[int, Sequence[float]],
        query: Sequence[float],
        count: int,
        client: "QdrantClient",
    ) -> list[int]:
        from qdrant_client import models

        with self._lock:
            written = self._written.pop(scope, None)  # a failure leaves it unknown
        own = models.FieldCondition(key="lineage", match=models.MatchValue(value=scope))
        for known in (written, None):
            if known is None:
                _create(client)
                strays = models.Filter(must=[own], must_not=[models.HasIdCondition(has_id=[*vectors])])
                client.delete(COLLECTION, models.FilterSelector(filter=strays))
            elif gone := known - vectors.keys():
                client.delete(COLLECTION, models.PointIdsList(points=[*gone]))
            if new := [key for key in vectors if key not in (known or ())]:
                rows = [list(vectors[key]) for key in new]
                batch = models.Batch(ids=[*new], vectors=rows, payloads=[{"lineage": scope} for _ in new])
                client.upsert(COLLECTION, batch)
            found = client.query_points(COLLECTION, list(query), query_filter=models.Filter(must=[own]), limit=count)
            ids = [hit.id for hit in found.points if isinstance(hit.id, int) and hit.id in vectors]
            if len(ids) == min(count, len(vectors)):  # or else another worker wrote there, or points were lost
                with self._lock:
                    self._written[scope] = set(vectors)
                    if len(self._written) > TRACKED_LINEAGES:
                        self._written.popitem(last=False)
                return ids
        raise QdrantUnavailable("does not return the points that it was given")


def _create(client: "QdrantClient") -> None:
    from qdrant_client import models
    from qdrant_client.http.exceptions import UnexpectedResponse

    if client.collection_exists(COLLECTION):
        return
    try:
        client.create_collection(COLLECTION, models.VectorParams(size=SITUATION_SIZE, distance=models.Distance.COSINE))
    except UnexpectedResponse:
        if not client.collection_exists(COLLECTION):  # or another worker was quicker
            raise
    client.create_payload_index(COLLECTION, "lineage", models.PayloadSchemaType.KEYWORD)


def _cause(failure: Exception, patience_s: float) -> str:
    if isinstance(failure, QdrantUnavailable):
        return str(failure)
    if isinstance(failure, TimeoutError):
        return f"gave no answer in {patience_s:g} s"
    if status := getattr(failure, "status_code", None):
        return "refused GOLEM_QDRANT_API_KEY" if status in (401, 403) else f"answered with HTTP {status}"
    return f"at GOLEM_QDRANT_URL cannot be used ({type(getattr(failure, 'source', failure)).__name__})"
