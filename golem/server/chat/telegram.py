"""Telegram's Bot API. Messages have no parse mode, so every character of them is plain text."""

from collections.abc import Sequence
from typing import Any, Final

from golem.control.chat.channels import TelegramBot
from golem.server.chat.calling import TIMEOUT_S, Caller, Failed, Rejected, Throttled, as_json, fitted
from golem.store.deliveries import Message

MOST_CHARS: Final = 4_096
_HINTS: Final = {
    401: " Check GOLEM_TELEGRAM_TOKEN.",
    404: " Check GOLEM_TELEGRAM_TOKEN.",
    409: " Another program uses this bot. Give each Golem home a bot of its own.",
}


class Telegram:
    room = MOST_CHARS // 2
    gap_s = 1.0

    def __init__(self, bot: TelegramBot) -> None:
        self.bot = bot
        self._caller = Caller("Telegram", f"{bot.url}/bot{bot.token}/", bot.token.partition(":")[2])

    async def send(self, recipient: str, messages: Sequence[Message], posted_at: float) -> None:
        text = fitted("\n\n".join(message.text for message in messages), MOST_CHARS)
        body = {"chat_id": int(recipient), "text": text, "link_preview_options": {"is_disabled": True}}
        await self.call("sendMessage", body)

    async def call(self, method: str, body: dict[str, Any]) -> Any:
        answer = await self._caller.call("POST", method, as_json(body), wait_s=TIMEOUT_S + body.get("timeout", 0))
        if answer.is_success and answer.field("ok") is True:
            return answer.field("result")
        if answer.status == 429:
            advice = answer.field("parameters")
            delay = advice.get("retry_after") if isinstance(advice, dict) else answer.headers.get("retry-after")
            raise Throttled("Telegram", delay)
        complaint = self._caller.complaint(answer, "description") + _HINTS.get(answer.status, "")
        is_final = answer.status in (400, 403) and answer.field("ok") is False  # and not a proxy's page
        raise Rejected(complaint) if is_final else Failed(complaint)

    async def close(self) -> None:
        await self._caller.close()
