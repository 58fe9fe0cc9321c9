from dataclasses import replace
from math import exp

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from golem.core.errors import ReasonerUnavailable
from golem.core.mortality.billing import bill_gas, projected_life_hours
from golem.core.trading.ledger import balances_of
from tests.core.rigs import HOUR, USD, Faulty, holding, replay, stepped, ticked
from tests.world import START_S

WILD = [100, 110] * 50  # every candle calls for T2


def postings(world):
    return [entry for entry in world.entries if entry.kind == "costs"]


def test_costs_reach_the_ledger_once_a_market_day():
    world = ticked(replay(credit=50), 71)
    assert [entry.time_s - START_S for entry in postings(world)] == [24 * HOUR, 48 * HOUR]
    assert balances_of("compute", world.entries) == {"USDC": 2 * 168_000}
    assert balances_of("insurance", world.entries) == {"USDC": 2 * 40_000}
    assert world.state.credit.balance == 50 * USD - 71 * 7_000 - 11 * 10_000


@settings(max_examples=15)
@given(st.lists(st.sampled_from([100, 100.5, 103, 110]), min_size=5, max_size=25))
def test_inference_billed_is_the_price_of_the_tiers_used(prices):
    world = ticked(replay(prices, verbose=True), len(prices))
    used = [{"T0": 0, "T1": 2_000, "T2": 30_000}[tick.tier] for tick in world.events("heartbeat.tick")]
    assert len(used) == len(prices)
    assert world.state.meter.spent.get("inference", 0) == sum(used)
    assert world.state.credit.balance == world.charter.credit_micros - world.state.meter.total
    assert world.state.meter.real == 0


def test_a_thought_that_cost_real_money_is_posted_at_once():
    class Paid(Faulty):
        def review_tick(self, *arguments):
            return replace(self._port.review_tick(*arguments), real=True)

    world = ticked(replay(WILD, ports={"reasoner": Paid()}), 3)
    assert world.state.meter.real == 60_000
    assert balances_of("inference", world.entries) == {"USDC": 60_000}


def test_a_failed_reasoner_costs_nothing_and_the_strategy_trades_on():
    world = holding(WILD, ports={"reasoner": Faulty(ReasonerUnavailable, review_tick=99)})
    assert world.state.heartbeat.escalation.reason == "reasoner_failed"
    assert world.state.heartbeat.ticks_by_tier == [2, 0, 0, 0]
    assert "inference" not in world.state.meter.spent


@pytest.mark.parametrize("mode", ["hosted", "self_hosted"])
def test_the_daily_cap_stops_thought_until_midnight(mode):
    # With learning on, the decision cache may answer the fourth review for nothing.
    world = ticked(replay(WILD, settings=["usd=0"], max_daily_cost_usd=0.1, mode=mode, learning="off"), 23)
    assert world.state.heartbeat.ticks_by_tier == [20, 0, 3, 0]
    assert world.state.heartbeat.escalation.reason == "cost_cap"
    assert ticked(world, 1).state.heartbeat.ticks_by_tier == [20, 0, 4, 0]
    assert [cap.state for cap in world.events("heartbeat.cost_cap")] == ["soft_cap", "normal"]


def test_the_daily_cap_resets_at_midnight_in_a_pause_too():
    world = ticked(replay(WILD, max_daily_cost_usd=0.1), 10)
    world.command("pause")
    stepped(world, 14)
    assert (world.state.estate.daily.micros, world.state.estate.daily.state) == (0, "normal")


def test_projected_life_is_spendable_credit_over_a_burn_smoothed_over_six_hours():
    world = ticked(replay(WILD, credit=50), 2)
    burn = 0.007 + 0.01 / 6 + 0.03 * (1 - exp(-1 / 6))
    assert projected_life_hours(world.state) == pytest.approx((49 - 0.014 - 0.03) / burn)


@pytest.mark.parametrize(("hours", "gas_an_hour"), [(2, 0.2), (48, 0.1)])
def test_gas_shortens_the_projected_life_at_its_mean_rate_over_a_day_at_least(hours, gas_an_hour):
    world = ticked(replay([100] * 60, credit=50, learning="off"), hours)
    bill_gas(world.life, 4_800_000)
    burn = 0.007 + 0.01 / 6 + world.state.meter.inference_per_hour / USD + gas_an_hour
    assert projected_life_hours(world.state) == pytest.approx(world.state.credit.spendable / USD / burn)


def test_the_reserve_follows_the_positions():
    world = replay(credit=1, reserve_floor=0.1).start()
    assert world.state.credit.reserve == 220_000
    assert ticked(world, 2).state.credit.reserve == 240_000
