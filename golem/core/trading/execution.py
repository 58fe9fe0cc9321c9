"""An order's way to the venue and back. It is saved before it is sent, and asked after before it is sent again."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from golem.core.counters import count
from golem.core.errors import StillPending, VenueUnavailable
from golem.core.events.trading import OrderEnded, OrderPlaced
from golem.core.life import Life
from golem.core.money import UNITS, dollars, figure, to_usd
from golem.core.trading import booking, permits, reversals
from golem.core.trading.flows import amount_text
from golem.core.trading.orders import OpenOrder, Order, OrderStatus, Report, Side, Touch
from golem.core.trading.stake_booking import key_of
from golem.core.trading.stakes import Liquidity, Range


def place(
    life: Life,
    side: Side,
    amount: int,
    slippage_ppm: int,
    reason: str,
    *,
    touch: Touch | None = None,
    features: dict[str, float] | None = None,
    span: Range | None = None,
    units: int = 0,
    closing: Liquidity | None = None,
) -> OpenOrder:
    """Write an order down. Nothing reaches the venue until `dispatch` has committed it."""
    state, asset = life.state, life.charter.market.asset
    estate = state.estate
    state.orders_placed += 1
    order_id = f"{state.identity.golem_id}/{state.orders_placed}"
    order = Order(order_id, side, asset, amount, estate.now_s, slippage_ppm, reason, touch, span, units)
    if closing:
        order = replace(order, range=closing.range, token_id=closing.token_id, opened_s=closing.opened_s)
    open_ = OpenOrder(order)
    open_.risk_tier = permits.risk_tier(life, side, amount)
    estate.book.orders.append(open_)
    life.changes.orders[order_id] = open_
    life.changes.opens_exposure |= side.is_entry
    if life.verbose:
        permits.tell_created(life, open_)
    life.emit(OrderPlaced(order_id, side, _size_of(order), reason, features or {}))
    return open_


def _size_of(order: Order) -> str:
    if order.side.is_entry:
        return dollars(to_usd(order.amount)) + (f" and {_coins_of(order)}" if order.units else "")
    return _coins_of(order) if order.side is Side.SELL else amount_text(key_of(order), order.amount)


def _coins_of(order: Order) -> str:
    return f"{figure((order.units or order.amount) / UNITS)} {order.asset}"


def dispatch(life: Life) -> None:
    """Commit, and only then send. Replies are not trusted to arrive: `resolve` asks for each again."""
    life.commit()
    book = life.state.estate.book
    try:
        if book.transfers:
            with _apart_from_orders(life):
                for transfer in book.transfers:
                    life.ports.venue.transfer(transfer)
        for open_ in book.orders:
            if open_.status is OrderStatus.SAVED:
                _send_or_give_up(life, open_)
    except VenueUnavailable as outage:
        note_outage(life, outage)


def resolve(life: Life, until_s: float) -> None:
    """Ask the venue about everything open, and book the fills that happened by `until_s`."""
    book = life.state.estate.book
    asked, orders = bool(book.orders or book.transfers), list(book.orders)
    try:
        if life.ports.manner.sends_when_asked:  # at a price that may be hours old
            for open_ in orders:
                if open_.tx_hash is None and _is_unwanted(life, open_):
                    life.ports.venue.cancel(open_.order.id)
        if book.transfers:
            with _apart_from_orders(life):
                while book.transfers:
                    life.ports.venue.transfer(book.transfers[0])
                    del book.transfers[0]
        if book.watched:
            _reopen_reversed(life)
        _ask_after_each(life, until_s)
        if book.unverified and not (book.orders or life.ports.manner.shares_its_account):
            _verify(life)
    except VenueUnavailable as outage:
        note_outage(life, outage)
        return
    if book.venue_down and not book.transfers:
        heard = asked and all(open_.status is not OrderStatus.CANCELLED for open_ in orders)
        if heard or not life.ports.manner.cancels_unheard:
            note_answer(life)


@contextmanager
def _apart_from_orders(life: Life) -> Iterator[None]:
    """No stop waits for a transfer that may never go through."""
    try:
        yield
    except StillPending:
        pass
    except VenueUnavailable as outage:
        if not life.ports.manner.may_refuse_transfers:
            raise
        note_outage(life, outage)


def _ask_after_each(life: Life, until_s: float) -> None:
    """What follows an order that a reorg has undone is booked after it, since it may spend what that one brings."""
    book, waits = life.state.estate.book, False
    for open_ in list(book.orders):
        report = _ask_after(life, open_)
        if not waits:
            _take_report(life, open_, report, until_s)
            waits = open_.tx_hash is not None and not open_.status.is_final


def _reopen_reversed(life: Life) -> None:
    """Newest first, since a later order may have spent what an earlier one brought in."""
    book = life.state.estate.book
    for open_ in book.watched[::-1]:
        report = life.ports.venue.lookup(open_.order.id)
        if report and (len(report.fills) > open_.fills_booked or report.status is not open_.status):
            book.watched.remove(open_)
            book.orders.insert(0, open_)
            open_.unwanted |= open_.status is not OrderStatus.FILLED  # another order may have taken its place
            if (fills := report.fills[open_.fills_booked :]) and fills[0].undoes:
                booking.book_fill(life, open_, fills[0])
        elif not (report and report.reversible):
            book.watched.remove(open_)


def _ask_after(life: Life, open_: OpenOrder) -> Report:
    report = life.ports.venue.lookup(open_.order.id)
    if report is None:
        return _send_or_give_up(life, open_)
    if not report.status.is_final and _is_unwanted(life, open_):
        return life.ports.venue.cancel(open_.order.id)
    return report


def _send_or_give_up(life: Life, open_: OpenOrder) -> Report:
    # Forgetting an order is never enough: a stalled attempt may still send it. A cancel makes that send fail.
    venue = life.ports.venue
    return venue.cancel(open_.order.id) if _is_unwanted(life, open_) else venue.submit(open_.order)


def _is_unwanted(life: Life, open_: OpenOrder) -> bool:
    expired = permits.has_expired(life, open_)
    return open_.unwanted or expired or (open_.order.side.is_entry and life.ports.journal.is_killed())


def _take_report(life: Life, open_: OpenOrder, report: Report, until_s: float) -> None:
    book = life.state.estate.book
    for fill in report.fills[open_.fills_booked :]:
        is_ahead = fill.time_s > until_s
        if is_ahead and (life.charter.market.is_replay or not life.ports.manner.keeps_own_clock):
            break
        if open_.order.side is Side.OPEN_RANGE and not fill.undoes:
            reversals.give_up_old_range(life)
        booking.book_fill(life, open_, replace(fill, time_s=int(until_s)) if is_ahead else fill)
    finished = report.status.is_final and open_.fills_booked == len(report.fills)
    status = report.status if finished else OrderStatus.WORKING
    if status is not open_.status:
        open_.status = status
        life.changes.orders[open_.order.id] = open_
    if finished:
        book.orders.remove(open_)
        if report.reversible:
            book.watched.append(open_)
        count(life.state.counters.orders, status.value)
        if life.verbose:
            permits.tell_closed(life, open_)
        life.emit(OrderEnded(open_.order.id, status, report.detail))
        booking.close_order(life, open_, report.detail)


def _verify(life: Life) -> None:
    book = life.state.estate.book
    theirs, ours = life.ports.venue.balances(), book.balances()
    if theirs == ours:
        book.mismatch, book.unverified = None, False
        return
    differences = [
        f"{amount_text(asset, theirs.get(asset, 0))} where the books have {amount_text(asset, ours.get(asset, 0))}"
        for asset in sorted(theirs.keys() | ours.keys())
        if theirs.get(asset, 0) != ours.get(asset, 0)
    ]
    mismatch = f"The wallet holds {'; '.join(differences)}." if differences else None
    if mismatch and mismatch != book.mismatch:
        life.alert("balance_mismatch", f"{mismatch} Nothing is bought until they agree.", "urgent")
    book.mismatch, book.unverified = mismatch, mismatch is not None


def note_outage(life: Life, outage: VenueUnavailable) -> None:
    book = life.state.estate.book
    if not book.venue_down:
        book.venue_down = True
        life.alert("venue_down", f"The venue does not answer ({outage}). Open orders are asked after until it does.")


def note_answer(life: Life) -> None:
    book = life.state.estate.book
    if book.venue_down:
        book.venue_down = False
        life.alert("venue_down", "The venue answers again.", "info")
