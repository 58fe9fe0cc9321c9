"""The twenty milestones, and the levels at which the measured ones are earned."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Final


class Category(StrEnum):
    ENTRY = "entry"
    TIME = "time"
    CAPITAL = "capital"
    BEHAVIOUR = "behaviour"
    ECOSYSTEM = "ecosystem"


@dataclass(frozen=True, slots=True)
class Milestone:
    id: str
    category: Category
    points: int
    title: str


MILESTONES: Final = (
    Milestone("registered", Category.ENTRY, 10, "Registered"),
    Milestone("first_deposit", Category.ENTRY, 30, "First deposit"),
    Milestone("clean_30_days", Category.ENTRY, 60, "30 days with no cage violation"),
    Milestone("active_30_days", Category.TIME, 20, "Active for 30 days"),
    Milestone("active_90_days", Category.TIME, 40, "Active for 90 days"),
    Milestone("active_180_days", Category.TIME, 60, "Active for 180 days"),
    Milestone("active_365_days", Category.TIME, 80, "Active for 365 days"),
    Milestone("managed_1k", Category.CAPITAL, 25, "$1,000 managed"),
    Milestone("managed_10k", Category.CAPITAL, 50, "$10,000 managed"),
    Milestone("managed_50k", Category.CAPITAL, 75, "$50,000 managed"),
    Milestone("managed_100k", Category.CAPITAL, 100, "$100,000 managed"),
    Milestone("profitable_exit", Category.BEHAVIOUR, 25, "A profitable exit"),
    Milestone("five_profitable_exits", Category.BEHAVIOUR, 60, "Five profitable exits"),
    Milestone("clean_90_days", Category.BEHAVIOUR, 80, "90 days with no cage violation"),
    Milestone("top_sharpe", Category.BEHAVIOUR, 100, "Top tenth by Sharpe ratio"),
    Milestone("three_profitable_months", Category.BEHAVIOUR, 100, "Three profitable months running"),
    Milestone("clade_entry", Category.ECOSYSTEM, 25, "First entry shared with its clade"),
    Milestone("lethe_entry", Category.ECOSYSTEM, 20, "First entry shared with Lethe"),
    Milestone("ten_adopted", Category.ECOSYSTEM, 20, "Ten entries adopted by siblings"),
    Milestone("bloodstain", Category.ECOSYSTEM, 20, "A bloodstain left"),
)

# Each measure's rungs, lowest first.
ACTIVE_DAYS: Final = tuple((days, f"active_{days}_days") for days in (30, 90, 180, 365))
CLEAN_DAYS: Final = ((30, "clean_30_days"), (90, "clean_90_days"))
MANAGED_USD: Final = tuple((1_000 * thousands, f"managed_{thousands}k") for thousands in (1, 10, 50, 100))
PROFITABLE_EXITS: Final = ((1, "profitable_exit"), (5, "five_profitable_exits"))
PROFITABLE_MONTHS: Final = ((3, "three_profitable_months"),)
ADOPTIONS: Final = 10
