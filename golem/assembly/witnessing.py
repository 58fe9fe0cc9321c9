"""Noting the candles that a live market gives, so that the next commit stores them."""

from collections.abc import Callable, Sequence

from golem.core.candles import Candle
from golem.core.conditions import Observation
from golem.core.ports import Market


class WitnessedMarket:
    def __init__(self, market: Market, note: Callable[[Sequence[Candle], int], None], candle_s: int) -> None:
        self._market, self._note, self._candle_s = market, note, candle_s

    def observe(self, after_s: int | None) -> Observation | None:
        if (seen := self._market.observe(after_s)) and seen.candles:
            self._note(seen.candles, self._candle_s)
        return seen

    def history(self, through_s: int, count: int) -> Sequence[Candle]:
        return self._market.history(through_s, count)

    def clock_s(self, last_seen_s: int) -> int:
        return self._market.clock_s(last_seen_s)

    def step_s(self, wanted_s: int) -> int:
        return self._market.step_s(wanted_s)
