"""What a strategy sees: the past, the present and its own holdings. No later candle is within its reach."""

from collections import deque
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import overload

from golem.core.calendar import moment
from golem.core.candles import Candle
from golem.core.conditions import Conditions
from golem.core.money import UNITS, to_usd
from golem.core.trading.book import Book
from golem.core.trading.orders import Side

_NO_CONDITIONS = Conditions()


class History(Sequence[Candle]):
    """Recent closed candles, oldest first. `[-1]` is the newest."""

    __slots__ = ("_candles",)

    def __init__(self, candles: deque[Candle]) -> None:
        self._candles = candles

    def __len__(self) -> int:
        return len(self._candles)

    @overload
    def __getitem__(self, index: int) -> Candle: ...
    @overload
    def __getitem__(self, index: slice) -> list[Candle]: ...
    def __getitem__(self, index: int | slice) -> Candle | list[Candle]:
        return list(self._candles)[index] if isinstance(index, slice) else self._candles[index]


class View:
    __slots__ = ("_book", "_candles", "_conditions", "_longer", "_now_s", "_price")

    def __init__(
        self,
        candles: deque[Candle],
        longer: Mapping[str, deque[Candle]],
        now_s: int,
        price: float,
        book: Book,
        conditions: Conditions | None,
    ) -> None:
        self._candles = candles
        self._longer = longer
        self._now_s = now_s
        self._price = price
        self._book = book
        self._conditions = conditions

    @property
    def candle(self) -> Candle:
        """The one that has just closed."""
        return self._candles[-1]

    @property
    def candles(self) -> History:
        return History(self._candles)

    def informative(self, timeframe: str) -> History:
        if timeframe not in self._longer:
            raise KeyError(f"declare informative = ({timeframe!r},) to read that timeframe")
        return History(self._longer[timeframe])

    @property
    def now_s(self) -> int:
        """When the candle closed, in seconds since 1970."""
        return self._now_s

    @property
    def time(self) -> datetime:
        return moment(self._now_s)

    @property
    def price(self) -> float:
        """The current quote. In a replay it is the candle's close."""
        return self._price

    @property
    def conditions(self) -> Conditions:
        return self._conditions or _NO_CONDITIONS

    @property
    def cash(self) -> float:
        """Dollars free to spend."""
        return to_usd(self._book.free_micros)

    @property
    def held(self) -> float:
        """Coins held, dust aside."""
        return sum(position.units - position.dust_units for position in self._book.positions.values()) / UNITS

    @property
    def holding(self) -> bool:
        """Whether a position is open, or a buy is on its way."""
        return bool(self._book.open_positions) or self._book.has_order(Side.BUY)

    @property
    def equity(self) -> float:
        return to_usd(self._book.nav_micros(self._price))

    @property
    def entry_price(self) -> float | None:
        """The mean price paid for what is held."""
        lots = [lot for position in self._book.positions.values() for lot in position.lots if not lot.dust]
        units = sum(lot.units for lot in lots)
        return sum(lot.price * lot.units for lot in lots) / (units * UNITS) if units else None
