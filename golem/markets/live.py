"""A market that runs on the wall clock. It lets through only what a feed says that can be true."""

import time
from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

from golem.core import bounds
from golem.core.calendar import iso
from golem.core.candles import Candle, flaw_of, is_price
from golem.core.conditions import Deal, Observation
from golem.core.errors import PortFailure, VenueUnavailable
from golem.core.trading.orders import Order, Side


class FeedUnavailable(PortFailure):
    """A feed has no whole answer yet. The message is a clause that names the cause."""


class Doubted(NamedTuple):
    """A quote that nothing may be bought on. With a price, it still serves for stops and sales."""

    price: float | None
    why: str


class Feed(Protocol):
    """Either call may raise FeedUnavailable, and neither waits long."""

    def candles(self, start_s: int, end_s: int) -> Sequence[Candle]:
        """Those that opened from `start_s` to `end_s`. It may add others, repeat some, or end on an unfinished one."""

    def quote(self, now_s: int) -> float | Doubted | None: ...


class LiveMarket:
    def __init__(self, feed: Feed, candle_s: int, warmup: int, clock: Callable[[], float] = time.time) -> None:
        self._feed = feed
        self._candle_s = candle_s
        self._warmup = warmup
        self._clock = clock
        self._recalled: tuple[int, int, Sequence[Candle]] | None = None

    def observe(self, after_s: int | None) -> Observation:
        """Never fails. What the feed could not give is named, and asked for again the next time."""
        seen = Observation(int(self._clock()), (), None)
        complaints: list[str] = []
        try:  # the quote comes first, since the stops depend on it
            price, seen.doubt = self._quote(seen.now_s)
            if price is not None and is_price(price):
                seen.span = Candle(seen.now_s, price, price, price, price, 0.0)
            elif not seen.doubt:
                complaints.append(f"Skipped a bad price from the feed: {'nothing' if price is None else price}.")
        except FeedUnavailable as failure:
            seen.outage = str(failure)
        newest_s = seen.now_s - self._candle_s
        reach = self._warmup if after_s is None else bounds.WARMUP_CANDLES
        start_s = max(newest_s - reach * self._candle_s, 0 if after_s is None else after_s + self._candle_s)
        try:
            seen.candles = self._closed(start_s, newest_s, complaints) if start_s <= newest_s else []
        except FeedUnavailable as failure:
            seen.outage = seen.outage or str(failure)
        seen.complaints = complaints
        return seen

    def history(self, through_s: int, count: int) -> Sequence[Candle]:
        """May raise FeedUnavailable, but not when it is asked again for what it has just given."""
        if self._recalled is None or self._recalled[:2] != (through_s, count):
            start_s = through_s - (count - 1) * self._candle_s
            found = self._closed(start_s, through_s, [])
            if found and (missing := count - len(found)) > 0:  # after a gap, the view reached further back
                found[:0] = self._closed(start_s - count * self._candle_s, start_s - self._candle_s, [])[-missing:]
            self._recalled = through_s, count, found
        return self._recalled[2]

    def clock_s(self, last_seen_s: int) -> int:
        return max(last_seen_s, int(self._clock()))

    def step_s(self, wanted_s: int) -> int:
        return wanted_s

    def deal_for(self, order: Order) -> Deal:
        now_s = int(self._clock())
        try:
            price, doubt = self._quote(now_s)
        except FeedUnavailable as failure:
            raise VenueUnavailable(str(failure)) from failure
        if price is None or not is_price(price) or (doubt and order.side is Side.BUY):
            raise VenueUnavailable(doubt or "it has no price to deal at")
        return Deal(now_s, price)

    def _quote(self, now_s: int) -> tuple[float | None, str | None]:
        quote = self._feed.quote(now_s)
        return quote if isinstance(quote, Doubted) else (quote, None)

    def _closed(self, start_s: int, end_s: int, complaints: list[str]) -> list[Candle]:
        by_time = {}
        for candle in self._feed.candles(start_s, end_s):
            if start_s <= candle.time_s <= end_s:
                if flaw := flaw_of(candle):
                    complaints.append(f"Skipped the candle of {iso(candle.time_s)}: {flaw}.")
                else:
                    by_time[candle.time_s] = candle
        return sorted(by_time.values())
