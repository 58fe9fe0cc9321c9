"""Phages: an honest verdict on one forecast, at a price, which moves confidence and nothing else."""

from collections import Counter
from math import log

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from golem.core.calendar import DAY_S
from golem.core.mind.ladder import Status
from golem.core.mind.rules import Clause
from golem.core.mortality.vitality import Phase
from golem.core.offspring import phages
from golem.core.offspring.state import Finding
from golem.core.trading.ledger import CREDIT, balances_of
from tests.core.mind.rigs import forecast, golem, staged, through, tried, veto
from tests.world import candles_from

FELL, ROSE = Clause("ret_1", "<", 0), Clause("ret_1", ">", 0)
ZIGZAG = [100 + place % 2 + place / 1_000 for place in range(140)]


def parent(prices=ZIGZAG, candle_s=3_600, **fields):
    """At tick 40, before the miner has thought of anything."""
    fields = {"phages_per_day": 2, "template_id": "market-observer", **fields}
    world = golem(candles_from(prices, candle_s), candle_s=candle_s, **fields)
    return world.run_until(lambda world: world.state.heartbeat.tick == 40)


def watched(world, rule):
    """The rule is on the ladder, but has no trials there: only a phage moves its confidence."""
    entry = staged(world, rule)
    entry.free_from = 10**9
    return entry


@pytest.mark.parametrize("finding", [Finding.CONFIRMED, Finding.FALSIFIED])
def test_a_coin_gets_either_verdict_less_than_once_in_nine_over_the_longest_life(finding):
    alive, reached = {0: 1.0}, 0.0
    for trials in range(1, 201):
        spread = Counter()
        for wins, chance in alive.items():
            spread.update({wins: chance / 2, wins + 1: chance / 2})
        reached += sum(chance for wins, chance in spread.items() if phages.finding_of(wins, trials - wins) is finding)
        alive = {wins: chance for wins, chance in spread.items() if not phages.finding_of(wins, trials - wins)}
    assert 0.05 < reached < 1 / 9


def test_a_true_forecast_is_confirmed_on_later_candles_and_its_odds_rise_ninefold():
    world = parent()
    entry = watched(world, forecast("up", FELL))
    (phage,) = through(world, 70).state.brood.phages
    assert (phage.finding, phage.wins, phage.losses, phage.born_tick) == (Finding.CONFIRMED, 6, 0, 50)
    assert entry.confidence == pytest.approx(27 / 34)  # 3 to 7, times nine
    assert (entry.status, entry.evidence.log_e, world.state.mind.acting) == (Status.STAGED, 0, [])
    assert 11_000 <= phage.cost_micros == world.state.meter.spent["phages"] <= 12_000  # one trial in two ticks


def test_a_forecast_that_stops_holding_is_falsified():
    world = parent([*ZIGZAG[:50], *(106 + place for place in range(40))])
    entry = watched(world, forecast("down", ROSE))
    (phage,) = through(world, 70).state.brood.phages
    assert (phage.finding, entry.confidence) == (Finding.FALSIFIED, 0.05)


def test_a_phage_with_no_trials_ends_inconclusive_after_its_ticks_having_spent_its_budget():
    world = parent([*ZIGZAG[:50], *(106 + place for place in range(70))])
    entry = watched(world, forecast("up", FELL))
    assert through(world, 98).state.brood.phages[0].finding is None
    phage = through(world, 99).state.brood.phages[0]
    assert (phage.finding, phage.cost_micros, entry.confidence) == (Finding.INCONCLUSIVE, 50_000, 0.3)


@pytest.mark.parametrize("rule", [veto(), forecast("up", FELL, Clause("hour_utc", "==", 3))], ids=["veto", "rare"])
def test_nothing_is_paid_for_a_test_that_could_not_reach_a_verdict(rule):
    world = parent()
    watched(world, rule)
    assert "phages" not in through(world, 60).state.meter.spent


@given(most=st.integers(0, 10), gaps=st.lists(st.integers(0, 6 * 3_600), min_size=12, max_size=12))
@settings(max_examples=12)
def test_no_day_has_more_phages_than_the_manifest_allows(most, gaps):
    world = parent(phages_per_day=most)
    for place in range(12):
        watched(world, forecast("up", Clause("ret_1", "<", place / 100)))
    world.life.windows.tape = through(parent(), 60).life.windows.tape
    for gap_s in gaps:
        world.state.estate.now_s += gap_s
        phages.spawn(world.life)
    times = [phage.born_s for phage in world.state.brood.phages]
    assert len(times) >= most
    assert all(sum(start <= other < start + DAY_S for other in times) <= most for start in times)


@pytest.mark.parametrize("phase", list(Phase))
def test_only_a_thriving_or_stable_golem_spawns(phase):
    world = through(parent(), 55)
    watched(world, forecast("up", FELL))
    world.state.vitality.phase = phase
    phages.spawn(world.life)
    assert len(world.state.brood.phages) == (phase in (Phase.THRIVING, Phase.STABLE))


def test_a_confirmed_rule_is_promoted_with_no_more_confidence_than_one_that_no_phage_tested():
    world = parent()
    vouched = watched(world, forecast("up", FELL))
    other = watched(through(world, 70), forecast("down", ROSE))
    assert vouched.confidence > other.confidence
    for entry in (vouched, other):
        while entry.status is not Status.PROMOTED:
            tried(world, entry, 1.0)
        assert entry.evidence.log_e >= log(400)
    assert vouched.confidence <= other.confidence


def test_a_verdict_leaves_a_rule_alone_that_was_promoted_meanwhile():
    world = parent()
    entry = watched(world, forecast("up", FELL))
    tried(through(world, 51), entry, *[1.0] * 33)
    before = entry.confidence
    assert through(world, 70).state.brood.phages[0].finding is Finding.CONFIRMED
    assert (entry.status, entry.confidence) == (Status.PROMOTED, before)


def test_a_death_ends_the_phage_and_its_leftover_returns():
    world = parent()
    watched(world, forecast("up", FELL))
    through(world, 52).command("kill")
    (phage,) = world.run_to_end().state.brood.phages
    assert (phage.finding, phage.cost_micros) == (Finding.INCONCLUSIVE, 3_000)
    assert (balances_of("phages", world.entries), balances_of(CREDIT, world.entries)) == ({"USDC": 3_000}, {})
