"""One POST, bounded in time and size, on a thread of its own so that the caller can give it up."""

import asyncio
import logging
import ssl
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from dataclasses import dataclass
from email.utils import mktime_tz, parsedate_tz
from functools import cache
from typing import Final

import httpx

REPLY_BYTES: Final = 2**20
CONNECT_S: Final = 5.0
POLL_S: Final = 0.1
_LOOPBACK: Final = ("localhost", "127.0.0.1", "::1")
# The last three come of bad certificate and proxy settings. The text of any may hold a password.
_FAILURES: Final = (httpx.HTTPError, httpx.InvalidURL, OSError, ValueError, ImportError)


@dataclass(frozen=True, slots=True)
class Response:
    status: int
    body: bytes | None  # None if it passed REPLY_BYTES
    compressed: bool
    retry_after_s: float


@dataclass(frozen=True, slots=True)
class Silence:
    cause: str
    delivered: bool = True  # False only if the request cannot have reached the server
    given_up: bool = False  # by the caller, through no fault of the server's


def post(
    url: httpx.URL, headers: dict[str, str], body: bytes, deadline: float, keep_waiting: Callable[[], bool]
) -> Response | Silence:
    """`deadline` is by the monotonic clock."""
    result: Future[Response | Silence] = Future()
    unwanted = threading.Event()

    async def while_wanted() -> None:
        # Only cancelling bounds a server that drips its headers: httpx times each read, and not their sum.
        request = asyncio.create_task(_post(url, headers, body, min(CONNECT_S, (deadline - time.monotonic()) / 2)))
        while not (request.done() or unwanted.is_set()):
            await asyncio.wait([request], timeout=POLL_S)
        if request.done():
            result.set_exception(bug) if (bug := request.exception()) else result.set_result(request.result())

    threading.Thread(target=lambda: asyncio.run(while_wanted()), name="model-call", daemon=True).start()
    try:
        while not wait([result], timeout=max(0.0, min(POLL_S, deadline - time.monotonic()))).done:
            if time.monotonic() >= deadline:
                return Silence("the model did not answer in time")
            if not keep_waiting():
                return Silence("the call was given up before the model answered", given_up=True)
        return result.result()
    finally:
        unwanted.set()


async def _post(url: httpx.URL, headers: dict[str, str], body: bytes, connect_s: float) -> Response | Silence:
    logging.getLogger("httpx").setLevel(logging.WARNING)  # it would log each URL
    # Nothing is ever unzipped, so the size limit is the real size.
    fixed = {"User-Agent": "bardo-golem", "Content-Type": "application/json", "Accept-Encoding": "identity"}
    try:
        client = httpx.AsyncClient(
            timeout=httpx.Timeout(None, connect=connect_s),
            verify=_certificates() if url.scheme == "https" else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT),
            trust_env=url.host not in _LOOPBACK,
            follow_redirects=False,  # another host would get the question, and perhaps the key
        )
    except _FAILURES as failure:
        return Silence(f"the proxy or certificate settings are unusable ({type(failure).__name__})", delivered=False)
    try:
        async with client, client.stream("POST", url, headers=fixed | headers, content=body) as response:
            raw = bytearray()
            async for chunk in response.aiter_raw():
                raw += chunk
                if len(raw) > REPLY_BYTES:
                    break
            return Response(
                response.status_code,
                bytes(raw) if len(raw) <= REPLY_BYTES else None,
                response.headers.get("Content-Encoding", "identity").lower() != "identity",
                _wait_s(response.headers.get("Retry-After", "")),
            )
    except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as failure:
        return Silence(f"the model's server cannot be reached ({type(failure).__name__})", delivered=False)
    except _FAILURES as failure:
        return Silence(f"the connection to the model broke ({type(failure).__name__})")


@cache
def _certificates() -> ssl.SSLContext:
    return httpx.create_ssl_context()


def _wait_s(retry_after: str) -> float:
    """Retry-After is a number of seconds, or a date."""
    with suppress(ValueError):
        return max(0.0, float(retry_after))
    with suppress(ValueError, OverflowError):
        if date := parsedate_tz(retry_after):
            return max(0.0, mktime_tz(date) - time.time())
    return 0.0
