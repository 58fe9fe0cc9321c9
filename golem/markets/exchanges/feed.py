"""An exchange as a feed. The Golems of one process share its rate limit, its candles and its quotes."""

import threading
import time
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from typing import Final, NamedTuple

from golem.core import bounds
from golem.core.calendar import MINUTE_S, iso
from golem.core.candles import Candle, flaw_of
from golem.markets.exchanges.client import Client, url_of
from golem.markets.exchanges.exchange import Exchange, Pair
from golem.markets.exchanges.listing import Listing
from golem.markets.exchanges.pacing import Clocks
from golem.markets.exchanges.paging import Pager, open_after, open_before
from golem.markets.exchanges.vetting import FROZEN_S, Vetter
from golem.markets.live import Doubted, FeedUnavailable

TAPES: Final = 8  # for each pair and timeframe
TAPE_CANDLES: Final = bounds.WARMUP_CANDLES + 1_000


class Patience(NamedTuple):
    """How long a step waits. What has not come by then goes on loading, and a later step takes it up."""

    quote_s: float = 2.0
    candles_s: float = 1.5


@dataclass(slots=True)
class _Tape:
    """Every candle from `start_s` to where the pager has got."""

    start_s: int
    pager: Pager
    candles: list[Candle] = field(default_factory=list)
    lock: threading.Lock = field(default_factory=threading.Lock)


class Link:
    """All that a process knows of one exchange. It outlives a Golem's cold load, so no progress is lost to one."""

    def __init__(self, client: Client, patience: Patience) -> None:
        self.client = client
        self.patience = patience
        self._lock = threading.Lock()
        self._tapes: dict[tuple[Pair, int], list[_Tape]] = {}
        self._vetters: dict[Pair, tuple[Vetter, threading.Lock]] = {}

    def tape(self, pair: Pair, candle_s: int, start_s: int) -> _Tape:
        with self._lock:
            tapes = self._tapes.setdefault((pair, candle_s), [])
            if holding := [tape for tape in tapes if tape.start_s <= start_s <= tape.pager.settled_s]:
                tapes.remove(chosen := max(holding, key=lambda tape: tape.pager.settled_s))
            else:
                chosen = _Tape(start_s, Pager(self.client, pair, candle_s, start_s))
            tapes[:] = [*tapes[1 - TAPES :], chosen]
            return chosen

    def vetter(self, pair: Pair) -> tuple[Vetter, threading.Lock]:
        with self._lock:
            return self._vetters.setdefault(pair, (Vetter(self.client.exchange.title), threading.Lock()))


class ExchangeFeed:
    def __init__(self, link: Link, pair: Pair, candle_s: int) -> None:
        self._link = link
        self._client = link.client
        self._title = link.client.exchange.title
        self._pair = pair
        self._candle_s = candle_s

    def candles(self, start_s: int, end_s: int) -> Sequence[Candle]:
        """All of them or none: only the one that has just closed may be left for later."""
        candle_s, wait_s = self._candle_s, self._link.patience.candles_s
        start_s, until_s = open_after(max(0, start_s), candle_s), open_before(end_s, candle_s) + candle_s
        tape, deadline = self._link.tape(self._pair, candle_s, start_s), time.monotonic() + wait_s
        with self._holding(tape.lock, wait_s):
            pager = tape.pager
            while pager.settled_s < until_s:
                if (left_s := deadline - time.monotonic()) <= 0:
                    raise FeedUnavailable(f"{self._title}'s past candles are still loading")
                tape.candles += pager.read(left_s)
                if pager.at_present:
                    break
            newest_s = open_before(int(self._client.clocks.wall()), candle_s) - candle_s
            if pager.settled_s < min(until_s, newest_s):
                raise FeedUnavailable(f"{self._title} has finished no candle since {iso(pager.settled_s)}")
            first, last = (bisect_left(tape.candles, each, key=lambda row: row.time_s) for each in (start_s, until_s))
            found = tape.candles[first:last]
            if (surplus := min(first, len(tape.candles) - TAPE_CANDLES)) > 0:
                tape.start_s = tape.candles[surplus - 1].time_s + candle_s
                del tape.candles[:surplus]
            return found

    def quote(self, now_s: int) -> float | Doubted:
        patience = self._link.patience
        reading = self._client.reading(self._pair, patience.quote_s)
        vetter, lock = self._link.vetter(self._pair)
        with self._holding(lock, patience.candles_s):
            return vetter.vet(reading, self._last_trade)

    def _last_trade(self) -> float | None:
        """A second opinion, from the minute candles of the last five minutes. The forming one is the freshest."""
        end_s = open_before(int(self._client.clocks.wall()), MINUTE_S)
        try:
            page = self._client.page(self._pair, MINUTE_S, end_s - FROZEN_S, end_s, self._link.patience.candles_s)
        except FeedUnavailable:
            return None
        recent = [row for row in page.rows if row.time_s >= end_s - FROZEN_S and not flaw_of(row)]
        return max(recent).close if recent else None

    @contextmanager
    def _holding(self, lock: threading.Lock, wait_s: float) -> Iterator[None]:
        if not lock.acquire(timeout=wait_s):
            raise FeedUnavailable(f"{self._title} is slow to answer")
        try:
            yield
        finally:
            lock.release()


_LINKING: Final = threading.Lock()


def link_to(exchange: Exchange) -> Link:
    with _LINKING:
        return _link(exchange, url_of(exchange))


@cache
def _link(exchange: Exchange, url: str) -> Link:
    return Link(Client(exchange, url, Clocks()), Patience())


def open_feed(listing: Listing, candle_s: int) -> ExchangeFeed:
    return ExchangeFeed(link_to(listing.exchange), listing.pair, candle_s)
