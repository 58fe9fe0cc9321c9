"""The market's regime, and how often it makes a live Golem look."""

from dataclasses import dataclass
from typing import Final

from golem.core.mortality.vitality import CONDUCT, Phase

SHORTEST_INTERVAL_S: Final = 15
LONGEST_INTERVAL_S: Final = 120


@dataclass(slots=True)
class Regime:
    volatility_quintile: int = 3
    trend_direction: str = "range"
    gas_price_level: str | None = None  # None where the market has no such thing
    liquidity_condition: str | None = None

    @property
    def label(self) -> str:
        temper = ("calm", "calm", "normal", "volatile", "volatile")[self.volatility_quintile - 1]
        return f"{temper}, {_TRENDS[self.trend_direction]}"


_TRENDS: Final = {"up": "rising", "down": "falling", "range": "sideways"}


def trend_of(price: float, mean: float, deviation: float) -> str:
    if price > mean + deviation:
        return "up"
    return "down" if price < mean - deviation else "range"


def gas_level(over_mean: float) -> str:
    if over_mean > 2:
        return "spike" if over_mean > 5 else "high"
    return "low" if over_mean < 0.5 else "normal"


def liquidity_level(over_median: float) -> str:
    if over_median < 0.5:
        return "crisis" if over_median < 0.2 else "thin"
    return "deep" if over_median > 1.5 else "normal"


def interval_s(base_s: int, regime: Regime, phase: Phase) -> int:
    if regime.liquidity_condition == "crisis":
        factor = 0.25
    elif regime.volatility_quintile == 5 or regime.trend_direction == "down":
        factor = 0.5
    elif regime.trend_direction == "range" and regime.volatility_quintile <= 2:
        factor = 2
    else:
        factor = 1
    wanted_s = round(base_s * factor * CONDUCT[phase].interval_factor)
    return min(LONGEST_INTERVAL_S, max(SHORTEST_INTERVAL_S, wanted_s))
