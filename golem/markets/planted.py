"""Made-up prices with a known edge, to test whether a mind finds it. No real market is like this.

While an edge's condition holds the price drifts down, and otherwise up by as many deviations in all.
"""

import random
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from math import exp, sqrt
from typing import Final, NamedTuple

from golem.core.calendar import DAY_S, FIRST_MONDAY_S, HOUR_S
from golem.core.candles import Candle
from golem.markets.synthetic import DAILY_VOLATILITY, START_PRICE, START_S

DRIFT: Final = 0.105  # of a candle's deviation. It costs a trade of sma-cross 3/8 about 0.3 of that trade's deviation
_SPELL_CANDLES: Final = 300
_MEMORY: Final = 20


@dataclass(slots=True)
class Moment:
    """All that is known before a candle opens."""

    time_s: int = 0
    in_spell: bool = False
    shocks: deque[float] = field(default_factory=lambda: deque(maxlen=_MEMORY))


class Edge(NamedTuple):
    words: str
    holds: Callable[[Moment], bool]
    share: float  # of the time
    loudness: float = 1.0  # a spell's volatility
    busyness: float = 1.0  # and its volume
    potency: float = 1.0  # of the drift, where the same drift would cost a trade less


EDGES: Final = {
    "walk": Edge("no edge", lambda now: False, 0.0),
    "storm": Edge("the price sinks while it is volatile", lambda now: now.in_spell, 0.5, loudness=2.0),
    "lull": Edge("the price sinks while it is quiet", lambda now: now.in_spell, 0.5, loudness=0.5, potency=1.3),
    "night": Edge("the price sinks before 10:00 UTC", lambda now: now.time_s % DAY_S < 10 * HOUR_S, 10 / 24),
    "crowd": Edge("the price sinks on heavy volume", lambda now: now.in_spell, 0.5, busyness=3.0),
    "weekend": Edge(
        "the price sinks from Friday to Sunday", lambda now: (now.time_s - FIRST_MONDAY_S) // DAY_S % 7 >= 4, 3 / 7
    ),
    "rebound": Edge(
        "the price gives back the last 20 candles' rise", lambda now: sum(now.shocks) > 0, 0.5, potency=1.1
    ),
}


def _in_the_moving_hours(now: Moment) -> bool:
    """The night edge for 30 days. Each move takes it to the ten hours that follow, so the last rule turns wrong."""
    moves = (now.time_s - START_S) // (30 * DAY_S)
    return (now.time_s - moves * 10 * HOUR_S) % DAY_S < 10 * HOUR_S


MOVING: Final = Edge("the price sinks for ten hours a day, which move every 30 days", _in_the_moving_hours, 10 / 24)


def planted_candles(
    edge: Edge, seed: int, start_s: int, count: int, candle_s: int, drift: Callable[[int], float] = lambda _: DRIFT
) -> list[Candle]:
    """`drift` gives the edge's strength at each candle. A negative one turns it round."""
    return [candle for candle, _ in with_truth(edge, seed, start_s, count, candle_s, drift)]


def with_truth(
    edge: Edge, seed: int, start_s: int, count: int, candle_s: int, drift: Callable[[int], float] = lambda _: DRIFT
) -> Iterator[tuple[Candle, bool]]:
    """Each candle, and whether the edge's condition held for it."""
    draw, now = random.Random(f"planted {seed}"), Moment()
    usual, close = DAILY_VOLATILITY * sqrt(candle_s / DAY_S), START_PRICE
    for index in range(count):
        now.time_s = start_s + index * candle_s
        now.in_spell ^= draw.random() < 1 / _SPELL_CANDLES
        deviation = usual * (edge.loudness if now.in_spell else 1) / sqrt(edge.loudness)
        pull = -1 if (held := edge.holds(now)) else edge.share / (1 - edge.share)
        now.shocks.append(move := draw.gauss(drift(index) * edge.potency * pull, 1))
        open_, close = close, float(f"{close * exp(deviation * move - deviation**2 / 2):.7g}")
        high = float(f"{max(open_, close) * (1 + 0.3 * deviation * draw.random()):.7g}")
        low = float(f"{min(open_, close) * (1 - 0.3 * deviation * draw.random()):.7g}")
        volume = round(1_000 * draw.lognormvariate(0, 0.3) * (edge.busyness if now.in_spell else 1), 2)
        yield Candle(now.time_s, open_, high, low, close, volume), held
