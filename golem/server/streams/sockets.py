"""The WebSocket. A browser cannot give it a header, so the token comes in the first message."""

import asyncio
from contextlib import suppress
from typing import Final, Literal

from fastapi import APIRouter, WebSocket, WebSocketDisconnect
from pydantic import BaseModel, ConfigDict, ValidationError
from starlette.types import Message

from golem.control import tokens
from golem.control.tokens import Token
from golem.server.access import token_of
from golem.server.choosing import choose
from golem.server.failures import refusal_for
from golem.server.replies import Code, Refusal
from golem.server.site import Site
from golem.server.streams.frames import Dialect, control, pack
from golem.server.streams.hub import host_of, hub_of
from golem.server.streams.places import place_of, topics_of
from golem.server.streams.subscriber import Ending, Subscriber
from golem.store.database import StoreUnavailable

FIRST_MESSAGE_S: Final = 5.0
STRANGERS: Final = 128  # sockets that have yet to say who they are
FAILURES_A_MINUTE: Final = 30
FAILURES_AT_ONCE: Final = 10
_EXAMPLE: Final = 'Begin with {"type": "subscribe", "token": "..."}.'

router = APIRouter()


class Subscribe(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid")
    type: Literal["subscribe"]
    token: str | None = None
    topics: list[str] | str | None = None
    after: int | str | None = None
    batch: bool = False


class Lobby:
    """When it is full the longest wait is cut short, so silent sockets cannot keep out one that speaks at once."""

    def __init__(self) -> None:
        self._deadlines: list[asyncio.Timeout] = []

    async def first_message(self, socket: WebSocket) -> Message:
        if len(self._deadlines) >= STRANGERS and not (oldest := self._deadlines.pop(0)).expired():
            oldest.reschedule(0)
        try:
            async with asyncio.timeout(FIRST_MESSAGE_S) as deadline:
                self._deadlines.append(deadline)
                try:
                    return await socket.receive()
                finally:
                    with suppress(ValueError):
                        self._deadlines.remove(deadline)
        except TimeoutError:
            raise Refusal(Code.TOO_SLOW, f"No message came in time. {_EXAMPLE}") from None


@router.websocket("/api/v1/ws")
async def subscribe(socket: WebSocket) -> None:
    hub, dialect = hub_of(socket), Dialect.MESSAGES

    async def close(ending: Ending) -> None:
        await socket.close(ending.value[0], ending.name.lower())

    async def departure() -> None:
        while (await socket.receive())["type"] != "websocket.disconnect":
            pass

    with suppress(WebSocketDisconnect):
        await socket.accept()
        try:
            try:
                asked = _parsed(await socket.app.state.lobby.first_message(socket))
                dialect = Dialect.BATCHES if asked.batch else dialect
                token = await _token(socket, hub.site, asked)
            except Refusal:
                _count_failure(socket, hub.site)
                raise
            subscriber = await _subscriber(socket, hub.site, asked, dialect, token)
            with hub.seated(subscriber):
                await subscriber.attend(socket.send_text, close, departure(), hub.site.clock)
        except (Refusal, StoreUnavailable) as cause:
            await _refuse(socket, refusal_for(cause), dialect, hub.site)


def _parsed(message: Message) -> Subscribe:
    """Its size is limited where it is read, in `serving`."""
    if message["type"] == "websocket.disconnect":
        raise WebSocketDisconnect
    try:
        return Subscribe.model_validate_json(message.get("bytes") or message.get("text") or "")
    except ValidationError as invalid:  # nothing that was sent is quoted, since it may be the token
        flaw = invalid.errors()[0]
        field = flaw["loc"][0] if flaw["loc"] and flaw["loc"][0] in Subscribe.model_fields else "The first message"
        fields = ", ".join(Subscribe.model_fields)
        raise Refusal(Code.INVALID_REQUEST, f"{field}: {flaw['msg']}. {_EXAMPLE} Its fields are {fields}.") from None


async def _token(socket: WebSocket, site: Site, asked: Subscribe) -> Token:
    token = await asyncio.to_thread(tokens.recognise, site.database, asked.token) if asked.token else token_of(socket)
    if token is None:
        raise Refusal(Code.UNAUTHORIZED, "The token is missing, unknown or revoked. golem token shows yours.")
    return token


def _count_failure(socket: WebSocket, site: Site) -> None:
    """A good token is never refused for others' failures: on loopback, everyone has the same address."""
    if site.rationed:
        ration = socket.app.state.rates.take(f"failed socket {host_of(socket)}", FAILURES_A_MINUTE, FAILURES_AT_ONCE)
        if not ration.granted:
            raise Refusal(Code.RATE_LIMITED, f"Too many failed tries. Try again in {ration.next_in_s} s.")


async def _subscriber(socket: WebSocket, site: Site, asked: Subscribe, dialect: Dialect, token: Token) -> Subscriber:
    query = socket.query_params
    topics = [asked.topics] if isinstance(asked.topics, str) else asked.topics or query.getlist("topics")
    cursor = query.get("after") if asked.after is None else str(asked.after)
    place = await asyncio.to_thread(lambda: place_of(site.database, choose(site, query.get("golem_id")), cursor))
    return Subscriber(place, topics_of(topics), dialect, token, host_of(socket))


async def _refuse(socket: WebSocket, refusal: Refusal, dialect: Dialect, site: Site) -> None:
    status, name = refusal.code.value
    (text,) = pack([control("error", None, site.clock(), code=name, message=str(refusal))], dialect).writes
    await socket.send_text(str(text))
    await socket.close(4000 + status, name)
