"""An urgent steer, and several parameters changed at once."""

import pytest

from golem.core.payloads import Stage, Step
from golem.core.steps import next_step, rest_s
from tests.core.rigs import Live, holding, replay, ticked
from tests.counselled import asleep


@pytest.mark.parametrize(("kind", "priority"), [("steer", "normal"), ("urgent_steer", "urgent")])
def test_only_an_urgent_steer_starts_a_tick_now(kind, priority):
    world = Live(settings=["usd=0"]).world
    assert world.step() is Step.TICK and world.command(kind, "risk 0.5").accepted
    assert (next_step(world.life) is Step.TICK and rest_s(world.life) == 0) is (priority == "urgent")
    assert [(each.request_id, each.priority) for each in world.events("owner.steer")] == [("request-0", priority)]


def test_an_urgent_tick_comes_before_a_review_of_the_playbook_and_does_not_cancel_it():
    world = ticked(replay(), 1)
    world.state.mind.counsel.review_due = True
    world.command("urgent_steer", "risk 0.5")
    assert [world.step(), world.step()] == [Step.TICK, Step.CONSULT_MODEL]


def test_in_a_replay_it_takes_the_next_candle_and_the_cage_still_holds():
    world = ticked(replay(settings=["usd=0", "max_trade_usd=200"]), 2)
    assert world.command("urgent_steer", "usd=5000").accepted
    assert not world.command("urgent_steer", "max_trade_usd=5000").accepted
    assert ticked(world, 1).state.estate.performance.candles == 3
    assert [each.amount for each in world.events("action.start")] == ["$200.00"]
    assert (world.state.counters.blocks, len(world.events("owner.steer"))) == ({"trade_size": 1}, 1)


def test_it_wakes_a_dreamer_and_leaves_a_paused_golem_paused():
    world = asleep(replay())
    assert world.command("urgent_steer", "stop buying").accepted and next_step(world.life) is Step.TICK
    world.command("pause")
    assert "paused, so no tick starts" in world.command("urgent_steer", "risk 0.5").text
    assert (world.state.stage, world.step()) == (Stage.PAUSED, Step.GUARD_PULSE)


def test_parameters_change_together_as_one_revision():
    world = holding()
    assert world.command("retune", '{"usd": 250, "stop": "5%"}').text == "Now usd=250.0, stop=0.05."
    world.command("steer", "usd=300")
    strategy = world.state.estate.strategy
    assert (strategy.values, strategy.exits.stop_loss) == ({"usd": 300, "stop": 0.05}, 0.05)
    assert [each.revision for each in world.events("owner.strategy_updated")] == [1, 2]


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ('{"stop": 0.05, "usd": -1}', "usd must be at least 0"),
        ('{"stop": 0.05, "usd": 13}', "13 is unlucky"),
        ('{"usd": 5, "stop": 0.5}', "The cage holds the stop-loss"),
        ('{"usd": 5, "max_trade_usd": 1}', "no parameter named 'max_trade_usd'"),
        ('{"usd": NaN}', "finite"),
        ('{"usd": [1]}', "must be a number, a text"),
        ('{"usd": "\\ud800"}', "cannot be printed"),
        ("{}", "JSON object"),
        ("usd=5", "JSON object"),
        pytest.param("[" * 2_000, "JSON object", id="nested"),
    ],
)
def test_one_bad_value_changes_none(text, why):
    world = holding()
    answer, strategy = world.command("retune", text), world.state.estate.strategy
    assert not answer.accepted and why in answer.text
    assert (strategy.values, strategy.revision) == ({"usd": 1_000, "stop": 0.1}, 0)
