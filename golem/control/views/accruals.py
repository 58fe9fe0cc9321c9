"""What a stake was worth in the past.

The ledger says what a share had earned whenever some were bought or given up, and the book says so for the present.
Between two such moments the earnings are spread evenly. A range's own cash and coins follow from the price.
"""

from bisect import bisect_right
from collections.abc import Mapping
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Final, NamedTuple

from golem.core.money import CASH, MICROS, UNITS
from golem.core.state import Estate
from golem.core.trading.stakes import LENT, POOLED, RAY, Deposit, Range

FEWEST_SHARES: Final = 100_000  # of a deposit: fewer are rounded too much to tell what one is worth


class _Earned(NamedTuple):
    """By one share. Of a deposit, this is all that it is worth."""

    time_s: int
    micros: float
    units: float


@dataclass(slots=True)
class _Accrual:
    range: Range | None = None
    known: list[_Earned] = field(default_factory=list)
    present: _Earned | None = None

    def note(self, time_s: int, micros: float, units: float) -> None:
        """What one share was dealt for. A range's fees are what is left once its coins have told the price."""
        if span := self.range:
            low, high = 1.0001 ** (span.lower_tick / 2), 1.0001 ** (span.upper_tick / 2)
            root = max(low, 1 / (units + 1 / high))
            micros, units = micros - (root - low), units - (1 / root - 1 / high)
        self.known.append(_Earned(max([time_s, *(last.time_s for last in self.known[-1:])]), micros, units))

    def usd(self, shares: int, time_s: int, price: float) -> float:
        if not (shares and (self.known or self.present)):
            return 0.0
        micros, units = self._earned(time_s)
        held_micros, held_units = self.range.amounts(1.0, price) if self.range else (0.0, 0.0)
        return shares * ((micros + held_micros) / MICROS + (units + held_units) / UNITS * price)

    def _earned(self, time_s: int) -> tuple[float, float]:
        place = bisect_right(self.known, time_s, key=attrgetter("time_s"))
        near = self.known[max(0, place - 1) : place + 1]
        if place == len(self.known) and (present := self.present) and not (near and near[0].time_s > present.time_s):
            near.append(present)
        first, last = near[0], near[-1]
        part = min(1.0, (time_s - first.time_s) / (last.time_s - first.time_s)) if last.time_s > first.time_s else 0.0
        return first.micros + part * (last.micros - first.micros), first.units + part * (last.units - first.units)


class Staked(NamedTuple):
    """The shares held after one ledger entry."""

    lent: int
    pooled: int
    deposit: _Accrual
    pool: _Accrual

    def usd(self, time_s: int, price: float) -> float:
        return self.deposit.usd(self.lent, time_s, price) + self.pool.usd(self.pooled, time_s, price)


def nothing_staked() -> Staked:
    return Staked(0, 0, _Accrual(), _Accrual())


def staked_after(held: Staked, time_s: int, moved: Mapping[str, int], is_owners: bool, span: Range | None) -> Staked:
    """`moved` is what an entry did to the capital. Call it for every entry before asking what any was worth."""
    lent, pooled = moved.get(LENT, 0), moved.get(POOLED, 0)
    if not (lent or pooled):
        return held
    pool = _Accrual(span) if span and not held.pooled else held.pool
    if not is_owners and (pooled or abs(lent) >= FEWEST_SHARES or not held.deposit.known):
        shares = pooled or lent
        (pool if pooled else held.deposit).note(time_s, -moved.get(CASH, 0) / shares, -coins_in(moved) / shares)
    return Staked(held.lent + lent, held.pooled + pooled, held.deposit, pool)


def note_present(held: Staked, estate: Estate) -> None:
    """`held` has to be as of this book's last entry."""
    for stake in estate.book.stakes.values():
        if isinstance(stake, Deposit):
            accrual, earned = held.deposit, _Earned(estate.now_s, stake.index / RAY, 0.0)
        else:
            accrual = held.pool
            earned = _Earned(estate.now_s, stake.fee_micros / stake.shares, stake.fee_units / stake.shares)
        if accrual.present is None or accrual.present.time_s <= earned.time_s:
            accrual.present = earned


def coins_in(moved: Mapping[str, int]) -> int:
    return sum(amount for asset, amount in moved.items() if asset not in (CASH, LENT, POOLED))
