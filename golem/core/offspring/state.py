"""What a Golem remembers of its offspring. None of it passes to a successor."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Final

from golem.core.trading.book import Book
from golem.core.trading.cage.state import Cage
from golem.core.trading.declarations import Exits, Value
from golem.core.trading.performance import Moments

# What their costs are metered as.
PHAGES: Final = "phages"
REPLICANTS: Final = "replicants"


class Finding(StrEnum):
    CONFIRMED = "confirmed"
    FALSIFIED = "falsified"
    INCONCLUSIVE = "inconclusive"


@dataclass(slots=True)
class Phage:
    number: int
    entry_id: str
    hypothesis: str
    born_s: int
    born_tick: int
    row: int  # the next of the tape that it will read
    cost_micros: int  # its whole budget, until it ends
    wins: int = 0
    losses: int = 0
    finding: Finding | None = None
    confidence: tuple[float, float] | None = None  # the entry's, before and after, if it moved


class Ending(StrEnum):
    HAYFLICK_LIMIT = "hayflick_limit"
    PARENT_DIED = "parent_died"
    PARENT_RELOADED = "parent_reloaded"
    FAULT = "fault"
    FELL_BEHIND = "fell_behind"
    CLADE_FULL = "clade_full"


class Advice(StrEnum):
    ADOPT = "adopt"
    PARTIAL_ADOPT = "partial_adopt"
    DISCARD = "discard"


@dataclass(frozen=True, slots=True)
class Mutation:
    """Another value for one parameter, or with no value another template."""

    name: str
    value: int | float | None = None

    @property
    def kind(self) -> str:
        return "mental_model_swap" if self.value is None else "parameter_tweak"

    @property
    def words(self) -> str:
        return f"the template {self.name}" if self.value is None else f"{self.name} = {self.value:g}"


@dataclass(slots=True)
class Progress:
    """Returns are per candle. A lead is the replicant's less its parent's, where they differ."""

    ticks: int = 0
    own: Moments = field(default_factory=Moments)
    parent: Moments = field(default_factory=Moments)
    hold: Moments = field(default_factory=Moments)
    leads: dict[str, Moments] = field(default_factory=dict)  # by trend
    ending: Ending | None = None
    fault: str = ""


@dataclass(slots=True)
class Arm:
    """One strategy on one paper book."""

    values: dict[str, Value]
    memory: str | None
    exits: Exits
    book: Book
    cage: Cage
    day_open_usd: float
    buys: list[tuple[int, bool]] = field(default_factory=list)
    keep_units: int | None = None


@dataclass(slots=True)
class Run:
    """All that a replicant is. It holds no wallet, secret or port, so it can neither trade nor spawn."""

    number: int
    mutation: Mutation
    row: int  # the last of its parent's tape that it has lived through
    last_candle_s: int
    control: Arm  # its parent's strategy
    variant: Arm | None = None  # made from the control by its first stride
    progress: Progress = field(default_factory=Progress)


@dataclass(frozen=True, slots=True)
class Report:
    sharpe: float | None
    parent_sharpe: float | None
    buy_and_hold_sharpe: float | None
    advice: Advice
    regime: str | None  # the trend that it has most samples of
    samples: int
    low_confidence: bool


@dataclass(slots=True)
class Replicant:
    number: int
    mutation: Mutation
    born_s: int
    code: str | None  # the hash of the strategy file that it is a copy of
    cost_micros: int  # its whole budget, until it ends
    progress: Progress = field(default_factory=Progress)
    run: Run | None = None  # here if it runs inside its parent's tick
    report: Report | None = None
    insights: list[str] = field(default_factory=list)  # the ids of the entries that it led to


@dataclass(slots=True)
class Brood:
    """The lists hold the living, and the newest of the dead."""

    phages: list[Phage] = field(default_factory=list)
    replicants: list[Replicant] = field(default_factory=list)
    findings: dict[Finding, int] = field(default_factory=dict)
    advice: dict[Advice, int] = field(default_factory=dict)
    tried: dict[str, int] = field(default_factory=dict)  # how often each mutation has been spawned
    faulty: list[str] = field(default_factory=list)  # mutations that raised or hung
    testing: bool = False  # whether any phage lives: every tick asks
    unread_reports: int = 0

    @property
    def running(self) -> list[Replicant]:
        return [each for each in self.replicants if each.report is None]
