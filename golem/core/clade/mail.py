"""What leaves by the outbox and arrives by the quarantine. A courier carries both, so no step waits on the network."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Final, Protocol, TypeAlias

from golem.core.charter import Charter
from golem.core.mind.daimon import NEUTRAL, Pad


@dataclass(frozen=True, slots=True)
class Origin:
    """Where something was learned. Every made-up market counts as one, and so does one coin on any exchange."""

    market: str
    candle_s: int
    strategy: str


def origin_of(charter: Charter) -> Origin:
    market = charter.market
    name = "synthetic" if market.kind.startswith("synthetic") else market.asset.upper()
    return Origin(name, market.candle_s, charter.strategy.name[:100])


@dataclass(frozen=True, slots=True)
class Claim:
    """An entry on its way. Nothing in one that has arrived is believed, or even known to be well formed."""

    id: str
    author: str
    type: str
    content: str
    confidence: float
    rule: dict[str, Any] | None = None
    origin: Origin | None = None
    layer: str = "clade"
    domain: str = "trading"
    regime: str = ""
    evidence_count: int = 0
    generation: int = 0
    pad: Pad = NEUTRAL
    is_bloodstain: bool = False
    threshold: float | None = None  # its author's, when it was sent


class AlertKind(StrEnum):
    REGIME = "regime"
    WARNING = "warning"
    DEATH = "death"


@dataclass(frozen=True, slots=True)
class Alert:
    id: str
    author: str
    kind: str
    market: str
    urgent: bool = False
    text: str = ""  # for whoever reads Styx. A Golem never does


@dataclass(frozen=True, slots=True)
class Beat:
    """Says that a Golem is there and how it feels, and asks for a sync."""

    status: str
    pleasure: float
    arousal: float
    regime: str


@dataclass(frozen=True, slots=True)
class Backup:
    """The courier reads the entries when it sends them, so a tick pays for one short row."""

    tick: int


@dataclass(frozen=True, slots=True)
class Legacy:
    """The death bundle, but for the testament and the genome, which the store has."""

    cause: str
    tick: int
    died_s: int
    regime: str
    warnings: list[Claim]
    withheld: tuple[str, ...] = ()  # the sentences of rules that the testament may name, and that may not be shared

    def shareable(self, lines: Iterable[str]) -> list[str]:
        return [line for line in lines if not any(sentence in line for sentence in self.withheld)]


@dataclass(frozen=True, slots=True)
class Peer:
    golem_id: str
    status: str
    pleasure: float
    arousal: float
    last_seen_s: int  # by the wall clock
    is_present: bool


@dataclass(frozen=True, slots=True)
class Scent:
    scent: str
    domain: str
    intensity: float


@dataclass(frozen=True, slots=True)
class Synced:
    peers: list[Peer]
    scents: list[Scent] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Reach:
    status: str  # "online", "degraded" or "offline"


Letter: TypeAlias = Claim | Alert | Beat | Backup | Legacy
Arrival: TypeAlias = Claim | Alert | Synced | Reach
KINDS: Final[dict[str, type[Letter | Arrival]]] = {
    kind.__name__: kind for kind in (Claim, Alert, Beat, Backup, Legacy, Synced, Reach)
}


class Quarantine(Protocol):
    def unread(self, news_after: int, claims_after: int) -> Sequence[tuple[int, Arrival]]:
        """Some of what has arrived, numbered. Claims come last, so that a flood of them delays no alert."""
