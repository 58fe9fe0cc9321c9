"""Asking an exchange over HTTP. Each request has a thread of its own, so that no caller waits longer than it chose."""

import json
import logging
import os
import ssl
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from dataclasses import dataclass, field
from email.utils import mktime_tz, parsedate_tz
from functools import cache, cached_property
from typing import Any, Final, NamedTuple

import httpx

from golem.core.candles import Candle
from golem.core.text import blank_controls
from golem.markets.exchanges.exchange import Exchange, Pair, Request, Throttled, Ticker, UnknownPair
from golem.markets.exchanges.pacing import Clocks, Pacer
from golem.markets.live import FeedUnavailable

REPLY_BYTES: Final = 2 * 2**20
REQUEST_S: Final = 10
SHARED_S: Final = 2  # Golems that ask the same thing this close together get one reply
UNCLAIMED_S: Final = 150  # candles that came too late for one step are kept for the next
_LOOPBACK: Final = ("127.0.0.1", "localhost", "::1")
_MISSHAPEN: Final = (ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError)


class Page(NamedTuple):
    rows: list[Candle]
    time_s: float  # by the exchange's clock


class Reading(NamedTuple):
    ticker: Ticker
    at: float  # monotonic
    skew_s: float  # how far this machine's clock is ahead of the exchange's


class _Reply(NamedTuple):
    content: Any
    time_s: float
    skew_s: float
    at: float


@dataclass(slots=True)
class _Flight:
    reply: Future[_Reply] = field(default_factory=Future)
    started: float = field(default_factory=time.monotonic)
    claimed: bool = False


def url_of(exchange: Exchange) -> str:
    return os.environ.get(exchange.url_variable) or exchange.url


class Client:
    """Every failure comes out as FeedUnavailable."""

    def __init__(self, exchange: Exchange, url: str, clocks: Clocks) -> None:
        self.exchange = exchange
        self.clocks = clocks
        self.pacer = Pacer(exchange.title, exchange.requests_per_s, exchange.burst, clocks)
        self._url = url
        self._lock = threading.Lock()
        self._flights: dict[Request, _Flight] = {}

    def page(self, pair: Pair, size_s: int, start_s: int, end_s: int, wait_s: float) -> Page:
        request = self.exchange.candles_request(pair, size_s, start_s, end_s)
        reply = self._ask(request, self.exchange.read_candles, wait_s, UNCLAIMED_S)
        return Page(reply.content, reply.time_s)

    def reading(self, pair: Pair, wait_s: float) -> Reading:
        reply = self._ask(self.exchange.ticker_request(pair), self.exchange.read_ticker, wait_s, SHARED_S)
        return Reading(reply.content, reply.at, reply.skew_s)

    def _ask(self, request: Request, read: Callable[[Any], object], wait_s: float, unclaimed_s: float) -> _Reply:
        with self._lock:
            self._flights = {asked: each for asked, each in self._flights.items() if self._is_useful(each, UNCLAIMED_S)}
            flight = self._flights.get(request)
            if flight is None or not self._is_useful(flight, unclaimed_s):
                flight = self._flights[request] = _Flight()
                threading.Thread(target=self._fly, args=(request, read, flight.reply), daemon=True).start()
        # Patience runs from the start of the request, so a hung one delays its first caller and no later one.
        if not wait([flight.reply], max(0.0, flight.started + wait_s - time.monotonic())).done:
            raise FeedUnavailable(f"{self.exchange.title} is slow to answer")
        flight.claimed = True
        return flight.reply.result()

    def _is_useful(self, flight: _Flight, unclaimed_s: float) -> bool:
        if not flight.reply.done():
            return time.monotonic() - flight.started < 6 * REQUEST_S
        if flight.reply.exception():
            return False
        return self.clocks.monotonic() - flight.reply.result().at < (SHARED_S if flight.claimed else unclaimed_s)

    def _fly(self, request: Request, read: Callable[[Any], object], reply: Future[_Reply]) -> None:
        try:
            reply.set_result(self._paced(request, read))
        except Exception as failure:  # noqa: BLE001 - handed to whoever waits, who raises it
            reply.set_exception(failure)

    def _paced(self, request: Request, read: Callable[[Any], object]) -> _Reply:
        route = request.pair, request.path
        self.pacer.wait_turn(route)
        try:
            reply = self._exchange(request, read)
        except Throttled:
            raise
        except FeedUnavailable as failure:
            self.pacer.failed(route, failure)
            raise
        self.pacer.succeeded(route)
        return reply

    def _exchange(self, request: Request, read: Callable[[Any], object]) -> _Reply:
        exchange = self.exchange
        status, headers, raw = self._download(request)
        local_s = self.clocks.wall()
        time_s = _http_time_s(headers.get("date", "")) or local_s
        body = None
        with suppress(*_MISSHAPEN):
            body = json.loads(raw)
        error = (exchange.error_in(body) if isinstance(body, dict) else None) or ""
        if status == httpx.codes.OK and not error:
            with suppress(*_MISSHAPEN):
                if body not in ({}, ""):
                    return _Reply(read(body), time_s, local_s - time_s, self.clocks.monotonic())
            raise FeedUnavailable(f"{exchange.title} sent a reply that is not in its documented form")
        if exchange.means_unknown_pair(error):
            raise UnknownPair(f"{exchange.title} does not list {request.pair}")
        throttled, until_s = exchange.throttling_in(error), _retry_at_s(headers.get("retry-after", ""), time_s)
        if throttled is None and (until_s or status in (httpx.codes.TOO_MANY_REQUESTS, httpx.codes.IM_A_TEAPOT)):
            throttled = Throttled(f"{exchange.title} asks for a pause (HTTP {status})")
        if throttled:
            self.pacer.throttled(throttled, (throttled.until_s or until_s or time_s) - time_s)
            raise throttled
        words = blank_controls(error[:120])
        raise FeedUnavailable(f"{exchange.title} answered HTTP {status}{': ' if words else ''}{words}")

    def _download(self, request: Request) -> tuple[int, httpx.Headers, bytes]:
        title, raw, deadline = self.exchange.title, bytearray(), time.monotonic() + REQUEST_S
        try:
            with self._http.stream("GET", request.path, params=request.query) as response:
                for chunk in response.iter_raw():
                    raw += chunk
                    if len(raw) > REPLY_BYTES:
                        raise FeedUnavailable(f"{title} sent a reply of more than {REPLY_BYTES // 2**20} MB")
                    if time.monotonic() > deadline:
                        raise FeedUnavailable(f"{title} is slow to answer")
                return response.status_code, response.headers, bytes(raw)
        except (httpx.HTTPError, httpx.InvalidURL, OSError, ValueError, ImportError) as failure:
            # The last three come of bad certificate and proxy settings. Their text may hold a password.
            raise FeedUnavailable(f"{title} cannot be reached ({type(failure).__name__})") from failure

    @cached_property
    def _http(self) -> httpx.Client:
        logging.getLogger("httpx").setLevel(logging.WARNING)  # or the worker's log gets a line for each quote
        return httpx.Client(
            base_url=self._url,
            headers={"User-Agent": "bardo-golem", "Accept-Encoding": "identity"},  # so the size limit is the real size
            timeout=REQUEST_S,
            verify=_certificates(),
            limits=httpx.Limits(max_connections=32, keepalive_expiry=60),
            trust_env=httpx.URL(self._url).host not in _LOOPBACK,
        )


@cache
def _certificates() -> ssl.SSLContext:
    return httpx.create_ssl_context()


def _http_time_s(text: str) -> float | None:
    with suppress(*_MISSHAPEN):
        if parsed := parsedate_tz(text):
            return mktime_tz(parsed)
    return None


def _retry_at_s(retry_after: str, now_s: float) -> float | None:
    """Retry-After is a number of seconds, or a date."""
    try:
        return now_s + max(0.0, float(retry_after))
    except ValueError:
        return _http_time_s(retry_after)
