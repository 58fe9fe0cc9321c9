"""Blocks that are taken back, before a Golem has booked what was in them and after."""

import pytest

from golem.core.chain.news import Turn
from golem.core.trading.ledger import REORG
from tests.chain.weathered import CAPITAL, FIXTURES, SEND, either_key, on_sqlite
from tests.chained import ETH, USDC

custody, golem = FIXTURES
pytestmark = on_sqlite
slow = pytest.mark.slow


def booked(golem, name):
    order_id = golem.signed(name)
    golem.settle()
    return order_id


def order_of(golem, side):
    return golem.entries(side)[-1].order_id


@slow
@either_key
def test_a_reorg_before_confirmation_undoes_nothing_and_the_swap_is_made_once(golem):
    order_id = golem.signed("buy")
    golem.until(lambda: Turn.MINED in golem.turns(order_id)).reorg(order_id)
    golem.reconciled()
    assert golem.turns(order_id) == [Turn.SIGNED, Turn.MINED, Turn.REORGED, Turn.MINED, Turn.CONFIRMED]
    assert (golem.sides, golem.entries(REORG)) == (["buy"], [])


@slow
@either_key
@pytest.mark.parametrize(
    ("signals", "side", "held", "price"),
    [
        ("buy", "buy", {"ETH"}, 2004),
        ("buy sell", "sell", set(), 1996),
        ("supply", "supply", {"aUSDC"}, 2000),
        ("supply withdraw", "redeem", set(), 2000),
        ("open", "open_range", {"LP"}, 2000),
        ("open close", "close_range", set(), 2004),
    ],
)
def test_an_order_that_was_booked_is_undone_and_booked_again_as_it_lands(golem, signals, side, held, price):
    order_id = order_of(golem.did(*signals.split()), side)
    sides = golem.sides
    golem.reorg(order_id)
    golem.move(price)
    golem.run(3).reconciled()
    assert [entry.kind for entry in golem.entries(side, REORG) if entry.order_id == order_id] == [side, REORG, side]
    assert set(golem.book.held_assets) == held
    assert golem.sides == sides
    golem.killed().reconciled()


@slow
@either_key
def test_a_buy_that_reverts_the_second_time_leaves_the_capital_as_it_was(golem):
    golem.reorg(booked(golem, "buy"))
    golem.move(2030)
    golem.run(3).reconciled()
    assert (golem.sides, golem.book.balances(), golem.profit_micros) == ([], {"USDC": CAPITAL}, 0)
    assert golem.state.estate.performance.buys == 0


@slow
@either_key
@pytest.mark.parametrize(("entry", "exit_", "side"), [("buy", "sell", "sell"), ("open", "close", "close_range")])
def test_an_exit_that_reverts_the_second_time_is_made_anew(golem, entry, exit_, side):
    order_id = order_of(golem.did(entry, exit_), side)
    golem.reorg(order_id if entry == "buy" or not golem.desk.is_delegated else f"{order_id}/decrease")
    golem.move(1960)
    golem.run(3).reconciled()
    assert golem.book.held_assets == []
    assert golem.sides == ["buy", "sell"]


@either_key
def test_a_round_trip_that_is_undone_whole_counts_its_result_once(golem):
    first = booked(golem, "buy")
    golem.move(2100)
    golem.did("sell").reorg(first)
    golem.move(2000)
    golem.run(3).reconciled()
    assert (golem.sides, golem.book.positions) == (["buy", "sell"], {})
    assert -3 * USDC < golem.profit_micros < 0  # the price never rose on this chain, so it paid two fees


@slow
@either_key
@pytest.mark.parametrize("price", [2004, 2030])
def test_every_kind_of_order_undone_at_once_ends_reconciled(golem, price):
    first = booked(golem, "supply")
    golem.did("buy", "sell", "withdraw").reorg(first)
    golem.move(price)
    golem.run(3).settle().look().killed()
    golem.audit()
    assert golem.book.held_assets == []
    made = sum(cash + coins * price * USDC // ETH for cash, coins in golem.swaps)
    assert golem.profit_micros == pytest.approx(made, abs=USDC // 10)


@slow
def test_a_sale_whose_receipt_comes_before_its_buys_is_not_booked_as_the_owners_coins(golem):
    first = booked(golem, "buy")
    golem.did("sell").reorg(first)
    late = golem.desk.sender.find(first).attempts[0].tx_hash
    golem.rpc.intercept(
        "eth_getTransactionReceipt",
        lambda _, params, forward: {"result": None} if params == [late] else forward(params),
    )
    golem.run(8)
    assert golem.reconciled().sides == ["buy", "sell"]
    assert [entry.kind for entry in golem.entries("deposit")] == ["deposit"]  # its capital


@slow
def test_a_range_that_was_moved_is_not_lost_when_only_the_new_one_lands_again(golem):
    golem.did("open", "open")
    closing = order_of(golem, "close_range")
    golem.reorg(f"{closing}/decrease")
    golem.desk.sender.advance()
    golem.drop()
    golem.desk.sender.cancel(f"{closing}/decrease")
    golem.run(3).settle().look().killed()
    golem.audit()
    assert abs(golem.profit_micros) < 10 * USDC
    assert any("is yours to close" in alert for alert in golem.alerts("reorg"))


@slow
def test_fees_that_were_collected_without_their_range_are_booked_and_can_be_undone_in_turn(golem):
    golem.did("open")
    for price in (2040, 1960, 2000):
        golem.move(price)
    closing = order_of(golem.did("close"), "close_range")
    for _ in range(2):
        golem.reorg(f"{closing}/decrease")
        golem.move(1960)
        golem.run(3).settle()
    assert golem.killed().audit() and golem.book.held_assets == []
    assert any(entry.order_id == closing and len(entry.lines) == 4 for entry in golem.entries(REORG))  # no shares
    assert abs(golem.profit_micros) < 50 * USDC


@slow
def test_a_reorg_while_it_is_down_and_another_once_it_is_back_book_the_swap_once(golem):
    order_id = booked(golem, "buy")
    for _ in range(2):
        golem.reorg(order_id)
        golem.devnet.node.ask(SEND, golem.desk.sender.find(order_id).attempts[0].raw)
        golem.devnet.mine(4)
        golem.restart()
        golem.run(2).settle()
    assert golem.reconciled().sides == ["buy"]
    assert len(golem.entries(REORG)) == 2
