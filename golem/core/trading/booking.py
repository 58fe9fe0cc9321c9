"""Writing money movements into the book and the ledger, together."""

from golem.core import bounds
from golem.core.counters import count
from golem.core.events.trading import OrderProgressed, Traded
from golem.core.life import Life
from golem.core.mind.feelings import feel, feel_sale
from golem.core.money import CASH, UNITS, to_usd, worth_micros
from golem.core.mortality.billing import review_reserve
from golem.core.reputation import earning
from golem.core.trading import flows
from golem.core.trading.ledger import lines_of
from golem.core.trading.orders import Fill, OpenOrder, OrderStatus, Side, Transfer
from golem.core.trading.positions import SpotPosition, Trade
from golem.core.trading.reversals import undo_fill
from golem.core.trading.stake_booking import book_stake_fill, key_of


def book_fill(life: Life, open_: OpenOrder, fill: Fill) -> None:
    if fill.undoes:
        undo_fill(life, open_, fill)
    elif open_.order.side.is_swap:
        _book_swap(life, open_, fill)
    elif trade := book_stake_fill(life, open_, fill):
        _record_trades(life, [trade])
    open_.fills_booked += 1
    open_.tx_hash = fill.tx_hash
    life.state.estate.book.unverified = True
    review_reserve(life)


def _record_trades(life: Life, trades: list[Trade]) -> None:
    life.changes.trades += trades
    for trade in trades:
        count(life.state.counters.trades, "win" if trade.pnl_micros > 0 else "loss" if trade.pnl_micros else "even")


def _book_swap(life: Life, open_: OpenOrder, fill: Fill) -> None:
    estate, order = life.state.estate, open_.order
    book, performance = estate.book, estate.performance
    if life.ports.manner.shares_its_account:
        given = (CASH, fill.micros + fill.fee_micros) if order.side is Side.BUY else (order.asset, fill.units)
        flows.cover(life, *given)
    position = book.positions.get(order.asset) or SpotPosition(order.asset)
    first = not open_.amount_used
    pnl = None
    if order.side is Side.BUY:
        spent = fill.micros + fill.fee_micros
        open_.amount_used += spent
        book.cash_micros -= spent
        position.add(fill, open_, life.state.heartbeat.tick)
        performance.buys += first
        if (wish := book.exit) and wish.keep_units and (open_.scheduled or not wish.spare_scheduled):
            wish.keep_units += fill.units - fill.fee_units  # a partial sale was of what was held then
    else:
        open_.amount_used += fill.units
        book.cash_micros += fill.micros - fill.fee_micros
        trades = position.remove(fill, order.reason, guarded_first=bool(book.exit and book.exit.spare_scheduled))
        _record_trades(life, trades)
        pnl_micros = sum(trade.pnl_micros for trade in trades)
        open_.pnl_micros += pnl_micros
        pnl = to_usd(pnl_micros)
        performance.sells += first
        if cost := fill.micros - fill.fee_micros - pnl_micros:
            feel_sale(life, pnl / to_usd(cost), fill.time_s - trades[0].entry_s)
    assert book.cash_micros >= 0, "spent more than was held"
    if position.units:
        book.positions[order.asset] = position
    else:
        del book.positions[order.asset]
    fee_micros = fill.fee_micros + worth_micros(fill.fee_units, fill.price)
    performance.fee_micros += fee_micros
    life.post(order.side, lines_of(order.side, order.asset, fill), order.id, fill)
    size, price = fill.units / UNITS, fill.price / UNITS
    amounts = {order.asset: size, CASH: to_usd(fill.micros)}
    life.emit(Traded(order.side, f"{order.asset}/{CASH}", size, price, to_usd(fee_micros), pnl, order.reason, amounts))
    if life.verbose:
        life.emit(OrderProgressed(order.id, open_.amount_used / order.amount))


def close_order(life: Life, open_: OpenOrder, detail: str) -> None:
    """Account for what a sale came to, and for the part of an order that never filled."""
    estate, side = life.state.estate, open_.order.side
    book = estate.book
    if open_.amount_used and not side.is_entry:
        earning.note_exit(life, open_.pnl_micros)
    if open_.status is OrderStatus.FILLED:
        if detail and side.is_entry:  # the venue took less than was ordered, and says why
            count(estate.performance.clipped, detail)
        return
    if open_.status is OrderStatus.REJECTED:
        feel(life, "order refused", 0.4)
    if side.is_swap and book.opening and book.opening.swapped:  # with the wrong amounts, little would go into it
        book.opening = None
    if not side.is_entry:
        wish = book.exit if side is Side.SELL else book.releases.get(key_of(open_.order))
        if wish and open_.status is OrderStatus.REJECTED:
            wish.refusals += 1
            wish.last_refusal = detail
        return
    tally = estate.performance.clipped if open_.amount_used else estate.performance.skipped
    reason = f"the order was {open_.status}{': ' if detail else ''}{detail}"
    if reason in tally or len(tally) < bounds.SIGNAL_REASONS:  # a chain's refusals come in its own words
        count(tally, reason)
    if not open_.amount_used:
        estate.cage.spends = [spend for spend in estate.cage.spends if spend.order_id != open_.order.id]


def book_transfer(life: Life, micros: int) -> None:
    """The owner's cash coming in, or going out if negative. The venue hears of it after the next commit."""
    book = life.state.estate.book
    flows.book_outside_move(life, CASH, micros)
    book.transfers.append(Transfer(f"transfer/{book.entries}", micros))
