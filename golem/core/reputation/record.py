"""What a lineage's reputation rests on: its own record, and what others have seen of it."""

from dataclasses import dataclass, field
from typing import Final

WEEKLY_SHRINKAGE: Final = 0.95


@dataclass(slots=True)
class Belief:
    """A Beta distribution, from a flat prior."""

    alpha: float = 1.0
    beta: float = 1.0

    @property
    def mean(self) -> float:
        return self.alpha / (self.alpha + self.beta)

    def add(self, good: float, bad: float) -> None:
        self.alpha += good
        self.beta += bad

    def shrink(self) -> None:
        self.alpha, self.beta = max(1.0, WEEKLY_SHRINKAGE * self.alpha), max(1.0, WEEKLY_SHRINKAGE * self.beta)


@dataclass(frozen=True, slots=True)
class Witnessed:
    """What a Golem cannot see for itself. The ranking, the courier and its siblings each give their part."""

    top_tenth: bool = False
    reached_lethe: bool = False
    adopted: int = 0  # of its entries, by siblings
    confirmed: int = 0
    contradicted: int = 0

    def __add__(self, other: "Witnessed") -> "Witnessed":
        return Witnessed(
            self.top_tenth or other.top_tenth,
            self.reached_lethe or other.reached_lethe,
            self.adopted + other.adopted,
            self.confirmed + other.confirmed,
            self.contradicted + other.contradicted,
        )


UNWITNESSED: Final = Witnessed()


@dataclass(frozen=True, slots=True)
class Testimony:
    """One lineage's word on an entry that another shared."""

    author: str
    witness: str
    seen: Witnessed


@dataclass(slots=True)
class Record:
    """It passes to a successor whole. Its times are active ones: market time lived, less pauses and downtime."""

    earned: dict[str, int] = field(default_factory=dict)  # milestone ids, with the market time of each
    active_s: int = 0
    violated_at_s: int | None = None  # the active time of the last violation of the cage
    weeks: int = 0  # that trust has been told of
    week_violated: bool = False
    profitable_exits: int = 0
    profit_usd: float = 0.0  # at the last review
    month_ends_s: int = 0
    month_open: float | None = None  # growth as this month began; None if it began without the lineage
    profitable_months: int = 0  # running
    trading: Belief = field(default_factory=Belief)
    conduct: Belief = field(default_factory=Belief)
    sharing: Belief = field(default_factory=Belief)
    heard: tuple[int, int] = (0, 0)  # the confirmations and contradictions that `sharing` holds already
    told: tuple[int, str] = (0, "sandbox")  # the score and tier last announced

    @property
    def clean_s(self) -> int:
        return self.active_s - (self.violated_at_s or 0)
