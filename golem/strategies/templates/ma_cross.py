"""sma-cross with a choice of average, a trailing stop and a target."""

from dataclasses import replace

from golem.strategies import EMA, SMA, Exits, indicator, param
from golem.strategies.templates import sma_cross


class MaCross(sma_cross.SmaCross):
    exponential = param(False)
    trailing_stop_pct = param(0.0, low=0, high=1)  # 0 is none, here and below
    take_profit_pct = param(0.0, low=0, high=100)

    fast_average = indicator(lambda self: (EMA if self.exponential else SMA)(self.fast))
    slow_average = indicator(lambda self: (EMA if self.exponential else SMA)(self.slow))

    @property
    def exits(self) -> Exits:
        return Exits(self.stop_loss_pct, self.trailing_stop_pct or None, self.take_profit_pct or None)


TEMPLATE = replace(sma_cross.TEMPLATE, kind=MaCross)
