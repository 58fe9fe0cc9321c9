from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from math import nan

import pytest
from hypothesis import given
from hypothesis import strategies as st

from golem.core.calendar import HOUR_S
from golem.core.candles import Candle
from golem.core.money import MICROS, UNITS
from golem.core.trading.orders import Fill, Order, OrderStatus, Report, Side, Transfer, VenueTerms
from golem.core.trading.stakes import Deposit, Earnings, Liquidity, range_around
from golem.markets.chain_history import ChainHistory, PoolRow, RateRow, Series
from golem.markets.chain_replay import ChainReplay
from golem.store.paper_wallets import SqlWallets
from golem.venues.memory import MemoryWallets
from golem.venues.paper import PaperVenue
from golem.venues.paper_stakes import PaperStakes
from tests.world import START_S, candles_from

ONE, TWO, THREE, END = (START_S + hours * HOUR_S for hours in (1, 2, 3, 4))
RANGE = range_around(2_000, 0.10, 500)
TICK = -200_312  # of $2,000
RATES = Series(
    [RateRow(START_S + at * HOUR_S, 0.05, index, nan) for at, index in enumerate((1.25, 1.3, 1.5, 2))], HOUR_S
)
POOL = Series([PoolRow(START_S + at * HOUR_S, TICK, TICK, 2e12, 2e21, 10**18, nan) for at in range(4)], HOUR_S)
BOTH = ChainHistory(POOL, RATES)
SUPPLY = Order("a/1", Side.SUPPLY, "ETH", 1_000 * MICROS, ONE, 5_000, "")
REDEEM = Order("a/2", Side.REDEEM, "ETH", 800 * MICROS, THREE, 5_000, "")
OPEN = Order("a/3", Side.OPEN_RANGE, "ETH", 2_000 * MICROS, ONE, 5_000, "", range=RANGE, units=UNITS)
CLOSE = Order("a/4", Side.CLOSE_RANGE, "ETH", 10**12, THREE, 5_000, "", range=RANGE, token_id=1, opened_s=ONE)
HELD = {"USDC": 8_000 * MICROS, "ETH": UNITS}


def funded(history=BOTH, candles=None, wallets=None):
    market = ChainReplay(candles or candles_from([2_000] * 4), HOUR_S, history or BOTH, 500)
    terms, stakes = VenueTerms(fee_ppm=0, slippage_ppm=0), PaperStakes(market) if history else None
    venue = PaperVenue(wallets or MemoryWallets(), "alice", market, terms, stakes)
    venue.set_approval(True)
    venue.transfer(Transfer("first", 10_000 * MICROS))
    venue.submit(Order("a/0", Side.BUY, "ETH", 2_000 * MICROS, START_S, 5_000, ""))
    return venue


def exact_amounts(liquidity, price):
    """Uniswap's formulas, to 28 digits."""
    low, high = (Decimal("1.0001") ** (tick // 2) for tick in (RANGE.lower_tick, RANGE.upper_tick))
    root = min(high, max(low, (Decimal(repr(price)) / 10**12).sqrt()))
    return liquidity * (root - low), liquidity * (1 / root - 1 / high)


def test_a_deposit_buys_shares_at_the_last_closed_index_and_sells_them_at_a_later_one():
    venue = funded()
    assert venue.submit(SUPPLY).fills == (Fill(ONE, 125 * UNITS // 100, 0, 1_000 * MICROS, shares=800 * MICROS),)
    assert venue.balances() == HELD | {"USDC": 7_000 * MICROS, "aUSDC": 800 * MICROS}
    assert venue.submit(REDEEM).fills == (Fill(THREE, 15 * UNITS // 10, 0, 1_200 * MICROS, shares=800 * MICROS),)
    assert venue.balances() == HELD | {"USDC": 8_200 * MICROS}


def test_the_last_withdrawal_of_a_replay_has_the_last_candles_interest():
    (venue := funded()).submit(SUPPLY)
    assert venue.submit(replace(REDEEM, placed_s=END)).fills[0].micros == 1_600 * MICROS


@given(st.integers(MICROS, 8_000 * MICROS))
def test_rounding_a_deposit_favours_the_venue(micros):
    venue = funded()
    shares = venue.submit(replace(SUPPLY, amount=micros, placed_s=TWO)).fills[0].shares
    back = venue.submit(replace(REDEEM, amount=shares, placed_s=TWO)).fills[0].micros
    assert shares <= micros / Fraction("1.3")
    assert micros - 2 <= back <= micros


@given(st.floats(1_500, 2_500).map(lambda price: round(price, 2)), st.integers(5 * MICROS, 8_000 * MICROS))
def test_a_range_takes_no_more_than_it_is_offered_and_rounds_for_the_venue(price, micros):
    venue = funded(candles=candles_from([2_000, price, price]))
    opened = venue.submit(replace(OPEN, amount=micros)).fills[0]
    closed = venue.submit(replace(CLOSE, amount=opened.shares, placed_s=ONE)).fills[0]
    due_micros, due_units = exact_amounts(opened.shares, price)
    assert closed.micros <= due_micros <= opened.micros <= micros
    assert closed.units <= due_units <= opened.units <= UNITS
    assert max(opened.micros / micros, opened.units / UNITS) == 1
    assert venue.balances() == pytest.approx(HELD, rel=1e-8)


def test_closing_a_range_pays_its_share_of_the_fees_at_the_pools_own_tier():
    venue, dear = funded(), replace(RANGE, fee_ppm=10_000)
    opened = venue.submit(replace(OPEN, range=dear)).fills[0]
    assert venue.balances()["LP"] == opened.shares
    closed = venue.submit(replace(CLOSE, amount=opened.shares, range=dear)).fills[0]
    share = opened.shares / (opened.shares + 10**18)
    assert closed.micros - opened.micros == pytest.approx(2 * 2e12 * 0.0005 * share, abs=2)
    assert closed.units - opened.units == pytest.approx(2 * 2e21 * 0.0005 * share, rel=1e-8)
    assert (opened.fee_micros, closed.fee_micros, "LP" in venue.balances()) == (0, 0, False)


def test_a_range_below_the_price_gives_back_only_cash():
    venue = funded(candles=[*candles_from([2_000] * 3), Candle(THREE, 3_000, 3_000, 3_000, 3_000, 1)])
    opened = venue.submit(replace(OPEN, placed_s=TWO)).fills[0]
    closed = venue.submit(replace(CLOSE, amount=opened.shares, opened_s=THREE)).fills[0]
    assert (closed.units, closed.micros) == (0, int(exact_amounts(opened.shares, 3_000.0)[0]))


def test_earnings_are_those_of_the_rows_that_have_closed():
    stakes = PaperStakes(ChainReplay(candles_from([2_000]), HOUR_S, BOTH, 500))
    deposit, pooled = Deposit(1, 1, START_S, index=7), Liquidity(10**18, 1, ONE, RANGE, 1, 1, 1, 1)
    assert [stakes.earnings(deposit, time_s).index for time_s in (ONE - 1, TWO - 1)] == [7, 125 * 10**25]
    assert stakes.earnings(pooled, THREE - 1) == Earnings(micros=5 * 10**8, units=5 * 10**17)


@pytest.mark.parametrize("order", [SUPPLY, OPEN], ids=lambda order: order.side)
def test_an_order_sent_again_to_a_new_venue_is_filled_once(database, order):
    first = funded(wallets=SqlWallets(database))
    report, balances = first.submit(order), first.balances()
    again = funded(wallets=SqlWallets(database))
    assert (again.submit(order), again.lookup(order.id), again.balances()) == (report, report, balances)
    assert (report.status, len(balances.keys() - HELD.keys())) == (OrderStatus.FILLED, 1)


@pytest.mark.parametrize(
    ("history", "order", "why"),
    [
        (BOTH, replace(SUPPLY, amount=8_000 * MICROS + 1), "the wallet holds too little"),
        (BOTH, replace(OPEN, amount=8_000 * MICROS, units=2 * UNITS), "the wallet holds too little"),
        (BOTH, REDEEM, "the wallet holds too little"),
        (BOTH, CLOSE, "the wallet holds too little"),
        (BOTH, replace(SUPPLY, amount=MICROS - 1), "it is below the smallest order"),
        (BOTH, replace(OPEN, units=0), "it is below the smallest order"),
        (BOTH, replace(SUPPLY, placed_s=END), "no candle follows"),
        (BOTH, replace(OPEN, placed_s=END), "no candle follows"),
        (BOTH, replace(OPEN, range=None), "it names no range"),
        (BOTH, replace(CLOSE, opened_s=None), "it does not say when the range was opened"),
        (ChainHistory(POOL), SUPPLY, "no lending rate is known for this time; --rates gives them"),
        (ChainHistory(rates=RATES), OPEN, "this market has no pool; --pool gives one"),
        (None, SUPPLY, "this market has no lending rates and no pool"),
    ],
)
def test_a_refused_stake_moves_nothing_and_says_why(history, order, why):
    venue = funded(history)
    assert (venue.submit(order), venue.balances()) == (Report(OrderStatus.REJECTED, detail=why), HELD)


def test_a_wallet_that_may_not_trade_may_not_lend():
    (venue := funded()).set_approval(False)
    assert (venue.submit(SUPPLY).detail, venue.balances()) == ("the wallet may not trade", HELD)
