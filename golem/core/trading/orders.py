"""Orders, fills, and what a venue says of them."""

from dataclasses import dataclass
from enum import StrEnum


class Side(StrEnum):
    BUY = "buy"
    SELL = "sell"


class OrderStatus(StrEnum):
    SAVED = "saved"  # committed here; the venue may or may not know it
    WORKING = "working"  # the venue has it, and it may be filled in part
    FILLED = "filled"
    CANCELLED = "cancelled"
    REJECTED = "rejected"

    @property
    def is_final(self) -> bool:
        return self not in (OrderStatus.SAVED, OrderStatus.WORKING)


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
    amount: int  # a buy spends this many micros, fee included; a sell gives this many units
    placed_s: int
    max_slippage_ppm: int
    reason: str
    touch: Touch | None = None


@dataclass(frozen=True, slots=True)
class Fill:
    time_s: int
    price: int
    units: int
    micros: int  # units at that price, before the fee
    fee_micros: int = 0
    fee_units: int = 0  # where the venue takes its fee from the coins bought


@dataclass(frozen=True, slots=True)
class Report:
    """The venue's whole account of one order. Its fills only ever grow."""

    status: OrderStatus
    fills: tuple[Fill, ...] = ()
    detail: str = ""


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
