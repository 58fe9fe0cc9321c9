"""A market that plays recorded candles, one to a step."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from operator import itemgetter

from golem.core.candles import Candle
from golem.core.conditions import Deal, Observation
from golem.core.trading.orders import Order

_TIME = itemgetter(0)


class ReplayMarket:
    def __init__(self, candles: Sequence[Candle], candle_s: int) -> None:
        self._candles = candles
        self._candle_s = candle_s
        self._last = 0  # the place of the last observation: only a shortcut to the next

    def observe(self, after_s: int | None) -> Observation | None:
        candles = self._candles
        if candles[self._last].time_s == after_s:
            place = self._last + 1
        else:
            place = 0 if after_s is None else bisect_right(candles, after_s, key=_TIME)
        if place == len(candles):
            return None
        self._last, candle = place, candles[place]
        return Observation(candle.time_s + self._candle_s, (candle,), candle)

    def history(self, through_s: int, count: int) -> Sequence[Candle]:
        end = bisect_right(self._candles, through_s, key=_TIME)
        return self._candles[max(0, end - count) : end]

    def clock_s(self, last_seen_s: int) -> int:
        return last_seen_s

    def step_s(self, wanted_s: int) -> int:
        return self._candle_s

    def deal_for(self, order: Order) -> Deal:
        """A stop deals where it was touched, and anything else at the next open."""
        if order.touch:
            return Deal(order.touch.time_s, order.touch.price)
        place = self._last + 1
        if not (place < len(self._candles) and self._candles[place].time_s == order.placed_s):
            place = bisect_left(self._candles, order.placed_s, key=_TIME)
        if place < len(self._candles):
            return Deal(self._candles[place].time_s, self._candles[place].open)
        return Deal(self._candles[-1].time_s, self._candles[-1].close, closing=True)
