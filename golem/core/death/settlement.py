"""Turning positions into cash at death, and saying plainly what could not be."""

from math import inf

from golem.core import bounds
from golem.core.bardo import BardoManifest, Deferred
from golem.core.calendar import iso
from golem.core.death.record import Bequest, Death, Leftover
from golem.core.life import Life
from golem.core.money import CASH, MICROS, UNITS, decimal_text, exact, to_usd, worth_micros
from golem.core.trading import execution, exits
from golem.core.trading.book import Exit
from golem.core.trading.orders import OrderStatus, Side

LONGEST_BACKOFF_S = 30
STALLED_ROUNDS = 4  # after which a sale that is still working is cancelled, and the rest offered anew


def backoff_s(failures: int) -> float:
    return min(LONGEST_BACKOFF_S, 0.25 * 2.0 ** min(failures, 10)) if failures else 0.0


def settle_round(life: Life, death: Death) -> bool:
    """One attempt. Returns whether settlement is over, done or given up."""
    estate, progress = life.state.estate, death.settlement
    book = estate.book
    execution.resolve(life, inf)  # no candle will follow, so it waits for every fill
    book.call_off_entries()
    if progress.rounds and progress.rounds % STALLED_ROUNDS == 0:  # a replay's clock would never expire a sale
        for open_ in book.orders:
            open_.unwanted = open_.unwanted or open_.status is OrderStatus.WORKING
    if any(open_.unwanted for open_ in book.orders):
        execution.resolve(life, inf)
    progress.positions_total = max(progress.positions_total, len(book.open_positions))  # a last buy may have filled
    if death.bequest is Bequest.OWNER:
        book.exit = None
    elif book.positions or book.exit:  # dust too: it may have grown large enough to sell
        _sell(life, death)
    refused = book.exit is not None and book.exit.refusals >= bounds.SETTLEMENT_TRIES
    if not (book.orders or book.transfers) and (book.exit is None or refused):
        return True
    progress.rounds += 1
    progress.waited_s += backoff_s(progress.rounds)
    if progress.waited_s > bounds.SETTLEMENT_PATIENCE_S:
        progress.waited_s = 0.0
        return True
    return False


def _sell(life: Life, death: Death) -> None:
    estate = life.state.estate
    exits.want_exit(life, Exit(f"settlement: {death.cause.replace('_', ' ')}"))
    wish = estate.book.exit
    assert wish is not None
    if wish.refusals >= bounds.SETTLEMENT_TRIES:
        return
    estate.now_s, wish.tried_s = life.ports.market.clock_s(estate.now_s), None
    if exits.pursue_exit(life):
        execution.dispatch(life)
        execution.resolve(life, inf)
        exits.pursue_exit(life)


def list_leftovers(life: Life, death: Death) -> list[Leftover]:
    estate = life.state.estate
    book, price = estate.book, exact(estate.price or 0.0)
    if death.bequest is Bequest.OWNER:
        why = "kept at the owner's wish"
    elif book.exit and book.exit.refusals >= bounds.SETTLEMENT_TRIES:
        why = f"the venue refused {book.exit.refusals} sales: {book.exit.last_refusal}"
    else:
        why = "the venue did not answer"
    leftovers = []
    for held in book.positions.values():
        size, value = decimal_text(held.units, UNITS), to_usd(worth_micros(held.units, price))
        if held.is_open:
            leftovers.append(Leftover("position", held.asset, size, value, why, death.bequest is Bequest.CLOSE))
        else:
            leftovers.append(Leftover("dust", held.asset, size, value, "too little to sell", False))
    for open_ in book.orders:
        order, unsure = open_.order, f"the venue never said how {open_.order.side} order {open_.order.id} ended"
        if order.side is Side.BUY:
            leftovers.append(
                Leftover("order", CASH, decimal_text(order.amount, MICROS), to_usd(order.amount), unsure, True)
            )
        else:
            value = to_usd(worth_micros(order.amount, price))
            leftovers.append(Leftover("order", order.asset, decimal_text(order.amount, UNITS), value, unsure, True))
    for transfer in book.transfers:
        micros, kind = abs(transfer.micros), "deposit" if transfer.micros > 0 else "withdrawal"
        unsure = f"the venue never confirmed the {kind}"
        leftovers.append(Leftover("transfer", CASH, decimal_text(micros, MICROS), to_usd(micros), unsure, True))
    return leftovers


def manifest_of(life: Life, death: Death) -> BardoManifest:
    state, book = life.state, life.state.estate.book
    deferred = [
        Deferred(life.charter.network, left, "close it by hand" if left.requires_manual_close else "none")
        for left in death.settlement.leftovers
    ]
    sold = [life.charter.market.asset] if death.settlement.positions_closed else []
    time, tick = iso(state.estate.now_s), state.heartbeat.tick
    return BardoManifest(state.identity.golem_id, death.cause, time, tick, sold, book.pending_ids, deferred)
