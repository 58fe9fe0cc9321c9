"""What is known of a death while it happens, and afterwards."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Final

from golem.core.payloads import Step


class Cause(StrEnum):
    CREDIT_EXHAUSTION = "credit_exhaustion"
    EPISTEMIC_SENESCENCE = "epistemic_senescence"
    STOCHASTIC = "stochastic"
    OWNER_DESTROY = "owner_destroy"
    OWNER_KILL = "owner_kill"
    PROVISIONING_FAILED = "provisioning_failed"
    DATA_ENDED = "data_ended"

    @property
    def is_natural(self) -> bool:
        return self in (Cause.CREDIT_EXHAUSTION, Cause.EPISTEMIC_SENESCENCE, Cause.STOCHASTIC)


IN_WORDS: Final[dict[str, str]] = {
    Cause.CREDIT_EXHAUSTION: "its credit ran out",
    Cause.EPISTEMIC_SENESCENCE: "its forecasts stayed worse than chance",
    Cause.STOCHASTIC: "old age",
    Cause.OWNER_DESTROY: "its owner destroyed it",
    Cause.OWNER_KILL: "its owner killed it",
    Cause.PROVISIONING_FAILED: "it could not be set up",
    Cause.DATA_ENDED: "the candles ran out",
}


class Bequest(StrEnum):
    """What becomes of the positions."""

    CLOSE = "close"
    SUCCESSOR = "successor"
    OWNER = "owner"


@dataclass(frozen=True, slots=True)
class DeathBudget:
    tier: str
    settle_micros: int
    review_micros: int
    legacy_micros: int


@dataclass(frozen=True, slots=True)
class Leftover:
    """Something that settlement did not turn into cash. It is still the owner's."""

    what: str  # "position", "dust", "order", "transfer" or "wallet"
    asset: str
    size: str
    value_usd: float
    why: str
    requires_manual_close: bool


@dataclass(slots=True)
class Settlement:
    positions_total: int = 0
    positions_closed: int = 0
    positions_handed_over: int = 0
    opening_cash_micros: int = 0
    recovered_micros: int = 0
    rounds: int = 0  # spent waiting on the venue
    waited_s: float = 0.0
    leftovers: list[Leftover] = field(default_factory=list)

    @property
    def failed(self) -> list[Leftover]:
        return [leftover for leftover in self.leftovers if leftover.requires_manual_close]


@dataclass(slots=True)
class Death:
    cause: Cause
    tick: int
    time_s: int
    final_vitality: float
    detail: str = ""
    phase: Step = Step.ACCEPTANCE
    respawns: bool = False
    bequest: Bequest = Bequest.CLOSE
    killed: bool = False  # by the owner, perhaps after another cause came first
    budget: DeathBudget | None = None
    settlement: Settlement = field(default_factory=Settlement)
    testament_checksum: str | None = None
    refunded_micros: int = 0
    successor_id: str | None = None
