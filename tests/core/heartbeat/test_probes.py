import pytest

from golem.core.heartbeat.probes import PROBES, run_probes
from golem.core.heartbeat.probes.probe import Readings

# The probe, its reading, and values of that reading which are quiet, low and high.
THRESHOLDS = [
    ("price_delta", "price_change", [0.005, -0.005], [0.0051, -0.02], [0.0201, -0.0201]),
    ("tvl_delta", "tvl_change", [0.02], [-0.021, 0.10], [-0.101]),
    ("position_health", "health_factor", [1.5], [1.49, 1.2], [1.19]),
    ("gas_spike", "gas_over_mean", [2], [2.01, 5], [5.01]),
    ("credit_balance", "econ", [0.301], [0.30, 0.151], [0.15, 0]),
    ("rsi_extreme", "rsi", [30, 70], [29.9, 70.1, 15, 85], [14.9, 85.1, 0]),
    ("macd_cross", "macd_crossed", [False], [True], []),
    ("macd_cross", "macd_sigmas", [3], [], [3.01]),
    ("circuit_breaker", "breaker_tripped", [False], [], [True]),
    ("kill_switch", "kill_switch", [False], [], [True]),
    ("replicant_report", "unread_reports", [0], [1], []),
    ("clade_alert", "unread_alerts", [0], [1], []),
    ("clade_alert", "urgent_alerts", [0], [], [1]),
    ("homeostatic", "exposure_drift", [0.05], [0.051, 0.10], [0.101]),
    ("world_model_drift", "fitness_drift", [0.3], [0.31, 0.6], [0.61]),
    ("causal_graph", "weakened_edges", [0], [1], []),
    ("causal_graph", "broken_edges", [0], [], [1]),
    ("vpin_spike", "vpin", [0.5], [0.51, 0.8], [0.81]),
    ("il_threshold", "impermanent_loss", [0.02], [0.021, 0.05], [0.051]),
]


def fired(**readings):
    return [(firing.probe, firing.severity.name) for firing in run_probes(Readings(**readings))]


def test_there_are_sixteen_probes_and_missing_data_fires_none():
    assert sorted(probe.__name__ for probe in PROBES) == sorted({row[0] for row in THRESHOLDS})
    assert (len(PROBES), fired()) == (16, [])


@pytest.mark.parametrize(("probe", "reading", "quiet", "low", "high"), THRESHOLDS)
def test_a_probe_fires_just_past_its_thresholds(probe, reading, quiet, low, high):
    for values, expected in ((quiet, []), (low, [(probe, "LOW")]), (high, [(probe, "HIGH")])):
        for value in values:
            assert fired(**{reading: value}) == expected, value


@pytest.mark.parametrize(("candle_s", "scale"), [(60, 1), (1_200, 2)])
@pytest.mark.parametrize(("reading", "low", "high"), [("price_change", 0.005, 0.02), ("tvl_change", 0.02, 0.1)])
def test_per_tick_thresholds_widen_with_the_root_of_a_long_candle(candle_s, scale, reading, low, high):
    values = [bar * scale * side for bar in (low, high) for side in (0.99, 1.01)]
    severities = [[severity for _, severity in fired(candle_s=candle_s, **{reading: value})] for value in values]
    assert severities == [[], ["LOW"], ["LOW"], ["HIGH"]]
