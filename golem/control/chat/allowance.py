"""How often one chat user may do a thing."""

import threading
from collections import OrderedDict
from typing import Final

USERS_KEPT: Final = 10_000


class Allowance:
    """So many times in a span. It is kept in memory, so that strangers cost the database nothing."""

    def __init__(self, times: int, span_s: float) -> None:
        self._times, self._span_s = times, span_s
        self._uses: OrderedDict[str, list[float]] = OrderedDict()
        self._lock = threading.Lock()

    def take(self, user: str, now: float) -> bool:
        with self._lock:
            recent = [then for then in self._uses.pop(user, []) if abs(now - then) < self._span_s]
            allowed = len(recent) < self._times
            self._uses[user] = [*recent, now] if allowed else recent
            if len(self._uses) > USERS_KEPT:
                self._uses.popitem(last=False)
        return allowed
