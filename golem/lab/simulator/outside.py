"""An unreliable world: a venue that fills in parts and refuses, and a feed that freezes, repeats and lies."""

from collections.abc import Sequence
from dataclasses import replace

from golem.core.candles import Candle
from golem.core.conditions import Deal
from golem.core.trading.orders import Order, OrderStatus, Report, VenueTerms
from golem.lab.simulator.faults import Dice
from golem.markets.synthetic import synthetic_candles
from golem.venues.paper import PaperVenue, Prices, Wallet, Wallets, apply_fill, price_fill

_FEED_CANDLES = 60


class FickleVenue(PaperVenue):
    def __init__(self, wallets: Wallets, lineage: str, prices: Prices, terms: VenueTerms, dice: Dice) -> None:
        super().__init__(wallets, lineage, prices, terms)
        self._dice = dice
        self._remainders: dict[str, Order] = {}

    def lookup(self, order_id: str) -> Report | None:
        with self._wallets.hold(self._address) as wallet:
            report = wallet.report(order_id)
            if report and report.status is OrderStatus.WORKING and self._dice.random.random() < 0.5:
                rest = self._remainders[order_id]
                more = PaperVenue._execute(self, wallet, rest, self._prices.deal_for(rest))
                status = OrderStatus.FILLED if more.fills else OrderStatus.CANCELLED
                wallet.record(order_id, report := Report(status, report.fills + more.fills))
            return report

    def cancel(self, order_id: str) -> Report:
        with self._wallets.hold(self._address) as wallet:
            if (report := wallet.report(order_id)) and report.status is OrderStatus.WORKING:
                wallet.record(order_id, replace(report, status=OrderStatus.CANCELLED))
        return super().cancel(order_id)

    def _execute(self, wallet: Wallet, order: Order, deal: Deal) -> Report:
        if self._dice.strikes("rejected order", 3):
            return Report(OrderStatus.REJECTED, detail="the venue felt like it")
        part = replace(order, amount=order.amount // 2 // 10**4 * 10**4)
        fill = price_fill(part, deal, self._terms)
        if self._refusal(wallet, order, deal, fill) or not self._dice.strikes("partial fill", 4):
            return super()._execute(wallet, order, deal)
        apply_fill(wallet.balances, part, fill)
        self._remainders[order.id] = replace(order, amount=order.amount - part.amount)
        return Report(OrderStatus.WORKING, (fill,))


class FickleFeed:
    """One-minute candles that go round and round from `start_s`."""

    def __init__(self, seed: int, start_s: int, dice: Dice) -> None:
        self._loop = synthetic_candles(seed, 0, _FEED_CANDLES, 3_600)  # an hour's moves, so that stops are met
        self._first_s = start_s - 5 * 60
        self._dice = dice
        self._frozen_s = (0, 0)

    def candles(self, start_s: int, end_s: int) -> Sequence[Candle]:
        if self._dice.strikes("stale candles"):
            self._frozen_s = (start_s - 1, end_s + self._dice.random.choice((60, 600)))
        if self._frozen_s[0] <= end_s <= self._frozen_s[1]:
            start_s = end_s = self._frozen_s[0]
        elif self._dice.strikes("repeated or unfinished candles", 3):
            start_s, end_s = start_s - 120, end_s + 60
        start_s = max(start_s, self._first_s, end_s - _FEED_CANDLES * 60)
        return [self._at(time_s) for time_s in range(start_s + -start_s % 60, end_s + 1, 60)] * 2

    def quote(self, now_s: int) -> float | None:
        if self._dice.strikes("bad price"):
            return self._dice.random.choice((None, 0.0, float("nan")))
        return self._at(now_s).open

    def _at(self, time_s: int) -> Candle:
        return self._loop[time_s // 60 % _FEED_CANDLES]._replace(time_s=time_s)
