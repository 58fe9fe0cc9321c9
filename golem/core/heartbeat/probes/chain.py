"""Probes of the chain and of positions on it."""

from golem.core.heartbeat.probes.market import candle_scale
from golem.core.heartbeat.probes.probe import Alarm, Readings, above
from golem.core.tiers import Severity


def tvl_delta(readings: Readings) -> Alarm | None:
    if readings.tvl_change is None:
        return None
    scale = candle_scale(readings.candle_s)
    return above(
        abs(readings.tvl_change), 0.02 * scale * readings.low_factor, 0.10 * scale, "the value locked moved {:.1%}"
    )


def position_health(readings: Readings) -> Alarm | None:
    health = readings.health_factor
    if health is None or health >= 1.5:
        return None
    severity, threshold = (Severity.HIGH, 1.2) if health < 1.2 else (Severity.LOW, 1.5)
    return Alarm(severity, health, threshold, f"the loan's health factor is {health:.2f}")


def gas_spike(readings: Readings) -> Alarm | None:
    return above(readings.gas_over_mean, 2 * readings.low_factor, 5, "gas is {:.1f} times its hourly mean")


def il_threshold(readings: Readings) -> Alarm | None:
    return above(readings.impermanent_loss, 0.02, 0.05, "impermanent loss is {:.1%}")
