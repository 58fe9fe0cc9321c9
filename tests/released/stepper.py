"""Buys twice and sells, every eight candles. Sizes hang on its state and indicators, so a lost one changes a fill."""

from golem.strategies import EMA, SMA, Buy, Sell, Strategy, indicator, param, state


class Stepper(Strategy):
    usd = param(300.0, low=10)
    fast = indicator(EMA(2))
    slow = indicator(SMA(3))
    seen = state(0)
    closes = state([])

    def on_candle(self, view):
        self.seen += 1
        self.closes = [*self.closes[-2:], view.candle.close]
        if self.seen % 8 in (1, 4):
            return Buy(usd=round(self.usd * self.fast.value / self.slow.value * self.closes[0] / self.closes[-1], 2))
        return Sell() if self.seen % 8 == 7 else None
