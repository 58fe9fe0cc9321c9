"""Vitality, and the five behavioural phases that it sets."""

from dataclasses import dataclass
from enum import IntEnum
from math import exp
from typing import Final

from golem.core.tiers import Tier

AGE_UNIT_S: Final = 40
FULL_AGE: Final = 200_000
RISE_MARGIN: Final = 0.05


class Phase(IntEnum):
    TERMINAL = 0
    DECLINING = 1
    CONSERVATION = 2
    STABLE = 3
    THRIVING = 4

    @property
    def label(self) -> str:
        return self._name_.lower()  # `name` is slow, and a worker asks on every tick


@dataclass(frozen=True, slots=True)
class Conduct:
    """What a phase allows. `opens` and `holds` bind only under strict mortality."""

    floor: float
    tier_ceiling: Tier
    interval_factor: int
    opens: bool
    holds: bool


CONDUCT: Final = {
    Phase.THRIVING: Conduct(0.7, Tier.T3, 1, opens=True, holds=True),
    Phase.STABLE: Conduct(0.5, Tier.T2, 1, opens=True, holds=True),
    Phase.CONSERVATION: Conduct(0.3, Tier.T1, 2, opens=False, holds=True),
    Phase.DECLINING: Conduct(0.1, Tier.T1, 2, opens=False, holds=True),
    Phase.TERMINAL: Conduct(float("-inf"), Tier.T0, 2, opens=False, holds=False),
}


def vitality(econ: float, fitness: float, age: float) -> float:
    youth = 1 - 0.3 * age / FULL_AGE
    return youth / (1 + exp(-10 * (econ - 0.3))) / (1 + exp(-8 * (fitness - 0.4))) if youth > 0 else 0.0


def phase_of(composite: float) -> Phase:
    for phase, conduct in CONDUCT.items():
        if composite >= conduct.floor:
            return phase
    raise ValueError(f"vitality is {composite}")


def next_phase(current: Phase, composite: float) -> Phase:
    """A fall counts at once. A rise has to clear the bar by a margin, or noise would flap the phase."""
    reached = phase_of(composite)
    return reached if reached <= current else max(current, phase_of(composite - RISE_MARGIN))
