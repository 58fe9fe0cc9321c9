"""The recent candles, each with its features and what became of the forecasts for it."""

from array import array
from collections.abc import Iterable, Sequence
from math import nan
from struct import Struct
from typing import Final

from golem.core import bounds
from golem.core.candles import Candle
from golem.core.mind.features import OUTCOMES, REGISTRY

# A row is a candle, the deviation of its last 20 returns, the registry, and a column for each forecast domain.
CLOSE: Final = 4
DEVIATION: Final = 6
FEATURES: Final = 7
DOMAINS: Final = FEATURES + len(REGISTRY)
WIDTH: Final = DOMAINS + len(OUTCOMES)
DOMAIN_COLUMNS: Final = {domain: DOMAINS + place for place, domain in enumerate(OUTCOMES)}
# A domain's column holds the outcome as 0 or 1, plus this if the default forecast had said 1. A tie is NaN.
DEFAULT_SAID_TRUE: Final = 2
_ROW: Final = Struct(f"{WIDTH}d")


class Tape:
    """Rows are numbered from the lineage's first candle. It is stored like a window, as one flat series."""

    __slots__ = ("capacity", "count", "points", "rows", "saved")

    def __init__(self) -> None:
        self.capacity = bounds.TAPE_CANDLES * WIDTH
        self.points = array("d")
        self.count = self.saved = self.rows = 0

    @property
    def first(self) -> int:
        return max(0, self.rows - bounds.TAPE_CANDLES)

    def add(self, row: list[float]) -> None:
        points = self.points
        points.frombytes(_ROW.pack(*row))  # several times faster than fromlist
        self.count += WIDTH
        self.rows += 1
        if self.rows % 256 == 0:  # not on every candle: it moves the whole array
            del points[: -self.capacity]

    def value(self, row: int, column: int) -> float:
        return self.points[(row - self.rows) * WIDTH + column]

    def features(self, row: int) -> Sequence[float]:
        start = (row - self.rows) * WIDTH
        return self.points[start + FEATURES : start + DOMAINS]

    def latest(self) -> list[float]:
        """The newest row's features. All are missing before the first candle."""
        return self.points[FEATURES - WIDTH : DOMAINS - WIDTH].tolist() or [nan] * len(REGISTRY)

    def candle(self, row: int) -> Candle:
        start = (row - self.rows) * WIDTH
        time_s, open_, high, low, close, volume = self.points[start : start + DEVIATION]
        return tuple.__new__(Candle, (int(time_s), open_, high, low, close, volume))  # twice as fast as Candle()

    def kept(self) -> "array[float]":
        return self.points[-self.capacity :]

    def restore(self, points: Iterable[float], count: int) -> None:
        self.points = array("d", points)[-self.capacity :]
        self.count = self.saved = count
        self.rows = count // WIDTH

    def unsaved(self) -> Sequence[float]:
        fresh = min(self.count - self.saved, self.capacity)
        return self.points[-fresh:] if fresh else ()
