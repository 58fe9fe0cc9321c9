from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from golem.core.indicators import EMA, RSI, SMA, Cross, Returns
from tests.world import candles_from


def fed(indicator, closes):
    for candle in candles_from(closes):
        indicator.update(candle)
    return indicator


@given(cents=st.lists(st.integers(1, 10**9), min_size=1, max_size=40), period=st.integers(1, 10))
def test_a_simple_average_is_the_exact_mean_rounded_once(cents, period):
    last = cents[-period:]
    assert fed(SMA(period), [each / 100 for each in cents]).value == float(Fraction(sum(last), 100 * len(last)))


def test_averages_that_are_equal_on_paper_are_equal():
    closes = [1234.56, 0.1, 0.3, 0.2]
    assert fed(SMA(3), closes).value == fed(SMA(1), closes).value


@pytest.mark.parametrize(
    ("indicator", "closes", "value", "warmup"),
    [
        (EMA(3), [1, 2, 6], 3, 3),
        (EMA(3), [1, 2, 6, 7, 1], 3, 3),
        (RSI(2), [10, 13, 12], 75, 3),
        (RSI(2), [10, 13, 12, 11], 50, 3),
        (RSI(2), [1, 2, 3], 100, 3),
        (RSI(2), [5, 5, 5], 50, 3),
        (Returns(2), [1, 100, 7, 125], 0.25, 3),
    ],
)
def test_an_indicator_gives_its_worked_value(indicator, closes, value, warmup):
    assert (fed(indicator, closes).value, indicator.warmup) == (pytest.approx(value), warmup)


@pytest.mark.parametrize(
    ("gaps", "crosses"),
    [
        pytest.param([1, 1, -1, 1], [0, 0, -1, 1], id="starting above is no cross"),
        pytest.param([-1, 0, 1], [0, 0, 1], id="through a tie"),
        pytest.param([0, 1, 0, 1], [0, 0, 0, 0], id="touching is no cross"),
    ],
)
def test_a_cross_is_a_change_of_side(gaps, crosses):
    cross = Cross()
    assert [cross.update(gap, 0) for gap in gaps] == crosses


@pytest.mark.parametrize("period", [0, 2.5])
def test_a_period_is_a_whole_positive_number(period):
    with pytest.raises(ValueError, match="SMA needs a whole period"):
        SMA(period)
