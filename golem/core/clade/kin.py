"""What a Golem remembers of its clade, and what its courier knows of Styx."""

from dataclasses import dataclass, field
from typing import Final

from golem.core.clade.mail import Peer

_FAILURES_TO_DEGRADED: Final = 2  # one is usual while a stack starts
_FAILURES_TO_OFFLINE: Final = 3


@dataclass(slots=True)
class Dealings:
    """A lineage's. A successor goes on from them, so a death renews no allowance and repeats no letter."""

    letters: int = 0
    news_read: int = 0
    claims_read: int = 0
    shared: list[str] = field(default_factory=list)  # ids
    borrowed: list[str] = field(default_factory=list)  # ids. Each gets one try
    tried: list[tuple[int, str, bool]] = field(default_factory=list)  # time, author's lineage, whether a forecast
    heeded_s: list[int] = field(default_factory=list)  # the last day's alerts
    alerted_s: dict[str, int] = field(default_factory=dict)  # when it last sent each kind


@dataclass(slots=True)
class Kin:
    dealings: Dealings = field(default_factory=Dealings)
    synced_tick: int | None = None
    weather: str | None = None  # at the last tick
    alarmed: bool = False  # likewise
    unread_alerts: int = 0  # this tick's
    urgent_alerts: int = 0
    alerts_received: int = 0
    entries_received: int = 0
    unreported: dict[str, int] = field(default_factory=dict)  # entries by author, since the last sync
    adopted: int = 0
    refused: dict[str, int] = field(default_factory=dict)  # by reason
    threat: float = 0.0  # the strongest at the last sync
    moods: list[Peer] = field(default_factory=list)  # the peers whose mood it then caught
    caught_s: int | None = None


@dataclass(slots=True)
class Link:
    """A lineage's way to Styx, kept by the courier outside any step. Times are the wall clock's."""

    place: str = ""  # which Styx the cursors belong to
    entries_after: int = 0
    alerts_after: int = 0
    lethe_seen: list[str] = field(default_factory=list)
    arrivals: int = 0
    peers: list[Peer] = field(default_factory=list)
    pushed: int = 0
    synced_at: int | None = None
    uploaded_at: int | None = None
    legacies: dict[str, int] = field(default_factory=dict)  # when each of the latest Golems' arrived
    failures: int = 0  # in a row
    trouble: str | None = None
    refusal: str | None = None  # the last letter that Styx would not take, and why
    waiting: int = 0  # in the outbox; filled in when it is read

    @property
    def status(self) -> str | None:
        if self.failures >= _FAILURES_TO_DEGRADED:
            return "offline" if self.failures >= _FAILURES_TO_OFFLINE else "degraded"
        return "online" if self.synced_at or self.uploaded_at else None


def lineage_of(golem_id: str) -> str:
    return golem_id.rpartition("-g")[0] or golem_id
