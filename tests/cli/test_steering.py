"""The commands that an owner gives, on one running stack."""

import re

import pytest

from tests.stacks import GOLEM, PATIENCE_S, Home, eventually


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    with Home(tmp_path_factory.mktemp("steering")) as home:
        home.up()
        home.create_holding("alice")
        yield home


def money(stack, name="alice"):
    return stack.golem("status", name, "--json").json["performance"]


def test_create_shows_the_plan_and_a_link_and_refuses_a_taken_name(stack):
    out = stack.golem("create", "--name", "made", "--to", "2024-01-01T02:00").out
    assert f"{stack.server.ui_url}/namespaces/default/workflows/golem%2Fmade-g0" in out
    assert "golem status made" in out
    assert stack.await_end("made").candles == 2
    assert "already a lineage named made" in stack.golem("create", "--name", "made", code=2).err


def test_create_makes_up_a_name_when_given_none(stack):
    made = stack.golem("create", "--to", "2024-01-01T02:00", "--json").json
    assert re.fullmatch("golem-[0-9a-f]{6}", made["name"])
    assert [each.id for each in stack.await_end(made["name"]).generations] == [made["golem_id"]]


def test_a_steer_is_answered_and_shows_in_the_status(stack):
    assert "50%" in stack.golem("steer", "alice", "risk", "0.5").out
    assert stack.golem("steer", "alice", "stop buying", "--json").json["status"] == "accepted"
    assert "buys at 50% size, buying is stopped" in stack.golem("status", "alice").out


def test_pause_keeps_the_position_and_resume_trades_again(stack):
    assert "Positions are kept" in stack.golem("pause", "alice").out
    paused = stack.snapshot("alice")
    assert (paused.lifecycle, len(paused.performance.positions)) == ("paused", 1)
    assert "Trading again" in stack.golem("resume", "alice").out
    eventually(lambda: stack.snapshot("alice").tick > paused.tick, "a tick after the resume")


def test_a_running_golem_answers_the_owners_word_to_its_mind(stack):
    assert stack.golem("wake", "alice", "--json").json["status"] == "accepted"
    assert ("wake", "", True) in stack.answers("alice")
    assert "holds no entry" in stack.golem("approve", "alice", "r-00000000", code=2).err


def test_top_up_adds_credit_and_no_capital(stack):
    before = stack.snapshot("alice")
    assert "Credit is now" in stack.golem("top-up", "alice", 1000).out
    after = stack.snapshot("alice")
    assert after.economic.balance_usdc == pytest.approx(before.economic.balance_usdc + 1000, abs=5)
    assert after.performance.cash_usdc == before.performance.cash_usdc


def test_deposits_and_withdrawals_move_cash_and_are_not_profit(stack):
    cash = money(stack)["cash_usdc"]
    stack.golem("deposit", "alice", "5000.25")
    stack.golem("withdraw", "alice", 1000)
    after = money(stack)
    assert (after["cash_usdc"], after["net_deposits_usdc"]) == pytest.approx((cash + 4000.25, 14_000.25))
    assert abs(after["return_pct"]) < 5
    assert "is free cash" in stack.golem("withdraw", "alice", 14_000, code=2).err


def test_a_limit_tightens_at_once_and_loosens_only_later(stack):
    stack.golem("create", "--name", "caged", "--pace", 0.001)  # so slow that no market time passes
    stack.await_lifecycle("caged", "active")
    assert "is now 50" in stack.golem("limit", "caged", "max_trade_usd=50").out
    assert "loosens the cage" in stack.golem("limit", "caged", "max_trade_usd=5000").out
    assert money(stack, "caged")["limits"]["max_trade_usd"] == 50
    assert "max_trade_usd loosens at" in stack.golem("status", "caged").out


def test_destroy_has_the_name_typed_and_then_sells(stack):
    stack.create_holding("doomed")
    assert "Nothing was done" in stack.golem("destroy", "doomed", typed="yes\n", code=2).err
    assert stack.snapshot("doomed").lifecycle == "active"
    ran = stack.golem("destroy", "doomed", "--reason", "an experiment", typed="doomed\n")
    assert re.search(r"ends doomed for good, and sells .* SYN", ran.err)
    assert "doomed-g0 is dead and flat" in ran.out
    assert (money(stack, "doomed")["positions"], len(stack.await_end("doomed").generations)) == ([], 1)


def test_destroy_can_leave_the_position_to_the_owner_and_never_calls_that_flat(stack):
    stack.create_holding("heirloom")
    ending = stack.golem("destroy", "heirloom", "--confirm", "heirloom", "--keep-positions", "--json").json
    assert (ending["lifecycle"], ending["flat"]) == ("dead", False)
    assert [left["why"] for left in ending["still_held"]] == ["kept at the owner's wish"]
    assert stack.await_end("heirloom").sells == 0
    assert "still held" in stack.golem("testament", "heirloom").out


def test_logs_follows_a_lineage_until_it_ends(stack):
    stack.create_holding("followed")
    logs = stack.start(GOLEM, "logs", "followed", "--follow")
    eventually(lambda: "Bought" in stack.output, "the log to begin")
    stack.golem("kill", "followed")
    assert logs.wait(PATIENCE_S) == 0
    assert stack.output == stack.golem("logs", "followed").out


def test_run_uses_a_stack_that_is_up_and_leaves_it_running(stack):
    worker = stack.worker
    assert stack.golem("run", "--to", "2024-01-02", "--json").json["candles"] == 24
    assert stack.worker == worker


def test_doctor_finds_nothing_wrong_with_a_working_stack(stack):
    assert {each["level"] for each in stack.golem("doctor", "--json").json} == {"ok"}
    assert "a worker is polling" in stack.golem("doctor").out
