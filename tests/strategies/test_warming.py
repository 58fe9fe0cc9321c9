"""Warming a strategy up on many candles at once."""

import pytest

from golem.core.indicators import EMA
from golem.markets.synthetic import START_S, synthetic_candles
from golem.strategies import SMA, Strategy, indicator
from golem.strategies.running import Running


class Mixed(Strategy):
    informative = ("1h",)
    plain = indicator(SMA(20))
    fading = indicator(EMA(20))
    hourly = indicator(SMA(3, source="hl2"), timeframe="1h")

    def on_candle(self, view):
        return None


@pytest.mark.parametrize("count", [0, 1, 20, 21, 22, 500])
def test_warming_up_at_once_leaves_what_one_candle_after_another_does(count):
    candles = synthetic_candles(1, START_S, count, 300)
    at_once, in_turn = Running(Mixed, {}, 300, None), Running(Mixed, {}, 300, None)
    at_once.inherit(at_once, candles)
    for candle in candles:
        in_turn.feed(candle)
    assert at_once.save() == in_turn.save()
    assert (at_once.own.candles, at_once.longer_candles) == (in_turn.own.candles, in_turn.longer_candles)
