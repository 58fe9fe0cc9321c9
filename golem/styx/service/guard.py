"""What a request must pass before a route sees it, cheapest first: its token, its rate, its size and its nesting."""

import asyncio
import json
import re
from collections import OrderedDict
from collections.abc import Callable
from itertools import accumulate
from typing import Final

from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from golem.store.database import StoreUnavailable
from golem.styx import limits, wire
from golem.styx.errors import StyxRefused
from golem.styx.service import accounts
from golem.styx.service.river import Caller, River

CALLERS_TRACKED: Final = 10_000
NO_DATABASE: Final = "Styx cannot use its database at the moment."


def refusal(status: int, reason: str) -> Response:
    headers = {401: {"www-authenticate": "Bearer"}, 429: {"retry-after": "1"}}.get(status)
    return Response(json.dumps({"styx_error": reason}), status, headers, "application/json")


class Rates:
    """A bucket for each caller, which holds a minute's requests and fills evenly."""

    def __init__(self, clock: Callable[[], float]) -> None:
        self._clock = clock
        self._buckets: OrderedDict[str, tuple[float, float]] = OrderedDict()

    def take(self, who: str, a_minute: int) -> None:
        now = self._clock()
        left, then = self._buckets.pop(who, (a_minute, now))
        left = min(a_minute, left + max(0, now - then) * a_minute / 60)
        self._buckets[who] = (left - (left >= 1), now)
        if len(self._buckets) > CALLERS_TRACKED:
            self._buckets.popitem(last=False)
        if left < 1:
            raise StyxRefused(429, f"Styx takes {a_minute:,} requests a minute from you. Try again shortly.")


class Guard:
    def __init__(self, app: ASGIApp, river: River) -> None:
        self._app, self._river, self._rates = app, river, Rates(river.clock)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        try:
            request.state.caller = await self._caller(request)
            body = await _body(request) if request.state.caller else b""
        except StyxRefused as refused:
            return await refusal(refused.status, str(refused))(scope, receive, send)
        except StoreUnavailable:
            return await refusal(503, NO_DATABASE)(scope, receive, send)
        except ClientDisconnect:
            return None

        async def replay() -> Message:
            return {"type": "http.request", "body": body}

        # It has been read as JSON already, whatever it calls itself.
        headers = [pair for pair in scope["headers"] if pair[0] != b"content-type"]
        return await self._app({**scope, "headers": [*headers, (b"content-type", b"application/json")]}, replay, send)

    async def _caller(self, request: Request) -> Caller | None:
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        has_token = scheme.lower() == "bearer"
        caller = await run_in_threadpool(accounts.caller_of, self._river, token.strip()) if has_token else None
        if caller is None:
            self._rates.take(request.client.host if request.client else "", limits.STRANGER_RATE)
            if request.scope["path"] != f"{wire.PREFIX}/health":
                raise StyxRefused(401, "Styx does not know this token." if has_token else "Send a bearer token.")
            return None
        if caller.member:
            self._rates.take(caller.member.key, limits.GOLEM_RATE)
        self._rates.take(caller.owner, limits.OWNER_RATE)
        return caller


async def _body(request: Request) -> bytes:
    is_backup = request.method == "PUT" and request.scope["path"].startswith(f"{wire.PREFIX}/snapshot/")
    most, body = limits.SNAPSHOT_BYTES if is_backup else limits.BODY_BYTES, bytearray()
    try:
        async with asyncio.timeout(limits.BODY_WAIT_S):
            async for part in request.stream():
                body += part
                if len(body) > most:
                    raise StyxRefused(413, f"The body is over {most:,} bytes.")
    except TimeoutError:
        raise StyxRefused(408, f"The body did not arrive in {limits.BODY_WAIT_S} s.") from None
    if body:
        await run_in_threadpool(_check_json, body)
    return bytes(body)


def _check_json(body: bytearray) -> None:
    """Nesting is counted before parsing, since the parser recurses."""
    try:
        text = body.decode()
        outside_strings = "".join(text.replace("\\\\", "").replace('\\"', "").split('"')[::2])
        steps = (1 if bracket in "[{" else -1 for bracket in re.findall(r"[][{}]", outside_strings))
        if any(depth > limits.BODY_DEPTH for depth in accumulate(steps)):
            raise StyxRefused(422, f"The body is nested more than {limits.BODY_DEPTH} deep.")
        json.loads(text)
    except ValueError:
        raise StyxRefused(400, "The body is not JSON in UTF-8.") from None
