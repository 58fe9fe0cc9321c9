from math import sqrt

import numpy as np
import pytest

from golem.lab.experiment.intervals import Interval, interval_of, metrics_of, resampled_days, resampled_seeds
from golem.lab.experiment.verdict import doubts_of, verdict_of

ABOVE, BELOW, ACROSS, NOTHING = Interval(2, 1, 3), Interval(-2, -3, -1), Interval(1, -1, 3), Interval(0, 0, 0)


def test_the_metrics_of_a_curve_worked_by_hand():
    # Returns of +10%, -20% and +25% have a mean of 0.05 and a variance of 0.0525.
    assert metrics_of([100, 110, 88, 110]) == pytest.approx([10, 0.05 / sqrt(0.0525) * sqrt(365), 20])


@pytest.mark.parametrize(("curve", "drawdown"), [([100, 100, 100], 0), ([100, 90, 95], 10), ([100, 0, -5, -9], 100)])
def test_a_flat_a_falling_and_a_ruined_curve_have_finite_metrics(curve, drawdown):
    assert np.isfinite(metrics_of(curve)).all()
    assert metrics_of(curve)[2] == pytest.approx(drawdown)


def test_resampling_coin_flips_gives_the_binomial_quantiles():
    # Of 20 fair flips, 2.07% have at most 5 heads and 5.77% at most 6.
    found = interval_of(0.5, resampled_seeds(np.array([0.0, 1.0] * 10)))
    assert (found.low, found.high) == pytest.approx((6 / 20, 14 / 20))


def test_what_two_arms_share_cancels():
    luck = np.random.default_rng(1).normal(0, 1_000, 30)
    found = interval_of(5, resampled_seeds(luck + 5) - resampled_seeds(luck))
    assert (found.low, found.high) == pytest.approx((5, 5))


def test_blocks_are_seven_days_running_and_favour_no_day():
    days = resampled_days(30, window=0)
    assert days.shape == (10_000, 30)
    assert (np.diff(days[:, :28].reshape(-1, 7)) % 30 == 1).all()
    assert np.bincount(days.ravel()) == pytest.approx([10_000] * 30, rel=0.05)


def coverage_of_seeds(seeds, nulls):
    means = (resampled_seeds(null, 1_000) for null in np.random.default_rng(2).normal(size=(nulls, seeds)))
    return np.mean([(found := interval_of(0, each)).low <= 0 <= found.high for each in means])


def coverage_of_days(days, nulls):
    """Each day shares half of its shock with the next."""
    shocks = np.random.default_rng(3).normal(size=(nulls, 181))
    sums = ((null[1:] + null[:-1])[days].sum(axis=-1) for null in shocks)
    return np.mean([(found := interval_of(0, each)).low <= 0 <= found.high for each in sums])


def test_intervals_over_30_seeds_cover_a_true_zero_about_95_times_in_100():
    assert 0.91 <= coverage_of_seeds(30, 500) <= 0.97


def test_blocks_cover_a_true_zero_where_single_days_would_not():
    assert 0.90 <= coverage_of_days(resampled_days(180, 0, 500), 500) <= 0.97
    assert coverage_of_days(np.random.default_rng(0).integers(180, size=(500, 180)), 500) < 0.88


@pytest.mark.parametrize(
    ("over_immortal", "over_decaying", "verdict"),
    [
        (BELOW, ABOVE, "refuted"),
        (ABOVE, BELOW, "refuted"),
        (ACROSS, BELOW, "refuted"),
        (ABOVE, ABOVE, "supported"),
        (ABOVE, ACROSS, "beats_immortal_only"),
        (ACROSS, ABOVE, "inconclusive"),
        (ACROSS, ACROSS, "inconclusive"),
        (NOTHING, NOTHING, "inconclusive"),
    ],
)
def test_the_verdict_is_the_first_that_fits(over_immortal, over_decaying, verdict):
    assert verdict_of(over_immortal, over_decaying) == verdict


@pytest.mark.parametrize(
    ("deaths", "learning", "doubts"),
    [(2, ABOVE, 0), (2, None, 0), (1.9, ABOVE, 1), (2, ACROSS, 1), (2, NOTHING, 1), (0, BELOW, 2)],
)
def test_few_deaths_or_a_mind_that_did_not_learn_make_it_uninformative(deaths, learning, doubts):
    assert len(doubts_of(deaths, learning)) == doubts
