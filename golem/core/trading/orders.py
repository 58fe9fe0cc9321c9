"""Orders, fills, and what a venue says of them."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Final

from golem.core.trading.stakes import Range


class Side(StrEnum):
    BUY = "buy"
    SELL = "sell"
    SUPPLY = "supply"
    REDEEM = "redeem"
    OPEN_RANGE = "open_range"
    CLOSE_RANGE = "close_range"

    @property
    def is_entry(self) -> bool:
        """Whether it puts cash at risk."""
        return self in _ENTRIES

    @property
    def is_swap(self) -> bool:
        return self in _SWAPS


# Made once: looking a member up on its enum is slow.
_ENTRIES: Final = (Side.BUY, Side.SUPPLY, Side.OPEN_RANGE)
_SWAPS: Final = (Side.BUY, Side.SELL)


class OrderStatus(StrEnum):
    SAVED = "saved"  # committed here; the venue may or may not know it
    WORKING = "working"  # the venue has it, and it may be filled in part
    FILLED = "filled"
    CANCELLED = "cancelled"
    REJECTED = "rejected"

    @property
    def is_final(self) -> bool:
        return self not in _UNDER_WAY


_UNDER_WAY: Final = (OrderStatus.SAVED, OrderStatus.WORKING)


@dataclass(frozen=True, slots=True)
class Touch:
    """Where and when the price met a stop. A replay fills there; a live venue fills at its quote."""

    time_s: int
    price: float


@dataclass(frozen=True, slots=True)
class Order:
    id: str
    side: Side
    asset: str
    amount: int  # an entry spends this many micros, fee included; a sell gives units; other exits give shares
    placed_s: int
    max_slippage_ppm: int
    reason: str
    touch: Touch | None = None
    range: Range | None = None  # to open or to close
    units: int = 0  # the most coins that may go into a range, as `amount` is the most cash
    token_id: int | None = None  # of the range to close
    opened_s: int | None = None  # when that range was opened


@dataclass(frozen=True, slots=True)
class Fill:
    time_s: int
    price: int
    units: int
    micros: int  # units at that price, before the fee
    fee_micros: int = 0
    fee_units: int = 0  # where the venue takes its fee from the coins bought
    shares: int = 0  # of a stake, gained or given up for the micros and the units
    token_id: int | None = None  # of a range that was opened
    tx_hash: str | None = None
    undoes: bool = False  # a reorg has taken back the fill before this one, which it repeats


@dataclass(frozen=True, slots=True)
class Report:
    """The venue's whole account of one order. Its fills only ever grow."""

    status: OrderStatus
    fills: tuple[Fill, ...] = ()
    detail: str = ""
    reversible: bool = False  # it has ended, but a reorg could still bring it back


@dataclass(slots=True)
class OpenOrder:
    """An order that the Golem still has to see the end of."""

    order: Order
    status: OrderStatus = OrderStatus.SAVED
    fills_booked: int = 0
    amount_used: int = 0
    scheduled: bool = False
    unwanted: bool = False  # to be cancelled at the venue
    regime: str = ""
    risk_tier: str = "standard"
    pnl_micros: int = 0  # of a sale, so far
    tx_hash: str | None = None  # of its last fill


@dataclass(frozen=True, slots=True)
class Transfer:
    """The owner's cash moving into the wallet, or out of it if negative."""

    id: str
    micros: int


@dataclass(frozen=True, slots=True)
class VenueTerms:
    fee_ppm: int = 1_000
    slippage_ppm: int = 500
    min_order_micros: int = 1_000_000
    lot_units: int = 1
    fee_in_coin: bool = False
