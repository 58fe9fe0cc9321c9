"""The Life and Thanatopsis workflows, on a real Temporal server."""

import json
import subprocess

import pytest
from temporalio.api.enums.v1 import EventType
from temporalio.client import WorkflowExecutionStatus, WorkflowFailureError

from golem.control import inspection
from golem.control.commanding import commands
from golem.core.payloads import LifeInput
from tests.stacks import GOLEM, PATIENCE_S, THREE_LIVES, Home, assert_killed, eventually


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    with Home(tmp_path_factory.mktemp("life")) as home:
        home.up()
        yield home


@pytest.fixture
def stack(running):
    yield running
    running.golem("kill", "--all")


@pytest.fixture
def restless(tmp_path):
    """A home whose workflows continue as new every few steps."""
    with Home(tmp_path, steps_per_run=14) as home:
        yield home


def signal(stack, golem_id, *signals):
    async def send(handle):
        for name, *payload in signals:
            await handle.signal(name, args=payload)

    stack.workflow(golem_id, send)


def await_answers(stack, name, count):
    eventually(lambda: len(stack.answers(name)) >= count, f"{count} answers")
    return stack.answers(name)


def events_of(histories, kind):
    return [event for history in histories for event in history.events if event.event_type == kind]


def backtest_digest(stack, *flags):
    return stack.golem("backtest", "--strategy", stack.holder, *flags, "--json").json["digest"]


def kill_by_command(stack, name):
    assert f"{name}-g0 is dead and flat" in stack.golem("kill", name).out
    assert stack.snapshot(name).lifecycle == "dead"


def kill_by_temporal_cli(stack, name):
    words = ["workflow", "signal", "--name", "kill", "-w", f"golem/{name}-g0", "--address", stack.server.address]
    subprocess.run([stack.temporal_cli, *words], check=True, timeout=PATIENCE_S)


def kill_by_cancelling(stack, name):
    stack.workflow(f"{name}-g0", lambda handle: handle.cancel())


@pytest.mark.parametrize("lifecycle", ["active", "paused"])
@pytest.mark.parametrize("kill", [kill_by_command, kill_by_temporal_cli, kill_by_cancelling])
def test_a_kill_leaves_a_golem_dead_and_flat_with_no_successor(stack, kill, lifecycle):
    name = f"{kill.__name__.replace('_', '-')}-{lifecycle}"
    stack.create_holding(name)
    if lifecycle == "paused":
        stack.golem("pause", name)
    assert stack.snapshot(name).lifecycle == lifecycle
    kill(stack, name)
    assert_killed(stack, name)
    assert stack.workflow(f"{name}-g0", lambda handle: handle.result())["cause"] == "owner_kill"


@pytest.mark.parametrize("way", ["command", "signal"])
def test_a_kill_during_a_hand_over_sells_the_position_and_cancels_the_successor(stack, way):
    name = f"dying-{way}"
    with stack.stalled_death(f"{name}-g0") as await_stall:
        stack.golem("create", "--name", name, "--strategy", stack.holder, "--pace", 0, *THREE_LIVES)
        await_stall()
        dying = stack.snapshot(name)
        assert (dying.lifecycle, len(dying.performance.positions)) == ("terminal", 1)
        command = stack.start(GOLEM, "kill", name) if way == "command" else signal(stack, f"{name}-g0", ["kill"])
        eventually(lambda: inspection.find(stack.database, name).killed, "the kill to be recorded")
    result = stack.await_end(name)
    assert [each.id for each in result.generations] == [f"{name}-g0"]
    assert (result.buys, result.sells, stack.snapshot(name).performance.positions) == (1, 1, [])
    assert command is None or command.wait(PATIENCE_S) == 0


def test_kill_all_ends_every_living_lineage(stack):
    stack.create_holding("one")
    stack.create_holding("other")
    endings = stack.golem("kill", "--all", "--json").json
    assert [(each["name"], each["lifecycle"], each["flat"]) for each in endings] == [
        ("one", "dead", True),
        ("other", "dead", True),
    ]
    assert_killed(stack, "one")
    assert_killed(stack, "other")
    assert stack.golem("kill", "--all").out == "No Golem is alive.\n"


def test_bare_signals_take_plain_json(stack):
    stack.create_holding("bare")
    credit = stack.snapshot("bare").economic.balance_usdc
    signal(stack, "bare-g0", ["steer", "risk 0.5"], ["steer", {"instruction": "hold=500"}], ["pause"])
    signal(stack, "bare-g0", ["top_up", 100], ["top_up", "200"], ["top_up", {"amount_usdc": 300.5}])
    assert [accepted for *_, accepted in await_answers(stack, "bare", 6)] == [True] * 6
    seen = stack.snapshot("bare")
    assert seen.lifecycle == "paused"
    assert (seen.performance.strategy.risk_scale, seen.performance.strategy.parameters["hold"]) == (0.5, 500)
    assert seen.economic.balance_usdc == pytest.approx(credit + 600.5, abs=5)  # it goes on paying to live
    signal(stack, "bare-g0", ["resume"])
    eventually(lambda: stack.snapshot("bare").tick > seen.tick, "a tick after the resume")


def test_nonsense_in_a_signal_is_refused_and_harms_nothing(stack):
    stack.create_holding("teased")
    payloads = [[], [None], [""], [-5], [True], [[1, 2]], [{"a": {}}], ["NaN"], ["\0\x1b[2J"], ["\ud800"], [b"\xff"]]
    nonsense = [[name, *payload] for name in ("steer", "top_up") for payload in [*payloads, ["x" * 50_000]]]
    signal(stack, "teased-g0", *nonsense, ["no-such-signal", 1], ["steer", "risk 0.25", "an extra argument"])
    eventually(lambda: stack.snapshot("teased").performance.strategy.risk_scale == 0.25, "the one sound steer")
    accepted = stack.sql("SELECT accepted FROM commands WHERE lineage = 'teased' ORDER BY id")
    assert accepted == [(False,)] * len(nonsense) + [(True,)]
    failures = events_of(stack.histories("teased-g0"), EventType.EVENT_TYPE_WORKFLOW_TASK_FAILED)
    assert not [each for each in failures if each.workflow_task_failed_event_attributes.failure.stack_trace]
    assert stack.snapshot("teased").lifecycle == "active"


def test_temporal_shows_where_a_life_stands(stack):
    stack.create_holding("shown")
    stack.golem("pause", "shown")

    async def paused_in_the_list(client):
        query = "GolemLineage = 'shown' AND GolemLifecycle = 'paused' AND ExecutionStatus = 'Running'"
        return [each async for each in client.list_workflows(query)]

    listed = eventually(lambda: stack.temporal(paused_in_the_list), "the search attributes")[0]
    status, seen = stack.workflow("shown-g0", lambda handle: handle.query("status")), stack.snapshot("shown")
    assert (listed.id, listed.workflow_type) == ("golem/shown-g0", "Life")
    assert listed.search_attributes["GolemPhase"] == [seen.vitality.phase]
    assert (status["lifecycle"], status["tick"]) == ("paused", seen.tick)
    assert "holding SYN" in status["summary"]


def test_a_thousand_signals_across_continue_as_new_are_each_applied_once_in_order(restless):
    restless.hold_without_a_stack("busy")
    restless.up()
    commands.wake(restless.settings, [("busy-g0", "busy")])
    sent = 0

    def has_crossed_boundaries():
        runs = restless.histories("busy-g0")
        signalled = sum(bool(events_of([run], EventType.EVENT_TYPE_WORKFLOW_EXECUTION_SIGNALED)) for run in runs)
        inputs = [run.events[0].workflow_execution_started_event_attributes.input.payloads[0].data for run in runs]
        return signalled >= 4 and any(json.loads(given)["unposted"] for given in inputs)

    # Where the boundaries fall depends on the machine's load, so it goes on until enough of them have been met.
    while not sent or not has_crossed_boundaries():
        assert sent < 6_000, "no boundary had a signal to carry over"
        signal(restless, "busy-g0", *(["top_up", str(dollars)] for dollars in range(sent + 1, sent + 1001)))
        sent += 1000
        await_answers(restless, "busy", sent)
    signal(restless, "busy-g0", ["pause"])
    restless.await_lifecycle("busy", "paused")
    top_ups = [("top_up", str(dollars), True) for dollars in range(1, sent + 1)]
    assert restless.answers("busy") == [*top_ups, ("pause", "", True)]
    assert restless.snapshot("busy").economic.balance_usdc == pytest.approx(sent * (sent + 1) / 2, abs=40)


def test_a_live_golem_ticks_and_is_killed_and_no_history_holds_its_secrets(stack):
    stack.golem("create", "--name", "live", "--market", "synthetic:live")
    eventually(lambda: stack.snapshot("live").tick, "a live tick")
    identity = inspection.status(stack.database, "live").golem.state.identity
    ending = stack.golem("kill", "live", "--json").json
    assert (ending["lifecycle"], ending["cause"], ending["flat"]) == ("dead", "owner_kill", True)
    stack.workflow("live-g0", lambda handle: handle.result())
    histories = [*stack.histories("live-g0"), *stack.histories("live-g0/thanatopsis")]
    written = b"".join(event.SerializeToString() for history in histories for event in history.events)
    assert b"owner_kill" in written  # payloads can be read this way
    assert identity.secret.encode() not in written
    assert identity.root_secret.encode() not in written


def test_terminating_a_life_loses_no_position_and_no_ledger_row(stack):
    stack.create_holding("cut", *THREE_LIVES, pace=0.5)
    ledger = stack.ledger("cut")
    stack.workflow("cut-g0", lambda handle: handle.terminate())
    stack.hurry("cut")
    assert stack.await_end("cut").digest == backtest_digest(stack, *THREE_LIVES)
    assert stack.ledger("cut")[: len(ledger)] == ledger


@pytest.mark.parametrize("cut", [["g0/thanatopsis"], ["g0"], ["g0/thanatopsis", "g0"]], ids=["child", "parent", "both"])
def test_terminating_a_death_loses_neither_the_position_nor_the_successor(stack, cut, request):
    name = f"cut-{request.node.callspec.id}"
    with stack.stalled_death(f"{name}-g0") as await_stall:
        stack.golem("create", "--name", name, "--strategy", stack.holder, "--pace", 0, *THREE_LIVES)
        await_stall()
        for suffix in cut:
            stack.workflow(f"{name}-{suffix}", lambda handle: handle.terminate())
    result = stack.await_end(name)
    assert (result.digest, len(result.generations)) == (backtest_digest(stack, *THREE_LIVES), 3)


def test_a_stalled_death_says_why_and_finishes_though_it_is_cancelled(stack):
    with stack.stalled_death("stalled-g0") as await_stall:
        stack.golem("create", "--name", "stalled", "--pace", 0, "--to", "2024-01-02")
        await_stall()
        status = stack.workflow("stalled-g0/thanatopsis", lambda handle: handle.query("status"))
        assert (status["lifecycle"], status["next_step"]) == ("terminal", "reflection")
        assert "reflection failed, and is being retried" in stack.golem("status", "stalled").out
        assert "reflection failed" in stack.golem("doctor", code=1).out
        stack.workflow("stalled-g0/thanatopsis", lambda handle: handle.cancel())
    assert stack.workflow("stalled-g0/thanatopsis", lambda handle: handle.result())["lifecycle"] == "dead"


def test_a_command_restarts_a_workflow_that_is_gone(stack):
    stack.create_holding("gone")
    stack.workflow("gone-g0", lambda handle: handle.terminate())
    assert stack.golem("pause", "gone", "--json").json["status"] == "accepted"
    described = stack.workflow("gone-g0", lambda handle: handle.describe())
    assert described.status in (WorkflowExecutionStatus.RUNNING, WorkflowExecutionStatus.CONTINUED_AS_NEW)


def test_a_workflow_for_a_golem_that_sql_does_not_know_fails_and_says_so(stack):
    with pytest.raises(WorkflowFailureError) as failed:
        stack.temporal(
            lambda client: client.execute_workflow("Life", LifeInput("ghost-g0"), id="ghost", task_queue="golem")
        )
    assert "no Golem ghost-g0" in str(failed.value.cause.cause)
