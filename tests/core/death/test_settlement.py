import pytest

from golem.core.payloads import Stage
from golem.core.steps import rest_s
from tests.core.rigs import (
    Faulty,
    Refusing,
    alerts,
    assert_every_dollar_is_accounted_for,
    coins,
    holding,
    replay,
    stepped,
    ticked,
)


def killed(world):
    """Returns the settlement, and how long the death rested in all."""
    world.command("kill")
    rested_s = 0
    while world.step():
        rested_s += rest_s(world.life)
    assert world.state.stage is Stage.DEAD
    return world.state.death.settlement, rested_s


@pytest.mark.parametrize(("refusals", "closed"), [(2, True), (3, False)])
def test_a_sale_gets_three_tries_and_is_then_left_to_the_owner(refusals, closed):
    world = holding(ports={"venue": (venue := Refusing())})
    venue.refusals = refusals
    settlement, _ = killed(world)
    assert (settlement.positions_closed, not coins(world)) == (closed, closed)
    assert [left.why for left in settlement.failed] == ([] if closed else ["the venue refused 3 sales: no buyer"])
    assert [alert.severity for alert in alerts(world, "settlement_failed")] == ([] if closed else ["urgent"])
    assert_every_dollar_is_accounted_for(world)


def test_a_short_outage_only_delays_the_sale_which_happens_once():
    world = holding(ports={"venue": (venue := Faulty())})
    venue.failing.update(submit=2, lookup=3)
    settlement, rested_s = killed(world)
    assert (coins(world), len(world.trades), settlement.leftovers) == (0, 1, [])
    assert rested_s > 0
    assert_every_dollar_is_accounted_for(world)


@pytest.mark.parametrize(("ticks", "left"), [(1, [("order", "USDC")]), (2, [("position", "SYN"), ("order", "SYN")])])
def test_a_venue_that_never_answers_is_given_up_within_30_minutes_and_everything_open_is_named(ticks, left):
    world = ticked(replay(ports={"venue": (venue := Faulty())}), ticks)
    venue.go_down()
    settlement, rested_s = killed(world)
    assert 20 * 60 < rested_s < 30 * 60
    assert [(stuck.what, stuck.asset) for stuck in settlement.failed] == left
    assert settlement.failed[0].value_usd == pytest.approx(1_000, abs=2)


def test_a_withdrawal_that_the_venue_never_confirmed_is_named():
    world = ticked(replay(settings=["usd=0"], ports={"venue": (venue := Faulty())}), 2)
    venue.go_down()
    world.command("withdraw", 250)
    settlement, _ = killed(world)
    assert [(stuck.what, stuck.size, stuck.value_usd) for stuck in settlement.failed] == [("transfer", "250", 250)]


def test_a_buy_that_filled_as_the_kill_came_is_sold_and_counted():
    world = ticked(replay(), 1)
    settlement, _ = killed(world)
    assert (coins(world), len(world.trades), settlement.positions_closed) == (0, 1, 1)


def test_a_buy_that_never_reached_the_venue_is_cancelled_there():
    world = ticked(replay(ports={"venue": (venue := Faulty(submit=1))}), 1)
    killed(world)
    assert (coins(world), world.trades) == (0, [])
    assert "cancel" in venue.calls


def test_dust_is_reported_and_is_no_failure():
    world = holding([100, 100, 95, 95], settings=["usd=10"], min_order_usd=10)
    stepped(world, 1)
    settlement, _ = killed(world)
    assert ([left.what for left in settlement.leftovers], settlement.failed) == (["dust"], [])
    assert_every_dollar_is_accounted_for(world)
