"""What every indicator has in common, and telling when two lines cross."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Final

from golem.core.candles import Candle

SOURCES: Final[dict[str, Callable[[Candle], float]]] = {
    **{name: attrgetter(name) for name in ("open", "high", "low", "close", "volume")},
    "hl2": lambda candle: (candle.high + candle.low) / 2,
    "hlc3": lambda candle: (candle.high + candle.low + candle.close) / 3,
    "ohlc4": lambda candle: (candle.open + candle.high + candle.low + candle.close) / 4,
}


def check_periods(owner: object, *names: str) -> None:
    for name in names:
        if not isinstance(period := getattr(owner, name), int) or period < 1:
            raise ValueError(f"{type(owner).__name__} needs a whole {name} of 1 or more, not {period!r}")


@dataclass(slots=True)
class Indicator(ABC):
    """Subclass it as a dataclass: its fields are what gets saved. `value` holds once `warmup` candles are in."""

    period: int
    value: float = field(default=0.0, kw_only=True)

    def __post_init__(self) -> None:
        check_periods(self, "period")

    @property
    def warmup(self) -> int:
        return self.period

    @abstractmethod
    def update(self, candle: Candle) -> None: ...


@dataclass(slots=True)
class Line(Indicator):
    """An indicator that also keeps `prior`: its value one candle ago."""

    prior: float = field(default=0.0, kw_only=True)


@dataclass(slots=True)
class Sourced(Line):
    """An indicator of one number from each candle, which `source` chooses."""

    source: str = field(default="close", kw_only=True)

    def __post_init__(self) -> None:
        check_periods(self, "period")
        if self.source not in SOURCES:
            raise ValueError(f"{type(self).__name__} has no source {self.source!r}. It has: {', '.join(SOURCES)}")

    def update(self, candle: Candle) -> None:
        self.add(SOURCES[self.source](candle))

    @abstractmethod
    def add(self, point: float) -> float:
        """Take any number in place of a candle's, and return the new value."""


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
