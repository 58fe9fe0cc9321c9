import statistics
from collections import Counter
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from golem.core import bounds
from golem.core.state import nav_micros
from golem.core.trading.ledger import CAPITAL, FEES, Line, balances_of, is_balanced
from golem.core.trading.orders import Fill, OpenOrder, Order, Side
from golem.core.trading.positions import SpotPosition
from golem.strategies import Buy, Exits, Sell, TargetExposure
from tests.trading_fakes import FlakyVenue, cash, scripted, status, steps

fractions = st.integers(0, 100).map(lambda percent: percent / 100)
intents = st.one_of(
    st.builds(Buy, fraction=fractions, scheduled=st.booleans()),
    st.builds(Buy, usd=st.integers(0, 12_000)),
    st.builds(Sell, fraction=fractions),
    st.builds(TargetExposure, fractions),
)
turns = st.tuples(
    st.integers(8_000, 12_000).map(lambda cents: cents / 100),
    st.lists(intents, max_size=2),
    st.sampled_from([None, None, None, "lost_requests", "lost_replies", "refusals", "halves", "deposit", "withdraw"]),
)


@given(
    turns=st.lists(turns, min_size=4, max_size=16),
    fee_bps=st.sampled_from([0, 10, 37]),
    fee_asset=st.sampled_from(["cash", "coin"]),
    lot_step=st.sampled_from([0, 0.01]),
)
def test_the_ledger_the_book_the_wallet_and_the_round_trips_agree(
    tmp_path_factory, turns, fee_bps, fee_asset, lot_step
):
    calm = [(100, [], None)] * 3  # time for a half-filled order to expire
    prices, wishes, mishaps = zip(*turns, *calm, strict=True)
    venue, terms = FlakyVenue(), {"fee_bps": fee_bps, "slippage_bps": 5, "fee_asset": fee_asset, "lot_step": lot_step}
    script, exits = dict(enumerate(wishes)), Exits(take_profit=0.2)
    world = scripted(tmp_path_factory.mktemp("books"), prices, script, exits, ports={"venue": venue.around}, **terms)
    paid_in = 10_000
    for mishap in mishaps:
        if mishap in ("deposit", "withdraw"):
            paid_in += world.command(mishap, 700).accepted * (700 if mishap == "deposit" else -700)
        elif mishap:
            setattr(venue, mishap, 1)
        world.step()
        venue.halves = 0
    book = world.run_to_end().state.estate.book

    for entry in world.entries:
        totals = Counter()
        for line in entry.lines:
            totals[line.asset] += line.amount
        assert set(totals.values()) == {0}
    assert balances_of(CAPITAL, world.entries) == venue.balances() == book.balances()
    assert not book.open_positions
    dust_cost = sum(lot.cost_micros for held in book.positions.values() for lot in held.lots)
    assert sum(trade.pnl_micros for trade in world.trades) == book.cash_micros + dust_cost - paid_in * 10**6


def test_lines_must_balance_in_each_asset_and_not_only_in_sum():
    assert not is_balanced([Line(CAPITAL, "ETH", 5), Line(FEES, "USDC", -5)])


def test_lots_close_first_in_first_out_with_their_share_of_the_fees(tmp_path):
    script = {0: Buy(usd=1010), 1: Buy(usd=2020), 2: Sell(fraction=0.75)}
    world = steps(scripted(tmp_path, [100, 100, 200, 300, 300], script, fee_bps=100), 4)
    closed = [(trade.units / 10**18, trade.fee_micros / 10**6, trade.pnl_micros / 10**6) for trade in world.trades]
    assert closed == [(10, 10 + 30, 2000 - 40), (5, 10 + 15, 500 - 25)]
    assert balances_of(FEES, world.entries) == {"USDC": 75 * 10**6}


def test_merging_old_lots_keeps_the_totals_and_the_scheduled_ones_apart():
    position, count = SpotPosition("ETH"), bounds.OPEN_LOTS + 10
    for number in range(count):
        source = OpenOrder(Order(str(number), Side.BUY, "ETH", 0, 0, 0, ""), scheduled=number % 2 == 0)
        position.add(Fill(number, 100 * 10**18, 10**18, 100 * 10**6), source, tick=number)
    assert len(position.lots) == bounds.OPEN_LOTS
    assert (position.units, position.guarded_units) == (count * 10**18, count // 2 * 10**18)
    assert (sum(lot.cost_micros for lot in position.lots), position.entry_price) == (count * 100 * 10**6, 100)


@pytest.mark.parametrize(("kind", "amount", "equity"), [("deposit", 90_000, 100_500), ("withdraw", 5_000, 5_500)])
def test_the_owners_cash_is_neither_profit_nor_drawdown(tmp_path, kind, amount, equity):
    world = steps(scripted(tmp_path, [100, 100] + [110] * 4, {0: Buy(fraction=0.5)}), 3)
    assert world.command(kind, amount).accepted
    shown = status(steps(world, 2)).performance
    assert (shown.nav_usdc, shown.pnl_24h, shown.warnings) == (equity, 500, [])
    assert (shown.return_pct, shown.max_drawdown_30d) == pytest.approx((5, 0))


def test_the_return_survives_withdrawing_everything_and_starting_again(tmp_path):
    script = {0: Buy(), 1: Sell(), 3: Buy()}
    world = steps(scripted(tmp_path, [100, 100, 110, 100, 100, 120], script, plain=True), 2)
    assert not world.command("withdraw", 1).accepted
    assert steps(world, 1).command("withdraw", 11_000).accepted
    assert cash(world) == 0
    world.command("deposit", 100)
    estate = world.run_to_end().state.estate
    assert (nav_micros(estate), estate.performance.growth) == (120 * 10**6, pytest.approx(1.1 * 1.2))


def test_sharpe_is_that_of_the_daily_returns_over_a_365_day_year(tmp_path):
    days = [100, 103, 101, 106, 105]
    world = scripted(tmp_path, [price for price in days for _ in range(24)], {0: Buy()}, plain=True).run_to_end()
    returns = [later / earlier - 1 for earlier, later in pairwise([100, *days])]
    expected = statistics.mean(returns) / statistics.stdev(returns) * 365**0.5
    assert world.state.estate.performance.daily_returns.sharpe == pytest.approx(expected)
