"""What a life needs from the world. The backtest, the worker and the tests plug in their own."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from golem.core.candles import Candle
from golem.core.chain.news import Balances, Standing, TxNews
from golem.core.changes import Answer as Answer
from golem.core.changes import Changes as Changes
from golem.core.charter import StrategyChoice
from golem.core.clade.mail import Quarantine
from golem.core.conditions import Conditions, Observation
from golem.core.death.testament import Testament
from golem.core.heartbeat.probes.probe import Firing
from golem.core.heartbeat.regime import Regime
from golem.core.mind.model import Model
from golem.core.mind.retrieval import Index
from golem.core.offspring.state import Progress
from golem.core.payloads import Command
from golem.core.state import GolemState
from golem.core.tiers import Tier
from golem.core.trading.book import Book
from golem.core.trading.declarations import Exits, Schedule, Value
from golem.core.trading.intents import Intent
from golem.core.trading.manner import ON_CHAIN, ON_PAPER, Manner
from golem.core.trading.orders import Order, Report, Transfer
from golem.core.trading.positions import Trade
from golem.core.trading.stakes import Earnings, Stake
from golem.core.windows import Windows


class Market(Protocol):
    def observe(self, after_s: int | None) -> Observation | None:
        """The present, with the candles that opened after `after_s`. None once the data has ended."""

    def history(self, through_s: int, count: int) -> Sequence[Candle]:
        """The last `count` candles that opened by `through_s`."""

    def clock_s(self, last_seen_s: int) -> int:
        """The time now. A replay's clock stands still between observations."""

    def step_s(self, wanted_s: int) -> int:
        """How soon the market can be seen again. A replay moves a candle at a time, whatever is wanted."""


class Venue(Protocol):
    """Every call may be repeated without harm, and any may raise VenueUnavailable, done or not."""

    def open_wallet(self) -> str: ...

    def set_approval(self, approved: bool) -> None:
        """Grant or revoke the right to trade. Without it, every order is refused."""

    def register(self, golem_id: str) -> int | None:
        """Enter a Golem in the identity registry, if there is one."""

    def deregister(self, golem_id: str) -> None: ...

    def transfer(self, transfer: Transfer) -> None: ...

    def submit(self, order: Order) -> Report: ...

    def lookup(self, order_id: str) -> Report | None: ...

    def cancel(self, order_id: str) -> Report:
        """Stop an order. If the venue has never seen it, it will refuse that id from now on."""

    def balances(self) -> dict[str, int]: ...


class Yields(Protocol):
    """Where stakes earn. Without it, a strategy can neither lend nor provide liquidity."""

    def earnings(self, stake: Stake, now_s: int) -> Earnings:
        """May raise VenueUnavailable."""


class Chain(Protocol):
    """What a venue on a chain knows besides its orders. Any call may raise VenueUnavailable."""

    def news(self, after: int) -> Sequence[TxNews]:
        """Push its transactions along, and tell what has become of them since the item with that number."""

    def holdings(self, token_id: int | None, at_once: bool) -> Balances | None:
        """With the liquidity of that range. None while a transaction of its key is unconfirmed, and, unless
        `at_once`, if it has only just looked."""

    def bears_out(self, asset: str, amount: int, token_id: int | None, blocks: range) -> bool:
        """Whether logs show that others' transactions moved that much in these blocks: in, or out if negative."""

    def standing(self, held_units: int) -> Standing:
        """`held_units` are the coins that it may have to sell."""

    def hand_back(self, token_id: int | None, keep_gas: bool) -> None:
        """Give the owner whatever a key of the lineage's own still holds. Raises StillPending until it has."""


@dataclass(frozen=True, slots=True)
class Thought:
    text: str
    cost_micros: int
    real: bool = False  # whether the cost was the owner's money, and not only metered


class Reasoner(Protocol):
    """Its calls may raise ReasonerUnavailable."""

    @property
    def prices_micros(self) -> Mapping[Tier, int]:
        """The most that a tick's review can cost at each tier."""

    def review_tick(self, tier: Tier, firings: Sequence[Firing], regime: Regime) -> Thought: ...

    def review_life(self, draft: Testament, budget_tier: str, budget_micros: int) -> Thought: ...


@dataclass(frozen=True, slots=True)
class Carried:
    """What new code starts with. The lists name declared state."""

    exits: Exits
    kept: list[str]
    dropped: list[str]
    initial: list[str]
    candles: int  # past ones that it warmed up on


class Fork(Protocol):
    """A copy of the strategy as it once was, for a shadow trial. Nothing that it does reaches the real one."""

    def twin(self, values: Mapping[str, Value] | None) -> "Fork":
        """Another copy, as this one stands. With `values` it takes them, and warms its indicators up again."""

    def decide(self, candle: Candle, price: float, book: Book, conditions: Conditions | None) -> Sequence[Intent]: ...

    def moved_exits(self) -> Exits | None: ...

    def features(self) -> dict[str, float]: ...


class StrategyHost(Protocol):
    """Runs the owner's code. Whatever that code does wrong comes out as StrategyFault."""

    def decide(self, candle: Candle, price: float, book: Book, conditions: Conditions | None) -> Sequence[Intent]: ...

    def retune(self, values: Mapping[str, Value], through_s: int | None) -> None:
        """Take new parameter values, and warm the indicators up again on past candles."""

    def reload(
        self,
        choice: StrategyChoice,
        values: Mapping[str, Value],
        saved: str | None,
        through_s: int | None,
        check: Callable[[Exits], None],
    ) -> Carried:
        """Run other code from now on, with what fits it of `saved`. If it or `check` raises, nothing has changed."""

    def exits(self, values: Mapping[str, Value], through_s: int | None = None) -> Exits:
        """The exits that the strategy declares at these values. With `through_s`, its indicators are warm by then."""

    def exits_follow_state(self) -> bool:
        """Whether working out its exits may read what it remembers."""

    def moved_exits(self) -> Exits | None:
        """Its exits after the last candle, if it works them out as it goes. Never raises."""

    def save(self) -> str: ...

    def schedule(self) -> Schedule | None:
        """As of the last save or signal. Never raises."""

    def features(self) -> dict[str, float]:
        """As of the last signal. Never raises."""

    def fork(self, saved: str, values: Mapping[str, Value], through_s: int) -> Fork: ...

    def offshoot(
        self, label: str, template: str | None, saved: str | None, values: Mapping[str, Value], through_s: int
    ) -> "StrategyHost":
        """A fork for a replicant, of this strategy or of a template. A hang is held against its `label` alone."""

    def forks_cheaply(self) -> bool:
        """False for a strategy that builds a data frame on every candle. Never raises."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Reload(Command):
    """A reload as the inbox hands it over: with the code that its argument is the hash of."""

    choice: StrategyChoice


class Journal(Protocol):
    def commit(self, state: GolemState, windows: Windows, changes: Changes) -> None:
        """One transaction. Raises StaleVersion if another came first, and LineageKilled if the changes
        open exposure or record a successor after a kill."""

    def is_killed(self) -> bool: ...

    def inbox(self) -> Sequence[Command]:
        """The owner's unanswered commands, oldest first. Those that end the lineage are never left out."""

    def trades(self) -> Sequence[Trade]:
        """The committed round trips that this Golem closed."""


class Nursery(Protocol):
    """Where replicants run apart from their parent."""

    def has_room(self) -> bool: ...

    def progress(self) -> dict[int, Progress]:
        """Of this Golem's replicants, by number. One that found no place is missing."""


@dataclass(frozen=True, slots=True)
class Ports:
    market: Market
    venue: Venue
    reasoner: Reasoner
    strategy: StrategyHost
    journal: Journal
    model: Model | None = None
    index: Index | None = None  # without one nothing is retrieved, and no trade differs offline
    clade: Quarantine | None = None  # without one it is sealed off
    nursery: Nursery | None = None  # without one, replicants run inside their parent's tick
    yields: Yields | None = None
    chain: Chain | None = None

    @property
    def manner(self) -> Manner:
        return ON_CHAIN if self.chain else ON_PAPER
