"""An entry of the Grimoire: a rule or a line of prose, with where it came from and what it has proved."""

from dataclasses import dataclass, field
from enum import StrEnum
from math import inf
from typing import Final

from golem.core.calendar import DAY_S
from golem.core.mind.daimon import NEUTRAL, Pad
from golem.core.mind.ladder import Evidence, Status
from golem.core.mind.rules import Kind, Rule

CONFIDENCE_FLOOR: Final = 0.05
CONFIDENCE_CEILING: Final = 0.95
FADED: Final = 0.1
OWNER: Final = "owner"  # the provenance of a note that the owner stated


class EntryType(StrEnum):
    INSIGHT = "insight"
    HEURISTIC = "heuristic"
    WARNING = "warning"
    CAUSAL_LINK = "causal_link"
    STRATEGY_FRAGMENT = "strategy_fragment"


class Source(StrEnum):
    """Who thought of it. Loop 3 shares the ladder's places among these."""

    MINER = "miner"
    DREAM = "dream"
    MODEL = "model"
    CLADE = "clade"


class Word(StrEnum):
    """The owner's, on one rule."""

    APPROVED = "approved"
    DISABLED = "disabled"


PRIORS: Final = dict(zip(EntryType, (0.5, 0.6, 0.9, 0.7, 0.4), strict=True))
DECAY_CLASSES: Final = dict(zip(EntryType, ("tactical", "regime", "risk", "regime", "regime"), strict=True))
HALF_LIVES_S: Final = {
    "ephemeral": DAY_S,
    "tactical": 7 * DAY_S,
    "regime": 14 * DAY_S,
    "risk": 30 * DAY_S,
    "structural": inf,
}
STARTING_CONFIDENCE: Final = {"self": 0.3, "dream": 0.2, "liminal": 0.15, "replicant": 0.3, OWNER: CONFIDENCE_CEILING}


@dataclass(slots=True)
class Entry:
    number: int
    id: str
    type: EntryType
    content: str  # a rule's own sentence, or the prose
    rule: Rule | None
    status: Status
    confidence: float
    decay_class: str
    provenance: str
    source: Source
    source_golem: str
    generation: int
    created_s: int
    updated_s: int
    confirmed_s: int
    note: str = ""  # a model's reason for a rule. It is text, and decides nothing
    regime: str = ""
    features: list[float] = field(default_factory=list)  # of the candle on which it was made
    pad: Pad = NEUTRAL
    episode_ids: list[int] = field(default_factory=list)
    evidence: Evidence = field(default_factory=Evidence)
    confirmed: int = 0
    contradicted: int = 0
    attribution_usd: float = 0.0  # the sum of its trials while it acted
    staged_s: int = 0
    free_from: int = 0  # the first row of the tape on which its next trial may open
    is_guard: bool = False
    too_frequent: bool = False  # a guard that fires too often to be insurance does not act
    is_bloodstain: bool = False
    hand_overs: int = 0
    faded_passes: int = 0
    word: Word | None = None
    tested_tick: int | None = None  # when its last trial settled
    vouched: bool = False  # a phage has raised its confidence

    @property
    def domain(self) -> str:
        return (self.rule.effect.domain if self.rule else None) or "trading"

    @property
    def is_stated(self) -> bool:
        """By the owner, whose words stay in the lineage: no peer and no genome gets them."""
        return self.provenance == OWNER

    @property
    def is_proven_or_guard(self) -> bool:
        insures = self.is_guard and self.status.is_candidate and not self.too_frequent
        return insures or self.status is Status.PROMOTED

    def confidence_at(self, now_s: int) -> float:
        """Demurrage: what is not confirmed again fades."""
        half_life_s = HALF_LIVES_S[self.decay_class] * (3 if self.is_bloodstain else 1)
        fading: float = 0.5 ** (max(0, now_s - self.confirmed_s) / half_life_s)
        return max(CONFIDENCE_FLOOR, self.confidence * fading)


def type_of(rule: Rule) -> EntryType:
    if rule.effect.kind is Kind.FORECAST:
        return EntryType.CAUSAL_LINK if rule.effect.lag else EntryType.INSIGHT
    kinds = {Kind.VETO: EntryType.WARNING, Kind.PARAMETER: EntryType.STRATEGY_FRAGMENT}
    return kinds.get(rule.effect.kind, EntryType.HEURISTIC)


@dataclass(frozen=True, slots=True)
class Proposal:
    """An idea that has not been admitted. Without a rule it is prose."""

    rule: Rule | None
    source: Source
    provenance: str = "self"
    content: str = ""
    episode_ids: tuple[int, ...] = ()
    is_guard: bool = False
    type: EntryType = EntryType.INSIGHT  # of prose; a rule's follows from its effect

    @property
    def words(self) -> str:
        return self.rule.sentence if self.rule else self.content


def standing(entry: Entry, learning: str) -> str:
    """ "acted" if a rule may act, or else why not."""
    if entry.word is Word.DISABLED:
        return "disabled"
    if not entry.is_proven_or_guard:
        return "on trial"
    return "acted" if learning == "act" or entry.word is Word.APPROVED else "advice"
