"""How far prices have spread: extremes, deviation, bands and the true range."""

from collections import deque
from dataclasses import dataclass, field
from math import sqrt
from typing import ClassVar

from golem.core.candles import Candle
from golem.core.indicators.base import Line, Sourced
from golem.core.money import UNITS, exact


def true_range(candle: Candle, last_close: float) -> float:
    return max(candle.high, last_close) - min(candle.low, last_close)


@dataclass(slots=True)
class Extreme(Sourced):
    """Keeps only the points that no later one has beaten, so the first of them is the answer."""

    sign: ClassVar[int]
    points: deque[float] = field(default_factory=deque, init=False)
    places: deque[int] = field(default_factory=deque, init=False)

    def add(self, point: float) -> float:
        points, places = self.points, self.places
        place = places[-1] + 1 if places else 0
        while points and (point - points[-1]) * self.sign >= 0:
            points.pop()
            places.pop()
        points.append(point)
        places.append(place)
        if places[0] <= place - self.period:
            points.popleft()
            places.popleft()
        self.prior, self.value = self.value, points[0]
        return self.value


@dataclass(slots=True)
class Highest(Extreme):
    """The highest high, this candle's included. A breakout is a close above `prior`."""

    sign: ClassVar[int] = 1
    source: str = field(default="high", kw_only=True)


@dataclass(slots=True)
class Lowest(Extreme):
    """The lowest low, this candle's included."""

    sign: ClassVar[int] = -1
    source: str = field(default="low", kw_only=True)


@dataclass(slots=True)
class Donchian(Line):
    """The channel from the lowest low to the highest high. `value` is its middle."""

    period: int = 20
    highest: Highest = field(init=False)
    lowest: Lowest = field(init=False)

    def __post_init__(self) -> None:
        Line.__post_init__(self)
        self.highest, self.lowest = Highest(self.period), Lowest(self.period)

    @property
    def upper(self) -> float:
        return self.highest.value

    @property
    def lower(self) -> float:
        return self.lowest.value

    def update(self, candle: Candle) -> None:
        self.prior, self.value = self.value, (self.highest.add(candle.high) + self.lowest.add(candle.low)) / 2


@dataclass(slots=True)
class StdDev(Sourced):
    """The population standard deviation. Its sums are exact, so it does not drift, and a flat market reads 0."""

    points: deque[int] = field(default_factory=deque, init=False)
    total: int = field(default=0, init=False)
    squares: int = field(default=0, init=False)

    @property
    def mean(self) -> float:
        return self.total / (len(self.points) * UNITS) if self.points else 0.0

    def add(self, point: float) -> float:
        self.points.append(newest := exact(point))
        oldest = self.points.popleft() if len(self.points) > self.period else 0
        self.total += newest - oldest
        self.squares += newest * newest - oldest * oldest
        count = len(self.points)
        self.prior, self.value = self.value, sqrt(count * self.squares - self.total**2) / (count * UNITS)
        return self.value


@dataclass(slots=True)
class Bollinger(Sourced):
    """Bands at `deviations` standard deviations on each side of the mean, which is `value`."""

    period: int = 20
    deviations: float = 2.0
    spread: StdDev = field(init=False)

    def __post_init__(self) -> None:
        Sourced.__post_init__(self)
        if not self.deviations > 0:
            raise ValueError(f"Bollinger needs deviations above 0, not {self.deviations!r}")
        self.spread = StdDev(self.period)

    @property
    def upper(self) -> float:
        return self.value + self.deviations * self.spread.value

    @property
    def lower(self) -> float:
        return self.value - self.deviations * self.spread.value

    def add(self, point: float) -> float:
        self.spread.add(point)
        self.prior, self.value = self.value, self.spread.mean
        return self.value


@dataclass(slots=True)
class ATR(Line):
    """Wilder's average true range, in the units of the price."""

    period: int = 14
    last_close: float | None = field(default=None, init=False)
    seen: int = field(default=0, init=False)

    @property
    def warmup(self) -> int:
        return self.period + 1

    def update(self, candle: Candle) -> None:
        self.prior = self.value
        if self.last_close is not None:
            self.seen = min(self.seen + 1, self.period)
            self.value += (true_range(candle, self.last_close) - self.value) / self.seen
        self.last_close = candle.close
