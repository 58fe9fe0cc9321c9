"""Limits on what a request may bring: its rate, its size and its nesting. Styx and the owner's API share them."""

import asyncio
import json
import math
import re
from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass
from itertools import accumulate
from typing import Final

from starlette.requests import Request
from starlette.types import Message, Receive, Scope

from golem.core.errors import GolemError

CALLERS_TRACKED: Final = 10_000


class BadBody(GolemError):
    def __init__(self, status: int, reason: str) -> None:
        super().__init__(reason)
        self.status = status


@dataclass(frozen=True, slots=True)
class Ration:
    granted: bool
    remaining: int
    next_in_s: int  # until one more request would be granted
    full_in_s: int


class Rates:
    """A bucket for each caller, which holds a burst and fills evenly."""

    def __init__(self, clock: Callable[[], float]) -> None:
        self._clock = clock
        self._buckets: OrderedDict[str, tuple[float, float]] = OrderedDict()

    def take(self, who: str, a_minute: int, burst: int) -> Ration:
        now, gap_s = self._clock(), 60 / a_minute
        left, then = self._buckets.pop(who, (burst, now))
        left = min(burst, left + max(0, now - then) * a_minute / 60)
        granted = left >= 1
        left -= granted
        self._buckets[who] = (left, now)
        if len(self._buckets) > CALLERS_TRACKED:
            self._buckets.popitem(last=False)
        return Ration(granted, int(left), math.ceil(max(0, 1 - left) * gap_s), math.ceil((burst - left) * gap_s))

    def forget(self) -> int:
        """Returns how many callers were being counted."""
        counted, self._buckets = len(self._buckets), OrderedDict()
        return counted


async def read_body(request: Request, most_bytes: int, wait_s: float) -> bytes:
    body = bytearray()
    try:
        async with asyncio.timeout(wait_s):
            async for part in request.stream():
                body += part
                if len(body) > most_bytes:
                    raise BadBody(413, f"The body is over {most_bytes:,} bytes.")
    except TimeoutError:
        raise BadBody(408, f"The body did not arrive in {wait_s} s.") from None
    return bytes(body)


def parse_json(body: bytes, most_deep: int) -> object:
    """Nesting is counted before parsing, since the parser recurses."""
    try:
        text = body.decode()
        outside_strings = "".join(text.replace("\\\\", "").replace('\\"', "").split('"')[::2])
        steps = (1 if bracket in "[{" else -1 for bracket in re.findall(r"[][{}]", outside_strings))
        if any(depth > most_deep for depth in accumulate(steps)):
            raise BadBody(422, f"The body is nested more than {most_deep} deep.")
        return json.loads(text)
    except ValueError:
        raise BadBody(400, "The body is not JSON in UTF-8.") from None


def as_json(scope: Scope, body: bytes, receive: Receive) -> tuple[Scope, Receive]:
    """The request again, for the routes. Its body has been read as JSON already, whatever it calls itself."""
    unread = [{"type": "http.request", "body": body}]

    async def replay() -> Message:
        return unread.pop() if unread else await receive()

    headers = [pair for pair in scope["headers"] if pair[0] != b"content-type"]
    return {**scope, "headers": [*headers, (b"content-type", b"application/json")]}, replay
