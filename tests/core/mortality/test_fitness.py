import pytest

from golem.core.mortality.fitness import Fitness

WEIGHTS = {
    "price_direction": 0.35,
    "volatility_regime": 0.25,
    "yield_trend": 0.2,
    "gas_pattern": 0.1,
    "protocol_behavior": 0.1,
}


def reviewed(fitness, value, times=1):
    fitness.value = value
    for _ in range(times):
        fitness.review(0.35, 500, lived_s=1_000)
    return fitness


def test_missing_domains_carry_no_weight():
    fitness = Fitness()
    fitness.score({}, 1)
    assert fitness.value == 0.6
    fitness.score({"price_direction": True, "volatility_regime": False}, 2)
    assert fitness.value == pytest.approx(0.599833, abs=1e-6)
    assert [domain.fitness for domain in fitness.domains.values()] == pytest.approx([0.604, 0.594])


@pytest.mark.parametrize(("right", "weight"), WEIGHTS.items())
def test_each_domain_counts_by_its_weight(right, weight):
    fitness = Fitness()
    fitness.score({domain: domain == right for domain in WEIGHTS}, 1)
    assert fitness.value == pytest.approx(0.594 + 0.01 * weight)


def test_the_peak_remembers_its_tick():
    fitness = Fitness()
    fitness.score({"price_direction": True}, 7)
    fitness.score({"price_direction": False}, 8)
    assert (fitness.peak, fitness.peak_tick) == (pytest.approx(0.604), 7)


def test_nothing_but_misses_reaches_stage_one_on_tick_54():
    fitness, stages = Fitness(), []
    for tick in range(1, 55):
        fitness.score({"price_direction": False}, tick)
        fitness.review(0.35, 500, 0)
        stages.append(fitness.stage)
    assert stages == [0] * 53 + [1]


def test_stage_one_clears_at_the_threshold_and_the_grace_starts_over():
    fitness = reviewed(Fitness(), 0.34, times=499)
    assert fitness.stage == 1
    assert reviewed(fitness, 0.35).stage == 0
    assert reviewed(fitness, 0.34, times=499).stage == 1
    assert not fitness.is_fatal(10**9, composite=0.01)


def test_stage_two_clears_only_with_a_margin():
    fitness = reviewed(Fitness(), 0.34, times=500)
    assert reviewed(fitness, 0.449).stage == 2
    assert reviewed(fitness, 0.45).stage == 0
    assert not fitness.is_fatal(10**9, composite=0.01)


@pytest.mark.parametrize(
    ("after_s", "composite", "fatal"), [(86_399, 0.1, False), (86_400, 0.9, True), (0, 0.099, True)]
)
def test_stage_two_kills_after_a_day_or_when_vitality_gives_out(after_s, composite, fatal):
    assert reviewed(Fitness(), 0.34, times=500).is_fatal(1_000 + after_s, composite) is fatal
