import pytest

from golem.core.trading.orders import OrderStatus, Transfer
from golem.strategies import Buy, Sell
from tests.trading_fakes import FlakyVenue, alerts, cash, clipped, coins, fills, scripted, skipped, status, steps


@pytest.fixture
def venue():
    return FlakyVenue()


@pytest.fixture
def trading(tmp_path, venue):
    def start(script, prices=(100,) * 12, **fields):
        return scripted(tmp_path, prices, script, ports={"venue": venue.around}, **fields)

    return start


def test_an_order_is_committed_before_the_venue_sees_it(trading, venue):
    world, committed = trading({0: Buy()}), []
    submit = venue.submit

    def noting(order):
        committed.extend(event.permit_id for event in world.events("action.start"))
        return submit(order)

    venue.submit = noting
    steps(world, 1)
    assert committed == ["alice-g0/1"]


def test_an_order_filled_in_parts_is_one_buy_and_one_lot(trading, venue):
    venue.halves = 1
    world = steps(trading({0: Buy(usd=2000), 3: Sell()}), 2)
    assert (coins(world), cash(world), world.state.estate.book.free_micros) == (10, 9000, 8000 * 10**6)
    venue.fill_the_rest()
    world.run_to_end()
    assert [trade.units for trade in world.trades] == [20 * 10**18]
    assert (world.state.estate.performance.buys, clipped(world)) == (1, {})


def test_the_unfilled_part_of_a_buy_is_cancelled_counted_and_freed(trading, venue):
    venue.halves = 1
    world = steps(trading({0: Buy(usd=2000)}), 4)
    assert (coins(world), world.state.estate.book.free_micros) == (10, 9000 * 10**6)
    assert clipped(world) == {"the order was cancelled": 1}
    assert [event.words() for event in world.events("action.end")] == ["Order alice-g0/1 was cancelled."]


def test_a_half_filled_exit_is_pursued_until_nothing_is_held(trading, venue):
    world = steps(trading({0: Buy(usd=2000), 2: Sell()}), 2)
    venue.halves = 1
    assert fills(steps(world, 5)) == [("buy", 20, 100), ("sell", 10, 100), ("sell", 10, 100)]
    assert world.state.estate.book.exit is None


def test_a_sale_calls_off_the_buy_that_is_still_filling(trading, venue):
    venue.halves = 1
    world = steps(trading({0: Buy(usd=2000), 1: Sell()}), 4)
    assert (fills(world), venue.balances()) == ([("buy", 10, 100), ("sell", 10, 100)], {"USDC": 10**10})


def test_a_refused_exit_is_tried_again_with_widening_slippage(trading, venue):
    world = steps(trading({0: Buy(usd=2000), 2: Sell()}), 2)
    venue.refusals = 4
    assert "the pool is thin" in status(steps(world, 2)).performance.warnings[0]
    steps(world, 5)
    assert [order.max_slippage_ppm for order in venue.orders[1:]] == [5_000, 10_000, 30_000, 30_000, 30_000]
    began, ended = alerts(world, "stuck_exit")
    assert coins(world) == 0 and "Still trying" in began and "is over" in ended


def test_a_refused_stop_sells_at_a_later_price_and_not_the_one_it_missed(trading, venue):
    world = steps(trading({0: Buy(usd=2000)}, [100, 100, (100, 100, 85, 85), 80, 80, 80]), 2)
    venue.refusals = 1
    assert fills(steps(world, 3))[1:] == [("sell", 20, 80)]
    assert len(world.events("performance.stop_loss")) == 1


def test_a_refused_buy_is_counted_and_uses_up_no_allowance(trading, venue):
    venue.refusals = 1
    world = steps(trading({0: Buy(usd=100), 1: Buy(usd=200)}, settings=["max_trades_per_day=1"]), 3)
    assert (coins(world), skipped(world)) == (2, {"the order was rejected: the pool is thin": 1})


@pytest.mark.parametrize("loss", ["lost_requests", "lost_replies"])
@pytest.mark.parametrize("before", [0, 2], ids=["buy", "sell"])
def test_a_lost_message_neither_loses_nor_doubles_an_order(trading, venue, loss, before):
    world = steps(trading({0: Buy(usd=2000), 2: Sell(fraction=0.5)}), before)
    setattr(venue, loss, 1)
    assert fills(steps(world, 6)) == [("buy", 20, 100), ("sell", 10, 100)]
    assert venue.balances() == {"ETH": 10 * 10**18, "USDC": 9000 * 10**6}


def test_a_buy_that_outlived_an_outage_is_cancelled_so_that_a_stalled_send_cannot_fill(trading, venue):
    world = trading({1: Buy()})
    steps(world, 1)
    venue.down = True
    (stalled,) = steps(world, 4).state.estate.book.orders
    assert status(world).performance.warnings == ["The venue does not answer."]
    venue.down = False
    steps(world, 1)
    assert venue.submit(stalled.order).status is OrderStatus.CANCELLED
    assert (coins(world), skipped(world)) == (0, {"the order was cancelled": 1})
    assert len(alerts(world, "venue_down")) == 2


def test_an_exit_outlasts_an_outage(trading, venue):
    world = steps(trading({0: Buy(), 2: Sell()}), 2)
    venue.down = True
    assert coins(steps(world, 4)) == 100
    venue.down = False
    assert (coins(steps(world, 2)), venue.balances()) == (0, {"USDC": 10**10})


def test_a_deposit_made_during_an_outage_arrives_once(trading, venue):
    world = steps(trading({}), 1)
    venue.down = True
    world.command("deposit", 500)
    steps(world, 2)
    venue.down = False
    assert (cash(steps(world, 2)), venue.balances()) == (10_500, {"USDC": 10_500 * 10**6})


def test_nothing_is_bought_while_the_wallet_and_the_books_disagree(trading, venue):
    world = trading({"else": Buy(usd=100)})
    venue.transfer(Transfer("outside", -1_500_000))
    assert skipped(steps(world, 3)) == {"the wallet and the books disagreed": 3}
    (warning,) = alerts(world, "balance_mismatch")
    assert "9998.5 USDC where the books have 10000 USDC" in warning
    venue.transfer(Transfer("put back", 1_500_000))
    assert coins(steps(world, 2)) == 1
