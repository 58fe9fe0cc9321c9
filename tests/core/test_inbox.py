from copy import deepcopy

import pytest

from golem.core.lifecycle import Active
from golem.core.payloads import Stage
from golem.core.state import profit_micros
from tests.core.rigs import SHORT_LIFE, USD, Faulty, coins, dying, holding, replay, stepped, succeeded, ticked, wallet


def answers(world):
    return [(answer.kind, answer.accepted) for answer in world.events("owner.command")]


def test_a_pause_stops_ticks_and_entries_but_not_stops_and_resume_undoes_it():
    world = holding([100, 100, 100, 85, 85, 85, 85, 85])
    assert "not paused" in world.command("resume").text
    world.command("pause")
    assert "already paused" in world.command("pause").text
    assert stepped(world, 4) == ["guard_pulse"] * 4
    assert ([trade.reason for trade in world.trades], coins(world)) == (["stop-loss"], 0)
    world.command("resume")
    assert world.step() == "tick"
    assert coins(world)


@pytest.mark.parametrize("command", [("pause",), ("steer", "stop buying")])
def test_a_buy_that_has_not_reached_the_venue_is_called_off(command):
    world = ticked(replay(ports={"venue": Faulty(submit=1)}), 1)
    world.command(*command)
    stepped(world, 3)
    assert (coins(world), world.state.estate.book.orders) == (0, [])


def test_a_pause_survives_a_succession():
    world = holding(credit=SHORT_LIFE)
    world.command("pause")
    assert succeeded(world).state.stage is Stage.PAUSED
    world.command("resume")
    assert world.step() == "tick"


def test_commands_wait_through_a_hand_over_and_the_successor_answers_each_once_in_order():
    world = dying(holding(credit=SHORT_LIFE))
    assert [world.command(*command) for command in (("deposit", 500), ("withdraw", 9_400), ("top_up", 5))] == [None] * 3
    stepped(succeeded(world), 3)
    assert answers(world) == [("deposit", True), ("withdraw", True), ("top_up", True)]
    assert (world.state.credit.funded, world.state.estate.book.net_deposits_micros) == (5.5 * USD, 1_100 * USD)


def test_a_kill_overtakes_waiting_commands_which_are_then_refused():
    world = replay()
    world.command("deposit", 500)
    world.command("kill")
    assert answers(world) == [("kill", True), ("deposit", False)]


@pytest.mark.parametrize("command", [("steer", "risk 0.5"), ("pause",), ("top_up", 5)])
def test_the_last_of_a_lineage_refuses_commands_as_it_dies(command):
    world = dying(replay(credit=SHORT_LIFE, auto_respawn=False))
    assert not world.command(*command).accepted


def test_a_steer_waits_for_a_dream_to_end():
    world = holding()
    dreaming = Active(world.life).dream()
    assert world.command("steer", "risk 0.5") is None
    dreaming.wake()
    world.step()
    assert answers(world) == [("steer", True)]


@pytest.mark.parametrize(("steer", "spent"), [("risk 0.5", 500), ("usd=300", 300), ("stop buying", 0)])
def test_a_steer_changes_the_next_buy_and_calls_for_one_t2_thought(steer, spent):
    world = replay().start()
    assert world.command("steer", steer).accepted
    assert ticked(world, 2).state.heartbeat.ticks_by_tier == [1, 0, 1, 0]
    assert world.state.estate.book.cash_micros == pytest.approx((10_000 - spent) * USD, abs=5)


def test_sell_everything_sells_in_a_pause_too():
    world = holding()
    world.command("pause")
    world.command("steer", "sell everything")
    world.step()
    assert ([trade.reason for trade in world.trades], coins(world)) == (["owner's steer"], 0)


def test_deposits_and_withdrawals_move_the_wallet_and_are_not_profit():
    world = ticked(replay(settings=["usd=0"]), 1)
    assert world.command("deposit", "$250.50").text == "Cash is now $10,250.50."
    assert world.command("withdraw", 10_000).text == "Cash is now $250.50."
    estate = ticked(world, 1).state.estate
    assert wallet(world).balances == {"USDC": 250_500_000}
    assert (profit_micros(estate), estate.performance.growth) == (0, pytest.approx(1))


def test_a_limit_tightens_at_once_and_loosens_after_a_wait():
    world = holding()
    assert world.command("limit", "max_trade_usd = 50").text == "max_trade_usd is now 50."
    assert "loosens the cage" in world.command("limit", "max_trade_usd=80").text
    assert world.state.estate.cage.limits.max_trade_usd == 50
    assert ticked(world, 1).state.estate.cage.limits.max_trade_usd == 80


@pytest.mark.parametrize(
    ("kind", "argument", "reason", "terms"),
    [
        ("steer", "go to the moon", "Cannot act on", {}),
        ("steer", "usd=13", "13 is unlucky", {}),
        ("steer", "stop=0.5", "The cage holds the stop-loss at 0.1", {}),
        ("top_up", "-5", "must be from", {}),
        ("top_up", "5", "nothing to top up", {"mode": "self_hosted"}),
        ("deposit", "lots", "not an amount", {}),
        ("deposit", "NaN", "must be from", {}),
        ("withdraw", "9001", "Only $9,000.00 is free", {}),
        ("limit", "luck=1", "no limit named", {}),
        ("limit", "max_trade_usd=5", "no cage", {"plain": True}),
    ],
)
def test_a_refusal_gives_its_reason_and_changes_nothing(kind, argument, reason, terms):
    world = holding(**terms)
    before = deepcopy((world.state.estate, world.state.credit, world.state.heartbeat))
    answer = world.command(kind, argument)
    assert not answer.accepted
    assert reason in answer.text
    assert (world.state.estate, world.state.credit, world.state.heartbeat) == before


def test_buying_can_be_allowed_again():
    world = replay().start()
    world.command("steer", "stop buying")
    assert not coins(ticked(world, 2))
    world.command("steer", "resume buying")
    assert coins(ticked(world, 1))


def test_a_pause_ends_a_dream():
    world = holding()
    Active(world.life).dream()
    world.command("pause")
    assert (world.state.stage, world.state.heartbeat.beat) == (Stage.PAUSED, "idle")
