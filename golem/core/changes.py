"""What a step gathers for its next commit."""

from dataclasses import dataclass, field

from golem.core.bardo import BardoManifest
from golem.core.charter import Charter
from golem.core.clade.mail import Letter
from golem.core.death.testament import Testament
from golem.core.events.event import Envelope
from golem.core.mind.genome import Genome
from golem.core.offspring.state import Run
from golem.core.reputation.record import Testimony
from golem.core.state import GolemState
from golem.core.trading.ledger import Entry
from golem.core.trading.orders import OpenOrder
from golem.core.trading.positions import Trade
from golem.core.windows import Windows


@dataclass(frozen=True, slots=True)
class Answer:
    request_id: str
    accepted: bool
    text: str


@dataclass(slots=True)
class Changes:
    """What has happened since the last commit. It is stored with the state, or not at all."""

    events: list[Envelope] = field(default_factory=list)
    entries: list[Entry] = field(default_factory=list)
    trades: list[Trade] = field(default_factory=list)
    orders: dict[str, OpenOrder] = field(default_factory=dict)
    answers: list[Answer] = field(default_factory=list)
    opens_exposure: bool = False
    testament: Testament | None = None
    genome: Genome | None = None
    manifest: BardoManifest | None = None
    successor: tuple[GolemState, Windows] | None = None
    charter: Charter | None = None  # after a reload
    spawned: list[Run] = field(default_factory=list)  # replicants, for the nursery
    stopped: list[int] = field(default_factory=list)  # the numbers of those that leave it
    letters: list[tuple[int, Letter]] = field(default_factory=list)  # numbered, for the outbox
    read_mail: bool = False
    testimony: list[Testimony] = field(default_factory=list)  # on siblings' entries, for their reputations
