"""What living costs: the prices, the running tallies, the daily cap and the funding that they call for."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Final

from golem.core.calendar import HOUR_S

COMPUTE_MICROS_PER_HOUR: Final = 7_000
INSURANCE_MICROS: Final = 10_000
INSURANCE_PERIOD_S: Final = 6 * HOUR_S
INSURANCE_MICROS_PER_HOUR: Final = INSURANCE_MICROS * HOUR_S / INSURANCE_PERIOD_S
BURN_SMOOTHING_S: Final = 6 * HOUR_S

FUNDED_DAYS: Final = 14
_DAILY_MICROS: Final = 168_000 + 40_000 + 2_000_000 + 20_000 + 50_000  # compute, insurance, thought, gas, data


def default_credit_micros(positions: int) -> int:
    return 11 * FUNDED_DAYS * _DAILY_MICROS // 10 + 300_000 + 20_000 * positions


def accumulating_capital_micros(order_micros: int, days_between_orders: int) -> int:
    return 11 * FUNDED_DAYS * order_micros // (10 * days_between_orders)


def upkeep_micros(start_s: int, end_s: int) -> tuple[int, int]:
    """Compute and insurance between two ages. Both count from birth, so rounding cannot build up."""
    compute = end_s * COMPUTE_MICROS_PER_HOUR // HOUR_S - start_s * COMPUTE_MICROS_PER_HOUR // HOUR_S
    return compute, (end_s // INSURANCE_PERIOD_S - start_s // INSURANCE_PERIOD_S) * INSURANCE_MICROS


@dataclass(slots=True)
class Meter:
    """One Golem's spending, in micros, by what it paid for."""

    spent: dict[str, int] = field(default_factory=dict)
    posted: dict[str, int] = field(default_factory=dict)
    posted_day: int = 0
    real: int = 0  # the part that was the owner's real money
    inference_per_hour: float = 0.0
    inference_smoothed: int = 0  # how much of the inference spent is already in that rate
    gas_real: int = 0  # the part of `real` that was gas

    def add(self, cost: str, micros: int) -> None:
        self.spent[cost] = self.spent.get(cost, 0) + micros

    @property
    def total(self) -> int:
        return sum(self.spent.values())


class CapState(StrEnum):
    NORMAL = "normal"
    WARNING = "warning"
    SOFT_CAP = "soft_cap"
    HARD_CAP = "hard_cap"


def cap_state(spent_micros: int, cap_micros: int) -> CapState:
    if 10 * spent_micros < 7 * cap_micros:
        return CapState.NORMAL
    if 10 * spent_micros < 9 * cap_micros:
        return CapState.WARNING
    return CapState.SOFT_CAP if spent_micros < cap_micros else CapState.HARD_CAP


@dataclass(slots=True)
class DailySpend:
    """What counts toward today's cap. It passes to a successor, or dying would reset the cap."""

    day: int = 0
    micros: int = 0
    state: CapState = CapState.NORMAL
