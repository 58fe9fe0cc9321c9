"""The lineage's money as the Golem knows it: cash, positions, and whatever is on its way."""

from dataclasses import dataclass, field

from golem.core.money import CASH, exact, worth_micros
from golem.core.trading.orders import Fill, OpenOrder, Side, Touch, Transfer
from golem.core.trading.positions import Position, SpotPosition
from golem.core.trading.stakes import POOLED, Liquidity, Range, Stake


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
class Release:
    """A standing wish to close a stake, or a part of a deposit."""

    reason: str
    keep_shares: int = 0
    sells: bool = False  # the coins that come out of a range
    refusals: int = 0
    last_refusal: str = ""
    tried_s: int | None = None


@dataclass(slots=True)
class Opening:
    """A range on its way: any old one is closed, cash and coins are brought into proportion, and then it opens."""

    micros: int  # what the cage allowed
    reserved_micros: int  # the cash that it has yet to use
    width: float
    fee_ppm: int
    reason: str
    asked_s: int
    range: Range | None = None
    swapped: bool = False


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
    releases: dict[str, Release] = field(default_factory=dict)
    opening: Opening | None = None
    watched: list[OpenOrder] = field(default_factory=list)  # orders that have ended, and that a reorg could bring back

    @property
    def free_micros(self) -> int:
        return self.cash_micros - self.committed_micros

    @property
    def committed_micros(self) -> int:
        if not (self.orders or self.opening):
            return 0
        ordered = sum(open_.order.amount - open_.amount_used for open_ in self.orders if open_.order.side.is_entry)
        return ordered + (self.opening.reserved_micros if self.opening else 0)

    @property
    def wishes(self) -> list[Exit | Release]:
        """Every standing wish to get out."""
        return [*self.releases.values(), self.exit] if self.exit else [*self.releases.values()]

    @property
    def pool(self) -> Liquidity | None:
        stake = self.stakes.get(POOLED)
        return stake if isinstance(stake, Liquidity) else None

    @property
    def token_id(self) -> int | None:
        return self.pool.token_id if self.pool else None

    @property
    def held_assets(self) -> list[str]:
        """One name for each open position and each stake."""
        return [position.asset for position in self.open_positions] + list(self.stakes)

    @property
    def open_positions(self) -> list[Position]:
        return [position for position in self.positions.values() if position.is_open]

    @property
    def pending_ids(self) -> list[str]:
        return [open_.order.id for open_ in self.orders] + [transfer.id for transfer in self.transfers]

    def nav_micros(self, price: float) -> int:
        nav = self.cash_micros
        for held in self.positions.values():
            nav += worth_micros(held.units, exact(price))
        return nav + self.staked_micros(price) if self.stakes else nav

    def staked_micros(self, price: float) -> int:
        return sum(stake.value_micros(price) for stake in self.stakes.values())

    def has_order(self, side: Side) -> bool:
        return bool(self.orders) and any(open_.order.side is side for open_ in self.orders)

    def call_off_entries(self) -> None:
        self.opening = None
        for open_ in self.orders:
            open_.unwanted = open_.unwanted or open_.order.side.is_entry

    def call_off_buys(self) -> None:
        self.opening = None
        for open_ in self.orders:
            open_.unwanted = open_.unwanted or open_.order.side in (Side.BUY, Side.OPEN_RANGE)

    def add_coins(self, fill: Fill, source: OpenOrder, tick: int) -> None:
        asset = source.order.asset
        self.positions.setdefault(asset, SpotPosition(asset)).add(fill, source, tick)

    def take_coins(self, asset: str, units: int, order_id: str | None = None) -> int:
        """Without a sale. Returns what they had cost."""
        if not units:
            return 0
        cost = self.positions[asset].take(units, order_id)
        if not self.positions[asset].units:
            del self.positions[asset]
        return cost

    def take_shares(self, key: str, shares: int) -> int:
        """Returns what they had cost."""
        stake = self.stakes[key]
        assert shares <= stake.shares, "took more than was staked"
        cost = stake.cost_micros * shares // stake.shares
        stake.shares, stake.cost_micros = stake.shares - shares, stake.cost_micros - cost
        if not stake.shares:
            del self.stakes[key]
        return cost

    def balances(self) -> dict[str, int]:
        held = {CASH: self.cash_micros}
        for asset, position in self.positions.items():
            held[asset] = position.units
        for key, stake in self.stakes.items():
            held[key] = stake.shares
        return {asset: amount for asset, amount in held.items() if amount}
