"""Buys a dip while the four-hour trend is up. Ported from freqtrade to Golem's own indicators."""

from golem.strategies import EMA, RSI, Bollinger, Buy, Exits, Roi, Sell, Strategy, indicator, param


class Dip(Strategy):
    timeframe = "1h"
    minimal_roi = Roi({"0": 0.04, "720": 0.02, "2880": 0})
    exits = Exits(stop_loss=0.06, trailing_stop=0.06)

    buy_rsi = param(40, low=20, high=50, tunable=True)
    sell_rsi = param(70, low=60, high=85, tunable=True)

    rsi = indicator(RSI(14))
    bands = indicator(Bollinger(20, 2.0))
    trend = indicator(EMA(50), timeframe="4h")

    def on_candle(self, view):
        if not view.holding:
            dip = self.rsi.value < self.buy_rsi and view.candle.close < self.bands.lower
            return Buy() if dip and view.informative("4h")[-1].close > self.trend.value else None
        if self.rsi.value > self.sell_rsi:
            return Sell()
        return Sell(reason="roi") if self.minimal_roi.reached(view) else None
