"""What a strategy may ask for. An intent is a wish: the cage has the last word, and a venue moves the money."""

from dataclasses import dataclass
from typing import Final, Literal, TypeAlias

from golem.core import bounds
from golem.core.trading.declarations import store_as
from golem.core.trading.stakes import TICK_SPACINGS

REBALANCE_BAND: Final = 0.01  # of the capital; closer to its target than this, a rebalance would only pay fees


def _check_fraction(owner: str, fraction: float) -> None:
    if not 0 <= fraction <= 1:
        raise ValueError(f"{owner} takes a fraction from 0 to 1, not {fraction!r}")


def _check_size(owner: str, entry: "Buy | Supply | OpenRange") -> None:
    store_as(float, entry, "usd", "fraction")
    _check_fraction(owner, entry.fraction)
    if entry.usd is not None and not 0 <= entry.usd <= bounds.AMOUNT_USD:
        raise ValueError(f"{owner} takes 0 to {bounds.AMOUNT_USD:,} dollars, not {entry.usd!r}")


@dataclass(frozen=True, slots=True, kw_only=True)
class Buy:
    """Spend `usd` dollars, or else `fraction` of the free cash. The fee comes out of that amount."""

    usd: float | None = None
    fraction: float = 1.0
    scheduled: bool = False  # part of a savings plan: no stop-loss, and no loss limit holds it back
    reason: str = "signal"
    asset: str | None = None  # None is the market's own
    kind: Literal["buy"] = "buy"

    def __post_init__(self) -> None:
        _check_size("Buy", self)


@dataclass(frozen=True, slots=True, kw_only=True)
class Sell:
    """Sell `fraction` of what is held."""

    fraction: float = 1.0
    reason: str = "signal"
    kind: Literal["sell"] = "sell"

    def __post_init__(self) -> None:
        store_as(float, self, "fraction")
        _check_fraction("Sell", self.fraction)


@dataclass(frozen=True, slots=True)
class TargetExposure:
    """Buy or sell until `fraction` of the capital is in the asset."""

    fraction: float
    reason: str = "rebalance"
    kind: Literal["target_exposure"] = "target_exposure"

    def __post_init__(self) -> None:
        store_as(float, self, "fraction")
        _check_fraction("TargetExposure", self.fraction)


@dataclass(frozen=True, slots=True)
class Alert:
    """Tell the owner something, and trade nothing."""

    reason: str
    kind: Literal["alert"] = "alert"


@dataclass(frozen=True, slots=True, kw_only=True)
class Supply:
    """Lend `usd` dollars, or else `fraction` of the free cash."""

    usd: float | None = None
    fraction: float = 1.0
    reason: str = "signal"
    kind: Literal["supply"] = "supply"

    def __post_init__(self) -> None:
        _check_size("Supply", self)


@dataclass(frozen=True, slots=True, kw_only=True)
class Withdraw:
    """Take back `fraction` of what is lent, with its interest."""

    fraction: float = 1.0
    reason: str = "signal"
    kind: Literal["withdraw"] = "withdraw"

    def __post_init__(self) -> None:
        store_as(float, self, "fraction")
        _check_fraction("Withdraw", self.fraction)


@dataclass(frozen=True, slots=True, kw_only=True)
class OpenRange:
    """Provide liquidity from `width` below the price to `width` above it. A range that is open is moved there.

    It takes `usd` dollars, or else `fraction` of the free cash, the coins held and that open range together.
    """

    width: float = 0.10
    fee_tier: int = 500
    usd: float | None = None
    fraction: float = 1.0
    reason: str = "signal"
    kind: Literal["open_range"] = "open_range"

    def __post_init__(self) -> None:
        _check_size("OpenRange", self)
        store_as(float, self, "width")
        if not 0.001 <= self.width <= 0.95:
            raise ValueError(f"OpenRange takes a width from 0.001 to 0.95, not {self.width!r}")
        if self.fee_tier not in TICK_SPACINGS:
            raise ValueError(f"OpenRange takes a fee_tier of 100, 500, 3000 or 10000, not {self.fee_tier!r}")
        store_as(int, self, "fee_tier")


@dataclass(frozen=True, slots=True, kw_only=True)
class CloseRange:
    """Take the liquidity out, with its fees, and sell the coins that come back."""

    reason: str = "signal"
    kind: Literal["close_range"] = "close_range"


Intent: TypeAlias = Buy | Sell | TargetExposure | Alert | Supply | Withdraw | OpenRange | CloseRange
