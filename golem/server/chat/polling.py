"""Hearing Telegram's users by long polling, so that no port has to be open."""

import asyncio
import logging
import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Final

from pydantic import BaseModel, Field, ValidationError

from golem.control.chat import binding
from golem.control.chat.channels import TELEGRAM
from golem.control.chat.conversation import VERBS, Conversation, Heard
from golem.control.chat.pacing import new_id
from golem.core.calendar import DAY_S
from golem.server.chat.calling import Failed
from golem.server.chat.telegram import Telegram
from golem.server.site import Site
from golem.store import bindings, bookmarks, deliveries
from golem.store.deliveries import REPLY, Message

log = logging.getLogger(__name__)
POLL_S: Final = 25
MOST_FOR_STRANGERS: Final = 500  # with this many messages waiting, they get no answer
_OFFSET: Final = "chat.telegram"
_COMMAND: Final = re.compile(r"/(\w+)(?:@(\w+))?(?:\s+(.*))?", re.DOTALL)


@dataclass(frozen=True, slots=True)
class Offset:
    next_id: int
    at: float


class _User(BaseModel):
    id: int
    is_bot: bool = False


class _Chat(BaseModel):
    id: int
    type: str


class _Message(BaseModel):
    date: int = Field(ge=0, le=2**40)
    chat: _Chat
    text: str
    sender: _User = Field(alias="from")
    sender_chat: Any = None
    forward_origin: Any = None


class Poller:
    def __init__(self, site: Site, telegram: Telegram, conversation: Conversation) -> None:
        self._site, self._telegram, self._conversation = site, telegram, conversation
        self._username: str | None = None
        self._is_sound = False

    async def poll(self) -> int:
        """Returns how many updates it dealt with. Raises Failed."""
        if self._username is None:
            await self._introduce()
        offset = await asyncio.to_thread(self._offset)
        # After a failure the poll is a short one, so that the all-clear does not wait for a message.
        wait_s, self._is_sound = POLL_S if self._is_sound else 0, False
        asked = {"timeout": wait_s, "allowed_updates": ["message"]} | ({"offset": offset} if offset else {})
        updates = await self._telegram.call("getUpdates", asked)
        if not isinstance(updates, list):
            raise Failed("Telegram's answer is not a list of updates.")
        numbered = [each for each in updates if isinstance(each, dict) and isinstance(each.get("update_id"), int)]
        fresh = [each for each in numbered if each["update_id"] >= offset]
        for update in fresh:
            await asyncio.to_thread(self._handle, update)
        self._is_sound = True
        return len(fresh)

    async def _introduce(self) -> None:
        me = await self._telegram.call("getMe", {})
        menu = [{"command": name, "description": verb.about} for name, verb in VERBS.items()]
        with suppress(Failed):  # commands work without their menu
            await self._telegram.call("setMyCommands", {"commands": menu})
        self._username = str(me.get("username", "")).lower() if isinstance(me, dict) else ""

    def _offset(self) -> int:
        """Telegram keeps an update for a day, and after a quiet week it may number the next one lower."""
        with self._site.database.read() as connection:
            offset = bookmarks.find(connection, _OFFSET, self._telegram.bot.id, Offset)
        return offset.next_id if offset and self._site.clock() - offset.at < 2 * DAY_S else 0

    def _handle(self, update: dict[str, Any]) -> None:
        """The offset moves with the reply. A crash before that repeats the command under the same request id."""
        database, number = self._site.database, update["update_id"]
        try:
            message = _Message.model_validate(update.get("message"))
        except ValidationError:  # a photo, a new member, an edit
            message = None
        reply = self._reply(number, message) if message else None
        now = self._site.clock()
        with database.write() as connection:
            bookmarks.keep(database, connection, _OFFSET, self._telegram.bot.id, Offset(number + 1, now))
            if message and reply:
                is_bound = bindings.find(connection, TELEGRAM, str(message.sender.id)) is not None
                if is_bound or deliveries.count(connection, TELEGRAM) < MOST_FOR_STRANGERS:
                    answer = Message(new_id(), REPLY, "info", reply)
                    deliveries.post(connection, TELEGRAM, str(message.chat.id), [answer], now)

    def _reply(self, number: int, message: _Message) -> str | None:
        text, private = message.text.strip(), message.chat.type == "private"
        command = _COMMAND.fullmatch(text)
        verb, addressee, argument = command.groups("") if command else (None, "", text)
        is_own_word = not (message.sender.is_bot or message.sender_chat or message.forward_origin)
        if not is_own_word or addressee.lower() not in ("", self._username):
            if not private:
                binding.burn(self._site.database, text, self._site.clock())
            return None
        verb = verb and verb.lower()
        if verb == "start":
            verb = "bind" if argument else "help"
        message_id = f"{self._telegram.bot.id}:{number}"
        heard = Heard(TELEGRAM, str(message.sender.id), message_id, message.date, private, verb, argument)
        try:
            return self._conversation.answer(heard)
        except ValueError:  # left to rise, it would come back at every poll, ahead of any kill
            log.exception("A chat command failed")
            return "That failed. The server's log says why."
