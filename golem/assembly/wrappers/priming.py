"""Keeping a live market's new candles from a strategy until the past ones that it needs are in hand."""

from collections.abc import Callable, Sequence
from itertools import pairwise

from golem.assembly.wrappers.relaying import RelayedMarket
from golem.core.calendar import iso
from golem.core.candles import Candle
from golem.core.charter import Charter
from golem.core.conditions import Observation
from golem.markets.live import FeedUnavailable, LiveMarket


class PrimedMarket(RelayedMarket[LiveMarket]):
    """A strategy that was loaded cold reads its history with its next candle, and would halt if that failed.

    Fetching it here turns the failure into an outage: the candles wait, and stops go on. Whatever is missing for
    good is said once.
    """

    def __init__(self, market: LiveMarket, charter: Charter, candles_wanted: Callable[[], int]) -> None:
        super().__init__(market)
        self._candle_s = charter.market.candle_s
        self._warmup = charter.strategy.history_candles
        self._candles_wanted = candles_wanted
        self._reported: object = ()

    def observe(self, after_s: int | None) -> Observation:
        seen = self._market.observe(after_s)
        if not seen.candles:
            return seen
        wanted, found = self._warmup, len(seen.candles)
        if after_s is not None:
            wanted = self._candles_wanted()
            try:
                found = len(self._market.history(after_s, wanted)) if wanted else 0
            except FeedUnavailable as failure:
                seen.candles, seen.outage = (), seen.outage or str(failure)
                return seen
        if self._reported != after_s:  # guard pulses see the same candles until a tick takes them
            self._reported, seen.gaps = after_s, self._gaps(after_s, seen.candles, wanted, found)
        return seen

    def _gaps(self, after_s: int | None, candles: Sequence[Candle], wanted: int, found: int) -> list[str]:
        said = []
        if found < wanted:
            said.append(f"The feed has only {found:,} of the {wanted:,} past candles that the strategy can use.")
        if after_s is not None:
            times_s = [after_s, *(candle.time_s for candle in candles)]
            holes = [(one + self._candle_s, later) for one, later in pairwise(times_s) if later - one > self._candle_s]
            if missing := sum((end_s - start_s) // self._candle_s for start_s, end_s in holes):
                span = f"between {iso(holes[0][0])} and {iso(holes[-1][1])}"
                said.append(f"The feed lacks {missing:,} candle{'s' * (missing > 1)} {span}. Nothing is filled in.")
        return said
