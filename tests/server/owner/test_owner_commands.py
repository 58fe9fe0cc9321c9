"""Commands over HTTP. No worker runs: a test takes the Golem's steps itself."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from golem.control.commanding import commands, giving
from golem.control.home import open_database
from golem.control.stack.outlook import outlook_of
from golem.control.views import fleet
from golem.core.errors import ClusterUnavailable
from golem.core.payloads import CommandKind, Stage
from golem.server.access import Access
from golem.store import tables
from tests.servers import data_of
from tests.stored import Stored, plan_of, rows_of, settings_for

THREADS = 40  # that the server has


def code_of(response):
    return response.status_code, response.json()["error"]["code"]


def posted(golem):
    return [row.kind for row in rows_of(golem.database, tables.commands, tables.commands.c.lineage == golem.name)]


def test_with_no_worker_a_command_is_queued_and_later_answered_in_words(born):
    golem, asker = born()
    golem.start()
    assert code_of(asker.send("resume")) == (409, "INVALID_STATE")
    given = data_of(asker.send("pause"), 202)
    assert (given["status"], "No worker is running" in given["message"]) == ("queued", True)
    golem.step()
    answer = data_of(asker.get(f"commands/{given['request_id']}"))
    assert (answer["status"], answer["message"][:7], golem.state.stage) == ("accepted", "Paused.", Stage.PAUSED)
    assert code_of(asker.send("dream")) == (409, "INVALID_STATE")
    for command in ("resume", "pause", "resume"):  # each is judged after those that wait before it
        data_of(asker.send(command), 202)
    golem.step()
    assert golem.state.stage is Stage.ACTIVE
    assert code_of(asker.get("commands/never")) == (404, "NOT_FOUND")


def test_a_repeated_request_does_nothing_more_even_after_death(born):
    golem, asker = born()
    golem.start()
    for amount in (25.5, "999"):
        data_of(asker.send("deposit", amount_usdc=amount, request_id="once"), 202)
    data_of(asker.send("withdraw", amount_usdc=5), 202)
    data_of(asker.send("extend", amount_usdc=2), 202)
    golem.run_until(lambda _: golem.state.heartbeat.tick >= 2)
    assert (golem.book.net_deposits_micros, golem.state.credit.balance > 2e6) == (10_020_500_000, True)

    assert code_of(asker.send("kill", request_id="once")) == (409, "INVALID_STATE")
    assert not golem.lineage.killed
    data_of(asker.send("kill", request_id="end", why="a field that a kill does not have"), 202)
    golem.finish()
    assert data_of(asker.send("deposit", amount_usdc=1, request_id="once"), 202)["status"] == "accepted"
    assert data_of(asker.send("kill", request_id="end"), 202)["status"] == "accepted"
    assert posted(golem) == ["deposit", "withdraw", "top_up", "kill"]


def test_what_the_golem_refuses_is_told_as_a_refusal(born):
    golem, asker = born()
    golem.start()
    data_of(asker.send("withdraw", amount_usdc=10**6, request_id="greedy"), 202)
    golem.step()
    assert data_of(asker.get("commands/greedy"))["status"] == "refused"
    assert code_of(asker.send("withdraw", amount_usdc=10**6, request_id="greedy")) == (409, "INVALID_STATE")


def test_after_a_bare_kill_only_a_kill_is_heard_and_after_death_nothing(born):
    golem, asker = born()
    golem.hold()
    assert "can buy nothing more" in data_of(asker.send("kill"), 202)["message"]
    assert code_of(asker.send("pause")) == (503, "GOLEM_DYING")
    data_of(asker.send("kill"), 202)
    golem.finish()
    assert (golem.state.death.cause, golem.book.open_positions) == ("owner_kill", [])
    assert code_of(asker.send("kill")) == code_of(asker.send("steer", instruction="risk 0.5")) == (410, "GOLEM_DEAD")


def test_a_command_to_a_lineage_outlasts_a_hand_over_and_one_to_a_golem_does_not(born, about):
    golem, lineage = born(credit=0.4)
    founder = about(f"{golem.name}-g0")
    golem.run_until(lambda _: golem.outcome and golem.outcome.lifecycle is Stage.TERMINAL).step()
    assert code_of(founder.send("pause")) == (503, "GOLEM_DYING")
    data_of(lineage.send("pause"), 202)
    golem.run_until(lambda _: golem.state.stage is Stage.PAUSED)
    assert code_of(founder.send("resume")) == (410, "GOLEM_DEAD")
    assert data_of(founder.send("kill"), 202)["golem_id"] == f"{golem.name}-g1"


def test_destroy_needs_the_name_typed(born):
    golem, asker = born()
    golem.hold()
    assert code_of(asker.send("destroy", confirm="yes")) == (422, "INVALID_REQUEST")
    assert posted(golem) == []
    data_of(asker.send("destroy", confirm=golem.name, reason="done", keep_positions=True), 202)
    assert (golem.finish().state.death.cause, len(golem.book.open_positions)) == ("owner_destroy", 1)


def test_bad_commands_are_explained_and_never_recorded(born):
    golem, asker = born()
    for path, body, told in (
        ("steer", {"instruction": "<script>make me rich"}, "A steer is one of"),
        ("steer", {"instruction": "usd=1", "priority": "urgent"}, "usd must be at least 10"),
        ("steer", {"instruction": "risk 0.5", "priority": "now"}, "priority"),
        ("extend", {"amount_usdc": True}, "amount_usdc"),
        ("extend", {"amount_usdc": -5}, "amount_usdc"),
        ("deposit", {"amount_usdc": "NaN"}, "The amount must be"),
        ("pause", {"request_id": "a/b"}, "request_id"),
    ):
        refused = asker.send(path, **body)
        assert (refused.status_code, told in refused.text) == (422, True), refused.text
    assert posted(golem) == []
    for priority in ("normal", "urgent"):
        data_of(asker.send("steer", instruction="risk 0.5", priority=priority), 202)
    assert posted(golem) == ["steer", "urgent_steer"]


def test_a_strategys_parameters_change_all_together_or_not_at_all(born):
    golem, asker = born(template_id="dca")
    golem.start()

    def values():
        return {each["name"]: each["value"] for each in data_of(asker.get("strategy"))["parameters"]}

    before = values()
    for wrong in ({"hour": 24}, {"unit": "fortnight"}, {"source": "import os"}, {"unit": "x" * 3_000}, {"hour": [1]}):
        assert asker.send("strategy", "PUT", parameters={"amount": 20} | wrong).status_code == 422
    assert posted(golem) == []
    data_of(asker.send("strategy", "PUT", parameters=before | {"amount": 20, "unit": "day"}), 202)
    data_of(asker.send("strategy", "PUT", parameters={"amount": before["amount"], "hour": 3}), 202)
    golem.step()
    assert values() == before | {"unit": "day", "hour": 3}
    assert data_of(asker.get("strategy"))["revision"] == 2


def test_a_form_may_send_back_a_value_that_only_the_founding_could_set(born):
    golem, asker = born(template_id="eth-dca")
    golem.start()
    assert asker.send("strategy", "PUT", parameters={"slippage_tolerance": 0.01}).status_code == 422
    for amount in (50, 10, 50):  # unchanged; then behind a waiting command; then back to the stored value
        data_of(asker.send("strategy", "PUT", parameters={"slippage_tolerance": 0.005, "weekly_amount": amount}), 202)
    golem.step()
    assert golem.state.estate.strategy.values["weekly_amount"] == 50


def test_a_kill_whose_body_names_another_golem_kills_none(born):
    golem, asker = born()
    assert code_of(asker.send("kill", golem_id="another")) == (422, "INVALID_REQUEST")
    assert posted(golem) == []
    data_of(asker.send("kill", golem_id=golem.name), 202)


def test_slow_reads_cannot_take_the_thread_that_a_kill_needs(born, owners_server, monkeypatch):
    golem, _ = born()
    released, arrived, admitted = threading.Event(), threading.Semaphore(0), Access.check
    monkeypatch.setattr(fleet, "fleet_names", lambda _: released.wait(60) and [])
    monkeypatch.setattr(Access, "check", lambda *given: admitted(*given) or arrived.release())
    with ThreadPoolExecutor(THREADS) as pool:
        reads = [pool.submit(owners_server.reader.get, "/api/v1/golems") for _ in range(THREADS)]
        try:
            assert all(arrived.acquire(timeout=60) for _ in reads)
            data_of(owners_server.owner.post(f"/api/v1/kill?golem_id={golem.name}", timeout=20), 202)
        finally:
            released.set()
    assert {read.result().status_code for read in reads} == {200}


@pytest.fixture
def clustered(tmp_path):
    """A Golem whose settings name a cluster. Each test stands in for the call to it."""
    settings = settings_for(tmp_path, temporal_address="127.0.0.1:1", temporal_ui_url="http://127.0.0.1:1/")
    return settings, Stored(open_database(settings), plan_of(), pace=0.5).start()


def test_a_golem_that_is_woken_answers_within_the_request(clustered, monkeypatch):
    settings, golem = clustered
    monkeypatch.setattr(commands, "wake", lambda *_: golem.step())
    monkeypatch.setattr(giving, "PATIENCE_S", 60)
    assert giving.give(settings, golem.database, "alice", CommandKind.PAUSE).status == "accepted"
    link = outlook_of(settings).workflow_url("alice-g0")
    assert link == "http://127.0.0.1:1/namespaces/default/workflows/golem%2Falice-g0"


def test_a_temporal_that_hangs_holds_up_no_command(clustered, monkeypatch):
    settings, golem = clustered
    entered, released, calls = threading.Semaphore(0), threading.Event(), []

    def hang(_, golems):
        calls.append(golems)
        entered.release()
        released.wait(60)
        raise ClusterUnavailable("Temporal does not answer (timed out).")

    monkeypatch.setattr(commands, "wake", hang)
    monkeypatch.setattr(giving, "PATIENCE_S", 0)
    assert giving.give(settings, golem.database, "alice", CommandKind.PAUSE).status == "queued"
    assert entered.acquire(timeout=60)
    for kind in (CommandKind.RESUME, CommandKind.KILL):
        assert giving.give(settings, golem.database, "alice", kind).status == "queued"
    assert golem.lineage.killed
    released.set()
    assert entered.acquire(timeout=60)
    assert calls == [[("alice-g0", "alice")]] * 2
