"""The lineage's money as the Golem knows it: cash, positions, and whatever is on its way."""

from dataclasses import dataclass, field

from golem.core.money import CASH, exact, worth_micros
from golem.core.trading.orders import OpenOrder, Side, Touch, Transfer
from golem.core.trading.positions import Position
from golem.core.trading.stakes import Stake


@dataclass(slots=True)
class Exit:
    """A standing wish to sell. Orders can fail; this stays until the sale is done."""

    reason: str
    keep_units: int = 0
    spare_scheduled: bool = False
    touch: Touch | None = None
    refusals: int = 0
    last_refusal: str = ""
    tried_s: int | None = None


@dataclass(slots=True)
class Book:
    cash_micros: int = 0
    positions: dict[str, Position] = field(default_factory=dict)
    orders: list[OpenOrder] = field(default_factory=list)
    transfers: list[Transfer] = field(default_factory=list)
    exit: Exit | None = None
    entries: int = 0  # ledger entries so far
    net_deposits_micros: int = 0
    unverified: bool = False  # money has moved since the wallet was last compared with this book
    mismatch: str | None = None
    venue_down: bool = False
    stuck: bool = False  # the owner has been told of an order that does not end
    stakes: dict[str, Stake] = field(default_factory=dict)  # under LENT and POOLED

    @property
    def free_micros(self) -> int:
        return self.cash_micros - self.committed_micros

    @property
    def committed_micros(self) -> int:
        return sum(open_.order.amount - open_.amount_used for open_ in self.orders if open_.order.side is Side.BUY)

    @property
    def open_positions(self) -> list[Position]:
        return [position for position in self.positions.values() if position.is_open]

    @property
    def pending_ids(self) -> list[str]:
        return [open_.order.id for open_ in self.orders] + [transfer.id for transfer in self.transfers]

    def nav_micros(self, price: float) -> int:
        return self.cash_micros + sum(worth_micros(held.units, exact(price)) for held in self.positions.values())

    def has_order(self, side: Side) -> bool:
        return any(open_.order.side is side for open_ in self.orders)

    def call_off_entries(self) -> None:
        for open_ in self.orders:
            open_.unwanted = open_.unwanted or open_.order.side is Side.BUY

    def balances(self) -> dict[str, int]:
        held = {CASH: self.cash_micros} | {asset: position.units for asset, position in self.positions.items()}
        return {asset: amount for asset, amount in held.items() if amount}
