"""The night, and what a dream may cost in each phase of life."""

from typing import Final, NamedTuple

from golem.core.calendar import DAY_S, HOUR_S
from golem.core.mortality.vitality import Phase

NIGHT_START_S: Final = 2 * HOUR_S
NIGHT_S: Final = 4 * HOUR_S
CORE_MICROS: Final = 40_000
NIGHT_MICROS: Final = 2_000_000
MONTH_MICROS: Final = 15_000_000


class Manner(NamedTuple):
    threshold: float
    shares: tuple[float, float, float]  # NREM, REM, integration. Onset takes 10% and return 5%
    hardened_micros: int


MANNERS: Final = {
    Phase.THRIVING: Manner(0.8, (0.34, 0.30, 0.21), 500_000),
    Phase.STABLE: Manner(0.6, (0.30, 0.30, 0.25), 500_000),
    Phase.CONSERVATION: Manner(0.6, (0.25, 0.20, 0.40), 200_000),
    Phase.DECLINING: Manner(0.5, (0.20, 0.16, 0.49), 100_000),
}


def night_of(time_s: int) -> int:
    return (time_s - NIGHT_START_S) // DAY_S
