"""A founder with a head start. Earning a dream takes days and proving a rule weeks, which no seed has."""

from typing import Final

from golem.assembly.planning import Plan
from golem.assembly.wiring import open_market, wire
from golem.core.life import Life
from golem.core.mind.admission import new_entry
from golem.core.mind.dreams.urgency import LEAST_EPISODES
from golem.core.mind.entries import Proposal, Source
from golem.core.mind.episodes import remember
from golem.core.mind.ladder import PROMOTED, Evidence, Status
from golem.core.mind.rules import RAISE, VETO, Clause, Effect, Kind, rule_of
from golem.core.state import GolemState, founder
from golem.core.steps import next_step, run_step
from golem.core.trading.ledger import Entry
from golem.core.windows import Windows
from golem.lab.backtest import MemoryJournal
from golem.strategies.watchdog import Watch
from golem.venues.memory import MemoryWallets

_ALWAYS: Final = [Clause("hour_utc", "<", 24)]
PROVED: Final = (
    rule_of([Clause("hour_utc", ">", 16)], VETO),
    rule_of([Clause("hour_utc", "<", 9)], Effect(Kind.SCALE, factor=0.5)),
)
NEARLY_PROVED: Final = (
    rule_of([Clause("hour_utc", "<", 12)], VETO),
    rule_of(_ALWAYS, RAISE),
    rule_of(_ALWAYS, Effect(Kind.PARAMETER, name="slow", value=3)),
    rule_of(_ALWAYS, Effect(Kind.FORECAST, domain="price_direction", outcome="down", lag=1)),
)


def first_born(plan: Plan, schooled: bool) -> tuple[GolemState, Windows]:
    charter = plan.charter
    state, windows = founder(charter, plan.root_secret), Windows.empty(charter.market.candle_s)
    if schooled:
        life = _in_memory(plan, state, windows, MemoryWallets(), MemoryJournal())
        for _ in range(LEAST_EPISODES):
            remember(life, "observation", "Something happened at school.")
        for rule in (*PROVED, *NEARLY_PROVED):
            status = Status.PROMOTED if rule in PROVED else Status.VALIDATED
            entry = new_entry(life, Proposal(rule, Source.MINER), rule.id, status)
            entry.evidence, entry.confidence = Evidence.starting_at(PROMOTED - 0.001), 0.7
            entry.created_s = entry.updated_s = entry.confirmed_s = entry.staged_s = charter.market.start_s
            windows.grimoire.file(entry)
    return state, windows


def undisturbed(plan: Plan, schooled: bool) -> tuple[list[Entry], list[Windows]]:
    """The ledger, and what each generation ended with, when nothing is stored and nothing goes wrong."""
    born: tuple[GolemState, Windows] | None = first_born(plan, schooled)
    wallets, entries, generations = MemoryWallets(), [], []
    while born:
        life = _in_memory(plan, *born, wallets, journal := MemoryJournal())
        while step := next_step(life):
            run_step(life, step)
        life.commit()
        entries += journal.entries
        generations.append(life.windows)
        born = journal.successor
    return entries, generations


def _in_memory(plan: Plan, state: GolemState, windows: Windows, wallets: MemoryWallets, journal: MemoryJournal) -> Life:
    return wire(plan.charter, state, windows, open_market(plan.charter, plan.candles), wallets, journal, Watch())
