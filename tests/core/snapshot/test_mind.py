import json
from math import nan

import pytest

from golem.core import bounds
from golem.core.mind import admission, climbing, feelings
from golem.core.mind.dreams.journal import Fragment
from golem.core.mind.entries import Proposal, Source
from golem.core.mind.ladder import Evidence, Status
from golem.core.mind.rules import VETO, Clause, Rule
from golem.core.payloads import DREAM_STEPS
from golem.core.tiers import Tier
from golem.core.visibility import Visibility
from tests.core.rigs import replay, ticked
from tests.core.snapshot.test_build import at, view

JUMPY = [100, 100, 103, 103, 100, 101] * 60
RECORDS = {
    "mood.pad": "pleasure arousal dominance",
    "mood.history": "tick timestamp pad label trigger",
    "mood.last_appraisal": "emotion pad intensity trigger_event_type trigger_tick goal_relevance",
    "dream.budget_config": "per_cycle_max per_session_max monthly_max nrem_allocation rem_allocation "
    "integration_allocation",
    "dream.active_hypotheses": "id source description confidence status created_cycle last_tested_tick",
    "dream.active_threats": "id tier category description rehearsed impact_severity response_confidence",
    "hypnagogia.waking_residue": "thread_id description emotional_charge source_tick resolved_in_dream",
    "hypnagogia.liminal_fragments": "id content phase confidence promoted_to_staging captured_at",
    "cognition.decision_cache": "total_entries hits_24h misses_24h hit_rate estimated_savings_usdc",
}


def falling_asleep(**fields):
    return replay(JUMPY, **fields).run_until(lambda world: world.state.mind.sleep.step)


def dreamed(**fields):
    return falling_asleep(**fields).run_until(lambda world: not world.state.mind.sleep.step)


def plant(life, threshold, wins):
    rule = Rule((Clause("ret_20", ">", threshold), Clause("ret_5", ">", 1.234), Clause("vol_ratio", ">", 1.234)), VETO)
    entry = admission.new_entry(life, Proposal(rule, Source.DREAM, "dream"), rule.id, Status.STAGED)
    climbing.put_on_trial(life, entry, Evidence())
    for _ in range(wins):
        climbing.settle_trial(life, entry, 1.0, 1.0, acted=False)
    return entry


def test_a_dream_is_followed_from_step_to_step():
    world, seen = falling_asleep(), []
    began = world.state.heartbeat.tick
    for place in range(6):
        if place:
            world.step()
        shown = view(world)
        edge = [shown["hypnagogia"][part] for part in ("phase", "depth", "dali_interrupt_pending")]
        seen.append((shown["dream"]["mode"], shown["heartbeat"]["dream_sub_phase"], *edge))
    assert seen == [
        ("dreaming", "hypnagogic_onset", "onset", 0, False),
        *(("dreaming", step, None, 1, False) for step in DREAM_STEPS[1:4]),
        ("dreaming", "hypnopompic_return", "return", 1, True),
        ("waking", None, None, 0, False),
    ]
    dream = shown["dream"]
    assert (dream["lifetime_cycles"], dream["last_dream_tick"], dream["episode_count"]) == (1, began, 0)
    assert dream["budget_spent"] + dream["budget_remaining"] == pytest.approx(0.04)
    assert dream["threats_simulated"] == len(dream["active_threats"]) >= 4
    assert shown["memory"]["episode_count"] == len(world.life.windows.grimoire.episodes) >= 50


def test_each_nested_record_has_its_fields():
    world = dreamed()
    entry = plant(world.life, 9, wins=1)
    shown = view(world, Visibility.INTERNAL)
    for path, names in RECORDS.items():
        record = at(shown, path)
        assert list(record[-1] if isinstance(record, list) else record) == names.split()
    tried = shown["dream"]["active_hypotheses"][-1]
    assert (tried["id"], tried["last_tested_tick"]) == (entry.id, shown["tick"])


def test_a_fright_shows_with_its_cause_and_its_caution():
    world = ticked(replay(), 3)
    feelings.feel(world.life, "heavy loss", 0.8)
    feelings.take_stock(world.life)
    assert view(world, Visibility.PUBLIC)["mood"] == {"label": "fear", "intensity": "intense", "octant": "anxious"}
    mood = view(world)["mood"]
    assert (mood["trigger"], mood["size_factor"], mood["persistence_ticks"]) == ("heavy loss", 0.6, 0)
    assert mood["personality_baseline"] == {"pleasure": 0.1, "arousal": 0, "dominance": 0.1}


def test_a_cached_tick_is_marked_and_recalls_nothing():
    world = replay([100, 103] * 100).run_until(lambda world: world.state.heartbeat.escalation.reason == "cache_hit")
    world.state.mind.recalled = ["an earlier review's"]
    shown = view(world)
    assert (shown["heartbeat"]["cache_hit"], at(shown, "heartbeat.escalation.similar_past_episodes")) == (True, [])
    assert at(shown, "cognition.decision_cache.hits_24h") == 1
    world.run_until(lambda world: world.state.heartbeat.escalation.tier is not Tier.T0)
    heart = view(world)["heartbeat"]
    assert (heart["cache_hit"], heart["escalation"]["similar_past_episodes"]) == (False, world.state.mind.recalled)


def test_with_learning_off_there_is_no_mind_to_show():
    shown = view(ticked(replay(JUMPY, learning="off"), 80))
    empty = ("mood.label", "dream.tier", "cognition.decision_cache", "cognition.rules", "memory.last_curator_tick")
    assert [at(shown, path) for path in empty] == [None] * 5


def test_a_full_mind_is_still_small_strict_json():
    world, wordy = dreamed(learning="advise"), "\N{GHOST}" * bounds.CONTENT_CHARS
    for threshold in range(bounds.ACTIVE_RULES + bounds.CANDIDATES):
        plant(world.life, threshold, wins=33)
    (dream,) = world.life.windows.grimoire.dreams
    dream.fragments = [Fragment(str(place), wordy, 0.0) for place in range(11)]
    for thread in dream.residue:
        thread.description, thread.emotional_charge = wordy, nan
    world.run_until(lambda world: world.state.heartbeat.escalation.tier is not Tier.T0)
    world.state.mind.recalled = [wordy] * 5
    shown = view(world, Visibility.INTERNAL)
    assert len(json.dumps(shown, allow_nan=False)) < 50_000
    rules = shown["cognition"]["rules"]
    assert rules["awaiting_approval"] > len(rules["advice"]) == len(shown["dream"]["active_hypotheses"]) == 20
