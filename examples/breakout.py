"""Buy a new high, and ride it with a trailing stop. Try: golem backtest --strategy examples/breakout.py"""

from golem.strategies import SMA, Buy, Exits, Sell, Strategy, indicator, param


class Breakout(Strategy):
    lookback = param(48, low=2, high=150, tunable=True)
    trend = indicator(SMA(100))
    warmup = 151
    exits = Exits(stop_loss=0.05, trailing_stop=0.08)

    def on_candle(self, view):
        close = view.candle.close
        earlier = view.candles[-self.lookback - 1 : -1]
        if not view.holding and close > max(candle.high for candle in earlier):
            return Buy(fraction=0.5, reason="new high")
        if view.holding and close < self.trend.value:
            return Sell(reason="below trend")
        return None
