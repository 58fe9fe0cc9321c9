import pytest

from golem.core.mind import forecasts
from golem.core.mind.rules import Clause
from tests.core.mind.rigs import forecast, golem, moves, proved, staged, through, tried
from tests.world import candles_from

ROSE, FELL = Clause("ret_1", ">", 0), Clause("ret_1", "<", 0)


def zigzag(**fields):
    """Even candles fall and odd ones rise, so the default, that a move repeats, is always wrong."""
    return through(golem(candles_from([100, 101] * 60), **fields), 29)


def hits_in(world, candles):
    record = world.state.vitality.fitness.domains["price_direction"]
    before = record.hits
    through(world, world.life.windows.tape.rows - 1 + candles)
    return record.hits - before


def test_a_forecast_changes_the_score_only_once_it_is_promoted():
    world = zigzag()
    entry = staged(world, forecast("down", ROSE))
    assert (hits_in(world, 64), entry.evidence.trials, entry.status) == (0, 32, "validated")
    assert (hits_in(world, 2), entry.status) == (0, "promoted")
    assert hits_in(world, 10) == 5


def test_learned_forecasts_lift_fitness():
    unaided, aided = zigzag(), zigzag()
    proved(aided, forecast("down", ROSE))
    proved(aided, forecast("up", FELL))
    gap = through(aided, 49).state.vitality.fitness.value - through(unaided, 49).state.vitality.fitness.value
    weight = 0.35 / 0.6  # or all of it, on a candle whose size ties with the median
    assert weight * (1 - 0.99**20) - 1e-9 <= gap <= 1 - 0.99**20 + 1e-9


@pytest.mark.parametrize(("lag", "outcome", "gain"), [(0, "down", 5), (1, "up", 5), (2, "down", 5), (1, "down", 0)])
def test_a_lag_reads_older_candles_and_agreeing_with_the_default_is_no_trial(lag, outcome, gain):
    world = zigzag()
    entry = staged(world, forecast(outcome, ROSE, lag=lag))
    through(world, 39)
    assert (entry.evidence.gain, entry.evidence.trials) == (gain, gain)


def test_a_wrong_forecast_is_refuted_on_its_eighth_trial():
    world = through(golem(candles_from(range(100, 140))), 25)
    entry = staged(world, forecast("down"))
    through(world, 38)
    assert (moves(world, entry), entry.evidence.trials) == (["refuted"], 8)


def test_a_forecast_earns_nothing_for_repeating_an_active_one():
    world = zigzag()
    proved(world, forecast("down", ROSE))
    echo = staged(world, forecast("down", ROSE, lag=2))
    assert (hits_in(world, 10), echo.evidence.trials) == (5, 0)


def test_a_causal_edge_is_weakened_at_a_fifth_of_its_peak_and_broken_when_demoted():
    world = zigzag()
    entry = proved(world, forecast("up", Clause("hour_utc", ">", 23), lag=1))
    tried(world, entry, *[-1] * 7)
    assert forecasts.weakened_edges(world.life) == 0

    def probe(number):
        return [each.severity.name for each in through(world, number).state.heartbeat.firings if "causal" in each.probe]

    tried(world, entry, -1)
    assert probe(30) == ["LOW"]
    tried(world, entry, *[-1] * 6)
    assert (probe(31), probe(32)) == (["HIGH"], [])
