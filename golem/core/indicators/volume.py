"""Whether volume comes with rising prices or with falling ones."""

from collections import deque
from dataclasses import dataclass, field

from golem.core.candles import Candle
from golem.core.indicators.base import Line
from golem.core.money import UNITS, exact


@dataclass(slots=True)
class OBV(Line):
    """On-balance volume. It counts from the first candle seen, so only its changes mean anything."""

    period: int = field(default=1, init=False)
    last_close: float | None = field(default=None, init=False)

    def update(self, candle: Candle) -> None:
        last, self.last_close, self.prior = self.last_close, candle.close, self.value
        self.value += candle.volume * (1 if last is None else (candle.close > last) - (candle.close < last))


@dataclass(slots=True)
class MFI(Line):
    """The money flow index, from 0 to 100. Prices are summed exactly, so rounding never makes a rise or a fall."""

    period: int = 14
    last_price: int | None = field(default=None, init=False)
    flows: deque[int] = field(default_factory=deque, init=False)  # negative where the price fell
    rising: int = field(default=0, init=False)
    total: int = field(default=0, init=False)

    @property
    def warmup(self) -> int:
        return self.period + 1

    def update(self, candle: Candle) -> None:
        price = exact(candle.high) + exact(candle.low) + exact(candle.close)
        last, self.last_price = self.last_price, price
        if last is None:
            return
        self.flows.append(newest := ((price > last) - (price < last)) * (price * exact(candle.volume) // UNITS))
        oldest = self.flows.popleft() if len(self.flows) > self.period else 0
        self.rising += max(newest, 0) - max(oldest, 0)
        self.total += abs(newest) - abs(oldest)
        self.prior, self.value = self.value, 100 * self.rising / self.total if self.total else 0.0
