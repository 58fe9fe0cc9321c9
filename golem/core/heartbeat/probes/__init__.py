"""The sixteen probes. To add one, write a function of the readings and list it here."""

from collections.abc import Callable
from typing import Final

from golem.core.heartbeat.probes import chain, inner, market
from golem.core.heartbeat.probes.probe import Alarm, Firing, Readings

PROBES: Final[tuple[Callable[[Readings], Alarm | None], ...]] = (
    market.price_delta,
    chain.tvl_delta,
    chain.position_health,
    chain.gas_spike,
    inner.credit_balance,
    market.rsi_extreme,
    market.macd_cross,
    inner.circuit_breaker,
    inner.kill_switch,
    inner.replicant_report,
    inner.clade_alert,
    inner.homeostatic,
    inner.world_model_drift,
    inner.causal_graph,
    market.vpin_spike,
    chain.il_threshold,
)


def run_probes(readings: Readings) -> list[Firing]:
    return [Firing(probe.__name__, *alarm) for probe in PROBES if (alarm := probe(readings))]
