"""Noting the candles that a live market gives, so that the next commit stores them."""

from collections.abc import Callable, Sequence

from golem.assembly.wrappers.relaying import RelayedMarket
from golem.core.candles import Candle
from golem.core.conditions import Observation
from golem.core.ports import Market


class WitnessedMarket(RelayedMarket[Market]):
    def __init__(self, market: Market, note: Callable[[Sequence[Candle], int], None], candle_s: int) -> None:
        super().__init__(market)
        self._note, self._candle_s = note, candle_s

    def observe(self, after_s: int | None) -> Observation | None:
        if (seen := self._market.observe(after_s)) and seen.candles:
            self._note(seen.candles, self._candle_s)
        return seen
