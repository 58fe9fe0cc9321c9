"""How fast prices move, and where they stand in their recent range."""

from collections import deque
from dataclasses import dataclass, field
from math import fsum
from typing import Final

from golem.core.candles import Candle
from golem.core.indicators.averages import EMA, SMA
from golem.core.indicators.base import SOURCES, Line, Sourced, check_periods
from golem.core.indicators.ranges import Donchian

_LAMBERT: Final = 0.015  # puts most readings of the CCI within 100 of zero
_ROUNDING: Final = 1e-14  # of the price: a smaller deviation is only the floats' own


@dataclass(slots=True)
class RSI(Sourced):
    """Wilder's relative strength, from 0 to 100. A market that has not moved reads 50."""

    period: int = 14
    previous: float | None = None  # the last price. The last reading is `prior`
    gain: float = 0.0
    loss: float = 0.0
    seen: int = 0

    @property
    def warmup(self) -> int:
        return self.period + 1

    def update(self, candle: Candle) -> None:
        self.add(candle.close if self.source == "close" else SOURCES[self.source](candle))

    def add(self, point: float) -> float:
        if self.previous is not None:
            change = point - self.previous
            if self.seen < self.period:
                self.seen += 1
            self.gain += ((change if change > 0 else 0.0) - self.gain) / self.seen
            self.loss += ((-change if change < 0 else 0.0) - self.loss) / self.seen
        self.previous = point
        movement = self.gain + self.loss
        self.prior, self.value = self.value, 100 * self.gain / movement if movement else 50.0
        return self.value


@dataclass(slots=True)
class Returns(Sourced):
    """The return over the last `period` candles, as a fraction."""

    closes: deque[float] = field(default_factory=deque)

    @property
    def warmup(self) -> int:
        return self.period + 1

    def add(self, point: float) -> float:
        self.closes.append(point)
        if len(self.closes) > self.period + 1:
            self.closes.popleft()
        self.prior, self.value = self.value, point / self.closes[0] - 1 if self.closes[0] else 0.0
        return self.value


@dataclass(slots=True)
class ROC(Returns):
    """The rate of change: the return over the last `period` candles, in percent."""

    def add(self, point: float) -> float:
        self.value = 100 * Returns.add(self, point)
        return self.value


@dataclass(slots=True)
class MACD(Sourced):
    """The EMA over `period` less the one over `slow`. `signal` is an EMA of that, over `smoothing`."""

    period: int = 12
    slow: int = 26
    smoothing: int = 9
    fast_line: EMA = field(init=False)
    slow_line: EMA = field(init=False)
    signal_line: EMA = field(init=False)

    def __post_init__(self) -> None:
        Sourced.__post_init__(self)
        check_periods(self, "slow", "smoothing")
        if self.period >= self.slow:
            raise ValueError(f"MACD needs a fast period below its slow one, not {self.period} and {self.slow}")
        self.fast_line, self.slow_line, self.signal_line = EMA(self.period), EMA(self.slow), EMA(self.smoothing)

    @property
    def warmup(self) -> int:
        return self.slow + self.smoothing - 1

    @property
    def signal(self) -> float:
        return self.signal_line.value

    @property
    def prior_signal(self) -> float:
        return self.signal_line.prior

    @property
    def histogram(self) -> float:
        return self.value - self.signal

    def add(self, point: float) -> float:
        slow = self.slow_line.add(point)
        # The fast average starts late, so that both seeds end on the same candle, as TA-Lib's do.
        fast = self.fast_line.add(point) if self.slow_line.seen > self.slow - self.period else slow
        self.prior, self.value = self.value, fast - slow
        if self.slow_line.is_warm:
            self.signal_line.add(self.value)
        return self.value


@dataclass(slots=True)
class WilliamsR(Line):
    """Where the close stands in the recent range, from -100 at its low to 0 at its high."""

    period: int = 14
    channel: Donchian = field(init=False)

    def __post_init__(self) -> None:
        Line.__post_init__(self)
        self.channel = Donchian(self.period)

    def update(self, candle: Candle) -> None:
        self.channel.update(candle)
        high, low = self.channel.upper, self.channel.lower
        self.prior, self.value = self.value, 100 * (candle.close - high) / (high - low) if high > low else 0.0


@dataclass(slots=True)
class Stochastic(Line):
    """The slow stochastic, from 0 to 100. `value` is %K and `signal` is %D. A `slowing` of 1 makes it the fast one."""

    period: int = 14
    slowing: int = 3
    smoothing: int = 3
    channel: Donchian = field(init=False)
    k_line: SMA = field(init=False)
    d_line: SMA = field(init=False)

    def __post_init__(self) -> None:
        check_periods(self, "period", "slowing", "smoothing")
        self.channel, self.k_line, self.d_line = Donchian(self.period), SMA(self.slowing), SMA(self.smoothing)

    @property
    def warmup(self) -> int:
        return self.period + self.slowing + self.smoothing - 2

    @property
    def signal(self) -> float:
        return self.d_line.value

    @property
    def prior_signal(self) -> float:
        return self.d_line.prior

    def update(self, candle: Candle) -> None:
        self.channel.update(candle)
        high, low = self.channel.upper, self.channel.lower
        raw = 100 * (candle.close - low) / (high - low) if high > low else 0.0
        self.prior, self.value = self.value, self.k_line.add(raw)
        self.d_line.add(self.value)


@dataclass(slots=True)
class CCI(Sourced):
    """The commodity channel index. A mean deviation has no running form, so each candle costs `period` steps."""

    period: int = 14
    source: str = field(default="hlc3", kw_only=True)
    points: deque[float] = field(default_factory=deque, init=False)

    def add(self, point: float) -> float:
        points = self.points
        points.append(point)
        if len(points) > self.period:
            points.popleft()
        mean = fsum(points) / len(points)
        deviation = fsum([abs(each - mean) for each in points]) / len(points)
        moved = deviation > abs(mean) * _ROUNDING
        self.prior, self.value = self.value, (point - mean) / (_LAMBERT * deviation) if moved else 0.0
        return self.value
