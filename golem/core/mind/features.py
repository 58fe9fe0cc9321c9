"""The closed registry of what a rule may read. Every value comes from closed candles, and NaN stands for missing."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import cos, isnan, log, pi, sin
from typing import Final

DECLARED: Final = "strategy."  # the prefix of a feature that the strategy names. It is known only at a signal


@dataclass(frozen=True, slots=True)
class Feature:
    words: str
    low: float = 0.0
    high: float = 0.0
    labels: tuple[str, ...] = ()  # a category is stored as its place in these
    whole: bool = False
    shown_as: str = "{:g}"


# The order is that of stored rows: add at the end, and give the tape's series a new name.
REGISTRY: Final[dict[str, Feature]] = {
    "volatility_quintile": Feature("the volatility quintile", 1, 5, whole=True),
    "trend_direction": Feature("the trend", labels=("down", "range", "up")),
    "gas_price_level": Feature("gas", labels=("low", "normal", "high", "spike")),
    "liquidity_condition": Feature("liquidity", labels=("crisis", "thin", "normal", "deep")),
    "price_delta": Feature("the last candle's move, up or down,", 0, 10, shown_as="{:.3%}"),
    "rsi_extreme": Feature("RSI", 0, 100),
    "macd_cross": Feature("the size of the MACD histogram", 0, 100, shown_as="{:g} deviations"),
    "tvl_delta": Feature("the move in locked value", 0, 10, shown_as="{:.2%}"),
    "gas_spike": Feature("gas", 0, 1_000, shown_as="{:g} times its hour's mean"),
    "vpin_spike": Feature("the one-sidedness of order flow", 0, 1),
    "ret_1": Feature("the last candle's return", -100, 100, shown_as="{:g} deviations"),
    "ret_5": Feature("the 5-candle return", -100, 100, shown_as="{:g} deviations"),
    "ret_20": Feature("the 20-candle return", -100, 100, shown_as="{:g} deviations"),
    "vol_ratio": Feature("volatility", 0, 100, shown_as="{:g} times its usual level"),
    "hour_utc": Feature("the hour (UTC)", 0, 23, whole=True),
    "weekday": Feature("the weekday (0 is Monday)", 0, 6, whole=True),
    "volume_ratio": Feature("volume", 0, 100, shown_as="{:g} times its usual level"),
    "volatility": Feature("volatility", 0, 10, shown_as="{:.3%} a candle"),
}
PLACES: Final = {name: place for place, name in enumerate(REGISTRY)}

# What a forecast may say in each domain: the words for False and for True.
OUTCOMES: Final = {
    "price_direction": ("down", "up"),
    "volatility_regime": ("below", "above"),
    "yield_trend": ("down", "up"),
    "gas_pattern": ("below", "above"),
    "protocol_behavior": ("degraded", "healthy"),
}


def feature_of(name: str) -> Feature:
    return REGISTRY.get(name) or Feature(f"the strategy's {name.removeprefix(DECLARED)}", -1e18, 1e18)


def named(features: Sequence[float], declared: Mapping[str, float] | None = None) -> dict[str, float | str]:
    """A row as people and models read it. What is missing is left out."""
    known: dict[str, float | str] = {
        name: feature.labels[int(value)] if feature.labels else float(f"{value:.3g}")
        for (name, feature), value in zip(REGISTRY.items(), features, strict=False)
        if not isnan(value)
    }
    return known | {DECLARED + name: value for name, value in (declared or {}).items()}


SITUATION_SIZE: Final = 10


def situation(features: Sequence[float]) -> list[float]:
    """A row as a vector for matching. The scales are fixed, so a vector never has to be worked out again."""
    quintile, trend, _, _, _, rsi, _, _, _, _, ret_1, ret_5, ret_20, vol_ratio, hour, _, volume_ratio, _ = features
    angle = hour * pi / 12
    scaled = (
        (quintile - 3) / 1.4,
        (trend - 1) / 0.75,
        (rsi - 50) / 12,
        ret_1,
        ret_5,
        ret_20,
        3 * log(vol_ratio) if vol_ratio > 0 else 0.0,
        log(volume_ratio) if volume_ratio > 0 else 0.0,
        sin(angle) / 2,
        cos(angle) / 2,
    )
    return [0.0 if isnan(part) else part for part in scaled]
