"""Writing money movements into the book and the ledger, together."""

from golem.core.counters import count
from golem.core.events.trading import OrderProgressed, Traded
from golem.core.life import Life
from golem.core.mind.feelings import feel, feel_sale
from golem.core.money import CASH, UNITS, to_usd, worth_micros
from golem.core.mortality.billing import review_reserve
from golem.core.reputation import earning
from golem.core.trading.ledger import CAPITAL, OWNER, lines_of, move
from golem.core.trading.orders import Fill, OpenOrder, OrderStatus, Side, Transfer
from golem.core.trading.positions import SpotPosition


def book_fill(life: Life, open_: OpenOrder, fill: Fill) -> None:
    estate, order = life.state.estate, open_.order
    book, performance = estate.book, estate.performance
    position = book.positions.get(order.asset) or SpotPosition(order.asset)
    first = open_.fills_booked == 0
    open_.fills_booked += 1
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
        life.changes.trades += trades
        pnl_micros = sum(trade.pnl_micros for trade in trades)
        open_.pnl_micros += pnl_micros
        pnl = to_usd(pnl_micros)
        for trade in trades:
            count(life.state.counters.trades, "win" if trade.pnl_micros > 0 else "loss" if trade.pnl_micros else "even")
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
    book.unverified = True
    life.post(order.side, lines_of(order.side, order.asset, fill), order.id, fill)
    size, price = fill.units / UNITS, fill.price / UNITS
    amounts = {order.asset: size, CASH: to_usd(fill.micros)}
    life.emit(Traded(order.side, f"{order.asset}/{CASH}", size, price, to_usd(fee_micros), pnl, order.reason, amounts))
    if life.verbose:
        life.emit(OrderProgressed(order.id, open_.amount_used / order.amount))
    review_reserve(life)


def close_order(life: Life, open_: OpenOrder, detail: str) -> None:
    """Account for what a sale came to, and for the part of an order that never filled."""
    estate = life.state.estate
    if open_.fills_booked and open_.order.side is Side.SELL:
        earning.note_exit(life, open_.pnl_micros)
    if open_.status is OrderStatus.FILLED:
        return
    if open_.status is OrderStatus.REJECTED:
        feel(life, "order refused", 0.4)
    if open_.order.side is Side.SELL:
        if estate.book.exit and open_.status is OrderStatus.REJECTED:
            estate.book.exit.refusals += 1
            estate.book.exit.last_refusal = detail
        return
    tally = estate.performance.clipped if open_.fills_booked else estate.performance.skipped
    reason = f"the order was {open_.status}{': ' if detail else ''}{detail}"
    tally[reason] = tally.get(reason, 0) + 1
    if not open_.fills_booked:
        estate.cage.spends = [spend for spend in estate.cage.spends if spend.order_id != open_.order.id]


def book_transfer(life: Life, micros: int) -> None:
    """The owner's cash coming in, or going out if negative. The venue hears of it after the next commit."""
    estate = life.state.estate
    book = estate.book
    estate.performance.mark(book, estate.price or 0.0)
    kept = 1 + to_usd(micros) / estate.performance.nav if micros < 0 else 1
    estate.cage.stake_usd = estate.cage.stake_usd * kept + max(0.0, to_usd(micros))
    book.cash_micros += micros
    book.net_deposits_micros += micros
    book.unverified = True
    estate.performance.rebase(to_usd(micros))
    estate.strategy.schedule_warned = False
    life.post("deposit" if micros > 0 else "withdrawal", move(micros, CASH, OWNER, CAPITAL))
    book.transfers.append(Transfer(f"transfer/{book.entries}", micros))
