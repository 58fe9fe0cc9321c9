"""One dream's journal. Each step adds to it, and only integration and return let anything out of it."""

from dataclasses import dataclass, field

from golem.core.mind.entries import Proposal
from golem.core.mind.ladder import VALIDATED


@dataclass(slots=True)
class Residue:
    """An open thread of the waking day."""

    thread_id: str
    description: str
    emotional_charge: float
    source_tick: int
    features: list[float]
    episode: int | None = None
    resolved_in_dream: bool = False


@dataclass(slots=True)
class Replay:
    """A replayed entry's result, split by cause, in dollars."""

    episode: int
    market: float
    costs: float
    rules: float
    stress: str | None = None
    stressed: float | None = None
    better: str | None = None  # the counterfactual that would have gained most
    regret: float = 0.0


@dataclass(slots=True)
class Rehearsal:
    id: str
    tier: int
    category: str
    description: str
    impact_severity: float  # the loss as a share of the capital
    response_confidence: float  # the share of the undefended loss that the stops avoided
    is_gap: bool


@dataclass(slots=True)
class Fragment:
    id: str
    content: str
    t: float  # how well it would have done on the past
    promoted_to_staging: bool = False


@dataclass(slots=True)
class Dream:
    number: int
    tick: int
    time_s: int
    trigger: str
    urgency: float
    tier: str
    budget_micros: int
    shares: tuple[float, float, float]  # of the budget: NREM, REM, integration
    price: float  # when it began
    sells: int  # the lineage's by then
    spent_micros: int = 0
    done: list[str] = field(default_factory=list)  # the steps that have finished
    residue: list[Residue] = field(default_factory=list)
    links: list[str] = field(default_factory=list)  # a model's loose associations
    batch_size: int = 0
    batch: list[int] = field(default_factory=list)
    replays: list[Replay] = field(default_factory=list)
    threats_due: int = 0
    rehearsals: list[Rehearsal] = field(default_factory=list)
    ideas: list[Proposal] = field(default_factory=list)
    hypotheses: dict[str, float] = field(default_factory=dict)  # the ln E of each rule that it staged, by id
    fragments: list[Fragment] = field(default_factory=list)
    story: str = ""
    narrative: str = ""  # a model's
    voice: str = ""  # the Persona's, on waking
    interrupted: str | None = None

    @property
    def quality(self) -> float:
        """It moves as the trials of its hypotheses settle."""
        replayed = len(self.batch) / self.batch_size if self.batch_size else 0.0
        rehearsed = min(1.0, len(self.rehearsals) / self.threats_due) if self.threats_due else float("rem" in self.done)
        borne_out = [max(0.0, min(1.0, log_e / VALIDATED)) for log_e in self.hypotheses.values()]
        return 0.3 * replayed + 0.3 * rehearsed + (0.4 * sum(borne_out) / len(borne_out) if borne_out else 0.0)
