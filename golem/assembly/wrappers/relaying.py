"""A market in front of another, which changes only how it is observed."""

from collections.abc import Sequence
from typing import Generic, TypeVar

from golem.core.candles import Candle
from golem.core.ports import Market

_Behind = TypeVar("_Behind", bound=Market)


class RelayedMarket(Generic[_Behind]):
    def __init__(self, market: _Behind) -> None:
        self._market = market

    def history(self, through_s: int, count: int) -> Sequence[Candle]:
        return self._market.history(through_s, count)

    def clock_s(self, last_seen_s: int) -> int:
        return self._market.clock_s(last_seen_s)

    def step_s(self, wanted_s: int) -> int:
        return self._market.step_s(wanted_s)
