"""A lineage in a plain loop: the same steps as under Temporal, with no server and nothing stored."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field

from golem.assembly.planning import Plan
from golem.assembly.wiring import open_market, wire
from golem.core.death.testament import Testament
from golem.core.errors import BadInput
from golem.core.events.event import Envelope
from golem.core.mind.genome import Genome
from golem.core.mind.grimoire import Grimoire
from golem.core.mind.model import Model
from golem.core.mind.seeding import first_born
from golem.core.money import to_usd
from golem.core.payloads import Command
from golem.core.ports import Changes
from golem.core.results import Result, summarise
from golem.core.state import GolemState
from golem.core.steps import next_step, run_step
from golem.core.trading.ledger import Entry
from golem.core.trading.positions import Trade
from golem.core.trading.stakes import LENT, POOLED
from golem.core.windows import Windows
from golem.lab.equity import Mark, equity_curve
from golem.lab.stake_marks import Worth, at_closes, worth_of
from golem.strategies.watchdog import Watch, supervise
from golem.venues.memory import MemoryWallets


@dataclass(slots=True)
class MemoryJournal:
    """One Golem's records. It has no owner to hear from, and no rival to guard against."""

    events: list[Envelope] = field(default_factory=list)
    entries: list[Entry] = field(default_factory=list)
    closed: list[Trade] = field(default_factory=list)
    testament: Testament | None = None
    successor: tuple[GolemState, Windows] | None = None
    grimoire: Grimoire = field(default_factory=Grimoire)
    genome: Genome | None = None

    def commit(self, state: GolemState, windows: Windows, changes: Changes) -> None:
        self.grimoire = windows.grimoire
        self.grimoire.mark_saved()
        self.events += changes.events
        self.entries += changes.entries
        self.closed += changes.trades
        self.testament = changes.testament or self.testament
        self.genome = changes.genome or self.genome
        self.successor = changes.successor

    def is_killed(self) -> bool:
        return False

    def inbox(self) -> Sequence[Command]:
        return ()

    def trades(self) -> Sequence[Trade]:
        return self.closed


@dataclass(frozen=True, slots=True)
class Backtest:
    result: Result
    trades: list[Trade]
    states: list[GolemState]
    journals: list[MemoryJournal]  # one for each generation
    plan: Plan
    worths: list[Worth] | None = None  # at each candle's close, if it ever had a stake

    @property
    def entries(self) -> list[Entry]:
        return [entry for journal in self.journals for entry in journal.entries]

    def marks(self) -> list[Mark]:
        """One for each of the plan's candles."""
        charter, candles = self.plan.charter, self.plan.candles
        candle_s, capital = charter.market.candle_s, to_usd(charter.capital_micros)
        if self.worths is None:
            return equity_curve(self.entries, candles, candle_s)
        pairs = zip(candles, self.worths, strict=True)
        return [Mark(candle.time_s + candle_s, worth.equity, worth.equity / capital) for candle, worth in pairs]


def backtest(plan: Plan, *, mindful: bool = True, model: Model | None = None) -> Backtest:
    """With `mindful` off it neither thinks nor ages, and is several times faster. Stops and limits stay."""
    if not plan.charter.market.is_replay:
        raise BadInput("A backtest needs candles that end. Use --data or --market synthetic, or golem run.")
    return supervise(lambda watch: _live_out(plan, watch, mindful, model))


def _live_out(plan: Plan, watch: Watch, mindful: bool, model: Model | None) -> Backtest:
    charter, wallets = plan.charter, MemoryWallets()
    market = open_market(charter, plan.candles, plan.history)
    states: list[GolemState] = []
    journals: list[MemoryJournal] = []
    born: tuple[GolemState, Windows] | None = first_born(charter, plan.root_secret, plan.genome)
    noted: dict[int, Worth] = {}
    may_stake = charter.market.history is not None
    started = time.perf_counter()
    while born:
        journal = MemoryJournal()
        life = wire(charter, *born, market, wallets, journal, watch, model)
        life.mindful, life.resumable = mindful, False
        while step := next_step(life):
            run_step(life, step)
            if may_stake:
                noted[life.state.estate.now_s] = worth_of(life.state.estate)
        life.save_strategy()
        life.commit()
        states.append(life.state)
        journals.append(journal)
        born = journal.successor
    loop_s = time.perf_counter() - started
    entries = [entry for journal in journals for entry in journal.entries]
    trades = [trade for journal in journals for trade in journal.closed]
    staked = may_stake and any(line.asset in (LENT, POOLED) for entry in entries for line in entry.lines)
    worths = at_closes(noted, plan.candles, charter.market.candle_s, to_usd(charter.capital_micros)) if staked else None
    return Backtest(summarise(charter, states, entries, trades, loop_s), trades, states, journals, plan, worths)
