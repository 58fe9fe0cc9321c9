"""Buys a dip while the four-hour trend is up. Ported from freqtrade with its pandas and TA-Lib code kept."""

import talib.abstract as ta

from golem.strategies import Exits, FrameStrategy, Roi, on_timeframe, param


class Dip(FrameStrategy):
    timeframe = "1h"
    warmup = 20
    minimal_roi = Roi({"0": 0.04, "720": 0.02, "2880": 0})
    exits = Exits(stop_loss=0.06, trailing_stop=0.06)

    buy_rsi = param(40, low=20, high=50, tunable=True)
    sell_rsi = param(70, low=60, high=85, tunable=True)

    @on_timeframe("4h", warmup=50)
    def populate_indicators_4h(self, dataframe, metadata):
        dataframe["ema"] = ta.EMA(dataframe, timeperiod=50)
        return dataframe

    def populate_indicators(self, dataframe, metadata):
        dataframe["rsi"] = ta.RSI(dataframe, timeperiod=14)
        dataframe["lower"] = ta.BBANDS(dataframe, timeperiod=20, nbdevup=2.0, nbdevdn=2.0)["lowerband"]
        return dataframe

    def populate_entry_trend(self, dataframe, metadata):
        dip = (dataframe["rsi"] < self.buy_rsi) & (dataframe["close"] < dataframe["lower"])
        dataframe.loc[dip & (dataframe["close_4h"] > dataframe["ema_4h"]), "enter_long"] = 1
        return dataframe

    def populate_exit_trend(self, dataframe, metadata):
        dataframe.loc[dataframe["rsi"] > self.sell_rsi, "exit_long"] = 1
        return dataframe
