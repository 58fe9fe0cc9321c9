"""Everything a Golem has to remember between two steps. It is never served: a snapshot is (see snapshot/)."""

from dataclasses import dataclass, field, replace

from golem.core.chain.state import ChainState
from golem.core.charter import Charter
from golem.core.clade.kin import Kin
from golem.core.counters import Counters
from golem.core.death.record import Death
from golem.core.heartbeat.escalation import ALL_CLEAR, Escalation
from golem.core.heartbeat.machine import Beat
from golem.core.heartbeat.probes.probe import Firing
from golem.core.heartbeat.senses import Senses
from golem.core.mind.state import Mind
from golem.core.mortality.chance import secret_of
from golem.core.mortality.costs import DailySpend, Meter
from golem.core.mortality.credit import Credit
from golem.core.mortality.fitness import Fitness
from golem.core.mortality.vitality import Phase
from golem.core.offspring.state import Brood
from golem.core.payloads import Stage
from golem.core.reputation.record import Record
from golem.core.trading.book import Book
from golem.core.trading.cage.state import Cage
from golem.core.trading.declarations import Exits, Schedule, Value
from golem.core.trading.intents import Buy, Intent
from golem.core.trading.performance import Performance


@dataclass(slots=True)
class Identity:
    golem_id: str
    generation: int
    born_s: int
    root_secret: str = field(repr=False)
    secret: str = field(default="", repr=False)
    registry_id: int | None = None


@dataclass(slots=True)
class Provision:
    done: int = 0  # steps finished; it counts down again as they are undone
    failures: int = 0  # of the step at hand
    error: str | None = None  # set once a step has failed for good


@dataclass(slots=True)
class Heartbeat:
    beat: Beat = Beat.IDLE
    tick: int = 0
    interval_s: int = 0
    last_tick_s: int | None = None
    next_tick_s: int = 0
    steered: bool = False
    firings: list[Firing] = field(default_factory=list)
    escalation: Escalation = ALL_CLEAR
    thought: str = ""
    cost_micros: int = 0
    duration_ms: float | None = None
    ticks_by_tier: list[int] = field(default_factory=lambda: [0, 0, 0, 0])
    firings_by_probe: dict[str, int] = field(default_factory=dict)


@dataclass(slots=True)
class Vitality:
    composite: float = 1.0
    phase: Phase = Phase.THRIVING
    previous_phase: Phase | None = None
    phase_since_tick: int = 0
    econ: float = 1.0
    fitness: Fitness = field(default_factory=Fitness)
    lived_s: int = 0
    billed_through_s: int = 0
    hazard_exposure: float = 0.0  # the odds of having survived the rolls so far are e to the minus this
    last_roll: float | None = None
    spared_from: list[str] = field(default_factory=list)  # the deaths that an immortal would have died


@dataclass(slots=True)
class StrategyState:
    values: dict[str, Value]
    memory: str | None = None  # what the strategy declared, as its host saved it
    exits: Exits = field(default_factory=Exits)
    schedule: Schedule | None = None
    schedule_warned: bool = False
    target_exposure: float | None = None
    missed_exit: Intent | None = None
    missed_buy: Buy | None = None
    fault: str | None = None
    adjusted: dict[str, int | float] = field(default_factory=dict)  # by rules, in place of the owner's values
    revision: int = 0  # counts the owner's changes to its values and its code

    @property
    def in_force(self) -> dict[str, Value]:
        return self.values | self.adjusted


@dataclass(slots=True)
class Mandate:
    """What the owner has said since the founding."""

    risk_scale: float = 1.0
    buying: bool = True
    paused: bool = False
    paused_by_limit: bool = False  # and not by the owner


@dataclass(slots=True)
class Estate:
    """What belongs to the lineage rather than to one Golem, and so passes to a successor whole."""

    strategy: StrategyState
    cage: Cage
    now_s: int
    price: float | None = None
    priced_s: int = 0  # when that price was seen, and checked against the stops
    last_candle_s: int | None = None
    feed_stale: bool = False
    feed_trouble: str | None = None
    wallet: str | None = None
    book: Book = field(default_factory=Book)
    performance: Performance = field(default_factory=Performance)
    senses: Senses = field(default_factory=Senses)
    mandate: Mandate = field(default_factory=Mandate)
    daily: DailySpend = field(default_factory=DailySpend)
    grants: list[tuple[int, int]] = field(default_factory=list)  # (time, micros) of the last 30 days' births
    record: Record = field(default_factory=Record)
    chain: ChainState | None = None


@dataclass(slots=True)
class GolemState:
    identity: Identity
    estate: Estate
    stage: Stage = Stage.PROVISIONING
    transitions: int = 0
    stage_since_s: int = 0
    stage_since_tick: int = 0
    seq: int = 0  # of the last event
    orders_placed: int = 0
    opening_profit_micros: int = 0  # the lineage's, when this Golem took over
    provision: Provision = field(default_factory=Provision)
    heartbeat: Heartbeat = field(default_factory=Heartbeat)
    vitality: Vitality = field(default_factory=Vitality)
    credit: Credit = field(default_factory=Credit)
    meter: Meter = field(default_factory=Meter)
    death: Death | None = None
    mind: Mind = field(default_factory=Mind)
    brood: Brood = field(default_factory=Brood)
    kin: Kin = field(default_factory=Kin)
    counters: Counters = field(default_factory=Counters)
    pending_s: int = 0  # how long the step at hand has waited for a transaction

    def draw_secret(self) -> None:
        self.identity.secret = secret_of(self.identity.root_secret, self.identity.generation)


def golem_id_of(name: str, generation: int) -> str:
    return f"{name}-g{generation}"


def newborn(name: str, generation: int, root_secret: str, estate: Estate) -> GolemState:
    identity = Identity(golem_id_of(name, generation), generation, estate.now_s, root_secret)
    return GolemState(identity, estate, stage_since_s=estate.now_s, opening_profit_micros=profit_micros(estate))


def founder(charter: Charter, root_secret: str) -> GolemState:
    strategy = StrategyState(dict(charter.strategy.values))
    return newborn(
        charter.name, 0, root_secret, Estate(strategy, Cage(replace(charter.limits)), charter.market.start_s)
    )


def nav_micros(estate: Estate) -> int:
    return estate.book.nav_micros(estate.price or 0.0)


def profit_micros(estate: Estate) -> int:
    return nav_micros(estate) - estate.book.net_deposits_micros
