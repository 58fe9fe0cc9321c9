"""What rules and mood may do to a trade, and all that they may not."""

import random

import pytest

from golem.core.mind.feelings import feel, take_stock
from golem.core.mind.rules import Clause
from golem.core.mortality.vitality import Phase
from golem.strategies import Buy, Exits, Sell, TargetExposure
from tests.core.mind.rigs import (
    NEVER,
    NO_RATE_LIMITS,
    entries_decided,
    following,
    golem,
    proved,
    scale,
    staged,
    through,
    veto,
    walk,
)
from tests.trading_fakes import clipped, coins, fills, skipped
from tests.world import candles_from

ANY_DAY = Clause("weekday", ">", -1)


def entry_under(folder, rules, usd=1_000, settings=(), prepare=lambda world: None, **fields):
    """$10,000, and one signal on a flat market."""
    world = through(following(folder, {5: Buy(usd=usd)}, candles_from([100] * 9), settings, **fields), 4)
    for rule in rules:
        proved(world, rule)
    prepare(world)
    (decided,) = entries_decided(through(world, 7))
    assert coins(world) * 100 == pytest.approx(decided.allowed_usd)
    return world, decided


def frighten(world):
    """Half an hour's half-life, and an hour to the next candle: 0.9 becomes a mild 0.225."""
    feel(world.life, "heavy loss", 0.9)
    take_stock(world.life)


@pytest.mark.parametrize(
    ("rules", "usd"),
    [
        ([scale(0.5)], 500),
        ([scale(1.5)], 1_500),
        ([scale(0.5), scale(1.5)], 750),
        ([scale(0.25), scale(0.5)], 250),
        ([scale(1.5), scale(1.4)], 1_500),
        ([scale(1.5), veto()], 0),
        ([veto(NEVER)], 1_000),
        ([veto(ANY_DAY, NEVER)], 1_000),
        ([veto(Clause("gas_spike", "<", 5))], 1_000),
        ([veto(Clause("strategy.unknown", "<", 5))], 1_000),
    ],
)
def test_any_veto_wins_and_scalings_multiply_within_their_bounds(tmp_path, rules, usd):
    assert entry_under(tmp_path, rules)[1].allowed_usd == usd


def test_rules_come_before_mood_and_the_cage_comes_last(tmp_path):
    _, told = entry_under(tmp_path, [scale(1.5)], settings=["max_daily_navs=0.12"], prepare=frighten)
    assert (told.wanted_usd, told.after_rules_usd, told.mood_factor, told.allowed_usd) == (1_000, 1_500, 0.9, 1_200)
    assert told.limit == "the limit on a day's turnover"
    assert entry_under(tmp_path, [scale(1.5)], prepare=frighten)[1].allowed_usd == 1_350


def test_a_fright_has_faded_by_the_time_of_the_next_candle(tmp_path):
    _, told = entry_under(tmp_path, [], prepare=frighten)
    assert (told.mood, told.allowed_usd) == ("mild fear", 900)


@pytest.mark.parametrize(
    ("usd", "limit", "allowed"),
    [
        (1_000, "max_trade_usd=1100", 1_100),
        (1_000, "max_position_share=0.12", 1_200),
        (9_000, "stop_loss_pct=0.1", 1e4),
    ],
)
def test_scaling_up_stops_at_the_cage_and_at_the_cash(tmp_path, usd, limit, allowed):
    assert entry_under(tmp_path, [scale(1.5)], usd, [limit])[1].allowed_usd == allowed


def test_a_cut_is_a_share_of_what_the_cage_would_have_allowed(tmp_path):
    assert entry_under(tmp_path, [scale(0.5)], 9_000, ["max_trade_usd=1000"])[1].allowed_usd == 500


@pytest.mark.parametrize(("phase", "usd"), [(Phase.STABLE, 750), (Phase.CONSERVATION, 500), (Phase.DECLINING, 500)])
def test_from_conservation_down_rules_only_cut(tmp_path, phase, usd):
    def weaken(world):
        world.state.vitality.phase = phase  # an immortal's stays where it is put

    assert entry_under(tmp_path, [scale(1.5), scale(0.5)], prepare=weaken)[1].allowed_usd == usd


def test_what_a_rule_skipped_or_cut_is_counted_under_its_cause(tmp_path):
    assert skipped(entry_under(tmp_path, [veto()])[0]) == {"a rule in the playbook": 1}
    assert clipped(entry_under(tmp_path, [scale(0.5)])[0]) == {"a rule in the playbook": 1}
    assert clipped(entry_under(tmp_path, [], prepare=frighten)[0]) == {"its mood": 1}


def test_a_rule_on_trial_is_named_and_changes_nothing(tmp_path):
    _, told = entry_under(tmp_path, [], prepare=lambda world: staged(world, veto(), e=399))
    assert (told.allowed_usd, [fired.standing for fired in told.rules]) == (1_000, ["on trial"])


def test_a_golem_that_only_advises_obeys_neither_rule_nor_mood(tmp_path):
    _, told = entry_under(tmp_path, [veto()], prepare=frighten, learning="advise")
    assert told.allowed_usd == 1_000
    assert told.words().count("Advice, not taken") == 2


def beset(world, draw):
    for _ in range(3):
        edge = round(draw.uniform(0.2, 1), 2) * draw.choice((-1, 1))
        clause = Clause(draw.choice(["ret_1", "ret_5"]), ">" if edge > 0 else "<", edge)
        proved(world, draw.choice([veto(clause), scale(0.25, clause), scale(1.5, clause)]))


@pytest.mark.parametrize("seed", range(6))
def test_no_rule_or_mood_holds_back_an_exit_or_makes_up_a_trade(tmp_path, seed):
    draw, candles = random.Random(seed), walk(130, seed, deviation=0.015)
    choices = [Buy(usd=800), Buy(usd=800), Sell(), Sell(fraction=0.5), TargetExposure(0), None]
    script = {number: draw.choice(choices) for number in range(22, 125, 2)}
    world = through(following(tmp_path, script, candles, ["stop_loss_pct=off", *NO_RATE_LIMITS]), 21)
    beset(world, draw)
    sales = 0
    for number, intent in script.items():
        feel(world.life, draw.choice(["heavy loss", "profit", "sharp move"]), draw.random())
        before, after = coins(through(world, number)), coins(through(world, number + 1))
        if isinstance(intent, Buy):
            assert 0 <= (after - before) * candles[number + 1].open <= 1_200.001
        else:
            kept = 1 if intent is None else 1 - intent.fraction if isinstance(intent, Sell) else 0
            assert after == pytest.approx(before * kept, abs=1e-6)
            sales += after < before
    assert sales


def test_a_stop_sells_everything_under_a_veto_and_in_fear(tmp_path):
    candles = candles_from([100] * 6 + [(100, 100, 90, 90), 90])
    world = through(following(tmp_path, {2: Buy(usd=1_000)}, candles, exits=Exits(stop_loss=0.05)), 5)
    proved(world, veto())
    frighten(world)
    assert fills(through(world, 6)) == [("buy", 10, 100), ("sell", 10, 95)]


@pytest.mark.parametrize("seed", range(2))
def test_a_savings_plan_buys_the_same_whatever_is_learned_or_felt(seed):
    draw, candles = random.Random(seed), walk(200, seed, deviation=0.03)
    plain, minded = (golem(candles, ["unit=day"], template_id="dca", learning=each) for each in ("off", "act"))
    beset(minded, draw)
    proved(minded, veto())
    for number in range(195):
        frighten(through(minded, number))
    assert len(fills(minded)) > 5
    assert fills(minded) == fills(through(plain, 194))
