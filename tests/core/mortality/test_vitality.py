import pytest
from hypothesis import given
from hypothesis import strategies as st

from golem.core.mortality.vitality import Phase, next_phase, phase_of, vitality

shares, ages = st.floats(0, 1), st.floats(0, 1e6)


@pytest.mark.parametrize(
    ("econ", "fitness", "age", "expected"),
    [
        (1, 0.6, 0, 0.831260),
        (1, 0.5, 0, 0.689346),
        (0.5, 0.55, 100_000, 0.575377),
        (0.3, 0.6, 0, 0.416009),
        (0.9, 0.2, 0, 0.167566),
        (0.05, 1, 0, 0.075239),
    ],
)
def test_vitality_has_its_worked_values(econ, fitness, age, expected):
    assert vitality(econ, fitness, age) == pytest.approx(expected, abs=1e-6)


@given(shares, shares, ages, shares, shares, ages)
def test_vitality_is_a_share_that_rises_with_credit_and_fitness_and_falls_with_age(econ, fit, age, more, fitter, on):
    now = vitality(econ, fit, age)
    assert 0 <= now <= 1
    assert vitality(max(econ, more), fit, age) >= now
    assert vitality(econ, max(fit, fitter), age) >= now
    assert vitality(econ, fit, age + on) <= now


@pytest.mark.parametrize(
    ("floor", "phase", "below"),
    [
        (0.7, "thriving", "stable"),
        (0.5, "stable", "conservation"),
        (0.3, "conservation", "declining"),
        (0.1, "declining", "terminal"),
    ],
)
def test_a_phase_starts_at_its_floor_and_a_fall_counts_at_once(floor, phase, below):
    assert phase_of(floor).label == phase
    assert next_phase(Phase.THRIVING, floor - 1e-9).label == below


@pytest.mark.parametrize(("composite", "phase"), [(0.54, "conservation"), (0.56, "stable"), (0.72, "stable")])
def test_a_rise_from_conservation_needs_a_margin(composite, phase):
    assert next_phase(Phase.CONSERVATION, composite).label == phase


@given(st.sampled_from([0.1, 0.3, 0.5, 0.7]), st.floats(0, 0.049), st.lists(st.floats(0, 0.049), min_size=1))
def test_noise_within_the_margin_never_lifts_a_phase_that_fell(floor, dip, noise):
    low = floor - dip - 1e-6
    fallen = phase = next_phase(Phase.THRIVING, low)
    for step in noise:
        phase = next_phase(phase, low + step)
        assert phase is fallen
