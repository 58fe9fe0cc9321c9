"""A plain webhook: each alert is one JSON object."""

import hashlib
import hmac
from collections.abc import Callable, Sequence
from contextlib import suppress
from email.utils import parsedate_to_datetime

from golem.control.chat.channels import Hook
from golem.server.chat.calling import Caller, Failed, Rejected, Throttled, as_json
from golem.store.deliveries import Message


class Webhook:
    room = 0
    gap_s = 0.0

    def __init__(self, hook: Hook, clock: Callable[[], float]) -> None:
        self._secret, self._clock = hook.secret, clock
        self._caller = Caller("The webhook", hook.url, hook.url)

    async def send(self, recipient: str, messages: Sequence[Message], posted_at: float) -> None:
        (alert,) = messages
        about = {"id": alert.id, "rule": alert.rule, "severity": alert.severity, "name": alert.name}
        body = as_json(about | {"golem_id": alert.golem_id, "timestamp": int(posted_at * 1000), "message": alert.text})
        sent_at = str(int(self._clock()))
        headers = {"X-Golem-Id": alert.id, "X-Golem-Timestamp": sent_at}
        if self._secret:
            key = self._secret.encode(errors="surrogateescape")
            headers["X-Golem-Signature"] = (
                "sha256=" + hmac.new(key, f"{sent_at}.".encode() + body, hashlib.sha256).hexdigest()
            )
        answer = await self._caller.call("POST", "", body, headers)
        if answer.status == 429:
            raise Throttled("The webhook", self._delay(answer.headers.get("retry-after", "")))
        if not answer.is_success:  # its body is not quoted, as error pages often repeat the address
            hint = " Redirects are not followed: set the final address." if 300 <= answer.status < 400 else ""
            kind = Rejected if answer.status in (400, 413, 422) else Failed
            raise kind(f"The webhook answered {answer.status}.{hint}")

    async def close(self) -> None:
        await self._caller.close()

    def _delay(self, retry_after: str) -> object:
        with suppress(ValueError, OverflowError):
            return parsedate_to_datetime(retry_after).timestamp() - self._clock()
        return retry_after
