"""Candles, and merging them into longer ones."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from golem.core import bounds
from golem.core.calendar import FIRST_MONDAY_S


class Candle(NamedTuple):
    time_s: int  # when it opened
    open: float
    high: float
    low: float
    close: float
    volume: float


def is_price(number: float) -> bool:
    return bounds.PRICE_LOW <= number <= bounds.PRICE_HIGH


def flaw_of(candle: Candle) -> str | None:
    """Why this cannot be a real candle, if it cannot."""
    _, open_, high, low, close, volume = candle
    if bounds.PRICE_LOW <= low <= open_ <= high <= bounds.PRICE_HIGH and low <= close <= high:
        return None if 0 <= volume < float("inf") else f"volume is {volume:g}"
    for name, price in (("open", open_), ("high", high), ("low", low), ("close", close)):
        if not is_price(price):
            return f"{name} is {price:g}"
    if high < low:
        return f"high {high} is below low {low}"
    name, price = ("close", close) if low <= open_ <= high else ("open", open_)
    return f"{name} {price} is outside low {low} and high {high}"


@dataclass(slots=True)
class Resampler:
    """Builds longer candles, and lets one out only once it has closed. Weeks start on Monday."""

    source_s: int
    target_s: int
    forming: Candle | None = None

    def add(self, candle: Candle) -> list[Candle]:
        start_s = candle.time_s - (candle.time_s - FIRST_MONDAY_S) % self.target_s
        closed, held = [], self.forming
        if held and held.time_s == start_s:
            high, low = max(held.high, candle.high), min(held.low, candle.low)
            self.forming = Candle(start_s, held.open, high, low, candle.close, held.volume + candle.volume)
        else:
            closed = [held] if held else []  # a gap swallowed its last part
            self.forming = candle._replace(time_s=start_s)
        if candle.time_s + self.source_s >= start_s + self.target_s:
            closed.append(self.forming)
            self.forming = None
        return closed


def resample(candles: Iterable[Candle], source_s: int, target_s: int) -> list[Candle]:
    resampler = Resampler(source_s, target_s)
    return [closed for candle in candles for closed in resampler.add(candle)]
