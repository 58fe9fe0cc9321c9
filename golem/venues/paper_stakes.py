"""Lending and liquidity on paper. Stakes earn what a history says, move no price, and pay no gas."""

from decimal import Decimal, localcontext
from fractions import Fraction
from math import ceil, floor
from typing import Final, Protocol

from golem.core.conditions import Deal
from golem.core.money import CASH, MICROS, UNITS, exact, worth_micros
from golem.core.trading.orders import Fill, Order, OrderStatus, Report, Side, VenueTerms
from golem.core.trading.stakes import LENT, POOLED, RAY, Deposit, Earnings, Range, Stake

_DIGITS: Final = 50  # a float's sixteen could not tell which way a range's amounts are rounded


class Returns(Protocol):
    """Neither call reads anything from after the time that it is given."""

    @property
    def has_pool(self) -> bool: ...

    def index_at(self, time_s: int) -> int | None:
        """The micros that a share of the lending pool is worth, in rays."""

    def fees(self, range_: Range, liquidity: int, opened_s: int, through_s: int) -> tuple[int, int]:
        """The micros and the units that a range has earned."""


class _Refused(Exception):
    pass


class PaperStakes:
    def __init__(self, returns: Returns) -> None:
        self._returns = returns

    def earnings(self, stake: Stake, now_s: int) -> Earnings:
        if isinstance(stake, Deposit):
            return Earnings(index=self._returns.index_at(now_s) or stake.index)
        micros, units = self._returns.fees(stake.range, stake.shares, stake.opened_s, now_s)
        return Earnings(micros=micros, units=units)

    def execute(self, balances: dict[str, int], order: Order, deal: Deal, terms: VenueTerms) -> Report:
        """All of the order, or none of it."""
        lending, sign = order.side in (Side.SUPPLY, Side.REDEEM), 1 if order.side.is_entry else -1
        try:
            if order.side.is_entry and deal.closing:
                raise _Refused("no candle follows")
            fill = self._lend(order, deal) if lending else self._provide(order, deal)
            value_micros = fill.micros + worth_micros(fill.units, fill.price)
            if fill.shares <= 0 or (order.side.is_entry and value_micros < terms.min_order_micros):
                raise _Refused("it is below the smallest order")
            moves = {CASH: -fill.micros, order.asset: -fill.units, LENT if lending else POOLED: fill.shares}
            after = {asset: balances.get(asset, 0) + sign * move for asset, move in moves.items()}
            if min(after.values()) < 0:
                raise _Refused("the wallet holds too little")
        except _Refused as refusal:
            return Report(OrderStatus.REJECTED, detail=str(refusal))
        balances.update(after)
        return Report(OrderStatus.FILLED, (fill,))

    def _lend(self, order: Order, deal: Deal) -> Fill:
        if (index := self._returns.index_at(_earned_until_s(order, deal))) is None:
            raise _Refused("no lending rate is known for this time; --rates gives them")
        price = index * UNITS // RAY
        if order.side is Side.SUPPLY:
            return Fill(deal.time_s, price, 0, order.amount, shares=order.amount * RAY // index)
        return Fill(deal.time_s, price, 0, order.amount * index // RAY, shares=order.amount)

    def _provide(self, order: Order, deal: Deal) -> Fill:
        if not self._returns.has_pool:
            raise _Refused("this market has no pool; --pool gives one")
        if order.range is None:
            raise _Refused("it names no range")
        return _opened(order, order.range, deal) if order.side.is_entry else self._closed(order, order.range, deal)

    def _closed(self, order: Order, range_: Range, deal: Deal) -> Fill:
        if order.opened_s is None:
            raise _Refused("it does not say when the range was opened")
        micros, units = (floor(order.amount * each) for each in _amounts_each(range_, deal.price))
        fee_micros, fee_units = self._returns.fees(range_, order.amount, order.opened_s, _earned_until_s(order, deal))
        return Fill(deal.time_s, exact(deal.price), units + fee_units, micros + fee_micros, shares=order.amount)


def _opened(order: Order, range_: Range, deal: Deal) -> Fill:
    """Its token's id is its time, which no other open range of this wallet has."""
    offered = list(zip((order.amount, order.units), _amounts_each(range_, deal.price), strict=True))
    liquidity = min(most // each for most, each in offered if each)
    # What would not buy one more of liquidity is taken too, or it would stay in the books as a position.
    micros, units = (most if (liquidity + 1) * each > most else ceil(liquidity * each) for most, each in offered)
    return Fill(deal.time_s, exact(deal.price), units, micros, shares=liquidity, token_id=deal.time_s)


def _amounts_each(range_: Range, price: float) -> tuple[Fraction, Fraction]:
    """The micros and the units that one of liquidity comes to."""
    with localcontext(prec=_DIGITS):
        low, high = (Decimal("1.0001").sqrt() ** tick for tick in (range_.lower_tick, range_.upper_tick))
        root = min(high, max(low, (Decimal(exact(price)) * MICROS / UNITS**2).sqrt()))
        return Fraction(root - low), Fraction(1 / root - 1 / high)


def _earned_until_s(order: Order, deal: Deal) -> int:
    """The last deal of a replay bears the time of its candle's open, but is made at the close."""
    return max(deal.time_s, order.placed_s) if deal.closing else deal.time_s
