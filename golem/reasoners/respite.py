"""Leaving a failing server alone for a while, so that a dead model does not slow every tick."""

import threading
from collections.abc import Callable
from typing import Final

FAILURES_IN_A_ROW: Final = 3
FIRST_REST_S: Final = 30.0
LONGEST_REST_S: Final = 900.0
LONGEST_RETRY_AFTER_S: Final = 3_600.0


class Respite:
    def __init__(self, clock: Callable[[], float]) -> None:
        self._clock, self._lock = clock, threading.Lock()
        self._failures, self._rest_s, self._until, self._cause = 0, FIRST_REST_S, clock(), ""

    def reason(self) -> str | None:
        """Why no call should go out at present."""
        with self._lock:
            return f"calls are held back for a while, since {self._cause}" if self._clock() < self._until else None

    def failed(self, cause: str, retry_after_s: float = 0.0) -> None:
        with self._lock:
            now, rest_s = self._clock(), min(retry_after_s, LONGEST_RETRY_AFTER_S)
            self._failures += 1
            if self._failures >= FAILURES_IN_A_ROW and now >= self._until:  # calls that fail together rest once
                rest_s, self._rest_s = max(rest_s, self._rest_s), min(2 * self._rest_s, LONGEST_REST_S)
            self._until, self._cause = max(self._until, now + rest_s), cause

    def answered(self) -> None:
        with self._lock:
            self._failures, self._rest_s = 0, FIRST_REST_S
