"""Writing the opening and the closing of a stake into the book and the ledger."""

from typing import Final

from golem.core.events.trading import StakeMoved
from golem.core.life import Life
from golem.core.money import CASH, MICROS, UNITS, to_usd, worth_micros
from golem.core.trading import flows
from golem.core.trading.book import Book, Exit
from golem.core.trading.ledger import lines_of
from golem.core.trading.orders import Fill, OpenOrder, Order, Side
from golem.core.trading.positions import Trade
from golem.core.trading.stakes import LENT, POOLED, RAY, Deposit, Liquidity

# A deposit in a shared account is withdrawn by its worth, so the interest of the last seconds stays behind.
CRUMB_MICROS: Final = 10_000


def book_stake_fill(life: Life, open_: OpenOrder, fill: Fill) -> Trade | None:
    """Returns the round trip, where it closes one."""
    order, book = open_.order, life.state.estate.book
    trade = None
    if order.side.is_entry:
        open_.amount_used += fill.micros
        put_in(life, open_, fill)
    else:
        open_.amount_used += fill.shares
        trade = _close(life, open_, fill)
    life.post(order.side, lines_of(order.side, order.asset, fill), order.id)
    pnl = to_usd(trade.pnl_micros) if trade else None
    span = (order.range.low, order.range.high) if order.range else (None, None)
    life.emit(StakeMoved(order.side, to_usd(fill.micros), fill.units / UNITS, order.asset, pnl, order.reason, *span))
    left = book.stakes.get(LENT)
    may_leave_crumbs = order.side is Side.REDEEM and life.ports.manner.shares_its_account
    if may_leave_crumbs and left and left.value_micros(0) < CRUMB_MICROS:
        flows.book_outside_move(life, LENT, -left.shares)
    return trade


def put_in(life: Life, open_: OpenOrder, fill: Fill) -> None:
    """Cash, and for a range coins, become shares."""
    order, book = open_.order, life.state.estate.book
    flows.cover(life, CASH, fill.micros)
    flows.cover(life, order.asset, fill.units)
    book.cash_micros -= fill.micros
    cost = fill.micros + book.take_coins(order.asset, fill.units)
    if order.range is None:
        _lend(book, open_, fill, cost)
        return
    token_id, opened_s = fill.token_id or order.token_id or 0, order.opened_s or fill.time_s
    book.stakes[POOLED] = Liquidity(
        fill.shares, cost, opened_s, order.range, token_id, fill.price, fill.micros, fill.units, regime=open_.regime
    )
    spare = book.positions.get(order.asset)
    if spare and worth_micros(spare.units, fill.price) < life.charter.terms.min_order_micros:
        spare.mark_dust(spare_scheduled=False)


def take_out(life: Life, open_: OpenOrder, fill: Fill) -> int:
    """Shares become cash, and for a range coins. Returns what those shares had cost."""
    book, key = life.state.estate.book, key_of(open_.order)
    ours = min(fill.shares, book.balances().get(key, 0))
    cost = book.take_shares(key, ours) if ours else 0
    if owners := fill.shares - ours:  # as flows.cover does for cash and coins
        worth = (fill.micros + worth_micros(fill.units, fill.price)) * owners // fill.shares
        flows.count_flow(life, key, owners, worth)
        cost += worth
    book.cash_micros += fill.micros
    if fill.units:
        spare = book.positions.get(asset := open_.order.asset)
        dust = spare.units if spare and not spare.is_open else 0  # left at the opening, and no round trip of its own
        micros = worth_micros(fill.units, fill.price) + book.take_coins(asset, dust)
        coins = Fill(fill.time_s, fill.price, fill.units + dust, micros)
        book.add_coins(coins, open_, life.state.heartbeat.tick)
    return cost


def key_of(order: Order) -> str:
    return POOLED if order.range else LENT


def _lend(book: Book, open_: OpenOrder, fill: Fill, cost: int) -> None:
    index = fill.price * (RAY // UNITS)
    deposit = book.stakes.setdefault(LENT, Deposit(0, 0, fill.time_s, index, open_.regime))
    assert isinstance(deposit, Deposit)
    deposit.shares += fill.shares
    deposit.cost_micros += cost
    deposit.index = max(deposit.index, index)


def _close(life: Life, open_: OpenOrder, fill: Fill) -> Trade | None:
    order, book = open_.order, life.state.estate.book
    key, held = key_of(order), book.positions.get(order.asset)
    stake, wish, keep_units = book.stakes.get(key), book.releases.get(key), held.units - held.dust_units if held else 0
    cost = take_out(life, open_, fill)
    if wish and wish.sells and fill.units and (book.exit is None or book.exit.keep_units > keep_units):
        book.exit = Exit(order.reason, keep_units)
    if stake is None:
        return None
    pnl = fill.micros + worth_micros(fill.units, fill.price) - cost
    open_.pnl_micros += pnl
    if isinstance(stake, Deposit):  # a share is bought and sold like a coin, at the lending index
        price, units = cost * UNITS // max(1, fill.shares), fill.shares * (UNITS // MICROS)
    else:  # its size is what it cost, in coins
        price, units = stake.entry_price, cost * UNITS * (UNITS // MICROS) // stake.entry_price
    return Trade(stake.opened_s, price, fill.time_s, fill.price, units, 0, pnl, order.reason, stake.regime, key)
