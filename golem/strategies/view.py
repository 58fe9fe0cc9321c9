"""What a strategy sees: the past, the present and its own holdings. No later candle is within its reach."""

from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Protocol, overload

from golem.core.calendar import moment
from golem.core.candles import Candle
from golem.core.conditions import Conditions
from golem.core.money import UNITS, to_usd
from golem.core.trading.book import Book
from golem.core.trading.orders import Side
from golem.core.trading.positions import Lot
from golem.core.trading.stakes import LENT, POOLED, Liquidity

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


@dataclass(frozen=True, slots=True)
class RangeView:
    """An open range of liquidity, at the current quote."""

    low: float
    high: float
    in_range: bool  # whether it is earning
    entry_price: float
    opened_s: int
    value: float  # in dollars, with its fees
    fees: float
    impermanent_loss: float  # against keeping what went in, as a fraction. Its fees are not counted


class Frames(Protocol):
    def frame(self) -> Any: ...

    def row(self) -> Any: ...


class View:
    __slots__ = ("_book", "_candles", "_conditions", "_frames", "_longer", "_now_s", "_price")

    def __init__(
        self,
        candles: deque[Candle],
        longer: Mapping[str, deque[Candle]],
        now_s: int,
        price: float,
        book: Book,
        conditions: Conditions | None,
        frames: Frames | None = None,
    ) -> None:
        self._candles = candles
        self._longer = longer
        self._now_s = now_s
        self._price = price
        self._book = book
        self._conditions = conditions
        self._frames = frames

    def _moved_to(self, now_s: int, price: float, book: Book, conditions: Conditions | None) -> "View":
        """For the host. A view's candles move on by themselves, so one view serves for all of them."""
        self._now_s = now_s
        self._price = price
        self._book = book
        self._conditions = conditions
        return self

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
    def frame(self) -> Any:
        """A FrameStrategy's pandas frame, with its columns added. The last row is the candle that has just closed."""
        return self._populated().frame()

    @property
    def row(self) -> Any:
        """That last row: `row["rsi"]` or `row.rsi`."""
        return self._populated().row()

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
        lots = self._lots()
        units = sum(lot.units for lot in lots)
        return sum(lot.price * lot.units for lot in lots) / (units * UNITS) if units else None

    @property
    def held_minutes(self) -> float | None:
        """How long ago the oldest of what is held was bought."""
        lots = self._lots()
        return max(0, self._now_s - min(lot.time_s for lot in lots)) / 60 if lots else None

    @property
    def profit(self) -> float | None:
        """What is held, at the quote, over what it cost with its fee: 0.02 is 2% up. A sale's costs are not counted."""
        lots = self._lots()
        cost = to_usd(sum(lot.cost_micros for lot in lots))
        return sum(lot.units for lot in lots) / UNITS * self._price / cost - 1 if cost else None

    @property
    def peak_price(self) -> float | None:
        """The highest price since the entry, as a trailing stop sees it. Scheduled buys have none."""
        return max((position.peak_price for position in self._book.positions.values()), default=0.0) or None

    @property
    def lent(self) -> float:
        """Dollars lent, with their interest."""
        deposit = self._book.stakes.get(LENT)
        return to_usd(deposit.value_micros(self._price)) if deposit else 0.0

    @property
    def lending_pending(self) -> bool:
        """Whether a deposit or a withdrawal is on its way."""
        book = self._book
        return LENT in book.releases or book.has_order(Side.SUPPLY) or book.has_order(Side.REDEEM)

    @property
    def range(self) -> RangeView | None:
        held, price = self._book.stakes.get(POOLED), self._price
        if not isinstance(held, Liquidity):
            return None
        low, high = held.range.low, held.range.high
        worth = to_usd(held.value_micros(price)), to_usd(held.earned_micros(price)), held.impermanent_loss(price)
        return RangeView(low, high, low <= price < high, held.entry_price / UNITS, held.opened_s, *worth)

    @property
    def range_opening(self) -> bool:
        """Whether a range is being opened or moved. That takes up to three orders."""
        return self._book.opening is not None or self._book.has_order(Side.OPEN_RANGE)

    @property
    def range_closing(self) -> bool:
        return POOLED in self._book.releases or self._book.has_order(Side.CLOSE_RANGE)

    def _lots(self) -> list[Lot]:
        return [lot for position in self._book.positions.values() for lot in position.lots if not lot.dust]

    def _populated(self) -> Frames:
        if self._frames is None:
            raise TypeError("only a class that extends FrameStrategy has a frame")
        return self._frames
