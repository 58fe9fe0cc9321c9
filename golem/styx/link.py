"""The way to one Styx: a time limit on every call, and a breaker, shared by all the Golems of a process."""

import json
import threading
import time
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from contextlib import suppress
from typing import Any, Final, TypeVar

import httpx
from pydantic import BaseModel, ValidationError

from golem.core.text import blank_controls
from golem.styx import limits
from golem.styx.errors import StyxRefused, StyxUnavailable, TokenRefused
from golem.styx.wire import PREFIX

_FOR_GOOD: Final = (400, 403, 404, 409, 413, 422)
_A = TypeVar("_A", bound=BaseModel)


class Breaker:
    def __init__(self, monotonic: Callable[[], float]) -> None:
        self._monotonic, self._lock = monotonic, threading.Lock()
        self._failures, self._probe_at, self._cause = 0, 0.0, ""

    @property
    def is_open(self) -> bool:
        return self._failures >= limits.FAILURES_TO_OPEN

    def admit(self) -> None:
        with self._lock:
            if self.is_open:
                if (wait_s := self._probe_at - self._monotonic()) > 0:
                    raise StyxUnavailable(f"{self._cause} It is tried again in {wait_s:.0f} s.")
                self._probe_at = self._monotonic() + limits.PROBE_EVERY_S  # one call finds out, and the rest go on

    def succeeded(self) -> None:
        with self._lock:
            self._failures = 0

    def failed(self, cause: str) -> StyxUnavailable:
        with self._lock:
            self._failures, self._cause = self._failures + 1, cause
            self._probe_at = self._monotonic() + limits.PROBE_EVERY_S
        return StyxUnavailable(cause)


class Link:
    """`url` may be a function, for a Styx that moves. A StyxUnavailable from it does not count against the breaker."""

    def __init__(
        self,
        url: str | Callable[[], str],
        timeout_s: float = limits.TIMEOUT_S,
        monotonic: Callable[[], float] = time.monotonic,
    ) -> None:
        self._url, self._timeout_s, self.breaker = url, timeout_s, Breaker(monotonic)
        self._clients: dict[bool, httpx.Client] = {}

    def call(
        self,
        method: str,
        path: str,
        answer: type[_A],
        token: str | None,
        body: BaseModel | None = None,
        params: Mapping[str, Any] | None = None,
    ) -> _A:
        content = body.model_dump_json().encode() if body else b""
        # Said here, since a server that hangs up on a large body would look like one that is down.
        if len(content) > (most := limits.SNAPSHOT_BYTES if method == "PUT" else limits.BODY_BYTES):
            raise StyxRefused(413, f"The request is {len(content):,} bytes, and Styx takes {most:,}.")
        url = httpx.URL((self._url if isinstance(self._url, str) else self._url()).rstrip("/") + PREFIX + path)
        self.breaker.admit()
        headers = {"content-type": "application/json", "accept-encoding": "identity"}
        headers |= {"authorization": f"Bearer {token}"} if token else {}
        client = self._client(url.host in ("127.0.0.1", "::1", "localhost") and url.scheme == "http")
        request = client.build_request(method, url, content=content, params=params, headers=headers)
        try:
            status, said = self._within_time(client, request)
        except (TimeoutError, httpx.TimeoutException):
            raise self.breaker.failed(f"Styx gave no answer in {self._timeout_s:g} s.") from None
        except httpx.HTTPError as failure:
            raise self.breaker.failed(f"Styx cannot be reached ({type(failure).__name__}).") from None
        return self._understood(status, said, answer)

    def close(self) -> None:
        for client in self._clients.values():
            client.close()

    def _client(self, is_local: bool) -> httpx.Client:
        """Plain loopback needs no certificates, which are slow to load, and its token must not go to a proxy."""
        if is_local not in self._clients:
            self._clients[is_local] = httpx.Client(timeout=self._timeout_s, trust_env=not is_local, verify=not is_local)
        return self._clients[is_local]

    def _within_time(self, client: httpx.Client, request: httpx.Request) -> tuple[int, bytes]:
        """On a thread, since httpx limits each read, and would wait for ever on a server that drips."""
        outcome: Future[tuple[int, bytes]] = Future()
        deadline = time.monotonic() + self._timeout_s

        def exchange() -> None:
            try:
                response, said = client.send(request, stream=True), bytearray()
                try:
                    for part in response.iter_raw():
                        said += part
                        if len(said) > limits.ANSWER_BYTES or time.monotonic() > deadline:
                            raise TimeoutError
                finally:
                    response.close()
                outcome.set_result((response.status_code, bytes(said)))
            except Exception as failure:  # noqa: BLE001  (raised again by the caller)
                outcome.set_exception(failure)

        threading.Thread(target=exchange, name="styx-call", daemon=True).start()
        return outcome.result(self._timeout_s)

    def _understood(self, status: int, said: bytes, answer: type[_A]) -> _A:
        if status == 200:
            with suppress(ValidationError):
                understood = answer.model_validate_json(said)
                self.breaker.succeeded()
                return understood
        # Only Styx's own word is final: a proxy's 404 must not make an outbox drop a legacy.
        reason = _reason(said)
        if reason is None or status not in (*_FOR_GOOD, 401, 429):
            raise self.breaker.failed(f"Styx gave no usable answer (HTTP {status}). {reason or ''}".strip())
        self.breaker.succeeded()
        if status in _FOR_GOOD:
            raise StyxRefused(status, reason)
        raise TokenRefused(reason) if status == 401 else StyxUnavailable(reason)


def _reason(said: bytes) -> str | None:
    with suppress(ValueError, TypeError, KeyError, RecursionError):
        reason = json.loads(said)["styx_error"]
        return blank_controls(reason[:500]) if isinstance(reason, str) else None
    return None
