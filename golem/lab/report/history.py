"""What a report is drawn from. A backtest and a stored lineage both come down to this."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Final, TypeVar

from golem.core.candles import Candle
from golem.core.charter import Charter
from golem.core.events.event import Envelope, Event
from golem.core.events.living import ClocksRead
from golem.core.events.mind import Decided, DreamEnded, DreamInterrupted, MoodChanged
from golem.core.events.trading import CommandAnswered
from golem.core.results import Result
from golem.core.state import GolemState
from golem.core.trading.ledger import Entry
from golem.core.trading.positions import Trade
from golem.core.trading.stakes import Range
from golem.lab.backtest import Backtest
from golem.lab.equity import Mark
from golem.lab.lessons import MOVE_TYPES, RuleLife, rules_of
from golem.markets.chain_history import ChainHistory

_KINDS: Final = (ClocksRead, CommandAnswered, Decided, DreamEnded, DreamInterrupted, MoodChanged)
EVENT_TYPES: Final = (*(kind.type for kind in _KINDS), *MOVE_TYPES)
_E = TypeVar("_E", bound=Event)


@dataclass(frozen=True, slots=True)
class History:
    charter: Charter
    result: Result
    states: Sequence[GolemState]
    events: Sequence[Sequence[Envelope]]  # for each generation, those of EVENT_TYPES
    entries: Sequence[Entry]
    trades: Sequence[Trade]
    candles: Sequence[Candle]  # all of a replay's, read or not; of a live market, those that it saw
    rules: Sequence[RuleLife] | None = None  # None if learning was off
    yields: ChainHistory | None = None  # the pool, rates and gas that go with a replay's candles
    ranges: Mapping[str | None, Range] = field(default_factory=dict)  # by order id
    marks: Sequence[Mark] | None = None  # a backtest's own, where it had stakes: the ledger only approximates them
    undone: frozenset[int] = frozenset()  # the numbers of the entries that a reorg took back

    @property
    def end_s(self) -> int:
        return self.states[-1].estate.now_s

    @property
    def has_ended(self) -> bool:
        return self.result.generations[-1].lifecycle == "dead"

    @property
    def commands(self) -> list[tuple[int, CommandAnswered]]:
        return self.told(CommandAnswered)

    @property
    def vetoes(self) -> list[tuple[int, list[str]]]:
        """The time of each entry that rules stopped, and their ids."""
        fired = (
            (time_s, [rule.id for rule in decided.rules if rule.standing == "acted" and not rule.factor])
            for time_s, decided in self.told(Decided)
        )
        return [(time_s, ids) for time_s, ids in fired if ids]

    def told(self, kind: type[_E]) -> list[tuple[int, _E]]:
        return [(each.time_s, each.event) for life in self.events for each in life if isinstance(each.event, kind)]


def history_of(tested: Backtest) -> History:
    events = [[each for each in journal.events if each.event.type in EVENT_TYPES] for journal in tested.journals]
    plan, rules = tested.plan, rules_of(tested)
    told = plan.charter, tested.result, tested.states, events, tested.entries, tested.trades, plan.candles
    return History(*told, rules, plan.history, marks=tested.marks() if tested.worths else None)
