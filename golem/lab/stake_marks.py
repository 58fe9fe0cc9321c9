"""A backtest's worth at each close, where it lends or provides liquidity. The ledger alone cannot value a stake."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from golem.core.candles import Candle
from golem.core.money import UNITS, to_usd
from golem.core.state import Estate
from golem.core.trading.stakes import POOLED, Liquidity


class Worth(NamedTuple):
    equity: float
    coin_share: float  # of it, held or in a range


def worth_of(estate: Estate) -> Worth:
    book, price = estate.book, estate.price or 0.0
    units: float = sum(position.units for position in book.positions.values())
    if price and isinstance(pooled := book.stakes.get(POOLED), Liquidity):
        units += pooled.range.amounts(pooled.shares, price)[1] + pooled.fee_units
    equity = to_usd(book.nav_micros(price))
    return Worth(equity, units / UNITS * price / equity if equity > 0 else 0.0)


def at_closes(noted: Mapping[int, Worth], candles: Iterable[Candle], candle_s: int, capital: float) -> list[Worth]:
    """A lineage that ended before its data keeps what it had."""
    last = Worth(capital, 0.0)
    return [last := noted.get(candle.time_s + candle_s, last) for candle in candles]
