"""A market that runs on the wall clock. It lets through only what a feed says that can be true."""

import time
from collections.abc import Callable, Sequence
from typing import Protocol

from golem.core import bounds
from golem.core.calendar import iso
from golem.core.candles import Candle, flaw_of, is_price
from golem.core.conditions import Deal, Observation
from golem.core.errors import VenueUnavailable
from golem.core.trading.orders import Order


class Feed(Protocol):
    def candles(self, start_s: int, end_s: int) -> Sequence[Candle]:
        """Those that opened from `start_s` to `end_s`. It may add others, repeat some, or end on an unfinished one."""

    def quote(self, now_s: int) -> float | None: ...


class LiveMarket:
    def __init__(self, feed: Feed, candle_s: int, warmup: int, clock: Callable[[], float] = time.time) -> None:
        self._feed = feed
        self._candle_s = candle_s
        self._warmup = warmup
        self._clock = clock

    def observe(self, after_s: int | None) -> Observation:
        now_s = int(self._clock())
        newest_s = now_s - self._candle_s
        reach = self._warmup if after_s is None else bounds.WARMUP_CANDLES
        complaints: list[str] = []
        start_s = max(newest_s - reach * self._candle_s, 0 if after_s is None else after_s + self._candle_s)
        candles = self._closed(start_s, newest_s, complaints) if start_s <= newest_s else []
        price = self._feed.quote(now_s)
        if price is None or not is_price(price):
            complaints.append(f"Skipped a bad price from the feed: {'nothing' if price is None else price}.")
            return Observation(now_s, candles, None, complaints=complaints)
        return Observation(now_s, candles, Candle(now_s, price, price, price, price, 0.0), complaints=complaints)

    def history(self, through_s: int, count: int) -> Sequence[Candle]:
        return self._closed(through_s - (count - 1) * self._candle_s, through_s, [])

    def clock_s(self, last_seen_s: int) -> int:
        return max(last_seen_s, int(self._clock()))

    def step_s(self, wanted_s: int) -> int:
        return wanted_s

    def deal_for(self, order: Order) -> Deal:
        now_s = int(self._clock())
        price = self._feed.quote(now_s)
        if price is None or not is_price(price):
            raise VenueUnavailable("it has no price to deal at")
        return Deal(now_s, price)

    def _closed(self, start_s: int, end_s: int, complaints: list[str]) -> list[Candle]:
        by_time = {}
        for candle in self._feed.candles(start_s, end_s):
            if start_s <= candle.time_s <= end_s:
                if flaw := flaw_of(candle):
                    complaints.append(f"Skipped the candle of {iso(candle.time_s)}: {flaw}.")
                else:
                    by_time[candle.time_s] = candle
        return sorted(by_time.values())
