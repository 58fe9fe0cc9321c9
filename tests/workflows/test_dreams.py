"""Dreams on a real Temporal server: an activity for each phase, which kill -9 cannot change."""

import asyncio
import json
import sqlite3
import subprocess
from contextlib import closing

import pytest
from temporalio.api.enums.v1 import EventType
from temporalio.worker import Replayer

from golem.control import inspection
from golem.control.births import founding
from golem.core.mind.dreams.urgency import LEAST_EPISODES
from golem.core.payloads import DREAM_STEPS, Step
from golem.lab.backtest import backtest
from golem.store import memories
from tests.minds import learner, minds_in, night_candles, stored_minds
from tests.stacks import GOLEM, PATIENCE_S, Home, eventually, kill_9
from tests.stored import Stored
from worker.wiring import SANDBOX, WORKFLOWS


@pytest.fixture
def home(tmp_path):
    with Home(tmp_path) as home:
        yield home


def step_due(home):
    return next(iter(home.sql("SELECT json_extract(state, '$.mind.sleep.step') FROM golems")), [None])[0]


def is_mid_commit(home):
    with closing(sqlite3.connect(home.path / "golem.db", timeout=0.3)) as connection:
        try:
            connection.execute("BEGIN IMMEDIATE")
        except sqlite3.OperationalError:
            return True
    return False


def activities_in_hand(home):
    pending = home.workflow("alice-g0", lambda handle: handle.describe()).raw_description.pending_activities
    return [(each.activity_type.name, each.last_worker_identity.partition("@")[0]) for each in pending]


def scheduled(histories):
    events = (event for history in histories for event in history.events)
    return [
        event.activity_task_scheduled_event_attributes.activity_type.name
        for event in events
        if event.event_type == EventType.EVENT_TYPE_ACTIVITY_TASK_SCHEDULED
    ]


@pytest.mark.timeout(300)
@pytest.mark.slow
def test_kill_9_in_each_phase_of_a_dream_resumes_at_that_phase_and_changes_nothing(home):
    expected = backtest(learner(home.folder, night_candles(count=260), credit=30))
    flags = "--data night.csv --fee-bps 0 --slippage-bps 0 --credit 30 --set fast=1 --set slow=4"
    command = [GOLEM, "run", "--name", "alice", *flags.split(), "--pace", 1_000, "--json"]

    for phase in DREAM_STEPS:
        with home.stalled_dream(phase, hanging=True):
            run = home.start(*command)
            eventually(lambda phase=phase: step_due(home) == phase and is_mid_commit(home), f"{phase} to be worked out")
            worker = home.worker
            assert activities_in_hand(home) == [(phase, str(worker.pid))]
            if phase is DREAM_STEPS[2]:
                home.crash()  # Temporal too
            kill_9(run, worker)
            assert step_due(home) == phase

    printed, _ = home.start(*command, stdout=subprocess.PIPE).communicate(timeout=PATIENCE_S)
    assert json.loads(printed)["digest"] == expected.result.digest
    assert stored_minds(home.database) == minds_in(expected)
    assert inspection.audit(home.database, "alice").problems == []
    told = Stored(home.database).events("dream.phase")
    assert [event.phase for event in told] == list(DREAM_STEPS) * expected.result.generations[0].dreams != []


def test_signals_start_a_dream_and_cut_it_short_and_each_phase_is_an_activity_that_replays(home):
    def newest_dream():
        with home.database.read() as connection:
            return next(iter(memories.load_grimoire(connection, "alice-g0", ["dreams"]).dreams.newest(1)), None)

    stored = Stored(home.database, learner(home.folder, night_candles(count=2_000), credit=30), pace=1_000)
    stored.run_until(lambda _: stored.state.mind.counts.get("episodes", 0) >= LEAST_EPISODES)
    stored.run_until(lambda _: stored.state.mind.sleep.last_s and not stored.state.mind.sleep.step)
    founding.set_pace(home.database, stored.lineage, 0.9)  # it may not dream by itself for eight candles
    home.up()
    eventually(lambda: home.temporal(lambda client: client.count_workflows()).count, "the reconciler")

    home.workflow("alice-g0", lambda handle: handle.signal("dream"))
    eventually(lambda: (dream := newest_dream()).number == 2 and dream.done == list(DREAM_STEPS), "a whole dream")
    assert newest_dream().trigger == "the owner asked"

    with home.stalled_dream(Step.REM):
        home.workflow("alice-g0", lambda handle: handle.signal("dream"))
        eventually(lambda: step_due(home) == Step.REM, "REM")
        home.workflow("alice-g0", lambda handle: handle.signal("wake"))
        home.await_lifecycle("alice", "active")
    assert (newest_dream().done, bool(newest_dream().interrupted)) == (list(DREAM_STEPS[:2]), True)
    assert home.answers("alice") == [("dream", "", True), ("dream", "", True), ("wake", "", True)]

    histories = home.histories("alice-g0")
    assert [name for name in scheduled(histories) if name in DREAM_STEPS][:8] == [*DREAM_STEPS, *DREAM_STEPS[:3]]
    for history in histories:
        asyncio.run(Replayer(workflows=WORKFLOWS, workflow_runner=SANDBOX).replay_workflow(history))
