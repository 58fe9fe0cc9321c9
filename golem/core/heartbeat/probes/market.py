"""Probes of the price."""

from math import sqrt

from golem.core.heartbeat.probes.probe import Alarm, Readings, above
from golem.core.tiers import Severity


def candle_scale(candle_s: int) -> float:
    """A random walk spreads with the root of time, so longer candles need wider thresholds."""
    return sqrt(candle_s / 300) if candle_s > 300 else 1.0


def price_delta(readings: Readings) -> Alarm | None:
    if readings.price_change is None:
        return None
    scale = candle_scale(readings.candle_s)
    return above(
        abs(readings.price_change), 0.005 * scale * readings.low_factor, 0.02 * scale, "the price moved {:.2%}"
    )


def rsi_extreme(readings: Readings) -> Alarm | None:
    rsi = readings.rsi
    if rsi is None or 30 <= rsi <= 70:
        return None
    if 15 <= rsi <= 85:
        return Alarm(Severity.LOW, rsi, 30 if rsi < 50 else 70, f"RSI is {rsi:.0f}")
    return Alarm(Severity.HIGH, rsi, 15 if rsi < 50 else 85, f"RSI is {rsi:.0f}")


def macd_cross(readings: Readings) -> Alarm | None:
    sigmas = readings.macd_sigmas or 0.0
    if sigmas > 3:
        return Alarm(Severity.HIGH, sigmas, 3, f"the MACD histogram is {sigmas:.1f} deviations out")
    return Alarm(Severity.LOW, sigmas, 0, "MACD crossed its signal") if readings.macd_crossed else None


def vpin_spike(readings: Readings) -> Alarm | None:
    return above(readings.vpin, 0.5, 0.8, "order flow is {:.0%} one-sided")
