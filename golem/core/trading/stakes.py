"""Money that is put to work: cash lent, and liquidity provided over a range of prices.

A tick here is Uniswap's for a pool whose first token is the coin, so that a higher tick is a higher price.
"""

from dataclasses import dataclass
from math import log, sqrt
from typing import Final, Literal, TypeAlias

from golem.core.money import CASH, MICROS, UNITS, exact, worth_micros

LENT: Final = f"a{CASH}"  # the ledger's asset for a deposit, counted in shares that do not grow
POOLED: Final = "LP"  # and for a range, counted in Uniswap's liquidity
RAY: Final = 10**27  # the scale of a lending index
TICK_SPACINGS: Final = {100: 1, 500: 10, 3_000: 60, 10_000: 200}  # by fee tier, in parts per million
_TICK: Final = log(1.0001)
_MICROS_A_UNIT: Final = MICROS / UNITS


@dataclass(frozen=True, slots=True)
class Range:
    lower_tick: int
    upper_tick: int
    fee_ppm: int

    @property
    def low(self) -> float:
        return price_at(self.lower_tick)

    @property
    def high(self) -> float:
        return price_at(self.upper_tick)

    def amounts(self, liquidity: float, price: float) -> tuple[float, float]:
        """The micros and the units that so much liquidity comes to at a price."""
        low, high = 1.0001 ** (self.lower_tick / 2), 1.0001 ** (self.upper_tick / 2)
        root = min(high, max(low, sqrt(price * _MICROS_A_UNIT)))
        return liquidity * (root - low), liquidity * (1 / root - 1 / high)

    def liquidity_for(self, micros: int, units: int, price: float) -> int:
        """The most that these amounts can provide. Whichever is in excess is left over."""
        micros_each, units_each = self.amounts(1.0, price)
        return int(min(held / each for held, each in ((micros, micros_each), (units, units_each)) if each > 0))

    def coin_share(self, price: float) -> float:
        """The part of a position's worth that is in the coin."""
        micros, units = self.amounts(1.0, price)
        coins = units * price * _MICROS_A_UNIT
        return coins / (coins + micros)


def price_at(tick: float) -> float:
    return float(1.0001**tick / _MICROS_A_UNIT)


def tick_at(price: float) -> float:
    return log(price * _MICROS_A_UNIT) / _TICK


def range_around(price: float, width: float, fee_ppm: int) -> Range:
    """From `width` below the price to `width` above it, widened to the ticks that the pool allows."""
    spacing = TICK_SPACINGS[fee_ppm]
    lower, upper = tick_at(price * (1 - width)) // spacing, -(-tick_at(price * (1 + width)) // spacing)
    return Range(int(lower) * spacing, int(upper) * spacing, fee_ppm)


@dataclass(frozen=True, slots=True)
class Earnings:
    """What a venue says that a stake has earned by now."""

    index: int = 0  # of a deposit: the micros that a share is worth, in rays
    micros: int = 0  # of a range: the fees that wait in it
    units: int = 0


@dataclass(slots=True)
class Deposit:
    shares: int
    cost_micros: int
    opened_s: int
    index: int
    regime: str = ""
    kind: Literal["deposit"] = "deposit"

    def value_micros(self, price: float) -> int:
        return self.shares * self.index // RAY


@dataclass(slots=True)
class Liquidity:
    shares: int
    cost_micros: int
    opened_s: int
    range: Range
    token_id: int
    entry_price: int
    entry_micros: int  # what went in
    entry_units: int
    fee_micros: int = 0  # earned, and not yet collected
    fee_units: int = 0
    regime: str = ""
    kind: Literal["liquidity"] = "liquidity"

    def principal_micros(self, price: float) -> int:
        micros, units = self.range.amounts(self.shares, price)
        return int(micros + units * price * _MICROS_A_UNIT)

    def earned_micros(self, price: float) -> int:
        return self.fee_micros + worth_micros(self.fee_units, exact(price))

    def value_micros(self, price: float) -> int:
        return self.principal_micros(price) + self.earned_micros(price)

    def impermanent_loss(self, price: float) -> float:
        """How far it has fallen behind keeping what went in, as a fraction. Its fees are not counted."""
        kept = self.entry_micros + worth_micros(self.entry_units, exact(price))
        return max(0.0, 1 - self.principal_micros(price) / kept) if kept else 0.0


Stake: TypeAlias = Deposit | Liquidity
