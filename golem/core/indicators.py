"""Incremental indicators: each takes one closed candle at a time, at a cost that never grows."""

from abc import ABC, abstractmethod
from collections import deque
from dataclasses import dataclass, field

from golem.core.candles import Candle
from golem.core.money import UNITS, exact


@dataclass(slots=True)
class Indicator(ABC):
    """Subclass it as a dataclass: its fields are what gets saved. `value` holds once `warmup` candles are in."""

    period: int
    value: float = field(default=0.0, kw_only=True)

    def __post_init__(self) -> None:
        if not isinstance(self.period, int) or self.period < 1:
            raise ValueError(f"{type(self).__name__} needs a whole period of 1 or more, not {self.period!r}")

    @property
    def warmup(self) -> int:
        return self.period

    @abstractmethod
    def update(self, candle: Candle) -> None: ...


@dataclass(slots=True)
class SMA(Indicator):
    """The mean close. Its sum is exact, so averages that are equal on paper are equal here."""

    closes: deque[int] = field(default_factory=deque)
    total: int = 0

    def update(self, candle: Candle) -> None:
        closes, close = self.closes, exact(candle.close)
        closes.append(close)
        self.total += close - closes.popleft() if len(closes) > self.period else close
        self.value = self.total / (len(closes) * UNITS)


@dataclass(slots=True)
class EMA(Indicator):
    """The exponential average of the close, seeded with a plain mean."""

    seen: int = 0

    def update(self, candle: Candle) -> None:
        self.add(candle.close)

    def add(self, point: float) -> float:
        if self.seen < self.period:
            self.seen += 1
            self.value += (point - self.value) / self.seen
        else:
            self.value += (point - self.value) * 2 / (self.period + 1)
        return self.value


@dataclass(slots=True)
class RSI(Indicator):
    """Wilder's relative strength, from 0 to 100. A market that has not moved reads 50."""

    previous: float | None = None
    gain: float = 0.0
    loss: float = 0.0
    seen: int = 0

    @property
    def warmup(self) -> int:
        return self.period + 1

    def update(self, candle: Candle) -> None:
        if self.previous is not None:
            change = candle.close - self.previous
            if self.seen < self.period:
                self.seen += 1
            self.gain += ((change if change > 0 else 0.0) - self.gain) / self.seen
            self.loss += ((-change if change < 0 else 0.0) - self.loss) / self.seen
        self.previous = candle.close
        movement = self.gain + self.loss
        self.value = 100 * self.gain / movement if movement else 50.0


@dataclass(slots=True)
class Returns(Indicator):
    """The return over the last `period` candles, as a fraction."""

    closes: deque[float] = field(default_factory=deque)

    @property
    def warmup(self) -> int:
        return self.period + 1

    def update(self, candle: Candle) -> None:
        self.closes.append(candle.close)
        if len(self.closes) > self.period + 1:
            self.closes.popleft()
        self.value = candle.close / self.closes[0] - 1


@dataclass(slots=True)
class Cross:
    """Remembers which of two lines is on top. A tie keeps the side, and the first side is no cross."""

    side: int = 0

    def update(self, line: float, other: float) -> int:
        """1 when `line` has just risen above `other`, -1 when it has just fallen below, else 0."""
        side = (line > other) - (line < other)
        if side == 0 or side == self.side:
            return 0
        crossed, self.side = self.side != 0, side
        return side if crossed else 0
