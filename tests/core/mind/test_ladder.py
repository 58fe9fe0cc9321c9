import random
from math import log

import pytest

from golem.core.mind import curator
from golem.core.mind.ladder import Evidence, Status, rung_of
from tests.core.mind.rigs import DAY, golem, later, moves, proved, staged, through, tried, veto, walk


@pytest.fixture
def world():
    return through(golem(walk(5)), 2)


def climb(outcomes):
    """Where a fresh rule ends."""
    status, evidence = Status.STAGED, Evidence()
    while status.is_candidate:
        evidence.add(next(outcomes), 1.0)
        status = rung_of(status, evidence)
    return status


def share_promoted(draw, runs):
    return sum(climb(iter(draw, None)) is Status.PROMOTED for _ in range(runs)) / runs


def test_steady_gains_validate_on_trial_17_and_promote_on_33(world):
    entry = staged(world, veto())
    seen = [(tried(world, entry, 1).status, entry.id in world.state.mind.acting) for _ in range(33)]
    assert seen == [("staged", False)] * 16 + [("validated", False)] * 16 + [("promoted", True)]
    assert moves(world, entry) == ["validated", "promoted"]
    assert entry.confidence == pytest.approx(0.7, abs=0.002)


def test_steady_losses_refute_on_trial_8(world):
    entry = staged(world, veto())
    assert [tried(world, entry, -1).status for _ in range(8)] == ["staged"] * 7 + ["refuted"]
    assert world.life.windows.grimoire.find(entry.id) is None
    assert entry.confidence == pytest.approx(0.3 + 8 * log(0.8) / 15)


def test_coin_flips_are_promoted_less_than_once_in_200():
    draw = random.Random(1)
    assert share_promoted(lambda: 1.0 if draw.random() < 0.5 else -1.0, 3_000) < 0.005


def test_an_edge_of_three_tenths_of_a_deviation_is_promoted_over_85_times_in_100():
    draw = random.Random(2)
    assert share_promoted(lambda: draw.gauss(0.3, 1), 500) > 0.85


@pytest.mark.parametrize(("gain", "e"), [(1e9, 1.8), (4, 1.8), (2, 1.4), (-4, 0.2), (-1e9, 0.2)])
def test_one_trial_counts_for_four_scales_at_most(gain, e):
    evidence = Evidence()
    evidence.add(gain, 1.0)
    assert evidence.e == pytest.approx(e)


def test_a_rule_that_lost_money_on_the_whole_is_not_raised_however_high_its_evidence(world):
    entry = tried(world, staged(world, veto()), 1, -100, *[1] * 50)
    assert entry.evidence.e > 400
    assert entry.status == "staged"


def test_a_rule_that_proves_nothing_in_600_trials_expires(world):
    entry = tried(world, staged(world, veto()), *[0.001] * 599)
    assert entry.status == "staged"
    assert tried(world, entry, 0.001).status == "expired"


def test_an_active_rule_is_demoted_at_a_twentieth_of_its_peak_and_starts_again_from_1(world):
    entry = tried(world, proved(world, veto()), *[-1] * 13)  # 0.8 ** 13 is 1/18, and 0.8 ** 14 is 1/23
    assert world.state.mind.acting == [entry.id]
    tried(world, entry, -1)
    assert (entry.status, entry.evidence, world.state.mind.acting) == ("staged", Evidence(), [])
    revisions = [(each.number, len(each.added), len(each.removed)) for each in world.life.windows.grimoire.revisions]
    assert revisions == [(1, 1, 0), (2, 0, 1)]


def test_an_active_rule_that_nothing_confirms_is_demoted_to_20(world):
    entry = proved(world, veto())  # a warning's 0.7 halves in 30 days, so it passes 0.4 after 24.3
    curator.curate(later(world, 24 * DAY).life)
    assert entry.status == "promoted"
    curator.curate(later(world, DAY).life)
    assert (entry.status, entry.evidence.trials, world.state.mind.acting) == ("staged", 0, [])
    assert entry.evidence.e == pytest.approx(20)


def test_only_a_new_high_of_evidence_stops_confidence_fading(world):
    entry, then_s = proved(world, veto()), world.state.estate.now_s
    assert tried(later(world, DAY), entry, -1, 1).confirmed_s == then_s
    assert tried(world, entry, 1).confirmed_s == then_s + DAY


@pytest.mark.parametrize(
    ("days", "bloodstain", "left"), [(0, False, 0.3), (30, False, 0.15), (90, True, 0.15), (900, False, 0.05)]
)
def test_demurrage_halves_confidence_down_to_a_floor(world, days, bloodstain, left):
    entry = staged(world, veto())
    entry.is_bloodstain = bloodstain
    assert entry.confidence_at(world.state.estate.now_s + days * DAY) == pytest.approx(left)
