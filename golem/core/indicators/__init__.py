"""Incremental indicators: each takes one closed candle at a time, at a cost that never grows with age."""

from golem.core.indicators.averages import DEMA, EMA, SMA, TEMA, WMA
from golem.core.indicators.base import Cross, Indicator
from golem.core.indicators.momentum import CCI, MACD, ROC, RSI, Returns, Stochastic, WilliamsR
from golem.core.indicators.ranges import ATR, Bollinger, Donchian, Highest, Lowest, StdDev
from golem.core.indicators.trend import ADX, SAR
from golem.core.indicators.volume import MFI, OBV

__all__ = [
    "ADX",
    "ATR",
    "CCI",
    "DEMA",
    "EMA",
    "MACD",
    "MFI",
    "OBV",
    "ROC",
    "RSI",
    "SAR",
    "SMA",
    "TEMA",
    "WMA",
    "Bollinger",
    "Cross",
    "Donchian",
    "Highest",
    "Indicator",
    "Lowest",
    "Returns",
    "StdDev",
    "Stochastic",
    "WilliamsR",
]
