import random

import pytest

from golem.core import bounds
from golem.core.mind import feelings
from golem.core.mind.daimon import NEUTRAL, Appraisal, Daimon, Feeling, exploration, octant_of, sensed
from golem.strategies import Buy, Sell
from tests.core.mind.rigs import HOUR, following, golem, through, walk
from tests.world import candles_from

FEAR = (-0.5, 0.7, -0.3)


def fright(intensity, tick=0, time_s=0, trigger="heavy loss"):
    return Appraisal(trigger, "fear", FEAR, intensity, tick, time_s)


def test_the_sensed_vector_has_the_specified_value():
    assert sensed(0.6, 0.5, 1.0, 0, 0.3) == pytest.approx((0.12, 0, 0.24))
    assert sensed(1, 1, 50, 9, 0) == (1, 1, 1)
    assert sensed(0, 0, 0, 0, 1) == (-1, -1, -1)


def test_accuracy_is_that_of_the_last_50_forecasts():
    daimon = Daimon.born("balanced", 0)
    assert daimon.sense(1, 0, 0.5) == (0, 0, 0)
    for hit in [False] * 70 + [True] * 40:
        daimon.score(hit)
    assert daimon.sense(1, 0, 0.5)[0] == pytest.approx(2 * (0.3 + 0.4 * 0.8) - 1)


def test_mood_goes_halfway_to_its_rest_in_two_hours_however_they_are_cut_up():
    once, often = Daimon.born("balanced", 0), Daimon.born("balanced", 0)
    once.relax((0.8, -0.4, 0), 2 * HOUR)
    for now_s in range(40, 2 * HOUR + 1, 40):
        often.relax((0.8, -0.4, 0), now_s)
    assert once.mood == pytest.approx((0.3, -0.1, 0.1)) == often.mood


def test_an_emotion_colours_the_mood_fades_by_half_in_30_minutes_and_ends_under_a_tenth():
    daimon = Daimon.born("balanced", 0)
    daimon.appraise(fright(0.8))
    assert daimon.mood == pytest.approx((0.052, 0.056, 0.068))
    assert daimon.publish(0, 0).pad == pytest.approx((-0.348, 0.616, -0.172))
    told = [daimon.published.words] + [daimon.publish(1, minutes * 60).words for minutes in (30, 60, 91)]
    assert told == ["intense fear (heavy loss)", "moderate fear (heavy loss)", "mild fear (heavy loss)", "mild joy"]


def test_small_moves_are_published_once_they_add_up():
    daimon = Daimon.born("balanced", 0)
    daimon.mood = (0.2, 0, 0.1)
    assert daimon.publish(1, 1) is None
    daimon.mood = (0.26, 0, 0.1)
    assert daimon.publish(2, 2).pad == (0.26, 0, 0.1)


@pytest.mark.parametrize(("intensity", "tick", "counts"), [(0.5, 10, False), (0.6, 10, True), (0.2, 11, True)])
def test_a_trigger_repeated_within_ten_ticks_counts_only_if_stronger(intensity, tick, counts):
    daimon = Daimon.born("balanced", 0)
    daimon.appraise(fright(0.5))
    assert daimon.appraise(fright(intensity, tick)) is counts
    assert daimon.emotion.intensity == max(0.5, intensity)


@pytest.mark.parametrize(
    ("pad", "name"),
    [(NEUTRAL, "exuberant"), ((-1, 1, -1), "anxious"), ((-1, -1, -1), "bored"), ((1, -1, 0), "relaxed")],
)
def test_zero_counts_as_plus_in_naming_the_octant(pad, name):
    assert octant_of(pad).name == name


@pytest.mark.parametrize(
    ("label", "factors"),
    [("fear", [0.9, 0.8, 0.6]), ("sadness", [0.9, 0.8, 0.6]), ("surprise", [0.9] * 3), ("joy", [1] * 3)],
)
def test_only_fear_sadness_and_surprise_change_a_size(label, factors):
    assert [Feeling(NEUTRAL, label, each, 0, 0).size_factor for each in ("mild", "moderate", "intense")] == factors


@pytest.mark.parametrize(("pad", "factor"), [((-0.4, 0.4, 0), 0.8), ((0.4, -0.3, 0), 1.1), ((-0.4, 0.3, 0), 1)])
def test_anxiety_lowers_the_probes_low_thresholds_and_ease_raises_them(pad, factor):
    assert Feeling(pad, "", "mild", 0, 0).probe_factor == factor


def test_exploration_stays_between_a_tenth_and_seven_tenths():
    assert [exploration(pad, 0) for pad in ((1, -1, 0), (0.5, 0.5, 0), (-1, 1, 0))] == pytest.approx([0.1, 0.25, 0.7])


def test_whatever_happens_the_state_stays_in_bounds_and_never_raises_a_size():
    draw, daimon, now_s = random.Random(1), Daimon.born("eros", 0), 0
    for tick in range(2_000):
        now_s += draw.choice([0, 40, HOUR, 400 * HOUR])
        pad = tuple(draw.choice([-1, 1]) for _ in range(3))
        daimon.appraise(Appraisal(str(tick % 7), draw.choice(["joy", "fear"]), pad, 0.9, tick, now_s))
        daimon.relax(daimon.sense(draw.expovariate(0.1), 0, draw.random()), now_s)
        daimon.publish(tick, now_s)
        assert max(map(abs, (*daimon.mood, *daimon.published.pad))) <= 1
        assert 0.6 <= daimon.published.size_factor <= 1
    assert len(daimon.history) == bounds.MOODS_KEPT


@pytest.mark.parametrize(
    ("sold_at", "emotion", "intensity"), [(104, "joy", 0.4), (97, "sadness", 0.3), (93, "fear", 0.7), (150, "joy", 0.9)]
)
def test_a_sale_is_felt_by_its_return(tmp_path, sold_at, emotion, intensity):
    candles = candles_from([100, 100, 100, sold_at, sold_at])
    world = through(following(tmp_path, {0: Buy(usd=100), 2: Sell()}, candles, verbose=True), 3)
    felt = world.events("daimon.appraisal")[0]
    assert (felt.emotion, felt.intensity) == (emotion, pytest.approx(intensity))


def test_with_learning_off_nothing_is_felt():
    world = through(golem(walk(60, deviation=0.03), ["fast=2", "slow=4"], learning="off"), 55)
    feelings.feel(world.life, "threat", 0.9)
    assert world.trades
    assert (world.state.mind.daimon, world.events("daimon.mood")) == (None, [])
