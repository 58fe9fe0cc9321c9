"""Discord's REST API: registering /golem, direct messages, and finishing a deferred answer."""

import hashlib
import re
from collections.abc import Sequence
from typing import Any, Final
from urllib.parse import quote

from golem.control.chat.channels import DiscordBot
from golem.control.chat.conversation import VERBS
from golem.server.chat.calling import Answer, Caller, Failed, Rejected, Throttled, as_json, fitted, seconds
from golem.store.deliveries import Message

MOST_CHARS: Final = 2_000
SUPPRESS_EMBEDS: Final = 1 << 2
_MARKUP: Final = re.compile(r"[\\*_~`|<>\[\]#@]|(?<!\S)-(?=[ #])")
_SUBCOMMAND: Final = 1
_STRING: Final = 3
_OPTIONS: Final = {"name": "A Golem's name", "alerts": "Their names, or all", "code": "From golem chat bind"}
_GAP_S: Final = 1.0


def content(text: str) -> dict[str, Any]:
    """Text that shows as it is written, and pings nobody."""
    escaped = _MARKUP.sub(r"\\\g<0>", text)
    return {"content": fitted(escaped, MOST_CHARS), "allowed_mentions": {"parse": []}}


class Discord:
    room = MOST_CHARS // 2

    def __init__(self, bot: DiscordBot) -> None:
        self.bot, self.gap_s = bot, _GAP_S
        self._caller = Caller("Discord", bot.url, bot.token)
        self._direct: dict[str, str] = {}  # each user's channel

    async def register(self) -> None:
        subcommands = []
        for name, verb in VERBS.items():
            takes = {"type": _STRING, "name": verb.takes, "required": verb.required, "max_length": 200}
            options = [takes | {"description": _OPTIONS[verb.takes]}] if verb.takes else []
            subcommands.append({"type": _SUBCOMMAND, "name": name, "description": verb.about, "options": options})
        command = {"name": "golem", "description": "Your Golems", "contexts": [0, 1], "options": subcommands}
        # A POST replaces the command of this name, and leaves the application's others alone.
        await self._call("POST", f"/applications/{self.bot.application_id}/commands", command)

    async def send(self, recipient: str, messages: Sequence[Message], posted_at: float) -> None:
        if recipient not in self._direct:
            opened = await self._call("POST", "/users/@me/channels", {"recipient_id": recipient})
            if not re.fullmatch(r"[0-9]+", channel := str(opened.field("id"))):
                raise Failed("Discord's answer names no channel.")
            self._direct[recipient] = channel
        nonce = hashlib.sha256("".join(message.id for message in messages).encode()).hexdigest()[:25]
        body = content("\n\n".join(message.text for message in messages))
        body |= {"flags": SUPPRESS_EMBEDS, "nonce": nonce, "enforce_nonce": True}
        channel = self._direct.pop(recipient)  # after a failure it is asked for again
        headers = (await self._call("POST", f"/channels/{channel}/messages", body)).headers
        self._direct[recipient], is_spent = channel, headers.get("x-ratelimit-remaining") == "0"
        self.gap_s = max(_GAP_S, seconds(headers.get("x-ratelimit-reset-after"))) if is_spent else _GAP_S

    async def finish(self, interaction_token: str, text: str) -> None:
        path = f"/webhooks/{self.bot.application_id}/{quote(interaction_token, safe='')}/messages/@original"
        await self._call("PATCH", path, content(text))

    async def close(self) -> None:
        await self._caller.close()

    async def _call(self, method: str, path: str, body: object) -> Answer:
        headers = {"Authorization": f"Bot {self.bot.token}", "User-Agent": "DiscordBot (bardo-golem, 1)"}
        answer = await self._caller.call(method, path, as_json(body), headers)
        if answer.is_success:
            return answer
        if answer.status == 429:
            raise Throttled("Discord", answer.field("retry_after") or answer.headers.get("retry-after"))
        hint = " Check GOLEM_DISCORD_TOKEN." if answer.status == 401 else ""
        complaint = self._caller.complaint(answer, "message") + hint
        is_final = answer.status in (400, 403) and answer.field("code") not in (None, 40003)  # "opening DMs too fast"
        raise Rejected(complaint) if is_final else Failed(complaint)
