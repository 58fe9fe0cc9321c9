from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from golem.core.conditions import Deal
from golem.core.money import MICROS, UNITS
from golem.core.trading.orders import Fill, Order, OrderStatus, Report, Side, Transfer, VenueTerms
from golem.markets.replay import ReplayMarket
from golem.venues.memory import MemoryWallets
from golem.venues.paper import PaperVenue, price_fill
from tests.world import START_S, candles_from

BUY = Order("a/1", Side.BUY, "ETH", 2_003_001_000, START_S, 5_000, "")  # one coin at 2,001, and its fee
SELL = Order("a/2", Side.SELL, "ETH", UNITS, START_S, 5_000, "")
UNTOUCHED = {"USDC": 10_000 * MICROS}


def funded(wallets=None, lineage="alice", **terms):
    market = ReplayMarket(candles_from([2000, 2000]), 3600)
    venue = PaperVenue(wallets or MemoryWallets(), lineage, market, VenueTerms(**terms))
    venue.set_approval(True)
    venue.transfer(Transfer("first", 10_000 * MICROS))
    return venue


def test_each_side_pays_10_bps_of_fee_and_5_of_slippage_by_default():
    venue = funded()
    assert venue.submit(BUY).fills == (Fill(START_S, 2001 * UNITS, UNITS, 2001 * MICROS, 2_001_000),)
    assert venue.submit(SELL).fills == (Fill(START_S, 1999 * UNITS, UNITS, 1999 * MICROS, 1_999_000),)
    assert venue.balances() == {"USDC": 9_994 * MICROS}


def test_a_buy_is_rounded_down_to_the_lot_and_may_pay_its_fee_in_the_coin():
    venue = funded(slippage_ppm=0, lot_units=UNITS // 100, fee_in_coin=True)
    venue.submit(replace(BUY, amount=4_019 * MICROS))
    assert venue.balances() == {"USDC": 6_000 * MICROS, "ETH": 1_998 * UNITS // 1000}


@given(
    amount=st.integers(1, 10**15),
    price=st.floats(1e-9, 1e9),
    terms=st.builds(VenueTerms, st.integers(0, 100_000), st.integers(0, 100_000), fee_in_coin=st.booleans()),
)
def test_a_buy_never_overspends_and_a_round_trip_never_gains(amount, price, terms):
    bought = price_fill(replace(BUY, amount=amount), Deal(0, price), terms)
    sold = price_fill(replace(SELL, amount=bought.units - bought.fee_units), Deal(0, price), terms)
    assert sold.micros - sold.fee_micros <= bought.micros + bought.fee_micros <= amount


@pytest.mark.parametrize(
    ("order", "terms", "why"),
    [
        (replace(BUY, amount=999_999), {}, "it is below the smallest order"),
        (BUY, {"lot_units": 2 * UNITS}, "it is below the smallest order"),
        (replace(BUY, amount=10_000 * MICROS + 1), {}, "the wallet holds too little"),
        (SELL, {}, "the wallet holds too little"),
        (replace(BUY, max_slippage_ppm=499), {}, "the slippage is over the limit"),
        (replace(BUY, placed_s=START_S + 7200), {}, "no candle follows"),
    ],
)
def test_a_refused_order_gives_its_reason_and_moves_nothing(order, terms, why):
    venue = funded(**terms)
    assert (venue.submit(order), venue.balances()) == (Report(OrderStatus.REJECTED, detail=why), UNTOUCHED)


def test_a_wallet_whose_approval_is_revoked_cannot_trade():
    venue = funded()
    venue.set_approval(False)
    assert (venue.submit(BUY).detail, venue.balances()) == ("the wallet may not trade", UNTOUCHED)


def test_repeating_a_request_repeats_its_answer_and_not_its_effect():
    venue = funded()
    assert venue.lookup(BUY.id) is None
    first = venue.submit(BUY)
    venue.transfer(Transfer("first", 10_000 * MICROS))
    assert venue.submit(BUY) == venue.lookup(BUY.id) == venue.cancel(BUY.id) == first
    assert venue.balances() == {"USDC": 10_000 * MICROS - BUY.amount, "ETH": UNITS}


def test_a_cancel_refuses_a_submit_that_comes_later():
    venue = funded()
    assert venue.cancel(BUY.id) == venue.submit(BUY) == Report(OrderStatus.CANCELLED)
    assert venue.balances() == UNTOUCHED


def test_lineages_have_wallets_of_their_own():
    wallets = MemoryWallets()
    alice, bob = funded(wallets), funded(wallets, "bob")
    alice.submit(BUY)
    assert (bob.lookup(BUY.id), bob.balances()) == (None, UNTOUCHED)
    assert alice.open_wallet() != bob.open_wallet()


def test_a_registry_number_is_never_reused():
    venue = funded()
    assert [venue.register("alice-g0"), venue.register("alice-g0")] == [1, 1]
    venue.deregister("alice-g0")
    assert venue.register("alice-g1") == 2
