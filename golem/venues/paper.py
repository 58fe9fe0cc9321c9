"""The paper venue: real prices, simulated fills. It keeps its own book, apart from the Golem's, like a real one."""

from contextlib import AbstractContextManager
from typing import Protocol

from golem.core.conditions import Deal
from golem.core.money import CASH, PPM, cost_micros, exact, units_for, worth_micros
from golem.core.trading.orders import Fill, Order, OrderStatus, Report, Side, Transfer, VenueTerms
from golem.venues.paper_stakes import PaperStakes


class Prices(Protocol):
    def deal_for(self, order: Order) -> Deal: ...


class Wallet(Protocol):
    """One wallet, held alone for the length of a transaction."""

    approved: bool
    balances: dict[str, int]

    def report(self, request_id: str) -> Report | None: ...

    def record(self, request_id: str, report: Report) -> None: ...

    def register(self, golem_id: str, active: bool) -> int: ...


class Wallets(Protocol):
    def hold(self, address: str) -> AbstractContextManager[Wallet]:
        """Open a transaction on a wallet, creating it if need be."""


class PaperVenue:
    def __init__(
        self, wallets: Wallets, lineage: str, prices: Prices, terms: VenueTerms, stakes: PaperStakes | None = None
    ) -> None:
        self._wallets = wallets
        self._address = address_of(lineage)
        self._prices = prices
        self._terms = terms
        self._stakes = stakes

    def open_wallet(self) -> str:
        with self._wallets.hold(self._address):
            return self._address

    def set_approval(self, approved: bool) -> None:
        with self._wallets.hold(self._address) as wallet:
            wallet.approved = approved

    def register(self, golem_id: str) -> int:
        with self._wallets.hold(self._address) as wallet:
            return wallet.register(golem_id, active=True)

    def deregister(self, golem_id: str) -> None:
        with self._wallets.hold(self._address) as wallet:
            wallet.register(golem_id, active=False)

    def transfer(self, transfer: Transfer) -> None:
        with self._wallets.hold(self._address) as wallet:
            if wallet.report(transfer.id) is None:
                wallet.balances[CASH] = wallet.balances.get(CASH, 0) + transfer.micros
                wallet.record(transfer.id, Report(OrderStatus.FILLED))

    def submit(self, order: Order) -> Report:
        deal = self._prices.deal_for(order)
        with self._wallets.hold(self._address) as wallet:
            if (report := wallet.report(order.id)) is None:
                wallet.record(order.id, report := self._execute(wallet, order, deal))
            return report

    def lookup(self, order_id: str) -> Report | None:
        with self._wallets.hold(self._address) as wallet:
            return wallet.report(order_id)

    def cancel(self, order_id: str) -> Report:
        with self._wallets.hold(self._address) as wallet:
            if (report := wallet.report(order_id)) is None:
                wallet.record(order_id, report := Report(OrderStatus.CANCELLED))
            return report

    def balances(self) -> dict[str, int]:
        with self._wallets.hold(self._address) as wallet:
            return {asset: amount for asset, amount in wallet.balances.items() if amount}

    def _execute(self, wallet: Wallet, order: Order, deal: Deal) -> Report:
        if not order.side.is_swap:
            return self._stake(wallet, order, deal)
        fill = price_fill(order, deal, self._terms)
        if refusal := self._refusal(wallet, order, deal, fill):
            return Report(OrderStatus.REJECTED, detail=refusal)
        apply_fill(wallet.balances, order, fill)
        return Report(OrderStatus.FILLED, (fill,))

    def _stake(self, wallet: Wallet, order: Order, deal: Deal) -> Report:
        if not wallet.approved:
            return Report(OrderStatus.REJECTED, detail="the wallet may not trade")
        if self._stakes is None:
            return Report(OrderStatus.REJECTED, detail="this market has no lending rates and no pool")
        return self._stakes.execute(wallet.balances, order, deal, self._terms)

    def _refusal(self, wallet: Wallet, order: Order, deal: Deal, fill: Fill) -> str | None:
        buying = order.side is Side.BUY
        if not wallet.approved:
            return "the wallet may not trade"
        if buying and deal.closing:
            return "no candle follows"
        if self._terms.slippage_ppm > order.max_slippage_ppm:
            return "the slippage is over the limit"
        if wallet.balances.get(CASH if buying else order.asset, 0) < order.amount:
            return "the wallet holds too little"
        if fill.units <= fill.fee_units or (buying and order.amount < self._terms.min_order_micros):
            return "it is below the smallest order"
        return None


def address_of(lineage: str) -> str:
    return f"paper:{lineage}"


def price_fill(order: Order, deal: Deal, terms: VenueTerms) -> Fill:
    """The whole order at the deal's price, made worse by slippage. Every rounding favours the venue."""
    if order.side is Side.SELL:
        price = exact(deal.price) * (PPM - terms.slippage_ppm) // PPM
        micros = worth_micros(order.amount, price)
        return Fill(deal.time_s, price, order.amount, micros, fee_micros=_fee(micros, terms))
    price = -(-exact(deal.price) * (PPM + terms.slippage_ppm) // PPM)
    budget = order.amount if terms.fee_in_coin else order.amount * PPM // (PPM + terms.fee_ppm)
    units = units_for(budget, price) // terms.lot_units * terms.lot_units
    micros = cost_micros(units, price)
    if terms.fee_in_coin:
        return Fill(deal.time_s, price, units, micros, fee_units=_fee(units, terms))
    return Fill(deal.time_s, price, units, micros, fee_micros=_fee(micros, terms))


def apply_fill(balances: dict[str, int], order: Order, fill: Fill) -> None:
    sign = 1 if order.side is Side.BUY else -1
    balances[CASH] = balances.get(CASH, 0) - sign * fill.micros - fill.fee_micros
    balances[order.asset] = balances.get(order.asset, 0) + sign * fill.units - fill.fee_units


def _fee(amount: int, terms: VenueTerms) -> int:
    return -(-amount * terms.fee_ppm // PPM)
