"""Moving averages."""

from collections import deque
from dataclasses import dataclass, field
from math import floor

from golem.core.candles import Candle
from golem.core.indicators.base import SOURCES, Sourced
from golem.core.money import UNITS, exact


@dataclass(slots=True)
class SMA(Sourced):
    """The plain mean. Its sum is exact, so averages that are equal on paper are equal here."""

    closes: deque[int] = field(default_factory=deque)
    total: int = 0

    def update(self, candle: Candle) -> None:
        # `add` and the usual case of `exact`, written out: in most backtests every call made here would show.
        point = candle.close if self.source == "close" else SOURCES[self.source](candle)
        is_short = 0.0 < point < 1e6 and (nanos := floor(point * 1e9 + 0.5)) / 1e9 == point
        closes, close = self.closes, nanos * 10**9 if is_short else exact(point)
        closes.append(close)
        if (count := len(closes)) > self.period:
            close -= closes.popleft()
            count -= 1
        self.total = total = self.total + close
        self.prior, self.value = self.value, total / (count * UNITS)

    def add(self, point: float) -> float:
        closes, close = self.closes, exact(point)
        closes.append(close)
        self.total += close - closes.popleft() if len(closes) > self.period else close
        self.prior, self.value = self.value, self.total / (len(closes) * UNITS)
        return self.value


@dataclass(slots=True)
class EMA(Sourced):
    """The exponential average, seeded with a plain mean."""

    seen: int = 0

    def update(self, candle: Candle) -> None:
        self.add(candle.close if self.source == "close" else SOURCES[self.source](candle))

    def add(self, point: float) -> float:
        self.prior = value = self.value
        if self.seen < self.period:
            self.seen += 1
            value += (point - value) / self.seen
        else:
            value += (point - value) * 2 / (self.period + 1)
        self.value = value
        return value

    @property
    def is_warm(self) -> bool:
        return self.seen == self.period


@dataclass(slots=True)
class WMA(Sourced):
    """The mean with weights that rise in a line, from 1 for the oldest to `period` for the newest."""

    points: deque[int] = field(default_factory=deque, init=False)
    total: int = field(default=0, init=False)
    weighted: int = field(default=0, init=False)

    def add(self, point: float) -> float:
        if len(self.points) == self.period:
            self.weighted -= self.total  # every weight falls by one, and the oldest to nothing
            self.total -= self.points.popleft()
        self.points.append(newest := exact(point))
        count = len(self.points)
        self.total += newest
        self.weighted += count * newest
        self.prior, self.value = self.value, 2 * self.weighted / (count * (count + 1) * UNITS)
        return self.value


@dataclass(slots=True)
class DEMA(Sourced):
    """The double exponential average, which lags less than an EMA."""

    once: EMA = field(init=False)
    twice: EMA = field(init=False)

    def __post_init__(self) -> None:
        Sourced.__post_init__(self)
        self.once, self.twice = EMA(self.period), EMA(self.period)

    @property
    def warmup(self) -> int:
        return 2 * self.period - 1

    def add(self, point: float) -> float:
        once = self.once.add(point)
        twice = self.twice.add(once) if self.once.is_warm else once
        self.prior, self.value = self.value, 2 * once - twice
        return self.value


@dataclass(slots=True)
class TEMA(Sourced):
    """The triple exponential average, which lags less again."""

    once: EMA = field(init=False)
    twice: EMA = field(init=False)
    thrice: EMA = field(init=False)

    def __post_init__(self) -> None:
        Sourced.__post_init__(self)
        self.once, self.twice, self.thrice = EMA(self.period), EMA(self.period), EMA(self.period)

    @property
    def warmup(self) -> int:
        return 3 * self.period - 2

    def add(self, point: float) -> float:
        once = self.once.add(point)
        twice = self.twice.add(once) if self.once.is_warm else once
        thrice = self.thrice.add(twice) if self.twice.is_warm else twice
        self.prior, self.value = self.value, 3 * (once - twice) + thrice
        return self.value
