"""The venue port on a chain. An order's last transaction has the order's id, so it can only ever be signed once."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Final

from golem.core.conditions import Deal
from golem.core.errors import StillPending, VenueUnavailable
from golem.core.money import CASH, MICROS, UNITS
from golem.core.trading.orders import Fill, Order, OrderStatus, Report, Side, Transfer
from golem.venues.chain import lending, pooling, registry, swapping, sweeping
from golem.venues.chain.desk import BEHIND, Desk, Refusal
from golem.venues.chain.legs import DEADLINE_S, NOTES, PRELUDES, Legs, Note
from golem.venues.chain.node import Reverted, malformed_as_outage
from golem.venues.chain.oracle import trusted_price
from golem.venues.chain.transactions.reading import head_of
from golem.venues.chain.transactions.records import Receipt, Tx, TxState
from golem.venues.paper import Prices

OLDEST_HEAD_S: Final = 120  # a node that is further behind quotes the past
_WORKING: Final = Report(OrderStatus.WORKING)
_ENDINGS: Final = {
    TxState.CONFIRMED: OrderStatus.FILLED,
    TxState.REVERTED: OrderStatus.REJECTED,
    TxState.REFUSED: OrderStatus.REJECTED,
    TxState.CANCELLED: OrderStatus.CANCELLED,
}


class ChainVenue:
    """On a devnet, asking `prices` for a deal moves the pool there."""

    def __init__(self, desk: Desk, prices: Prices, clock: Callable[[], float] = time.time) -> None:
        self._desk = desk
        self._prices = prices
        self._clock = clock

    def open_wallet(self) -> str:
        return self._desk.account

    def set_approval(self, approved: bool) -> None:
        """Each order approves its own amount, so there is nothing to grant. A delegation is the owner's to end."""
        if self._desk.is_delegated:
            self._desk.granted()
        elif not approved:
            sweeping.clear_approvals(self._desk)

    def register(self, golem_id: str) -> int | None:
        return registry.register(self._desk, golem_id)

    def deregister(self, golem_id: str) -> None:
        registry.deregister(self._desk, golem_id)

    def transfer(self, transfer: Transfer) -> None:
        sweeping.pay_out(self._desk, transfer)

    def submit(self, order: Order) -> Report:
        """Until its last transaction is signed the venue does not know it, and it has to be submitted again."""
        sender = self._desk.sender
        if report := self.lookup(order.id):
            return report
        sender.advance()
        if not sender.is_idle():
            return _WORKING
        try:
            return self._report(self._send(order))
        except StillPending:
            return _WORKING
        except (Refusal, Reverted) as refusal:
            return self._report(sender.refuse(order.id, str(refusal)))

    def lookup(self, order_id: str) -> Report | None:
        sender = self._desk.sender
        if (tx := sender.find(order_id)) and not tx.state.is_final:
            sender.advance()
            tx = sender.find(order_id)
        return self._report(tx) if tx else None

    def cancel(self, order_id: str) -> Report:
        report = self._report(self._desk.sender.cancel(order_id))
        for prelude in PRELUDES:
            self._desk.sender.cancel(f"{order_id}/{prelude}")
        return report

    def balances(self) -> dict[str, int]:
        desk = self._desk
        held = {CASH: desk.balance(desk.contracts.usdc), desk.asset: desk.balance(desk.contracts.weth)}
        return {asset: amount for asset, amount in held.items() if amount}

    def _send(self, order: Order) -> Tx:
        sender, deal = self._desk.sender, self._deal_for(order)
        legs = self._legs_of(order, deal)
        for name, prelude in legs.preludes:
            tx = sender.send(f"{order.id}/{name}", prelude)
            if not tx.state.is_final:
                raise StillPending(name)
            if tx.state is not TxState.CONFIRMED:
                raise Refusal(tx.detail)
        time_s = deal.time_s if deal and self._desk.network.genesis else None
        note = Note(order, time_s, legs.price, legs.rounds_for_aave, legs.remark)
        return sender.send(order.id, legs.last, NOTES.dump_json(note).decode())

    def _deal_for(self, order: Order) -> Deal | None:
        """An exit does not wait for the market's feed."""
        if order.side.is_entry:
            return self._prices.deal_for(order)
        with suppress(VenueUnavailable):
            return self._prices.deal_for(order)
        return None

    def _legs_of(self, order: Order, deal: Deal | None) -> Legs:
        desk = self._desk
        head = head_of(desk.node)
        if head.number < desk.sender.newest_block():
            raise VenueUnavailable(BEHIND)
        head_s = head.time_s
        now_s = head_s if desk.network.genesis else max(head_s, int(self._clock()))  # a devnet keeps its own time
        references = {}
        if deal and order.side.is_entry:
            if deal.closing:
                raise Refusal("no candle follows")
            if now_s - head_s > OLDEST_HEAD_S:
                raise Refusal("the node has fallen behind the chain")
            references = {"oracle": trusted_price(desk.node, desk.contracts, now_s), "market": deal.price}
        if order.side.is_swap:
            return swapping.legs_of(desk, order, now_s + DEADLINE_S, references)
        if order.side is Side.OPEN_RANGE:
            return pooling.opening_legs(desk, order, now_s + DEADLINE_S, references)
        if order.side is Side.CLOSE_RANGE:
            return pooling.closing_legs(desk, order, now_s + DEADLINE_S)
        return lending.legs_of(desk, order)

    def _report(self, tx: Tx) -> Report:
        fills, detail = fills_of(self._desk, tx), tx.detail
        status = _ENDINGS.get(tx.state, OrderStatus.WORKING)
        if tx.state is TxState.CONFIRMED and tx.landing:
            note = NOTES.validate_json(tx.note)
            detail = note.remark
            if note.order.side is Side.CLOSE_RANGE and not fill_of(self._desk, note, tx.landing.receipt).shares:
                status, detail = OrderStatus.REJECTED, "its liquidity was not there to collect"
        return Report(status, fills, detail, tx.reversible)


def fills_of(desk: Desk, tx: Tx) -> tuple[Fill, ...]:
    """One for each time that it was confirmed, and another for each time that a reorg took that back."""
    fills: list[Fill] = []
    for landing in tx.landings:
        if landing.receipt.ok and not landing.cancelled:
            fill = fill_of(desk, NOTES.validate_json(tx.note), landing.receipt)
            if fill.micros or fill.units or fill.shares:
                fills += [fill, replace(fill, undoes=True)] if landing.undone else [fill]
    return tuple(fills)


def fill_of(desk: Desk, note: Note, receipt: Receipt) -> Fill:
    order = note.order
    protocol = swapping if order.side.is_swap else pooling if order.range else lending
    with malformed_as_outage():
        fill: Fill = protocol.fill_of(desk, note, receipt, note.time_s or max(order.placed_s, receipt.time_s))
    return replace(fill, shares=0) if order.side is Side.CLOSE_RANGE and _is_only_fees(note, fill) else fill


def _is_only_fees(note: Note, fill: Fill) -> bool:
    """A delegation frees the liquidity and collects it in two transactions. A reorg can leave only the second.

    Freed at any other price, a range's two amounts are worth more at this one, and never less.
    """
    assert note.order.range is not None
    micros, units = note.order.range.amounts(note.order.amount, note.price)
    return fill.micros + fill.units * note.price * MICROS / UNITS < (micros + units * note.price * MICROS / UNITS) / 2
