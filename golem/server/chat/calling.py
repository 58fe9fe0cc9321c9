"""Calling a chat service or a webhook. Addresses and headers hold secrets, so no log or error quotes either."""

import asyncio
import json
import logging
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Final, Protocol
from urllib.parse import urlsplit

import httpx

from golem.core.errors import GolemError
from golem.store.deliveries import Message

TIMEOUT_S: Final = 10
MOST_BYTES: Final = 4_000_000  # a hundred of Telegram's longest messages
LONGEST_DELAY_S: Final = 86_400
USUAL_DELAY_S: Final = 5


class Failed(GolemError):
    """It may work later."""


class Throttled(Failed):
    def __init__(self, service: str, delay: object) -> None:
        self.delay_s = seconds(delay)
        super().__init__(f"{service} asks for a pause of {self.delay_s:g} s.")


class Rejected(Failed):
    """This message will never be taken."""


class Carrier(Protocol):
    @property
    def room(self) -> int:
        """The characters of waiting messages that may be joined into one."""

    @property
    def gap_s(self) -> float:
        """Between two sends to one recipient."""

    async def send(self, recipient: str, messages: Sequence[Message], posted_at: float) -> None: ...

    async def close(self) -> None: ...


@dataclass(frozen=True, slots=True)
class Answer:
    status: int
    headers: httpx.Headers
    body: Any  # None unless it is JSON

    @property
    def is_success(self) -> bool:
        return 200 <= self.status < 300

    def field(self, name: str) -> Any:
        return self.body.get(name) if isinstance(self.body, dict) else None


class Caller:
    """It follows no redirect, since that would hand a secret or an alert to another address."""

    def __init__(self, service: str, url: str, secret: str) -> None:
        for library in ("httpx", "httpcore"):  # they log each request's URL
            logging.getLogger(library).setLevel(logging.WARNING)
        self.service, self._url, self._secret = service, url, secret
        self._client: httpx.AsyncClient | None = None

    async def call(
        self, method: str, path: str, body: bytes, headers: dict[str, str] | None = None, wait_s: float = TIMEOUT_S
    ) -> Answer:
        headers, received = {"Content-Type": "application/json", "Accept-Encoding": "identity", **(headers or {})}, b""
        try:
            self._client = self._client or self._open()
            request = self._client.stream(method, self._url + path, content=body, headers=headers)
            async with asyncio.timeout(wait_s), request as response:
                async for chunk in response.aiter_raw():
                    if len(received := received + chunk) > MOST_BYTES:
                        break
        except (httpx.HTTPError, httpx.InvalidURL, OSError, ValueError, ImportError) as failure:  # or a bad proxy
            raise Failed(f"{self.service} does not answer ({type(failure).__name__}).") from None
        try:
            return Answer(response.status_code, response.headers, json.loads(received))
        except (ValueError, RecursionError):
            return Answer(response.status_code, response.headers, None)

    def complaint(self, answer: Answer, field: str) -> str:
        said = answer.field(field)
        said = said.replace(self._secret, "…")[:200].rstrip(".") if isinstance(said, str) else ""
        return f"{self.service} answered {answer.status}{f': {said}' if said and said.isprintable() else ''}."

    async def close(self) -> None:
        if self._client:
            await self._client.aclose()

    def _open(self) -> httpx.AsyncClient:
        parts = urlsplit(self._url)
        is_local = parts.hostname in ("localhost", "127.0.0.1", "::1")  # a proxy could not reach it
        return httpx.AsyncClient(timeout=None, trust_env=not is_local, verify=not is_local or parts.scheme == "https")


def as_json(body: object) -> bytes:
    return json.dumps(body, separators=(",", ":")).encode()


def seconds(delay: Any) -> float:
    try:
        asked = float(delay)
    except (TypeError, ValueError, OverflowError):
        return USUAL_DELAY_S
    return min(max(asked, 0), LONGEST_DELAY_S) if math.isfinite(asked) else USUAL_DELAY_S


def fitted(text: str, most: int) -> str:
    """Counted in UTF-16 units, which is the stricter way."""
    units = text.encode("utf-16-le", errors="replace")
    return text if len(units) <= 2 * most else units[: 2 * (most - 1)].decode("utf-16-le", errors="ignore") + "…"
