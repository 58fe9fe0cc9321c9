"""What a report is drawn from. A backtest and a stored lineage both come down to this."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Final

from golem.core.candles import Candle
from golem.core.charter import Charter
from golem.core.events.event import Envelope
from golem.core.events.living import ClocksRead
from golem.core.events.trading import CommandAnswered
from golem.core.results import Result
from golem.core.state import GolemState
from golem.core.trading.ledger import Entry
from golem.core.trading.positions import Trade
from golem.lab.backtest import Backtest

EVENT_TYPES: Final = (ClocksRead.type, CommandAnswered.type)


@dataclass(frozen=True, slots=True)
class History:
    charter: Charter
    result: Result
    states: Sequence[GolemState]
    events: Sequence[Sequence[Envelope]]  # for each generation, those of EVENT_TYPES
    entries: Sequence[Entry]
    trades: Sequence[Trade]
    candles: Sequence[Candle]  # all of a replay's, read or not; of a live market, those that could be fetched

    @property
    def end_s(self) -> int:
        return self.states[-1].estate.now_s

    @property
    def has_ended(self) -> bool:
        return self.result.generations[-1].lifecycle == "dead"

    @property
    def commands(self) -> list[tuple[int, CommandAnswered]]:
        found = (each for life in self.events for each in life)
        return [(each.time_s, each.event) for each in found if isinstance(each.event, CommandAnswered)]


def history_of(tested: Backtest) -> History:
    events = [[each for each in journal.events if each.event.type in EVENT_TYPES] for journal in tested.journals]
    plan = tested.plan
    return History(plan.charter, tested.result, tested.states, events, tested.entries, tested.trades, plan.candles)
