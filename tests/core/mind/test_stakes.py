"""A shadow book holds no stakes, so nothing that lends or provides liquidity is judged on one."""

from dataclasses import replace

import pytest

from golem.core.errors import BadInput, StrategyFault
from golem.core.mind import parameters, trials
from golem.core.mind.dreams import threats
from golem.core.mind.shadow import Shadow, room_micros
from golem.core.trading.book import Book
from golem.strategies import Supply
from tests.chained import script_file
from tests.world import World

SPAN = {"from": "2024-01-01", "to": "2024-01-06"}
BREEDING = {"allow_replication": True, "replication_budget_usd": 5, "credit": 100}


def staked(tmp_path, intent, **fields):
    world = World(strategy=script_file(tmp_path, {1: intent}), **SPAN, **fields)
    return world.run_until(lambda world: world.state.estate.book.stakes)


@pytest.mark.parametrize(("intent", "judged"), [("None", True), ("Supply(usd=1000)", False)])
def test_buys_beside_a_stake_open_no_trial(tmp_path, intent, judged):
    script = script_file(tmp_path, {1: intent, 50: "Buy(usd=100)", 52: "Sell()"})
    world = World(strategy=script, **SPAN).run_to_end()
    assert world.state.estate.performance.buys == 1
    assert bool(world.state.mind.counts.get("openings")) == judged


def test_a_strategy_that_stakes_is_refused_replicants(tmp_path):
    with pytest.raises(BadInput, match="cannot lend or pool"):
        World(strategy=script_file(tmp_path, {1: "Supply(usd=1000)"}), **SPAN, **BREEDING)


def test_a_shadow_refuses_a_stake_that_its_strategy_never_declared(tmp_path):
    life = staked(tmp_path, "Supply(usd=1000)").life
    with pytest.raises(StrategyFault, match="holds no stakes"):
        Shadow(Book(10**9), trials.terms_of(life), life.state.estate.strategy.exits).wish([Supply()], 100.0, 1.0)


def test_a_parameter_that_a_rule_set_stays_until_the_range_is_closed():
    life = World(template_id="lp-management", **SPAN).run_until(lambda world: world.state.estate.book.pool).life
    estate = life.state.estate
    estate.book.positions.clear()
    estate.strategy.adjusted, life.state.mind.stretch_row = {"range_width_pct": 0.12}, 0
    parameters.release(life)
    trials.open_stretch(life)
    assert estate.strategy.adjusted == {"range_width_pct": 0.12}
    estate.book.stakes.clear()
    parameters.release(life)
    assert estate.strategy.adjusted == {}


def test_a_deposit_takes_none_of_the_room_that_a_limit_leaves_for_coins(tmp_path):
    life = staked(tmp_path, "Supply(usd=3000)").life
    terms = trials.terms_of(life)
    capped = replace(terms, limits=replace(terms.limits, max_position_usd=4_000))
    assert room_micros(life.state.estate.book, capped, life.state.estate.price) == 4_000 * 10**6


@pytest.mark.parametrize(("intent", "lost"), [("Supply(usd=5000)", 0), ("OpenRange(usd=5000)", 0.5)])
def test_a_dream_of_a_worthless_coin_loses_a_range_and_spares_a_deposit(tmp_path, intent, lost):
    life = staked(tmp_path, intent).life
    exploit = next(threat for threat in threats.THREATS if threat.id == "exploit")
    assert threats.rehearse(life, exploit, threats.holdings(life)).impact_severity == pytest.approx(lost, abs=0.01)


def rehearsed_losses(life):
    held = threats.holdings(life)
    return {each.id: threats.rehearse(life, each, held).impact_severity for each in threats.due(life, cycle=3)}


def test_only_a_range_dreams_of_a_jump_that_leaves_it_behind_holding(tmp_path):
    # Holding $5,000, half in coins, gains 12.5%. A range of a tenth each way sells its coins at about +5%.
    losses = rehearsed_losses(staked(tmp_path, "OpenRange(width=0.1, usd=5000)").life)
    assert (losses["impermanent"], "yield" in losses) == (pytest.approx(0.5 * 0.5 * (0.25 - 0.05), abs=0.006), False)


def test_only_a_deposit_dreams_of_half_its_interest(tmp_path):
    life = staked(tmp_path, "Supply(usd=5000)").life
    rate, losses = life.state.estate.senses.conditions.supply_apy, rehearsed_losses(life)
    assert (losses["yield"], "impermanent" in losses) == (pytest.approx(0.5 * rate / 2, abs=1e-4), False)
