"""What a request must pass before a route sees it, cheapest first: its token, its rate, its size and its nesting."""

import json
from typing import Final

from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from golem.store.database import StoreUnavailable
from golem.styx import limits, wire
from golem.styx.errors import StyxRefused
from golem.styx.intake import BadBody, Rates, as_json, parse_json, read_body
from golem.styx.service import accounts
from golem.styx.service.river import Caller, River

NO_DATABASE: Final = "Styx cannot use its database at the moment."


def refusal(status: int, reason: str) -> Response:
    headers = {401: {"www-authenticate": "Bearer"}, 429: {"retry-after": "1"}}.get(status)
    return Response(json.dumps({"styx_error": reason}), status, headers, "application/json")


class Guard:
    def __init__(self, app: ASGIApp, river: River) -> None:
        self._app, self._river, self._rates = app, river, Rates(river.clock)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        try:
            request.state.caller = await self._caller(request)
            body = await _body(request) if request.state.caller else b""
        except (StyxRefused, BadBody) as refused:
            return await refusal(refused.status, str(refused))(scope, receive, send)
        except StoreUnavailable:
            return await refusal(503, NO_DATABASE)(scope, receive, send)
        except ClientDisconnect:
            return None
        return await self._app(*as_json(scope, body, receive), send)

    async def _caller(self, request: Request) -> Caller | None:
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        has_token = scheme.lower() == "bearer"
        caller = await run_in_threadpool(accounts.caller_of, self._river, token.strip()) if has_token else None
        if caller is None:
            self._count(request.client.host if request.client else "", limits.STRANGER_RATE)
            if request.scope["path"] != f"{wire.PREFIX}/health":
                raise StyxRefused(401, "Styx does not know this token." if has_token else "Send a bearer token.")
            return None
        if caller.member:
            self._count(caller.member.key, limits.GOLEM_RATE)
        self._count(caller.owner, limits.OWNER_RATE)
        return caller

    def _count(self, who: str, a_minute: int) -> None:
        if not self._rates.take(who, a_minute, burst=a_minute).granted:
            raise StyxRefused(429, f"Styx takes {a_minute:,} requests a minute from you. Try again shortly.")


async def _body(request: Request) -> bytes:
    is_backup = request.method == "PUT" and request.scope["path"].startswith(f"{wire.PREFIX}/snapshot/")
    body = await read_body(request, limits.SNAPSHOT_BYTES if is_backup else limits.BODY_BYTES, limits.BODY_WAIT_S)
    if body:
        await run_in_threadpool(parse_json, body, limits.BODY_DEPTH)
    return body
