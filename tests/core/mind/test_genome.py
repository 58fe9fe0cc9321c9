import random
from collections import Counter
from dataclasses import replace
from math import log

import pytest

from golem.core.death.record import Cause
from golem.core.mind import bottleneck, dormancy
from golem.core.mind.admission import new_entry
from golem.core.mind.divergence import verdict_of
from golem.core.mind.entries import Proposal, Source
from golem.core.mind.episodes import remember
from golem.core.mind.ladder import Evidence, Status
from golem.core.mind.rules import Clause
from golem.core.transitions import begin_dying
from golem.strategies import Buy, Sell
from tests.core.mind.rigs import DAY, following, forecast, later, proved, staged, through, tried, veto, walk
from tests.core.rigs import succeeded


@pytest.fixture
def world(tmp_path):
    return through(following(tmp_path, {}, immortal=False), 5)


def nth(number):
    return veto(Clause("ret_1", ">", 50 + number / 100))


def handed_over(world):
    begin_dying(world.life, Cause.STOCHASTIC)
    return succeeded(world).life.windows.grimoire


def crowd(world, name, count, rule, log_e, **fields):
    model = new_entry(world.life, Proposal(rule, Source.MINER), "", Status.STAGED)
    return [replace(model, id=f"{name}-{n:04}", evidence=Evidence.starting_at(log_e), **fields) for n in range(count)]


def squeezed(world, entries):
    return [entry.id for entry in bottleneck.squeeze(entries, world.state.estate.now_s)]


def test_the_bottleneck_gives_512_places_by_priority_1024_by_domain_and_512_to_the_best(world):
    entries = [
        *crowd(world, "stain", 300, nth(0), -1, is_bloodstain=True),
        *crowd(world, "veteran", 300, nth(0), -1, hand_overs=3, confidence=0.7),
        *crowd(world, "young", 50, nth(0), -1, hand_overs=2, confidence=0.9),
        *crowd(world, "strong", 2_000, nth(0), 2),
        *crowd(world, "forecast", 600, forecast("up"), 0),
    ]
    chosen = squeezed(world, entries)
    counts = Counter(key.split("-")[0] for key in chosen)
    assert counts == {"stain": 256, "veteran": 256, "forecast": 512, "strong": 1_024}
    assert max(key for key in chosen if key.startswith("stain")) == "stain-0255"
    random.Random(0).shuffle(entries)
    assert squeezed(world, entries) == chosen


def test_places_that_a_group_leaves_unused_go_to_the_best_of_the_rest(world):
    entries = crowd(world, "strong", 3_000, nth(0), 2) + crowd(world, "forecast", 8, forecast("up"), 0)
    assert Counter(key.split("-")[0] for key in squeezed(world, entries)) == {"strong": 2_040, "forecast": 8}


def test_the_best_60_rules_are_tried_and_the_rest_outlast_hand_overs_decaying_once_at_each(world):
    for number in range(100):
        staged(world, nth(number), e=2 + number / 10).confidence = 0.9
    confidences = []
    for _ in range(4):
        grimoire = handed_over(world)
        assert {entry.id for entry in grimoire.on_ladder()} == {nth(number).id for number in range(40, 100)}
        assert [entry.id for entry in grimoire.dormant] == [nth(number).id for number in range(39, -1, -1)]
        confidences.append(next(iter(grimoire.dormant)).confidence)
    assert confidences[:3] == pytest.approx([0.7, 0.595, 0.50575])


def test_a_dormant_rule_wakes_with_its_evidence_when_a_place_frees_and_at_most_ten_a_week(tmp_path):
    world = through(following(tmp_path, {}, walk(130), immortal=False), 5)
    for number in range(100):
        staged(world, nth(number), e=2 + number / 10)
    grimoire = handed_over(world)
    through(world, 60)
    assert len(grimoire.dormant) == 40
    for entry in [each for each in grimoire.on_ladder() if each.hand_overs][:30]:
        tried(world, entry, -4, -4)
    through(world, 110)
    assert grimoire.find(nth(39).id).evidence.e == pytest.approx(5.9)
    for _ in range(7 * 24):
        dormancy.wake(later(world, DAY / 24).life)
    assert len(grimoire.dormant) == 40 - 1 - 10


def test_an_inherited_rule_that_has_shown_nothing_in_two_weeks_makes_way(world):
    for number in range(61):
        staged(world, nth(number))
    grimoire = handed_over(world)
    (waiting,) = grimoire.dormant
    dormancy.wake(later(world, 13 * DAY).life)
    assert grimoire.find(waiting.id) is None
    dormancy.wake(later(world, DAY).life)
    assert (grimoire.find(waiting.id).status, len(grimoire.on_ladder())) == ("staged", 60)


def test_refuting_a_rule_ends_its_dormant_copy(world):
    for number in range(61):
        staged(world, nth(number), e=2 + number)
    handed_over(world)
    tried(world, staged(world, nth(0)), -4, -4)
    assert nth(0).id not in {entry.id for entry in bottleneck.held(handed_over(world))}


def test_a_head_start_is_given_once_for_each_promotion_however_many_deaths_follow(world):
    rule = proved(world, nth(0)).id
    tried(world, handed_over(world).find(rule), -1, -1)
    for _ in range(3):
        evidence = handed_over(world).find(rule).evidence
        assert (evidence.log_e, evidence.trials) == (pytest.approx(log(20 * 0.8 * 0.8)), 2)


def test_a_killed_golem_leaves_a_genome_and_its_final_playbook(world):
    entry = proved(world, nth(0))
    world.command("kill")
    journal = world.run_to_end().life.ports.journal
    assert [(gene.rule, gene.record.proved) for gene in journal.genome.entries] == [(nth(0), True)]
    assert [(each.id, each.acted) for each in journal.testament.playbook] == [(entry.id, True)]
    assert journal.testament.successor_advice == [f"Prove this again before you trust it: {entry.content}"]


def test_the_testament_names_what_is_toxic_and_the_genome_holds_none_of_it(world):
    bad, good = tried(world, staged(world, nth(0)), -1), tried(world, staged(world, nth(1)), 1)
    world.command("disable", bad.id)
    world.state.vitality.fitness.stage = 2
    handed_over(world)
    journal = world.lives[0].ports.journal
    assert [(each.id, each.contradicted) for each in journal.testament.toxic_entries] == [(bad.id, 1)]
    assert [gene.rule for gene in journal.genome.entries] == [good.rule]


def test_the_20_most_arousing_episodes_are_told_even_after_they_have_scrolled_away(world):
    for number in range(30):
        remember(world.life, "observation", f"Fright {number}.").pad = (0.0, 0.99 - number / 1_000, 0.0)
    through(world, 60)
    for _ in range(1_100):
        remember(world.life, "observation", "Calm.").pad = (0.0, -0.5, 0.0)
    handed_over(world)
    told = world.lives[0].ports.journal.testament.vivid_episodes
    assert [moment.text for moment in told] == [f"Fright {number}." for number in range(20)]


def test_the_testament_holds_the_first_best_and_worst_trades_and_the_turns_of_mood(tmp_path):
    script = {number: Sell() if number % 10 else Buy(usd=5_000) for number in range(20, 115, 5)}
    world = following(tmp_path, script).run_to_end()
    testament, gains = world.life.ports.journal.testament, [trade.pnl_micros / 1e6 for trade in world.trades]
    landmarks = {each.which: each.pnl_usd for each in testament.landmark_trades}
    assert landmarks == {"first": gains[0], "best": max(gains), "worst": min(gains)}
    assert 1 <= len(testament.emotional_topology) <= 5


def test_a_testament_of_version_1_cannot_be_given_later_fields_unnoticed(world):
    proved(world, nth(0))
    handed_over(world)
    full = world.lives[0].ports.journal.testament
    old = replace(full, version=1, playbook=[]).sealed()
    assert replace(old, playbook=full.playbook).sealed().checksum != old.checksum


@pytest.mark.parametrize(
    ("refuted", "new", "verdict"), [(0, 0, "cargo_cult"), (2, 5, "low_divergence"), (3, 5, "individuated")]
)
def test_a_successor_is_judged_by_what_it_made_of_its_inheritance(world, refuted, new, verdict):
    for number in range(10):
        staged(world, nth(number))
    for entry in handed_over(world).on_ladder()[:refuted]:
        tried(world, entry, -4, -4)
    for number in range(new):
        staged(world, nth(10 + number))
    handed_over(world)
    founder, heir = (life.ports.journal.testament.anti_copying for life in world.lives[:2])
    assert (founder.verdict, heir.verdict) == ("first_of_its_line", verdict)
    assert heir.distance == pytest.approx(1 - (10 - refuted) / (10 + new))


@pytest.mark.parametrize("figures", [(0.14, 5, 3, 0.1), (0.15, 4, 3, 0.1), (0.15, 5, 2, 0.1), (0.15, 5, 3, 0.09)])
def test_individuation_needs_all_four_marks(figures):
    assert (verdict_of(*figures), verdict_of(0.15, 5, 3, 0.1)) == ("low_divergence", "individuated")
