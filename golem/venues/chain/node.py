"""One JSON-RPC node, asked once for each thing. Its URL often holds an API key, so no error repeats it."""

import logging
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, Final
from urllib.parse import parse_qsl, urlsplit

import requests
from eth_abi.abi import decode
from eth_abi.exceptions import DecodingError
from web3 import HTTPProvider
from web3.exceptions import Web3Exception
from web3.types import RPCEndpoint

from golem.core.errors import VenueUnavailable
from golem.core.text import blank_controls
from golem.venues.chain.abi import Call, selector_of

TIMEOUT_S: Final = 10
USUAL_RESPITE_S: Final = 1.0  # after a 429 that names no wait
LONGEST_RESPITE_S: Final = 60.0
_MESSAGE_CHARS: Final = 200
_SECRET_CHARS: Final = 8  # a part of the URL that is this long may be a key
_LOG_THE_URL: Final = ("web3.providers.HTTPProvider", "urllib3.connectionpool", "urllib3.connection")
_RATE_LIMIT_CODES: Final = (429, -32005, -32016)


class NodeRefused(VenueUnavailable):
    """The node answered with an error."""


class Reverted(NodeRefused):
    """The call ran, and a contract refused it. The message is the contract's reason."""


class RateLimited(VenueUnavailable):
    def __init__(self, message: str, wait_s: float) -> None:
        super().__init__(message)
        self.wait_s = wait_s


class Node:
    """It speaks to web3.py's provider directly, so no middleware retries a send or follows a CCIP-read URL."""

    def __init__(self, url: str, timeout_s: float = TIMEOUT_S, clock: Callable[[], float] = time.monotonic) -> None:
        options = {"timeout": timeout_s, "allow_redirects": False}
        self._provider = HTTPProvider(url, options, requests.Session(), exception_retry_configuration=None)
        for name in _LOG_THE_URL:
            logging.getLogger(name).disabled = True
        parts = urlsplit(url)
        pieces = [*parts.path.split("/"), *(value for _, value in parse_qsl(parts.query)), parts.password or ""]
        self._secrets = [piece for piece in pieces if len(piece) >= _SECRET_CHARS]
        self._clock = clock
        self._quiet_until = 0.0

    def ask(self, method: str, *params: object) -> Any:
        """The result as JSON has it: numbers are hex text."""
        if (wait_s := self._quiet_until - self._clock()) > 0:
            raise RateLimited(f"the node limits its rate, and is left alone for {wait_s:.0f} s more", wait_s)
        try:
            reply = self._provider.make_request(RPCEndpoint(method), list(params))
        except requests.HTTPError as refusal:
            raise self._http_failure(refusal.response) from None
        except requests.Timeout:
            raise VenueUnavailable("the node did not answer in time") from None
        except requests.RequestException:
            raise VenueUnavailable("the node cannot be reached") from None
        except (ValueError, RecursionError, Web3Exception):
            raise VenueUnavailable("the node's answer is not JSON-RPC") from None
        if isinstance(reply, dict) and reply.get("error"):
            raise self._failure(reply["error"])
        if not isinstance(reply, dict) or "result" not in reply:
            raise VenueUnavailable("the node's answer is not JSON-RPC")
        return reply["result"]

    def number(self, method: str, *params: object) -> int:
        with malformed_as_outage():
            return int(self.ask(method, *params), 16)

    def read(
        self, call: Call, returns: Sequence[str] = (), sender: str | None = None, block: int | str = "latest"
    ) -> tuple[Any, ...]:
        """Run a call without sending it, and decode what it returns. Addresses come back in lower case."""
        answer = self.ask("eth_call", request_of(call, sender), hex(block) if isinstance(block, int) else block)
        with malformed_as_outage():
            return decode(returns, bytes.fromhex(answer[2:]))

    def _http_failure(self, response: requests.Response | None) -> VenueUnavailable:
        if response is None or response.status_code != 429:
            return VenueUnavailable(f"the node answered HTTP {'nothing' if response is None else response.status_code}")
        asked = response.headers.get("Retry-After", "")
        return self._rate_limited(float(asked[:6]) if asked.isascii() and asked.isdigit() else USUAL_RESPITE_S)

    def _rate_limited(self, wait_s: float) -> VenueUnavailable:
        self._quiet_until = self._clock() + min(wait_s, LONGEST_RESPITE_S)
        return RateLimited("the node limits its rate", wait_s)

    def _failure(self, error: object) -> VenueUnavailable:
        fields = error if isinstance(error, dict) else {"message": error}
        message = str(fields.get("message"))
        if fields.get("code") == 3 or "revert" in message.lower():
            return Reverted(self._tidy(_reason(fields.get("data")) or message))
        if fields.get("code") in _RATE_LIMIT_CODES:
            return self._rate_limited(USUAL_RESPITE_S)
        return NodeRefused(self._tidy(message))

    def _tidy(self, message: str) -> str:
        for secret in self._secrets:
            message = message.replace(secret, "...")
        return blank_controls(message[:_MESSAGE_CHARS])


def request_of(call: Call, sender: str | None = None) -> dict[str, str]:
    request = {"to": call.to, "data": "0x" + call.data.hex(), "value": hex(call.value)}
    return request | {"from": sender} if sender else request


@contextmanager
def malformed_as_outage() -> Iterator[None]:
    """Around code that takes a node's answer apart: one of the wrong shape is no answer."""
    try:
        yield
    except (TypeError, ValueError, LookupError, AttributeError, ArithmeticError, DecodingError):
        raise VenueUnavailable("the node's answer makes no sense") from None


def _reason(data: object) -> str | None:
    with suppress(TypeError, ValueError, DecodingError):
        raw = bytes.fromhex(str(data).removeprefix("0x"))
        if raw[:4] == selector_of("Error(string)"):
            return str(decode(["string"], raw[4:])[0])
        if raw[:4] == selector_of("Panic(uint256)"):
            return f"panic {decode(['uint256'], raw[4:])[0]:#x}"
        if raw:
            return f"error 0x{raw[:4].hex()}"
    return None
