"""What a strategy may ask for. An intent is a wish: the cage has the last word, and a venue moves the money."""

from dataclasses import dataclass
from typing import Final, Literal, TypeAlias

from golem.core import bounds
from golem.core.trading.declarations import store_as

REBALANCE_BAND: Final = 0.01  # of the capital; closer to its target than this, a rebalance would only pay fees


def _check_fraction(owner: str, fraction: float) -> None:
    if not 0 <= fraction <= 1:
        raise ValueError(f"{owner} takes a fraction from 0 to 1, not {fraction!r}")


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
        store_as(float, self, "usd", "fraction")
        _check_fraction("Buy", self.fraction)
        if self.usd is not None and not 0 <= self.usd <= bounds.AMOUNT_USD:
            raise ValueError(f"Buy takes 0 to {bounds.AMOUNT_USD:,} dollars, not {self.usd!r}")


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


Intent: TypeAlias = Buy | Sell | TargetExposure | Alert
