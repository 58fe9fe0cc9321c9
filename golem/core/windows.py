"""Long rolling series, and the Grimoire. They live beside the state, so that a tick saves only what it added."""

from array import array
from bisect import bisect_left, bisect_right, insort
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, fields

from golem.core.calendar import DAY_S, HOUR_S
from golem.core.mind.grimoire import Grimoire
from golem.core.mind.tape import Tape

MONTH_HOURS = 30 * 24


class Window:
    """The newest `capacity` points of a series."""

    __slots__ = ("capacity", "count", "points", "saved")

    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self.points: deque[float] = deque(maxlen=capacity)
        self.count = 0  # points ever added
        self.saved = 0

    def add(self, point: float) -> None:
        self.points.append(point)
        self.count += 1

    def restore(self, points: Iterable[float], count: int) -> None:
        self.points.extend(points)
        self.count = self.saved = count

    def unsaved(self) -> list[float]:
        fresh = min(self.count - self.saved, len(self.points))
        return [self.points[index] for index in range(-fresh, 0)]


class RankedWindow(Window):
    """A window that also answers for medians and ranks."""

    __slots__ = ("_sorted",)

    def __init__(self, capacity: int) -> None:
        super().__init__(capacity)
        self._sorted = array("d")  # in one piece, a month of it is searched without waiting on memory

    def add(self, point: float) -> None:
        if len(self.points) == self.capacity:
            del self._sorted[bisect_left(self._sorted, self.points[0])]
        insort(self._sorted, point)
        self.points.append(point)
        self.count += 1

    def restore(self, points: Iterable[float], count: int) -> None:
        super().restore(points, count)
        self._sorted = array("d", sorted(self.points))

    def median(self) -> float | None:
        ranked, size = self._sorted, len(self._sorted)
        return (ranked[size // 2] + ranked[(size - 1) // 2]) / 2 if size else None

    def rank(self, point: float) -> float:
        """The share of points below this one, with ties counted as half."""
        ranked = self._sorted
        below = bisect_left(ranked, point)
        alone = below + 1 < len(ranked) and ranked[below] == point < ranked[below + 1]
        return (below + (below + 1 if alone else bisect_right(ranked, point, below))) / (2 * len(ranked))


@dataclass(slots=True)
class Windows:
    moves: RankedWindow  # absolute returns
    volatility: RankedWindow
    liquidity: RankedWindow
    gas: Window
    macd: Window
    fitness: Window
    hourly_profit: Window
    hourly_growth: Window
    tape: Tape = field(default_factory=Tape)
    grimoire: Grimoire = field(default_factory=Grimoire)

    @classmethod
    def empty(cls, candle_s: int) -> "Windows":
        month = max(1, 30 * DAY_S // max(candle_s, 60))
        return cls(
            moves=RankedWindow(100),
            volatility=RankedWindow(month),
            liquidity=RankedWindow(month),
            gas=Window(max(1, HOUR_S // candle_s)),
            macd=Window(100),
            fitness=Window(101),
            hourly_profit=Window(MONTH_HOURS + 1),
            hourly_growth=Window(MONTH_HOURS + 1),
        )

    def named(self) -> Iterator[tuple[str, Window | Tape]]:
        return ((series.name, getattr(self, series.name)) for series in fields(self) if series.name != "grimoire")

    def bequeathed(self, candle_s: int) -> "Windows":
        """The market's past and the money's record pass to a successor. Fitness and memory are a Golem's own."""
        heir = Windows.empty(candle_s)
        for name, window in heir.named():
            if window is not heir.fitness:
                source: Window | Tape = getattr(self, name)
                window.restore(source.points, source.count)
                window.saved = 0
        return heir
