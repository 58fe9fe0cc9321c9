"""What an owner lets a Golem do: one signed delegation for each action. It is stored, and holds no secret."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Final

from golem.core.calendar import DAY_S

LARGEST_CAP: Final = 2**120
MOST_SPARED: Final = 50  # each adds about 16,000 gas to closing a range


class Action(StrEnum):
    BUY = "buy"
    SELL = "sell"
    SUPPLY = "supply"
    WITHDRAW = "withdraw"
    MINT = "mint"
    DECREASE = "decrease"
    COLLECT = "collect"

    @property
    def is_entry(self) -> bool:
        return self in (Action.BUY, Action.SUPPLY, Action.MINT)


@dataclass(frozen=True, slots=True)
class Bounds:
    actions: tuple[Action, ...]
    cap_micros: int  # the most USDC that one call may spend
    cap_units: int  # and the most WETH, so a larger holding is sold in several calls
    swap_fee_ppm: int
    calls: int = 1_000  # for each action
    lasts_s: int = 90 * DAY_S
    spared: tuple[int, ...] = ()  # the token ids of the owner's own liquidity positions, which it may not decrease

    def __post_init__(self) -> None:
        if not self.actions or self.calls <= 0 or self.lasts_s <= 0:
            raise ValueError("a grant needs an action, a call and some time")
        if not all(0 <= cap <= LARGEST_CAP for cap in (self.cap_micros, self.cap_units)):
            raise ValueError("a cap is negative, or too large to mean anything")
        if len(self.spared) > MOST_SPARED:
            raise ValueError(f"a grant can spare {MOST_SPARED} positions at most")


@dataclass(frozen=True, slots=True)
class Caveat:
    enforcer: str
    terms: str  # hex, with no 0x


@dataclass(frozen=True, slots=True)
class Delegation:
    caveats: tuple[Caveat, ...]
    hash: str  # hex, with no 0x. The contracts know a delegation by it
    signature: str


@dataclass(frozen=True, slots=True)
class Grant:
    owner: str
    delegate: str
    bounds: Bounds
    expires_s: int  # the first second at which the chain refuses it
    salt: int
    delegations: dict[Action, Delegation] = field(repr=False)
