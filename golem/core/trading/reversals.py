"""Taking back a fill that a reorg has undone. The ledger gains its mirror image, and loses nothing."""

from golem.core.life import Life
from golem.core.money import CASH, worth_micros
from golem.core.trading import flows, stake_booking
from golem.core.trading.book import Exit, Release
from golem.core.trading.ledger import REORG, Line, lines_of
from golem.core.trading.orders import Fill, OpenOrder, Side
from golem.core.trading.positions import Trade
from golem.core.trading.stakes import POOLED


def undo_fill(life: Life, open_: OpenOrder, fill: Fill) -> None:
    """What was sold comes back at the price that it fetched, so the result of its round trip stands once."""
    order, estate = open_.order, life.state.estate
    book, performance = estate.book, estate.performance
    if order.side is Side.BUY:
        flows.cover(life, order.asset, fill.units)
        cost = book.take_coins(order.asset, fill.units, order.id)
        book.cash_micros += (refund := fill.micros + fill.fee_micros)
        _take_back_result(life, fill, refund - cost)
        performance.buys -= 1
    elif order.side is Side.SELL:
        flows.cover(life, CASH, proceeds := fill.micros - fill.fee_micros)
        book.cash_micros -= proceeds
        book.exit = book.exit or Exit(order.reason, book.balances().get(order.asset, 0))
        book.add_coins(Fill(fill.time_s, fill.price, fill.units, proceeds), open_, life.state.heartbeat.tick)
        performance.sells -= 1
    elif order.side.is_entry:
        cost = stake_booking.take_out(life, open_, fill)
        refund = fill.micros + worth_micros(fill.units, fill.price)
        _take_back_result(life, fill, refund - cost, stake_booking.key_of(order))
    elif not fill.shares:  # it had collected a range's fees, and left its liquidity
        flows.cover(life, CASH, fill.micros)
        flows.cover(life, order.asset, fill.units)
        book.cash_micros -= fill.micros
        _take_back_result(life, fill, -fill.micros - book.take_coins(order.asset, fill.units, order.id), POOLED)
    else:
        key, sells = stake_booking.key_of(order), book.exit is not None
        book.releases.setdefault(key, Release(order.reason, book.balances().get(key, 0), sells))
        stake_booking.put_in(life, open_, fill)
    performance.fee_micros -= fill.fee_micros
    open_.amount_used = open_.pnl_micros = 0
    mirror = tuple(Line(account, asset, -amount) for account, asset, amount in lines_of(order.side, order.asset, fill))
    life.post(REORG, mirror, order.id)
    life.alert("reorg", f"A reorg undid order {order.id}, so its booking is undone too. It may yet fill again.")


def give_up_old_range(life: Life) -> None:
    """After a reorg a new range can land although the closing of the old one did not. The books hold only one."""
    book = life.state.estate.book
    if old := book.pool:
        flows.book_outside_move(life, POOLED, -old.shares)
        book.releases.pop(POOLED, None)
        message = (
            f"After a reorg its new range opened, and the old one did not close. Liquidity position {old.token_id} "
            "is booked as a withdrawal, and is yours to close."
        )
        life.alert("reorg", message, "urgent")


def _take_back_result(life: Life, fill: Fill, micros: int, stake: str | None = None) -> None:
    """An entry whose exit was undone too leaves at another cost than it came in at. Its result would count twice."""
    if micros:
        at = fill.time_s, fill.price
        life.changes.trades.append(Trade(*at, *at, fill.units, 0, micros, REORG, "", stake))
