"""The venue on a devnet. Once that has stopped, every order ends at once, so that a death does not wait for it."""

from contextlib import suppress
from typing import Final

from golem.core.chain.gone import ChainGone
from golem.core.trading.orders import Order, OrderStatus, Report, Transfer
from golem.venues.chain.venue import ChainVenue

_GONE: Final = Report(OrderStatus.REJECTED, detail="its devnet has stopped")


class RehearsedVenue(ChainVenue):
    def submit(self, order: Order) -> Report:
        try:
            return super().submit(order)
        except ChainGone:
            return _GONE

    def lookup(self, order_id: str) -> Report | None:
        try:
            return super().lookup(order_id)
        except ChainGone:
            return _GONE

    def cancel(self, order_id: str) -> Report:
        try:
            return super().cancel(order_id)
        except ChainGone:
            return _GONE

    def transfer(self, transfer: Transfer) -> None:
        with suppress(ChainGone):
            super().transfer(transfer)
