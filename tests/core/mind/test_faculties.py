from dataclasses import replace

import pytest

from golem.assembly.plans.fingerprints import fingerprint
from golem.core.charter import Faculties
from golem.core.death.record import Cause
from golem.core.mind import curator, feelings, parameters
from golem.core.mind.state import Habits, Staging
from golem.core.transitions import begin_dying
from tests.core.mind.rigs import DAY, NEVER, golem, later, proved, setting, through, veto, walk
from tests.core.rigs import succeeded

both_ways = pytest.mark.parametrize("on", [True, False])


def having(candles=120, immortal=True, **faculties):
    world = golem(walk(candles), ["fast=5", "slow=8"], immortal=immortal)
    world.charter = world.life.charter = replace(world.charter, faculties=Faculties(**faculties))
    return world


@both_ways
def test_only_demurrage_demotes_a_rule_that_nothing_confirms(on):
    world = through(having(demurrage=on), 25)
    entry = proved(world, veto(NEVER))
    curator.curate(later(world, 90 * DAY).life)
    assert entry.status == ("staged" if on else "promoted")


@both_ways
def test_only_mood_makes_a_heavy_loss_shrink_the_next_entry(on):
    life = through(having(mood=on), 25).life
    feelings.feel_sale(life, -0.5)
    feelings.take_stock(life)
    assert (feelings.daimon_of(life).published.size_factor < 1) is on


@both_ways
def test_a_golem_without_dreams_never_has_one(on):
    assert bool(having(400, dreams=on).run_to_end().state.mind.counts.get("dreams")) is on


@both_ways
def test_a_blank_successor_gets_no_rule_habit_or_parameter_but_keeps_its_owners_bans(on):
    world = through(having(immortal=False, inheritance=on), 60)
    banned = proved(world, veto(NEVER))
    world.command("forget", banned.id)
    parameters.follow(world.life, [proved(world, setting("fast", 6))])
    world.state.mind.staging.validated["miner"] = 3
    begin_dying(world.life, Cause.STOCHASTIC)
    heir = succeeded(world).life
    habits = heir.state.mind.habits
    passed = [
        any(shelf.items for shelf in heir.windows.grimoire.shelves if shelf.name != "revisions"),
        habits != Habits(banned=[banned.rule], dream_month=habits.dream_month),
        heir.state.mind.staging != Staging(),
        heir.state.estate.strategy.in_force["fast"] == 6,
    ]
    assert (passed, habits.banned) == ([on] * 4, [banned.rule])


def test_a_missing_faculty_makes_another_life():
    assert fingerprint(having().charter) != fingerprint(having(mood=False).charter)
