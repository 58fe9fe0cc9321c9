"""Walking forward: cutting the candles into spans, choosing on the past, and joining up what came after."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Final

from golem.core.calendar import iso
from golem.core.candles import Candle
from golem.core.charter import Charter
from golem.core.errors import BadInput
from golem.core.money import PPM
from golem.lab.tuning.findings import Stretch
from golem.lab.tuning.timing import timing_p_value
from golem.lab.tuning.trial import Outcome

SHORTEST_SPAN: Final = 5  # candles


def cut(candles: int, folds: int, holdout: float) -> tuple[int, ...]:
    """The edges of a first span that is only chosen on, one as long for each fold, and the holdout."""
    before = candles - round(candles * holdout)
    if min(before // (folds + 1), candles - before) < SHORTEST_SPAN:
        raise BadInput(
            f"Too little data: {candles:,} candles cannot make {folds} folds and a holdout. Give it a longer history."
        )
    return (*(before * span // (folds + 1) for span in range(folds + 2)), candles)


def merit(outcome: Outcome, spans: int, candles: int) -> tuple[bool, float]:
    """Over its first spans: whether it traded at all, and then its Sharpe ratio for one candle."""
    past = outcome.spans[:spans]
    mean = sum(span.log_return for span in past) / candles
    variance = sum(span.squares for span in past) / candles - mean * mean
    return (True, mean / math.sqrt(variance)) if variance > 0 else (False, 0.0)


def as_percent(log_return: float) -> float:
    return 100 * math.expm1(min(log_return, 700))


@dataclass(frozen=True, slots=True)
class Walk:
    """Spans are numbered from 0. The first is never scored, and the last is the holdout."""

    charter: Charter
    candles: Sequence[Candle]
    edges: tuple[int, ...]
    chosen: Sequence[Outcome]  # for each span, the trial that trades it. The first is that of the second
    untuned: Outcome

    def stretch(self, first: int, last: int) -> Stretch:
        spans, start, end = range(first, last + 1), self.edges[first], self.edges[last + 1]
        untuned = [self.untuned] * len(self.chosen)
        return Stretch(
            start=iso(self.candles[start].time_s),
            end=iso(self.candles[end - 1].time_s + self.charter.market.candle_s),
            candles=end - start,
            return_pct=as_percent(sum(self._net(self.chosen, span) for span in spans)),
            untuned_pct=None if self.untuned.fault else as_percent(sum(self._net(untuned, span) for span in spans)),
            buy_and_hold_pct=100 * (self.candles[end - 1].close / self.candles[start - 1].close - 1),
            trades=sum(self.chosen[span].spans[span].trades for span in spans),
            exposure_pct=100 * fmean(share for span in spans for share in self._shares(span)),
        )

    def p_value(self) -> float:
        shares = [share for span in range(1, len(self.chosen)) for share in self._shares(span)]
        # From open to open, since that is where a signal fills.
        prices = [*(candle.open for candle in self.candles[self.edges[1] :]), self.candles[-1].close]
        returns = [math.log(prices[place + 1] / prices[place]) for place in range(len(shares))]
        return timing_p_value(shares, returns, fmean(self._shares(0)))

    def _net(self, traders: Sequence[Outcome], span: int) -> float:
        """A span takes over its trial's position, and pays for the trade that this would take. It begins in cash."""
        held = traders[span - 1].spans[span - 1].closing_share if span > 1 else 0.0
        wanted = traders[span].spans[span - 1].closing_share
        cost = (self.charter.terms.fee_ppm + self.charter.terms.slippage_ppm) / PPM
        return traders[span].spans[span].log_return + math.log1p(-cost * abs(wanted - held))

    def _shares(self, span: int) -> list[float]:
        start, changes = self.edges[span], self.chosen[span].shares
        share = next((share for place, share in reversed(changes) if place < start), 0.0)
        by_place = dict(changes)
        return [share := by_place.get(place, share) for place in range(start, self.edges[span + 1])]
