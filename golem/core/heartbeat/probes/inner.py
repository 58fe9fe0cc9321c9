"""Probes of the Golem itself and of its kin."""

from golem.core.heartbeat.probes.probe import Alarm, Readings, above
from golem.core.tiers import Severity

EXPOSURE_BAND = 0.05


def credit_balance(readings: Readings) -> Alarm | None:
    econ = readings.econ
    if econ is None or econ > 0.30:
        return None
    severity, threshold = (Severity.HIGH, 0.15) if econ <= 0.15 else (Severity.LOW, 0.30)
    return Alarm(severity, econ, threshold, f"{econ:.0%} of the credit is left")


def circuit_breaker(readings: Readings) -> Alarm | None:
    return Alarm(Severity.HIGH, 1, 0, "a loss limit has tripped") if readings.breaker_tripped else None


def kill_switch(readings: Readings) -> Alarm | None:
    return Alarm(Severity.HIGH, 1, 0, "the kill switch is set") if readings.kill_switch else None


def homeostatic(readings: Readings) -> Alarm | None:
    return above(readings.exposure_drift, EXPOSURE_BAND, 2 * EXPOSURE_BAND, "exposure is {:.0%} off its target")


def world_model_drift(readings: Readings) -> Alarm | None:
    return above(readings.fitness_drift, 0.3, 0.6, "forecasts are {:.0%} below their best")


def replicant_report(readings: Readings) -> Alarm | None:
    unread = readings.unread_reports
    return Alarm(Severity.LOW, unread, 0, "a replicant has reported") if unread else None


def clade_alert(readings: Readings) -> Alarm | None:
    if readings.urgent_alerts:
        return Alarm(Severity.HIGH, readings.urgent_alerts, 0, "a sibling sent an urgent alert")
    unread = readings.unread_alerts
    return Alarm(Severity.LOW, unread, 0, "a sibling sent an alert") if unread else None


def causal_graph(readings: Readings) -> Alarm | None:
    if readings.broken_edges:
        return Alarm(Severity.HIGH, readings.broken_edges, 0, "a learned link has broken")
    weakened = readings.weakened_edges
    return Alarm(Severity.LOW, weakened, 0, "a learned link has weakened") if weakened else None
