"""The hypothesis ladder: a betting test, which stays valid however often it is looked at.

A rule stakes part of its wealth E on each trial. With no real edge it reaches 400 at most once in 400 tries.
"""

from dataclasses import dataclass
from enum import StrEnum
from math import exp, log
from typing import Final

VALIDATED: Final = log(20)
PROMOTED: Final = log(400)
REFUTING_FALL: Final = log(5)
DEMOTING_FALL: Final = log(20)
MOST_TRIALS: Final = 600
_STAKE: Final = 0.8
_SCALES: Final = 4


class Status(StrEnum):
    NOTED = "noted"  # prose, which is never tried and never acts
    WAITING = "waiting"  # admitted, and queueing for a place on the ladder
    QUARANTINED = "quarantined"  # it contradicts an active rule
    STAGED = "staged"
    VALIDATED = "validated"
    PROMOTED = "promoted"
    REFUTED = "refuted"
    EXPIRED = "expired"
    ARCHIVED = "archived"
    DELETED = "deleted"

    @property
    def is_candidate(self) -> bool:
        return self in _CANDIDATES

    @property
    def is_on_ladder(self) -> bool:
        return self in _ON_LADDER

    @property
    def has_ended(self) -> bool:
        return self in _ENDED


# Made once: looking a member up on its enum is slow.
_CANDIDATES: Final = frozenset((Status.STAGED, Status.VALIDATED))
_ON_LADDER: Final = _CANDIDATES | {Status.PROMOTED}
_ENDED: Final = frozenset((Status.REFUTED, Status.EXPIRED, Status.ARCHIVED, Status.DELETED))


@dataclass(slots=True)
class Evidence:
    """Wealth is kept as its logarithm."""

    log_e: float = 0.0
    start: float = 0.0
    peak: float = 0.0
    trials: int = 0
    gain: float = 0.0  # the trials' sum: dollars, or for a forecast hits less misses
    squares: float = 0.0  # of each trial's gain over its typical size, from which later trials take their scale

    @classmethod
    def starting_at(cls, log_e: float) -> "Evidence":
        return cls(log_e, log_e, log_e)

    @property
    def e(self) -> float:
        return exp(min(self.log_e, 700))

    def add(self, gain: float, scale: float, cut_at: float | None = None) -> float:
        """Settle one trial, whose `scale` was fixed before its outcome. Returns the step in the logarithm.

        `cut_at` is where the bet stood if it was called off early.
        """
        step = log(1 + _STAKE * max(-1.0, min(1.0, (gain if cut_at is None else cut_at) / (_SCALES * scale))))
        self.log_e += step
        self.peak = max(self.peak, self.log_e)
        self.trials += 1
        self.gain += gain
        return step


def rung_of(status: Status, evidence: Evidence) -> Status:
    """Where a rule belongs after a trial. A promoted one that comes back STAGED has been demoted."""
    if status is Status.PROMOTED:
        return Status.STAGED if evidence.log_e <= evidence.peak - DEMOTING_FALL else status
    if evidence.gain > 0 and evidence.log_e >= PROMOTED:
        return Status.PROMOTED
    if evidence.log_e <= evidence.start - REFUTING_FALL:
        return Status.REFUTED
    if evidence.trials >= MOST_TRIALS:
        return Status.EXPIRED
    return Status.VALIDATED if evidence.gain > 0 and evidence.log_e >= VALIDATED else status
