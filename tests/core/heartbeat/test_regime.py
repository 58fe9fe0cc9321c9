import pytest
from hypothesis import given
from hypothesis import strategies as st

from golem.core.heartbeat.regime import Regime, gas_level, interval_s, liquidity_level, trend_of
from golem.core.mortality.vitality import Phase


def test_labels_change_just_past_their_thresholds():
    assert [trend_of(price, 100, 2) for price in (97.9, 98, 102, 102.1)] == ["down", "range", "range", "up"]
    assert [gas_level(ratio) for ratio in (0.49, 0.5, 2, 2.1, 5, 5.1)] == [
        "low",
        "normal",
        "normal",
        "high",
        "high",
        "spike",
    ]
    assert [liquidity_level(ratio) for ratio in (0.19, 0.2, 0.49, 0.5, 1.5, 1.6)] == [
        "crisis",
        "thin",
        "thin",
        "normal",
        "normal",
        "deep",
    ]


@pytest.mark.parametrize(
    ("base_s", "regime", "phase", "expected_s"),
    [
        (40, Regime(3, "range"), Phase.THRIVING, 40),
        (40, Regime(1, "up"), Phase.STABLE, 40),
        (40, Regime(2, "range"), Phase.THRIVING, 80),
        (40, Regime(5, "up"), Phase.THRIVING, 20),
        (40, Regime(1, "down"), Phase.THRIVING, 20),
        (80, Regime(5, "down", liquidity_condition="crisis"), Phase.THRIVING, 20),
        (40, Regime(1, "range", liquidity_condition="crisis"), Phase.THRIVING, 15),
        (40, Regime(), Phase.CONSERVATION, 80),
        (40, Regime(), Phase.DECLINING, 80),
        (40, Regime(1, "range"), Phase.TERMINAL, 120),
    ],
)
def test_the_interval_follows_regime_and_phase(base_s, regime, phase, expected_s):
    assert interval_s(base_s, regime, phase) == expected_s


regimes = st.builds(
    Regime,
    st.integers(1, 5),
    st.sampled_from(["up", "down", "range"]),
    st.floats(1, 500).map(gas_level),
    st.floats(0, 1).map(liquidity_level),
)


@given(st.integers(15, 120), regimes, st.sampled_from(Phase))
def test_the_interval_stays_within_15_and_120_seconds(base_s, regime, phase):
    assert 15 <= interval_s(base_s, regime, phase) <= 120
