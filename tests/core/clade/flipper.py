"""In at one close and out at the next, so that a rule has as many trials in days as it usually has in months."""

from golem.strategies import Buy, Sell, Strategy, param, state


class Flipper(Strategy):
    timeframe = "1h"
    hold_ticks = 2
    usd = param(500.0, low=10, tunable=True)
    seen = state(0)

    def on_candle(self, view):
        self.seen += 1
        return Buy(usd=self.usd) if self.seen % 2 else Sell()
