"""The endpoint that Discord calls with each /golem command. Its signature is the only credential."""

import asyncio
import logging
from typing import Any, Final

from fastapi import APIRouter, Request, Response
from nacl.exceptions import BadSignatureError
from nacl.signing import VerifyKey
from pydantic import BaseModel, Field, ValidationError
from starlette.background import BackgroundTask
from starlette.responses import JSONResponse

from golem.control.chat.channels import DISCORD
from golem.control.chat.conversation import STALE_S, Heard
from golem.core.errors import GolemError
from golem.server.chat.calling import Failed, Rejected, Throttled
from golem.server.chat.discord import SUPPRESS_EMBEDS, content
from golem.server.chat.running import Desk
from golem.server.replies import Code, Refusal
from golem.server.site import AtSite

log = logging.getLogger(__name__)
router = APIRouter()
PATIENCE_S: Final = 1.5  # Discord waits 3 s, the network's time included
FINISHING_TRIES: Final = 4
_PING, _COMMAND = 1, 2
_PONG, _MESSAGE, _DEFERRED = 1, 4, 5
_BOT_DM: Final = 1
_EPHEMERAL: Final = 1 << 6


class _User(BaseModel):
    id: str = Field(pattern=r"^[0-9]{1,20}$")


class _Member(BaseModel):
    user: _User


class _Option(BaseModel):
    name: str
    value: Any = ""
    options: list["_Option"] = []


class _Interaction(BaseModel):
    type: int
    id: str = Field(default="", pattern=r"^[0-9]{1,20}$")
    token: str = ""
    context: int | None = None
    guild_id: str | None = None
    channel: dict[str, Any] = {}
    user: _User | None = None
    member: _Member | None = None
    data: _Option | None = None

    @property
    def is_private(self) -> bool:
        """A DM between two people, or a group DM, has no guild either."""
        if self.guild_id or self.member:
            return False
        return self.channel.get("type", 1) == 1 if self.context is None else self.context == _BOT_DM


@router.post("/chat/discord", include_in_schema=False)
async def interact(request: Request, site: AtSite) -> Response:
    desk: Desk | None = getattr(request.app.state, "chat_desk", None)
    if desk is None:
        raise Refusal(Code.NOT_FOUND, "This server has no Discord bot.")
    body = await request.body()
    _verify(desk.discord.bot.public_key, request, body, site.clock())
    try:
        interaction = _Interaction.model_validate_json(body)
    except ValidationError:
        raise Refusal(Code.INVALID_REQUEST, "That is not an interaction.") from None
    if interaction.type == _PING:
        return JSONResponse({"type": _PONG})
    heard = _heard(interaction, site.clock())
    answering = asyncio.create_task(asyncio.to_thread(_answer, desk, heard))
    await asyncio.wait([answering], timeout=PATIENCE_S)
    seen_by = 0 if heard.private else _EPHEMERAL
    if answering.done():
        return JSONResponse(
            {"type": _MESSAGE, "data": content(answering.result()) | {"flags": seen_by | SUPPRESS_EMBEDS}}
        )
    later = BackgroundTask(_finish, desk, interaction.token, answering)
    return JSONResponse({"type": _DEFERRED, "data": {"flags": seen_by}}, background=later)


def _verify(public_key: bytes, request: Request, body: bytes, now: float) -> None:
    signed_at = request.headers.get("x-signature-timestamp", "")
    try:
        signature = bytes.fromhex(request.headers.get("x-signature-ed25519", ""))
        VerifyKey(public_key).verify(signed_at.encode() + body, signature)
        age_s = now - int(signed_at)
    except (BadSignatureError, ValueError):
        raise Refusal(Code.UNAUTHORIZED, "The signature is not Discord's.") from None
    if abs(age_s) > STALE_S / 2:  # so it is refused before its id is forgotten
        raise Refusal(Code.UNAUTHORIZED, "The signature is too old, or this machine's clock is wrong.")


def _heard(interaction: _Interaction, now: float) -> Heard:
    user, data = interaction.member.user if interaction.member else interaction.user, interaction.data
    if interaction.type != _COMMAND or not (user and interaction.id and data and data.name == "golem" and data.options):
        raise Refusal(Code.INVALID_REQUEST, "Only /golem commands are answered here.")
    command = data.options[0]
    argument = " ".join(str(option.value) for option in command.options).strip()
    return Heard(DISCORD, user.id, interaction.id, now, interaction.is_private, command.name, argument)


def _answer(desk: Desk, heard: Heard) -> str:
    try:
        return desk.conversation.answer(heard) or "That has been answered already."
    except (GolemError, ValueError):
        log.exception("A chat command failed")
        return "That failed. The server's log says why."


async def _finish(desk: Desk, token: str, answering: asyncio.Task[str]) -> None:
    """Not through the outbox: the token is a secret, and is good for minutes only."""
    text = await answering
    for tries in range(1, FINISHING_TRIES + 1):
        try:
            await desk.discord.finish(token, text)
            return
        except Failed as failure:
            if isinstance(failure, Rejected) or tries == FINISHING_TRIES:
                log.warning("An answer was lost: %s", failure)
                return
            await asyncio.sleep(min(failure.delay_s, 60) if isinstance(failure, Throttled) else tries)
