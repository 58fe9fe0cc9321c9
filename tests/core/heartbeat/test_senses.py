from itertools import accumulate
from operator import mul

import pytest

from golem.core.conditions import Conditions
from tests.core.rigs import OnChain, replay, stepped, ticked


def after(prices, conditions=None):
    ports = {"market": OnChain(conditions)} if conditions else {}
    return ticked(replay(prices, settings=["usd=0"], ports=ports, credit=500), len(prices)).state


def walk(returns):
    return list(accumulate((1 + change for change in returns), mul, initial=100))


def scores(state):
    return {name: (domain.hits, domain.scored) for name, domain in state.vitality.fitness.domains.items()}


def fired(state):
    return {firing.probe: firing.severity.name for firing in state.heartbeat.firings}


def test_a_forecast_is_that_the_last_outcome_repeats_and_is_scored_on_the_next_candle():
    # Up, up, down, down, up. Against the median of the moves before: large, large, small, large.
    state = after(walk([0.01, 0.02, -0.03, -0.005, 0.04]))
    assert scores(state) == {"price_direction": (2, 4), "volatility_regime": (1, 3)}


def test_ties_are_not_scored():
    state = after([100] * 30, lambda hour: Conditions(gas_gwei=0.1, supply_apy=0.03))
    assert (scores(state), state.vitality.fitness.value, fired(state)) == ({}, 0.6, {})


def test_the_chain_domains_are_scored_against_what_the_chain_then_does():
    gas, apy = [10, 11, 12, 13, 9], [1, 2, 1, 2, 1]
    state = after(
        [100] * 5, lambda hour: Conditions(gas_gwei=gas[hour - 1], supply_apy=apy[hour - 1], protocol_healthy=hour < 5)
    )
    assert scores(state) == {"gas_pattern": (2, 3), "yield_trend": (0, 3), "protocol_behavior": (3, 4)}


def test_trouble_on_the_chain_reaches_the_probes_and_the_regime():
    calm = Conditions(gas_gwei=10, liquidity=100, tvl=100)
    storm = Conditions(gas_gwei=51, liquidity=19, tvl=60, health_factor=1.3, vpin=0.9, impermanent_loss=0.03)
    state = after([100] * 4, lambda hour: storm if hour == 4 else calm)
    assert fired(state) == {
        "tvl_delta": "HIGH",
        "position_health": "LOW",
        "gas_spike": "HIGH",
        "vpin_spike": "HIGH",
        "il_threshold": "LOW",
    }
    regime = state.estate.senses.regime
    assert (regime.gas_price_level, regime.liquidity_condition) == ("spike", "crisis")


@pytest.mark.parametrize(
    ("returns", "quintile", "trend"),
    [
        ([0.05] * 10, 3, "range"),
        ([0.001, -0.001] * 40 + [0.05], 5, "up"),
        ([0.001, -0.001] * 40 + [-0.05], 5, "down"),
        ([0.02, -0.02] * 40 + [0] * 20, 1, "range"),
    ],
)
def test_the_regime_ranks_volatility_against_its_past_and_is_neutral_without_one(returns, quintile, trend):
    regime = after(walk(returns)).estate.senses.regime
    assert (regime.volatility_quintile, regime.trend_direction) == (quintile, trend)


def test_momentum_probes_wait_for_their_history():
    rally = [0.001] * 14
    assert fired(after(walk(rally[:-1]))) == {}
    assert fired(after(walk(rally))) == {"rsi_extreme": "HIGH"}
    waves = ([0.002] * 10 + [-0.002] * 10) * 8
    assert fired(after(walk([*waves[:45], -0.08])))["macd_cross"] == "LOW"
    assert fired(after(walk([*waves, -0.2])))["macd_cross"] == "HIGH"


def test_the_move_over_a_pause_is_not_taken_for_one_candles_move():
    world = ticked(replay(walk([0.01] * 12), settings=["usd=0"]), 3)
    world.command("pause")
    stepped(world, 8)
    assert scores(world.state)["price_direction"] == (1, 1)
    world.command("resume")
    assert fired(ticked(world, 1).state) == {}
