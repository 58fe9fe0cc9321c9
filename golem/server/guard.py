"""What a request must pass before a route sees it, cheapest first: its host, origin, token, rate and body."""

import math
from dataclasses import dataclass
from typing import Final

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.requests import ClientDisconnect, HTTPConnection, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from golem.control import tokens
from golem.control.tokens import Role, Token
from golem.core.text import is_storable
from golem.server.access import NO_TOKEN, TOKEN_KEY
from golem.server.failures import refusal_for
from golem.server.origins import Origins
from golem.server.replies import Code, Refusal, failure
from golem.server.site import Site
from golem.store.database import StoreUnavailable
from golem.styx.intake import Rates, as_json, parse_json, read_body

BODY_BYTES: Final = 256 * 1024
BODY_DEPTH: Final = 32
BODY_WAIT_S: Final = 10
URL_BYTES: Final = 8 * 1024

CLOSED: Final = ("/api/", "/internal/", "/metrics")  # to anyone without a token
_COUNTED: Final = (*CLOSED, "/v1/", "/chat/")  # the rest is static files and health
_NEVER_LIMITED: Final = ("/api/v1/pause", "/api/v1/kill")
_HEADERS: Final = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' data:; object-src 'none'; base-uri 'none'; form-action 'self'; "
        "frame-ancestors 'none'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}


@dataclass(frozen=True, slots=True)
class Allowance:
    name: str
    a_minute: int
    burst: int


ANONYMOUS: Final = Allowance("anonymous", 30, 10)
# These two prove who they are only later. Strangers reading public pages must not use up their turn.
CHAT: Final = Allowance("chat", 300, 50)
SOCKETS: Final = Allowance("sockets", 1_000, 100)
BY_ROLE: Final = {Role.READ: Allowance("read", 300, 50), Role.OWNER: Allowance("owner", 1_000, 100)}


class Guard:
    def __init__(self, app: ASGIApp, site: Site, rates: Rates) -> None:
        self._app, self._site, self._rates, self._origins = app, site, rates, Origins(site.settings)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            await self._request(scope, receive, send)
        elif scope["type"] == "websocket":
            await self._socket(scope, receive, send)
        else:
            await self._app(scope, receive, send)

    async def _request(self, scope: Scope, receive: Receive, send: Send) -> None:
        request, started = Request(scope, receive), False
        added = {**_HEADERS, "Cache-Control": "no-store" if scope["path"].startswith(_COUNTED) else "no-cache"}

        async def reply(message: Message) -> None:
            nonlocal started
            if message["type"] == "http.response.start":
                started, headers = True, MutableHeaders(scope=message)
                for name, value in added.items():
                    headers.setdefault(name, value)
                if message["status"] == 429:  # from a route that is busy, and cannot say for how long
                    headers.setdefault("Retry-After", "1")
            await send(message)

        try:
            await self._admit(request, added)
            await self._app(*as_json(scope, await _body(request), receive), reply)
        except ClientDisconnect:
            return
        except Exception as cause:
            if started:
                raise
            await failure(refusal_for(cause))(scope, receive, reply)

    async def _socket(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await self._admit(HTTPConnection(scope), {})
        except (Refusal, StoreUnavailable):
            await send({"type": "websocket.close"})  # before the handshake, this is a 403
        else:
            await self._app(scope, receive, send)

    async def _admit(self, connection: HTTPConnection, added: dict[str, str]) -> None:
        scope, path = connection.scope, connection.scope["path"]
        self._origins.check(connection.headers)
        token = scope[TOKEN_KEY] = await self._token(connection) if path.startswith(_COUNTED) else None
        # A browser cannot give a WebSocket a header, so that route takes the token from the first message.
        if token is None and path.startswith(CLOSED) and (scope["type"], path) != ("websocket", "/api/v1/ws"):
            has_one = "authorization" in connection.headers
            raise Refusal(Code.UNAUTHORIZED, f"This token is unknown or revoked. {NO_TOKEN}" if has_one else NO_TOKEN)
        if self._site.rationed and (allowance := _allowance(scope, token)):
            who = token.id if token else connection.client.host if connection.client else ""
            self._count(who, allowance, added)
        if len(path) + len(scope["query_string"]) > URL_BYTES:
            raise Refusal(Code.INVALID_REQUEST, f"The URL is over {URL_BYTES:,} bytes.")
        if "\0" in path or b"%00" in scope["query_string"]:
            raise Refusal(Code.INVALID_REQUEST, "The URL holds a NUL character.")

    async def _token(self, connection: HTTPConnection) -> Token | None:
        secret = bearer_of(connection)
        return await run_in_threadpool(tokens.recognise, self._site.database, secret) if secret else None

    def _count(self, who: str, allowance: Allowance, added: dict[str, str]) -> None:
        ration = self._rates.take(f"{allowance.name} {who}", allowance.a_minute, allowance.burst)
        added["X-RateLimit-Limit"] = str(allowance.a_minute)
        added["X-RateLimit-Remaining"] = str(ration.remaining)
        added["X-RateLimit-Reset"] = str(ration.full_in_s)
        if not ration.granted:
            added["Retry-After"] = str(ration.next_in_s)
            limit = f"{allowance.a_minute:,} requests a minute, and {allowance.burst} at once"
            raise Refusal(Code.RATE_LIMITED, f"You may send {limit}. Try again in {ration.next_in_s} s.")


def bearer_of(connection: HTTPConnection) -> str:
    scheme, _, secret = connection.headers.get("authorization", "").partition(" ")
    return secret.strip() if scheme.lower() == "bearer" else ""


def _allowance(scope: Scope, token: Token | None) -> Allowance | None:
    path = scope["path"]
    if token:
        return None if token.role is Role.OWNER and path in _NEVER_LIMITED else BY_ROLE.get(token.role)
    if scope["type"] == "websocket":
        return SOCKETS
    if path.startswith("/chat/"):
        return CHAT
    return ANONYMOUS if path.startswith(_COUNTED) else None


async def _body(request: Request) -> bytes:
    if request.method in ("GET", "HEAD") or not request.scope["path"].startswith(_COUNTED):
        return b""
    if body := await read_body(request, BODY_BYTES, BODY_WAIT_S):
        await run_in_threadpool(lambda: _check_values(parse_json(body, BODY_DEPTH)))
    return body


def _check_values(value: object) -> None:
    """JSON can spell things that no database will store."""
    if isinstance(value, str) and not is_storable(value):
        raise Refusal(Code.INVALID_REQUEST, "The body holds a NUL character, or half of a surrogate pair.")
    if isinstance(value, float) and not math.isfinite(value):
        raise Refusal(Code.INVALID_REQUEST, "The body holds a number that is not finite.")
    for part in [*value, *value.values()] if isinstance(value, dict) else value if isinstance(value, list) else ():
        _check_values(part)
