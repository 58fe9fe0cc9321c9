"""Whether there is a trend, and which way it runs."""

from dataclasses import dataclass, field

from golem.core.candles import Candle
from golem.core.indicators.base import Line
from golem.core.indicators.ranges import true_range


def _moves(candle: Candle, last_high: float, last_low: float) -> tuple[float, float]:
    """How far a candle reached above the last and below it. Only the larger counts."""
    up, down = candle.high - last_high, last_low - candle.low
    return up if up > max(down, 0) else 0.0, down if down > max(up, 0) else 0.0


@dataclass(slots=True)
class ADX(Line):
    """Wilder's strength of a trend, from 0 to 100. `plus_di` and `minus_di` give its direction."""

    period: int = 14
    plus_di: float = field(default=0.0, init=False)
    minus_di: float = field(default=0.0, init=False)
    last: Candle | None = field(default=None, init=False)
    seen: int = field(default=0, init=False)
    up: float = field(default=0.0, init=False)
    down: float = field(default=0.0, init=False)
    span: float = field(default=0.0, init=False)

    @property
    def warmup(self) -> int:
        return 2 * self.period

    def update(self, candle: Candle) -> None:
        last, self.last, self.prior = self.last, candle, self.value
        if last is None:
            return
        self.seen = min(self.seen + 1, 2 * self.period)
        kept = 1.0 if self.seen < self.period else 1 - 1 / self.period
        up, down = _moves(candle, last.high, last.low)
        self.up, self.down = self.up * kept + up, self.down * kept + down
        self.span = self.span * kept + true_range(candle, last.close)
        if self.span:
            self.plus_di, self.minus_di = 100 * self.up / self.span, 100 * self.down / self.span
        if self.seen >= self.period and (both := self.up + self.down):
            strength = 100 * abs(self.up - self.down) / both
            self.value = self.value * (kept if self.seen == 2 * self.period else 1.0) + strength / self.period


@dataclass(slots=True)
class SAR(Line):
    """Wilder's parabolic stop and reverse. It is below the price while `rising`, and above it otherwise."""

    period: int = field(default=2, init=False)
    acceleration: float = 0.02
    maximum: float = 0.2
    rising: bool = field(default=True, init=False)
    last: Candle | None = field(default=None, init=False)
    coming: float | None = field(default=None, init=False)  # the stop for the next candle
    extreme: float = field(default=0.0, init=False)
    factor: float = field(default=0.0, init=False)

    def __post_init__(self) -> None:
        if not 0 < self.acceleration <= self.maximum:
            raise ValueError(f"SAR needs 0 < acceleration <= maximum, not {self.acceleration!r} and {self.maximum!r}")

    def update(self, candle: Candle) -> None:
        last, self.last, self.prior = self.last, candle, self.value
        if last is None:
            return
        if (stop := self.coming) is None:
            self._set_out(candle, rising=not _moves(candle, last.high, last.low)[1])
            stop, last = last.low if self.rising else last.high, candle
        top, bottom = max(last.high, candle.high), min(last.low, candle.low)
        if candle.low <= stop if self.rising else candle.high >= stop:
            stop = max(self.extreme, top) if self.rising else min(self.extreme, bottom)
            self._set_out(candle, rising=not self.rising)
        elif candle.high > self.extreme if self.rising else candle.low < self.extreme:
            self.extreme = candle.high if self.rising else candle.low
            self.factor = min(self.factor + self.acceleration, self.maximum)
        self.value = stop
        stop += self.factor * (self.extreme - stop)
        self.coming = min(stop, bottom) if self.rising else max(stop, top)

    def _set_out(self, candle: Candle, rising: bool) -> None:
        self.rising, self.extreme, self.factor = rising, candle.high if rising else candle.low, self.acceleration
