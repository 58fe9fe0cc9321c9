import pytest

from golem.core.death.record import Cause
from golem.core.mind.inheritance import decayed
from golem.core.mind.rules import Clause
from golem.core.transitions import begin_dying
from golem.strategies import Buy
from tests.core.mind.rigs import entries_decided, following, proved, scale, staged, through, tried, veto
from tests.core.rigs import succeeded


@pytest.fixture
def world(tmp_path):
    return through(following(tmp_path, {30: Buy(usd=100)}, immortal=False), 25)


def heirs_entries(world):
    begin_dying(world.life, Cause.STOCHASTIC)
    return {entry.id: entry for entry in succeeded(world).life.windows.grimoire.entries}


@pytest.mark.parametrize(("held", "passed"), [(0.6, 0.51), (0.95, 0.7), (0.005, 0.01)])
def test_confidence_decays_at_a_hand_over(held, passed):
    assert decayed(held) == pytest.approx(passed)


def test_a_proved_rule_passes_on_in_shadow_at_20_and_acts_after_17_more_trials(world):
    held = proved(world, veto())
    entry = heirs_entries(world)[held.id]
    assert (entry.status, entry.provenance, entry.evidence.trials) == ("staged", "predecessor", 0)
    assert (entry.evidence.e, entry.confidence) == pytest.approx((20, 0.85 * held.confidence))
    (told,) = entries_decided(through(world, 31))
    assert [fired.standing for fired in told.rules] == ["on trial"]
    assert [tried(world, entry, 1).status for _ in range(17)][-2:] == ["validated", "promoted"]


def test_a_rule_on_trial_keeps_its_record_and_a_refuted_one_is_left_behind(world):
    trying, refuted = tried(world, staged(world, veto()), 1, 1), tried(world, staged(world, scale(0.5)), *[-1] * 8)
    entries = heirs_entries(world)
    assert (entries[trying.id].evidence.e, entries[trying.id].evidence.trials) == (pytest.approx(1.44), 2)
    assert refuted.id not in entries


def test_an_inherited_rule_is_refuted_at_a_fifth_of_its_head_start(world):
    held = proved(world, veto())
    entry = heirs_entries(world)[held.id]
    assert [tried(world, entry, -1).status for _ in range(8)][-2:] == ["staged", "refuted"]


def test_the_owners_words_bind_a_successor(world):
    disabled, deleted = proved(world, veto()), proved(world, veto(Clause("weekday", "<", 3)))
    world.command("disable", disabled.id)
    world.command("forget", deleted.id)
    entry = tried(world, heirs_entries(world)[disabled.id], *[1] * 17)
    assert (entry.status, world.state.mind.acting) == ("promoted", [])
    assert world.state.mind.habits.banned == [deleted.rule]


def test_a_senile_golem_leaves_out_what_was_mostly_contradicted(world):
    toxic, sound = tried(world, staged(world, veto()), -1), tried(world, staged(world, scale(0.5)), 1)
    world.state.vitality.fitness.stage = 2
    entries = heirs_entries(world)
    assert (toxic.id in entries, sound.id in entries) == (False, True)
