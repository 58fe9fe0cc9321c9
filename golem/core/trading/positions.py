"""What is held, lot by lot, and the round trips that selling it closes."""

from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from golem.core import bounds
from golem.core.money import UNITS, worth_micros
from golem.core.trading.orders import Fill, OpenOrder


@dataclass(slots=True)
class Lot:
    order_id: str
    time_s: int
    tick: int
    price: int
    units: int
    cost_micros: int  # fee included
    fee_micros: int
    scheduled: bool
    regime: str
    dust: bool = False  # too small to sell; it goes with the next sale that is large enough

    def absorb(self, other: "Lot") -> None:
        self.price = (self.price * self.units + other.price * other.units) // (self.units + other.units)
        self.units += other.units
        self.cost_micros += other.cost_micros
        self.fee_micros += other.fee_micros


@dataclass(frozen=True, slots=True)
class Trade:
    """A closed round trip: one lot, or part of one, bought and sold."""

    entry_s: int
    entry_price: int
    exit_s: int
    exit_price: int
    units: int
    fee_micros: int
    pnl_micros: int
    reason: str
    regime: str
    stake: str | None = None  # LENT or POOLED, where it was not the coin itself


@dataclass(slots=True)
class SpotPosition:
    """Coins of one asset. The totals are kept beside the lots because the guard reads them on every candle."""

    asset: str
    lots: list[Lot] = field(default_factory=list)
    units: int = 0
    dust_units: int = 0
    guarded_units: int = 0  # what the stops cover: neither scheduled buys nor dust
    entry_price: float = 0.0  # their mean
    peak_price: float = 0.0
    kind: Literal["spot"] = "spot"

    @property
    def is_open(self) -> bool:
        return self.units > self.dust_units

    def add(self, fill: Fill, source: OpenOrder, tick: int) -> None:
        fee_micros = fill.fee_micros + worth_micros(fill.fee_units, fill.price)
        units, cost = fill.units - fill.fee_units, fill.micros + fill.fee_micros
        order_id, scheduled = source.order.id, source.scheduled
        lot = Lot(order_id, fill.time_s, tick, fill.price, units, cost, fee_micros, scheduled, source.regime)
        if self.lots and self.lots[-1].order_id == order_id and not self.lots[-1].dust:
            self.lots[-1].absorb(lot)
        else:
            self.lots.append(lot)
        if len(self.lots) > bounds.OPEN_LOTS:
            self._merge_two_oldest_alike()
        self._total()

    def remove(self, fill: Fill, reason: str, guarded_first: bool) -> list[Trade]:
        """First in, first out. A stop's sale leaves scheduled lots for last, and so untouched."""
        trades = []
        units, proceeds, fee = fill.units, fill.micros, fill.fee_micros
        for lot in sorted(self.lots, key=lambda lot: guarded_first and lot.scheduled):
            if not units:
                break
            sold = min(units, lot.units)
            fetched, exit_fee = proceeds * sold // units, fee * sold // units
            cost, entry_fee = lot.cost_micros * sold // lot.units, lot.fee_micros * sold // lot.units
            fees, pnl = entry_fee + exit_fee, fetched - exit_fee - cost
            trades.append(Trade(lot.time_s, lot.price, fill.time_s, fill.price, sold, fees, pnl, reason, lot.regime))
            units, proceeds, fee = units - sold, proceeds - fetched, fee - exit_fee
            lot.units -= sold
            lot.cost_micros -= cost
            lot.fee_micros -= entry_fee
        assert not units, "sold more than was held"
        self.lots = [lot for lot in self.lots if lot.units]
        self._total()
        return trades

    def take(self, units: int, order_id: str | None) -> int:
        """Coins that leave without a sale, that order's first and then the newest. Returns what they had cost."""
        cost = 0
        for lot in sorted(self.lots, key=lambda lot: (lot.order_id != order_id, -lot.time_s)):
            taken = min(units, lot.units)
            cost += (part := lot.cost_micros * taken // lot.units)
            lot.fee_micros -= lot.fee_micros * taken // lot.units
            lot.cost_micros -= part
            lot.units -= taken
            units -= taken
        assert not units, "took more than was held"
        self.lots = [lot for lot in self.lots if lot.units]
        self._total()
        return cost

    def mark_dust(self, spare_scheduled: bool) -> None:
        for lot in self.lots:
            lot.dust = lot.dust or not (spare_scheduled and lot.scheduled)
        self._total()

    def _merge_two_oldest_alike(self) -> None:
        oldest: dict[tuple[bool, bool], Lot] = {}
        for index, lot in enumerate(self.lots):
            if (first := oldest.setdefault((lot.scheduled, lot.dust), lot)) is not lot:
                first.absorb(self.lots.pop(index))
                return

    def _total(self) -> None:
        self.units = self.dust_units = self.guarded_units = paid = 0
        for lot in self.lots:
            self.units += lot.units
            if lot.dust:
                self.dust_units += lot.units
            elif not lot.scheduled:
                self.guarded_units += lot.units
                paid += lot.price * lot.units
        if self.guarded_units:
            self.entry_price = paid / (self.guarded_units * UNITS)
            self.peak_price = max(self.peak_price, self.entry_price)
        else:
            self.entry_price = self.peak_price = 0.0


Position: TypeAlias = SpotPosition  # a union, tagged by `kind`
