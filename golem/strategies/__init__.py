"""Everything that a strategy file imports. docs/strategies.md shows how to write one."""

from golem.core.candles import Candle
from golem.core.indicators import EMA, RSI, SMA, Cross, Indicator, Returns
from golem.core.trading.declarations import Exits, Schedule
from golem.core.trading.intents import Alert, Buy, Intent, Sell, TargetExposure
from golem.strategies.base import Strategy, indicator, param, state
from golem.strategies.view import View

__all__ = [
    "EMA",
    "RSI",
    "SMA",
    "Alert",
    "Buy",
    "Candle",
    "Cross",
    "Exits",
    "Indicator",
    "Intent",
    "Returns",
    "Schedule",
    "Sell",
    "Strategy",
    "TargetExposure",
    "View",
    "indicator",
    "param",
    "state",
]
