"""A mind is the same in a backtest, in a worker's memory and fresh from SQL, and it cannot see ahead."""

import os
import subprocess
import sys
from random import Random

import pytest

from golem.assembly.runner import Runner
from golem.core.payloads import DREAM_STEPS, Step
from golem.lab.backtest import backtest
from golem.markets.planted import EDGES, planted_candles
from tests.minds import CANDLES, fingerprint_of, give_a_head_start, learner, minds_in, night_candles, stored_minds
from tests.stored import ROOT, Stored


@pytest.fixture(autouse=True)
def _head_start(monkeypatch):
    give_a_head_start(monkeypatch)


@pytest.fixture(scope="module")
def lived(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        give_a_head_start(patch)
        return backtest(learner(tmp_path_factory.mktemp("learner")))


def told(lived):
    return [envelope for journal in lived.journals for envelope in journal.events]


def test_the_lineage_that_is_compared_uses_the_whole_mind(lived):
    events, (founder, heir) = [each.event for each in told(lived)], lived.states
    promoted = {event.type for event in events if getattr(event, "move", None) == "promoted"}
    assert promoted >= {"grimoire.warning", "grimoire.causal_link", "grimoire.strategy_fragment"}
    fired = [rule for event in events if event.type == "permit.decided" for rule in event.rules]
    assert any(rule.standing == "acted" and rule.factor == 0 for rule in fired)
    assert any(event.type == "grimoire.parameters" and event.values for event in events)
    assert heir.mind.inherited >= 3
    for shelf in (grimoire := lived.journals[0].grimoire).episodes, grimoire.samples, grimoire.dreams:
        assert founder.mind.counts[shelf.name] > len(shelf) > 0


@pytest.mark.parametrize("way", [{}, {"pace": 10_000}, {"cold": True}], ids=["in batches", "paced", "cold"])
def test_a_stored_lineage_ends_with_the_trades_and_the_minds_of_its_backtest(database, lived, way):
    stored = Stored(database, lived.plan, **way).finish()
    assert stored.result.digest == lived.result.digest
    assert stored_minds(database) == minds_in(lived)
    assert stored.problems == []


def test_the_hash_seed_changes_no_trade_and_no_memory(lived):
    for seed in ("1", "2"):
        environment = os.environ | {"PYTHONHASHSEED": seed}
        printed = subprocess.check_output([sys.executable, "-m", "tests.minds"], cwd=ROOT, env=environment, text=True)
        assert printed == fingerprint_of(lived)


@pytest.mark.parametrize("seed", range(4))
def test_later_candles_change_no_earlier_trade_rule_or_dream(lived, tmp_path, seed):
    past = night_candles()[: Random(seed).randrange(100, CANDLES - 20)]
    parting_s = past[-1].time_s + 1_800
    future = planted_candles(EDGES["storm"], seed, parting_s, 40, 1_800)
    scale = past[-1].close / future[0].open
    future = [each._replace(**{part: getattr(each, part) * scale for part in each._fields[1:5]}) for each in future]
    other = backtest(learner(tmp_path, past + future))

    def before(run):
        return [each for each in told(run) if each.time_s < parting_s and each.tick]

    assert before(other) == before(lived)
    assert any(each.event.type.startswith("grimoire.") for each in before(other))
    assert other.result.digest != lived.result.digest


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
@pytest.mark.parametrize(("pace", "phases"), [(0, ()), (10_000, DREAM_STEPS)])
def test_only_an_unpaced_replay_dreams_inside_its_batches(database, lived, pace, phases):
    stored = Stored(database, lived.plan, pace=pace)
    runner, taken = Runner(database, monotonic=lambda: 0.0 if not pace else next(clock)), [Step.READ_INBOX]
    clock = map(float, range(10**6))
    while (step := runner.run("alice-g0", taken[-1]).next_step) and not stored.state.death:
        taken.append(step)
    dreams = stored.state.mind.counts["dreams"]
    assert dreams
    assert [step for step in taken if step in DREAM_STEPS] == [*phases] * dreams
