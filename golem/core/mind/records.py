"""What a Golem writes down as it goes: episodes, trials that wait for their outcome, and playbook revisions."""

from dataclasses import dataclass, field

from golem.core.calendar import iso, to_the_minute
from golem.core.mind.daimon import Pad
from golem.core.money import dollars
from golem.core.trading.book import Book
from golem.core.trading.declarations import Exits, Value


@dataclass(slots=True)
class Episode:
    number: int
    tick: int
    time_s: int
    kind: str  # "observation", "action", "regime_shift" or "replicant_report"
    text: str
    regime: str
    features: list[float]
    surprise: float
    pad: Pad
    intent: str | None = None  # "buy" or "sell"
    wanted_usd: float = 0.0
    factor: float = 1.0  # what rules and mood made of the size
    # What the entry as the strategy asked for it came to, taken or not, and what it would have a candle later.
    net_pnl: float | None = None
    late_pnl: float | None = None
    regret: float = 0.0
    replay_count: int = 0

    @property
    def summary(self) -> str:
        result = "" if self.net_pnl is None else f" At full size it came to {dollars(self.net_pnl)}."
        return f"{to_the_minute(iso(self.time_s))}, {self.regime}: {self.text}{result}"


@dataclass(slots=True)
class Opening:
    """A fork in the road, kept until enough candles have closed to play out each way from it."""

    number: int
    row: int
    hold: int  # the candles that it may last
    memory: str  # the strategy's declared state
    values: dict[str, Value]  # the parameters that were in force
    owners_values: dict[str, Value]
    exits: Exits
    book: Book
    acting: list[str]
    spread: float  # how far a typical trade moves, as a share of its size
    entry_share: float
    wanted_micros: int = 0  # of the entry. With none, this is the start of a stretch that tries parameters
    declared: dict[str, float] = field(default_factory=dict)
    verdict: float = 1.0
    episode: int = 0
    probes: list[tuple[str, int | float]] = field(default_factory=list)  # parameter values to try for the miner


@dataclass(slots=True)
class Sample:
    """One outcome for the miner. It is never evidence: a rule is tried only on what comes after it."""

    number: int
    time_s: int
    close: float
    features: list[float]
    gain: float  # per dollar, in deviations of one candle: of taking the entry, or of the other parameter value
    declared: dict[str, float] = field(default_factory=dict)
    episode: int = 0
    can_grow: bool = False  # the cash and the cage had room for a larger entry
    parameter: tuple[str, int | float] | None = None


@dataclass(slots=True)
class Keepsake:
    number: int
    kind: str  # "episode" or "turn"
    strength: float  # an episode's arousal, or how far the mood turned
    tick: int
    time_s: int
    text: str


@dataclass(slots=True)
class Birthright:
    """What a Golem was born with: the words of each entry, by its id."""

    number: int
    rules: dict[str, str]
    notes: dict[str, str]


@dataclass(slots=True)
class Revision:
    """A change to what acts. Each list holds (id, sentence)."""

    number: int
    tick: int
    time_s: int
    reason: str
    added: list[tuple[str, str]]
    removed: list[tuple[str, str]]
    acting: list[tuple[str, str]]
