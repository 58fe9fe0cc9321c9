import pytest
from hypothesis import given
from hypothesis import strategies as st

from golem.core.mortality.chance import death_probability, hazard, is_fatal, median_remaining_s, roll, secret_of

DAY = 86_400


@pytest.mark.parametrize(
    ("age", "fitness", "expected"),
    [(0, 0.6, 1.818e-6), (100_000, 0.5, 4.968263e-6), (250_000, 1, 0.001), (1e9, 1, 0.001)],
)
def test_the_hazard_has_its_worked_values(age, fitness, expected):
    assert hazard(age, fitness) == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize(("span_s", "expected"), [(15, 1.863102e-6), (3_600, 4.476399e-4)])
def test_a_span_has_its_worked_chance_of_death(span_s, expected):
    assert death_probability(4_000_000, 4_000_000 + span_s, 0.5) == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize(
    ("fitness", "percents", "median_days"), [(1.0, [93.27, 77.12, 2.95], 73.1), (0.5, [86.99, 59.48, 0.09], 64.3)]
)
def test_survival_to_30_60_and_90_days_is_as_worked_out(fitness, percents, median_days):
    alive = 100.0
    for month, percent in enumerate(percents):
        alive *= 1 - death_probability(month * 30 * DAY, (month + 1) * 30 * DAY, fitness)
        assert alive == pytest.approx(percent, abs=0.005)
    assert median_remaining_s(0, fitness, 1e-6) / DAY == pytest.approx(median_days, abs=0.1)


def test_the_roll_has_its_worked_value():
    assert roll("golem-test", 40_000) == pytest.approx(0.679212, abs=1e-6)


@given(st.integers(0, 10**7), st.integers(15, 120), st.floats(0, 1))
def test_survival_is_the_same_at_any_interval(start_s, interval_s, fitness):
    end_s, alive = start_s + 3_600, 1.0
    for time_s in range(start_s, end_s, interval_s):
        alive *= 1 - death_probability(time_s, min(end_s, time_s + interval_s), fitness)
    assert 1 - alive == pytest.approx(death_probability(start_s, end_s, fitness), rel=1e-7)


@given(st.integers(0, 2 * 10**7), st.integers(1, 7_200), st.floats(0, 1), st.floats(1e-8, 1e-4))
def test_a_roll_kills_exactly_when_it_is_below_the_chance_of_death(start_s, span_s, fitness, base):
    span = (start_s, start_s + span_s, fitness, base)
    assert is_fatal(death_probability(*span) * 0.999999, *span)
    assert not is_fatal(death_probability(*span), *span)


def test_each_generation_of_each_lineage_has_its_own_secret():
    assert len({secret_of(root, generation) for root in ("a", "b") for generation in range(3)}) == 6
