"""Letting new code trade some candles in memory, so that a slip in it is found before it halts a Golem."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Final

from golem.assembly.wiring import open_market, wire
from golem.core.calendar import FIRST_MONDAY_S, HOUR_S
from golem.core.candles import Candle
from golem.core.changes import Changes
from golem.core.charter import Charter, HistoryChoice, Mortality
from golem.core.errors import BadInput
from golem.core.payloads import Command
from golem.core.state import GolemState, founder
from golem.core.steps import next_step, run_step
from golem.core.trading.positions import Trade
from golem.core.windows import Windows
from golem.markets.pinning import pin
from golem.markets.synthetic import synthetic_candles
from golem.strategies.watchdog import Watch, supervise
from golem.venues.memory import MemoryWallets

CANDLES: Final = 1_000  # beyond those that it needs to warm up
_MADE_UP: Final = HistoryChoice(None, pool="made up", rates="made up", gas=None, pool_fee_ppm=500)


class _NoJournal:
    def commit(self, state: GolemState, windows: Windows, changes: Changes) -> None:
        pass

    def is_killed(self) -> bool:
        return False

    def inbox(self) -> Sequence[Command]:
        return ()

    def trades(self) -> Sequence[Trade]:
        return ()


def play(charter: Charter, candles: Sequence[Candle]) -> None:
    """On the first of a replay's candles. A live market has none at hand, and gets made-up ones.

    It is on paper whatever the lineage is on, and a stake earns what is made up for it.
    """
    count, candle_s = charter.strategy.history_candles + CANDLES, charter.market.candle_s
    played = candles[:count] or [  # hourly moves, which stay sane at any candle size
        candle._replace(time_s=FIRST_MONDAY_S + place * candle_s)
        for place, candle in enumerate(synthetic_candles(0, 0, count, HOUR_S))
    ]
    market = replace(charter.market, start_s=played[0].time_s, candles_sha256=pin(played), candles=len(played))
    market = replace(market, history=_MADE_UP if charter.strategy.uses or market.history or charter.chain else None)
    trial = replace(charter, market=market, credit_micros=0, mortality=Mortality(immortal=True, metered=False))
    trial = replace(trial, network="paper", chain=None)
    if failure := supervise(lambda watch: _failure(trial, played, watch)):
        raise BadInput(f"{charter.strategy.name} failed in a rehearsal, so nothing was changed.\n{failure}")


def _failure(charter: Charter, candles: Sequence[Candle], watch: Watch) -> str | None:
    state, candle_s = founder(charter, ""), charter.market.candle_s
    market = open_market(charter, candles)
    life = wire(charter, state, Windows.empty(candle_s), market, MemoryWallets(), _NoJournal(), watch)
    life.mindful = False
    while not state.estate.strategy.fault and (step := next_step(life)):
        run_step(life, step)
    life.commit()
    return state.estate.strategy.fault or state.provision.error
