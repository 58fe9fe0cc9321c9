"""Made-up prices from a seed, to try Golem without data. No result on them says anything of a real market."""

import random
from collections.abc import Sequence
from math import exp, sqrt
from typing import Final

from golem.core.calendar import DAY_S, FIRST_MONDAY_S, parse_time
from golem.core.candles import Candle

START_S: Final = parse_time("2024-01-01")
SPAN_S: Final = 120 * DAY_S  # long enough that a default Golem is sure to die of age
START_PRICE: Final = 2_000.0
DAILY_VOLATILITY: Final = 0.03
SPELL_S: Final = 5 * DAY_S
_SAMPLES: Final = 4  # prices drawn within each candle


def synthetic_candles(seed: int, start_s: int, count: int, candle_s: int) -> list[Candle]:
    """A random walk whose drift and volatility change in spells of about five days."""
    draw = random.Random(f"synthetic {seed}")
    step_days = candle_s / _SAMPLES / DAY_S
    level, drift, volatility = 0.0, 0.0, DAILY_VOLATILITY
    candles = []
    close = START_PRICE
    for index in range(count):
        if draw.random() < candle_s / SPELL_S:
            # The pull on the level keeps a walk of any length at believable prices.
            drift, volatility = draw.gauss(-0.002 * level, 0.008), DAILY_VOLATILITY * draw.choice((0.6, 1.0, 1.6))
        path = [close]
        for _ in range(_SAMPLES):
            level += draw.gauss(drift * step_days, volatility * sqrt(step_days))
            path.append(float(f"{START_PRICE * exp(level):.6g}"))
        close = path[-1]
        volume = round(1_000 * draw.lognormvariate(0, 0.5), 2)
        candles.append(Candle(start_s + index * candle_s, path[0], max(path), min(path), close, volume))
    return candles


class SyntheticFeed:
    """A walk in real time. Its price is a function of the clock, so every worker sees the same market."""

    _OCTAVES_S: Final = tuple(4**power for power in range(1, 12))

    def __init__(self, seed: int, candle_s: int) -> None:
        self._seed = seed
        self._candle_s = candle_s

    def quote(self, now_s: int) -> float:
        level = 0.0
        for period_s in self._OCTAVES_S:
            knot, past_s = divmod(now_s, period_s)
            left, right = self._noise(period_s, knot), self._noise(period_s, knot + 1)
            level += (left + (right - left) * past_s / period_s) * sqrt(period_s / DAY_S)
        return round(START_PRICE * exp(DAILY_VOLATILITY * level), 2)

    def candles(self, start_s: int, end_s: int) -> Sequence[Candle]:
        candles = []
        for time_s in range(start_s + (FIRST_MONDAY_S - start_s) % self._candle_s, end_s + 1, self._candle_s):
            path = [self.quote(time_s + self._candle_s * part // _SAMPLES) for part in range(_SAMPLES + 1)]
            candles.append(Candle(time_s, path[0], max(path), min(path), path[-1], 1_000.0))
        return candles

    def _noise(self, period_s: int, knot: int) -> float:
        """From -1 to 1, by multiplying and folding the bits of its inputs."""
        bits = (self._seed * 1_000_003 + period_s) * 2**32 + knot
        for _ in range(3):
            bits = (bits ^ bits >> 31) * 0x9E3779B97F4A7C15 % 2**64
        return bits / 2**63 - 1
