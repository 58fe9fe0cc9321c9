"""Rules that move a strategy's parameters."""

from dataclasses import replace

import pytest

from golem.core.lifecycle import Active
from golem.core.mind import parameters
from golem.core.mind.rules import Clause
from tests.core.mind.rigs import coded, entries_decided, golem, proved, setting, staged, through, veto, walk
from tests.core.rigs import succeeded
from tests.trading_fakes import write_strategy
from tests.world import World

SIZED = """
    class Sized(Strategy):
        hold_ticks = 10
        usd = param(100, low=85, high=1_000, tunable=True)
        stop = param(0.5, low=0.01, high=1, tunable=True)
        wide = param(8.0, low=1, high=100, tunable=True)
        fixed = param(10)
        seen = state(0)
        average = indicator(lambda self: SMA(3))

        @property
        def exits(self):
            trailing = self.wide / self.average.value if self.average.value > 0 else None
            return Exits(stop_loss=self.stop, trailing_stop=trailing)

        def objection(self):
            return "unlucky" if self.usd == 113 else None

        def on_candle(self, view):
            self.seen += 1
            return {1: Buy(usd=self.usd), 16: Sell()}.get(self.seen % 20)
"""
MORE = setting("usd", 120)


def sized(folder, number, **fields):
    """It buys at candles 2, 22, 42 and so on, and sells 15 later. It is flat from 18 to 21."""
    return through(coded(folder, SIZED, walk(140, deviation=0.001), **fields), number)


def adjusted(folder, **fields):
    world = sized(folder, 10, **fields)
    entry = proved(world, MORE)
    assert through(world, 21).state.estate.strategy.adjusted == {"usd": 120}
    return world, entry


def asked(world):
    return [told.wanted_usd for told in entries_decided(world)]


def reload(world, folder, source):
    choice = World(strategy=write_strategy(folder, source, "other.py"), market=world.market).charter.strategy
    Active(world.life).reload(replace(choice, values=world.charter.strategy.values))


def test_a_parameter_changes_only_once_the_position_is_closed(tmp_path):
    world = sized(tmp_path, 5)
    proved(world, MORE)
    assert through(world, 17).state.estate.strategy.adjusted == {}
    assert asked(through(world, 23)) == [100, 120]
    assert [event.values for event in world.events("grimoire.parameters")] == [{"usd": 120}]
    assert world.state.estate.strategy.values["usd"] == 100


@pytest.mark.parametrize(
    ("name", "value", "why"),
    [
        ("usd", 126, "at most 25%"),
        ("usd", 100, "must differ"),
        ("usd", 80, "85"),
        ("usd", 113, "does not take"),
        ("fixed", 11, "not a tunable"),
        ("max_trade_usd", 11, "not a tunable"),
        ("stop", 0.6, "would move a stop"),
        ("wide", 9.0, "would move a stop"),
    ],
)
def test_a_rule_out_of_bounds_never_acts_however_well_proved(tmp_path, name, value, why):
    world = sized(tmp_path, 10)
    assert why in parameters.objection(world.life, name, value)
    proved(world, setting(name, value))
    assert (asked(through(world, 23)), world.events("grimoire.parameters")) == ([100, 100], [])


def test_of_two_rules_on_one_parameter_the_better_proved_wins(tmp_path):
    world = sized(tmp_path, 10)
    proved(world, setting("usd", 125)).evidence.log_e += 1
    proved(world, setting("usd", 90))
    assert asked(through(world, 23))[-1] == 125


def test_two_values_that_the_strategy_refuses_together_are_both_left_out():
    world = golem(walk(60), ["fast=8", "slow=11"])
    proved(world, setting("fast", 10))
    proved(world, setting("slow", 9))
    assert (through(world, 55).events("grimoire.parameters"), world.state.estate.strategy.fault) == ([], None)


def test_the_owners_value_comes_back_when_the_condition_ends(tmp_path):
    world = sized(tmp_path, 10)
    proved(world, setting("usd", 120, Clause("weekday", ">", 5)))  # the first day is a Sunday
    assert asked(through(world, 63)) == [100, 120, 120, 100]  # a stretch is twice its usual 15 candles


@pytest.mark.parametrize("word", ["disable", "forget"])
def test_the_very_next_signal_after_the_owners_word_uses_the_owners_value(tmp_path, word):
    world, entry = adjusted(tmp_path)
    assert world.command(word, entry.id).accepted
    assert asked(through(world, 23)) == [100, 100]


def test_the_owner_is_told_when_a_disabled_value_has_to_wait_for_a_sale(tmp_path):
    world, entry = adjusted(tmp_path)
    assert "stays until the open position is closed" in through(world, 25).command("disable", entry.id).text
    assert through(world, 37).state.estate.strategy.adjusted == {"usd": 120}
    assert asked(through(world, 43)) == [100, 120, 100]


def test_a_steer_wins_and_a_rule_that_it_leaves_out_of_bounds_sleeps(tmp_path):
    world, _ = adjusted(tmp_path)
    assert world.command("steer", "usd=500").accepted
    assert asked(through(world, 63)) == [100, 500, 500, 500]


def test_after_a_reload_every_trade_rule_is_back_at_20_at_most(tmp_path):
    world, entry = adjusted(tmp_path)
    nearly, young = staged(world, veto(), e=390), staged(world, setting("usd", 90), e=3)
    reload(world, tmp_path, SIZED + "\n    # changed")
    assert [each.evidence.e for each in (entry, nearly, young)] == pytest.approx([20, 20, 3])
    assert (world.state.mind.acting, asked(through(world, 23))) == ([], [100, 100])


def test_a_successors_first_signal_uses_the_owners_value(tmp_path):
    world, _ = adjusted(tmp_path, immortal=False)
    world.life.state.vitality.fitness.deadline_s = 0
    world.life.state.vitality.fitness.stage = 2
    Active(world.life).guard()
    assert asked(through(succeeded(world), 23)) == [100, 100]


def test_a_savings_plan_has_nothing_to_tune():
    assert parameters.tunables(through(golem(walk(5), template_id="dca"), 2).life) == {}
