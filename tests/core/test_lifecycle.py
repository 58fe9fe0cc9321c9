import re
import subprocess
import sys
from copy import deepcopy
from itertools import product
from pathlib import Path

import pytest

from golem.core.errors import IllegalTransition
from golem.core.lifecycle import Active, Dead, state_of
from golem.core.payloads import Stage
from golem.core.transitions import enter
from tests.core.rigs import holding, replay, ticked

# A call, a state where it is illegal, and one where it is legal.
CALLS = [
    ("tick()", "Dead", "Active"),
    ("dream()", "Terminal", "Active"),
    ("steer('risk 0.5')", "Provisioning", "Active"),
    ("settle()", "Active", "Terminal"),
    ("tick()", "Paused", "Active"),
    ("top_up(1)", "Terminal", "Paused"),
    ("kill()", "Dead", "Dreaming"),
]
LEGAL = {
    "provisioning": {"active", "terminal"},
    "active": {"dreaming", "paused", "terminal"},
    "dreaming": {"active", "paused", "terminal"},
    "paused": {"active", "terminal"},
    "terminal": {"dead"},
    "dead": set(),
}


def test_mypy_rejects_each_illegal_call_and_accepts_its_legal_twin(tmp_path):
    calls = [(call, state) for call, *states in CALLS for state in states]
    lines = [f"def case_{n}(golem: lifecycle.{state}) -> None: golem.{call}" for n, (call, state) in enumerate(calls)]
    source = tmp_path / "calls.py"
    source.write_text("\n".join(["from golem.core import lifecycle", *lines]))
    command = [sys.executable, "-m", "mypy", "--follow-imports=silent", "--no-color-output", source]
    report = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True).stdout
    rejected = re.findall(r'error: "(\w+)" has no attribute "(\w+)"', report)
    assert rejected == [(state, call.partition("(")[0]) for call, state, _ in CALLS], report
    assert report.count("error:") == len(CALLS), report


def test_only_the_listed_transitions_happen():
    life = replay().life
    for source, target in product(Stage, Stage):
        life.state.stage, life.state.heartbeat.beat = source, "sleeping"
        if target in LEGAL[source]:
            enter(life, target)
            assert life.state.stage is target
        else:
            with pytest.raises(IllegalTransition):
                enter(life, target)
            assert life.state.stage is source


@pytest.mark.parametrize(
    "call",
    [
        ("tick",),
        ("guard",),
        ("pause",),
        ("dream",),
        ("kill",),
        ("destroy", "cost"),
        ("steer", "risk 0.5"),
        ("top_up", 1),
        ("deposit", 1),
        ("withdraw", 1),
        ("set_limit", "max_trade_usd=5"),
    ],
    ids=lambda call: call[0],
)
def test_a_stale_handle_raises_and_changes_nothing_even_back_in_the_same_state(call):
    life = holding().life
    stale = Active(life)
    stale.pause().resume()
    before = deepcopy((life.state, life.changes))
    with pytest.raises(IllegalTransition):
        getattr(stale, call[0])(*call[1:])
    assert (life.state, life.changes) == before


def test_a_handle_cannot_be_had_for_a_state_that_the_golem_is_not_in():
    with pytest.raises(IllegalTransition, match="alice-g0 is active"):
        Dead(replay().start().life)


def test_a_transition_reports_the_time_spent_in_the_state_that_it_leaves():
    world = ticked(replay(), 3)
    world.command("pause")
    left, entered = world.events("lifecycle.phase_exited")[-1], world.events("lifecycle.phase_entered")[-1]
    assert (left.phase, left.duration, left.ticks_in_phase, entered.phase) == ("active", 3 * 3_600, 3, "paused")


def test_the_heart_sleeps_through_a_dream_while_the_guard_keeps_the_stop():
    world = holding([100, 100, 80, 80, 80])
    dreaming = Active(world.life).dream()
    assert (world.state.heartbeat.beat, world.step()) == ("sleeping", "guard_pulse")
    assert [trade.reason for trade in world.trades] == ["stop-loss"]
    dreaming.wake().tick()
    assert (world.state.heartbeat.beat, world.state.heartbeat.tick) == ("idle", 3)


def test_a_tick_that_ends_the_life_returns_the_new_state():
    world = ticked(replay([100]), 1)
    assert type(state_of(world.life).tick()).__name__ == "Terminal"
