"""When the next request to an exchange may go: its rate limit, and the back-off after a failure."""

import threading
import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Final, NamedTuple

from golem.markets.live import FeedUnavailable

QUEUE_S: Final = 8  # the longest that a request waits for its turn
BACKOFF_S: Final = 4  # short, because a stop or a kill may be waiting for the exchange to come back
THROTTLED_S: Final = 60
RETRY_AFTER_S: Final = 3_600


@dataclass(frozen=True, slots=True)
class Clocks:
    wall: Callable[[], float] = time.time
    monotonic: Callable[[], float] = time.monotonic
    sleep: Callable[[float], None] = time.sleep


class _Hold(NamedTuple):
    until: float
    failures: int
    cause: FeedUnavailable


class Pacer:
    """A broken route holds back only itself, so that quotes outlive candles. Throttling holds back every route."""

    def __init__(self, title: str, per_s: float, burst: int, clocks: Clocks) -> None:
        self._title = title
        self._gap_s = 1 / per_s
        self._credit_s = (burst - 1) / per_s
        self._clocks = clocks
        self._lock = threading.Lock()
        self._next = float("-inf")
        self._holds: dict[Hashable, _Hold] = {}  # by route, and None for them all

    def wait_turn(self, route: Hashable) -> None:
        with self._lock:
            self._refuse_if_held(route)
            now = self._clocks.monotonic()
            turn = max(self._next, now - self._credit_s)
            if turn - now > QUEUE_S:
                raise FeedUnavailable(f"more requests are waiting than {self._title}'s rate limit allows")
            self._next = turn + self._gap_s
        if turn > now:
            self._clocks.sleep(turn - now)
            with self._lock:
                self._refuse_if_held(route)

    def held_s(self) -> float:
        with self._lock:
            return max([0.0, *(hold.until - self._clocks.monotonic() for hold in self._holds.values())])

    def succeeded(self, route: Hashable) -> None:
        with self._lock:
            self._holds.pop(route, None)
            if (hold := self._holds.get(None)) and hold.until <= self._clocks.monotonic():
                del self._holds[None]

    def failed(self, route: Hashable, cause: FeedUnavailable) -> None:
        self._hold(route, cause, BACKOFF_S, 0)

    def throttled(self, cause: FeedUnavailable, asked_s: float) -> None:
        self._hold(None, cause, THROTTLED_S, min(asked_s, RETRY_AFTER_S))

    def _hold(self, route: Hashable, cause: FeedUnavailable, longest_s: float, least_s: float) -> None:
        with self._lock:
            earlier = self._holds.get(route, _Hold(float("-inf"), 0, cause))
            wait_s = max(least_s, min(longest_s, 2 ** min(earlier.failures, 10)))
            self._holds[route] = _Hold(
                max(earlier.until, self._clocks.monotonic() + wait_s), earlier.failures + 1, cause
            )

    def _refuse_if_held(self, route: Hashable) -> None:
        for hold in (self._holds.get(None), self._holds.get(route)):
            if hold and hold.until > self._clocks.monotonic():
                raise type(hold.cause)(str(hold.cause))
