from itertools import accumulate

import pytest

from golem.lab.tuning.timing import timing_p_value
from tests.lab.tuning.calibration import log_returns

WALKS, CANDLES = 300, 500


def after_rises(returns):
    levels = [0, *accumulate(returns)]
    return [float(levels[now] > levels[max(0, now - 20)]) for now in range(len(returns))]


def while_cheap(returns):
    return [float(level < 0) for level in [0, *accumulate(returns)][:-1]]


def in_storms(returns):
    return [float(abs(last) > 0.01) for last in [0, *returns[:-1]]]


@pytest.mark.parametrize(
    ("rule", "market"),
    [
        (after_rises, {"drift": 0.1}),
        (after_rises, {"clustered": True}),
        (while_cheap, {}),
        (in_storms, {"clustered": 1}),
    ],
)
def test_a_rule_with_no_skill_passes_about_one_time_in_twenty_at_most(rule, market):
    markets = (log_returns(seed, CANDLES, **market) for seed in range(WALKS))
    passed = sum(timing_p_value(rule(returns), returns, 0.5) <= 0.05 for returns in markets)
    assert passed <= 24  # the 99th percentile of 300 tries at 5%


def test_following_a_trend_passes_and_fighting_it_does_not():
    returns = log_returns(0, 2000, trend=0.3)
    shares = after_rises(returns)
    assert timing_p_value(shares, returns, 0.5) < 0.001
    assert timing_p_value([1 - share for share in shares], returns, 0.5) > 0.99


def test_buying_the_dips_of_a_market_that_reverts_passes():
    levels = log_returns(0, 1001)
    returns = [levels[now + 1] - levels[now] for now in range(1000)]
    assert timing_p_value([float(level < 0) for level in levels[:-1]], returns, 0.5) < 0.001


def test_holding_throughout_or_in_a_flat_market_shows_nothing():
    assert timing_p_value([1.0] * 500, log_returns(0, 500, drift=1), 0.2) == 1
    assert timing_p_value([0.0, 1.0] * 50, [0.0] * 100, 0.5) == 1
