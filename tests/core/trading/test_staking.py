"""Lending and ranges in the core, on paper, with a venue that a test can make refuse."""

from dataclasses import replace
from math import sqrt

import pytest

from golem.core.trading.ledger import CAPITAL, balances_of
from golem.core.trading.orders import OrderStatus, Report, Side
from golem.core.trading.stakes import LENT, POOLED, Liquidity, range_around
from golem.strategies import OpenRange, Supply, Withdraw
from tests.chained import script_file
from tests.world import World

USDC = 10**6


class Refusing:
    def __init__(self, venue, sides):
        self._venue, self.sides, self._refused = venue, sides, set()

    def __getattr__(self, name):
        return getattr(self._venue, name)

    def submit(self, order):
        if order.side in self.sides:
            self._refused.add(order.id)
        return self.lookup(order.id) or self._venue.submit(order)

    def lookup(self, order_id):
        return (
            Report(OrderStatus.REJECTED, detail="not now")
            if order_id in self._refused
            else self._venue.lookup(order_id)
        )


def world_of(tmp_path, intents, refused=(), **fields):
    refusing = {"venue": lambda venue: Refusing(venue, refused)}
    period = {"from": "2023-01-01", "to": "2023-01-03", "learning": "off", "immortal": True}
    return World(strategy=script_file(tmp_path, intents), ports=refusing, **{**period, **fields})


def at_tick(world, tick):
    return world.run_until(lambda world: world.state.heartbeat.tick >= tick).state.estate.book


def kinds(world):
    return [entry.kind for entry in world.entries if entry.order_id]


def alerts(world, rule):
    return [alert.message for alert in world.events("owner.alert") if alert.rule == rule]


def test_lending_is_no_loss_and_the_round_trips_add_up_to_the_result(tmp_path):
    script = {1: "Supply(fraction=0.5)", 3: "OpenRange(fraction=0.5)", 9: "Withdraw(fraction=0.25)", 20: "OpenRange()"}
    world = world_of(tmp_path, script)

    book = at_tick(world, 2)
    assert (book.cash_micros, world.state.estate.performance.nav) == (5_000 * USDC, pytest.approx(10_000, abs=0.1))
    assert at_tick(world, 11).stakes[LENT].value_micros(0) == pytest.approx(3_750 * USDC, rel=0.001)
    world.run_to_end()

    assert book.balances() == balances_of(CAPITAL, world.entries) == {"USDC": book.cash_micros}
    assert sum(trade.pnl_micros for trade in world.trades) == book.cash_micros - 10_000 * USDC
    assert kinds(world)[-3:] == ["redeem", "close_range", "sell"]


def test_moving_a_range_swaps_only_the_difference(tmp_path):
    world = world_of(tmp_path, {1: "OpenRange(width=0.2)", 20: "OpenRange(width=0.2)"})
    at_tick(world, 22)

    first, second = (entry.fill.micros for entry in world.entries if entry.fill)
    assert kinds(world)[:3] == ["buy", "open_range", "close_range"]
    assert second < first / 2
    assert world.state.estate.book.cash_micros < 100 * USDC


def test_closing_a_range_sells_its_coins_and_no_others(tmp_path):
    world = world_of(tmp_path, {1: "OpenRange(usd=1000)", 3: "Buy(usd=500)", 6: "CloseRange()"})
    held = at_tick(world, 5).positions["SYN"].units

    book = at_tick(world, 7)

    assert (book.stakes, book.positions["SYN"].units) == ({}, pytest.approx(held, rel=1e-6))


@pytest.mark.parametrize(
    ("limits", "most"), [({"max_position_share": 0.3}, 3_000), ({"max_position_usd": 700}, 700)], ids=["share", "usd"]
)
def test_the_cage_holds_each_protocol_to_its_limit(tmp_path, limits, most):
    book = at_tick(world_of(tmp_path, {1: "[Supply(), Supply(), OpenRange()]", 3: "Supply()"}, limits=limits), 5)

    assert book.stakes[LENT].cost_micros == pytest.approx(most * USDC, rel=0.02)
    assert book.pool.cost_micros == pytest.approx(most * USDC, rel=0.01)


def test_the_cage_closes_a_range_at_its_limit_on_impermanent_loss(tmp_path):
    world = world_of(tmp_path, {1: "OpenRange(width=0.02)"}, limits={"max_impermanent_loss_pct": 0.0005})

    assert at_tick(world, 40).held_assets == []
    assert len(alerts(world, "impermanent_loss")) == 1
    assert "impermanent loss limit" in {trade.reason for trade in world.trades}


def test_a_refused_withdrawal_stands_until_it_goes_through(tmp_path):
    refused = [Side.REDEEM]
    world = world_of(tmp_path, {1: "Supply()", 3: "Withdraw()", 8: "Supply()"}, refused)
    assert LENT in at_tick(world, 9).stakes
    assert "a withdrawal was still under way" in world.state.estate.performance.skipped

    refused.clear()

    assert at_tick(world, 11).stakes == {}
    assert [message[:12] for message in alerts(world, "stuck_exit")] == ["A withdrawal", "What could n"]


def test_a_crumb_left_lent_on_paper_stays_in_the_books_as_it_does_in_the_wallet(tmp_path):
    book = at_tick(world_of(tmp_path, {1: "Supply(usd=100)", 3: "Withdraw(fraction=0.99999)"}), 6)

    assert book.mismatch is None
    assert 0 < book.stakes[LENT].value_micros(0) < 10_000


def test_coins_bought_for_a_range_that_is_refused_have_a_stop(tmp_path):
    book = at_tick(world_of(tmp_path, {1: "OpenRange()"}, [Side.OPEN_RANGE]), 3)

    assert book.opening is None
    assert book.positions["SYN"].guarded_units == book.positions["SYN"].units


def test_a_range_is_not_opened_once_its_swap_is_refused(tmp_path):
    world = world_of(tmp_path, {1: "OpenRange()"}, [Side.BUY])

    assert at_tick(world, 3).balances() == {"USDC": 10_000 * USDC}
    assert [event.name for event in world.events("action.start")] == ["buy"]


def test_a_move_is_given_up_if_the_old_range_does_not_close(tmp_path):
    world = world_of(tmp_path, {1: "OpenRange()", 4: "OpenRange()"}, [Side.CLOSE_RANGE])

    assert at_tick(world, 8).opening is None
    assert len(alerts(world, "range")) == 1
    (left,) = [each for each in world.run_to_end().state.death.settlement.leftovers if each.what != "dust"]
    assert (left.requires_manual_close, left.why) == (True, "the venue refused 3 tries: not now")


def test_sell_everything_takes_the_stakes_back_too(tmp_path):
    world = world_of(tmp_path, {1: "[Supply(usd=1000), OpenRange(usd=1000)]"})
    at_tick(world, 3)

    world.command("steer", "sell everything")

    assert at_tick(world, 4).held_assets == []


def test_a_pause_between_the_legs_opens_no_range(tmp_path):
    world = world_of(tmp_path, {1: "OpenRange()"})
    assert at_tick(world, 1).opening

    world.command("pause")
    world.step()

    assert "open_range" not in kinds(world)


def test_a_successor_takes_over_the_stakes_and_destroy_can_leave_them_to_the_owner(tmp_path):
    world = world_of(tmp_path, {1: "[Supply(usd=1000), OpenRange(usd=1000)]"}, immortal=False, credit=0.6)
    world.run_until(lambda world: len(world.lives) == 2 and world.state.heartbeat.tick)
    assert world.state.estate.book.stakes.keys() == {LENT, POOLED}

    world.command("destroy_keeping_positions", "migration")

    leftovers = world.run_to_end().state.death.settlement.leftovers
    assert [(left.why, left.requires_manual_close) for left in leftovers[:2]] == [
        ("kept at the owner's wish", False)
    ] * 2
    assert not {"redeem", "close_range"} & set(kinds(world))


def test_where_nothing_earns_a_stake_is_skipped_with_the_reason(tmp_path):
    world = world_of(tmp_path, {1: "Supply()"})
    world.life.ports = replace(world.life.ports, yields=None)
    at_tick(world, 2)

    assert world.state.estate.performance.skipped == {"this market has no lending and no pool": 1}


def test_a_wide_ranges_impermanent_loss_is_that_of_a_constant_product_pool():
    span = replace(range_around(2000, 0.5, 500), lower_tick=-887_270, upper_tick=887_270)
    shares = span.liquidity_for(2_000 * USDC, 10**18, 2000)
    pool = Liquidity(shares, 0, 0, span, 1, 2000 * 10**18, 2_000 * USDC, 10**18)

    assert pool.impermanent_loss(8000) == pytest.approx(1 - 2 * sqrt(4) / (1 + 4))


@pytest.mark.parametrize(
    "wrong",
    [lambda: Supply(usd=-1), lambda: Withdraw(fraction=2), lambda: OpenRange(width=1), lambda: OpenRange(fee_tier=30)],
)
def test_an_intent_that_makes_no_sense_says_what_it_takes(wrong):
    with pytest.raises(ValueError, match="takes"):
        wrong()
