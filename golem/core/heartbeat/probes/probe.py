"""What a probe is: a free, pure test of one reading."""

from dataclasses import dataclass
from typing import NamedTuple

from golem.core.tiers import Severity


@dataclass(slots=True)
class Readings:
    """One tick's measurements. What was not measured stays None, and fires nothing."""

    candle_s: int = 300
    price_change: float | None = None
    tvl_change: float | None = None
    rsi: float | None = None
    macd_crossed: bool = False
    macd_sigmas: float | None = None
    gas_over_mean: float | None = None
    health_factor: float | None = None
    vpin: float | None = None
    impermanent_loss: float | None = None
    econ: float | None = None
    fitness_drift: float | None = None
    exposure_drift: float | None = None  # as a share of NAV
    breaker_tripped: bool = False
    kill_switch: bool = False
    unread_reports: int = 0
    unread_alerts: int = 0
    urgent_alerts: int = 0
    weakened_edges: int = 0
    broken_edges: int = 0
    low_factor: float = 1.0  # mood's, on the Low thresholds of price, locked value and gas


class Alarm(NamedTuple):
    """How far a reading went, and the bar that it passed."""

    severity: Severity
    value: float
    threshold: float
    detail: str


@dataclass(slots=True)
class Firing:
    probe: str
    severity: Severity
    value: float
    threshold: float
    detail: str


def above(value: float | None, low: float, high: float, detail: str) -> Alarm | None:
    """An alarm for a reading that grows worse as it rises. `detail` is a format for the value."""
    if value is None or value <= low:
        return None
    if value > high:
        return Alarm(Severity.HIGH, value, high, detail.format(value))
    return Alarm(Severity.LOW, value, low, detail.format(value))
