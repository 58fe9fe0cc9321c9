import csv
from functools import cache

import numpy as np
import pytest
import talib

from golem.core import indicators as ours
from golem.core.candles import Candle
from golem.markets.synthetic import synthetic_candles
from golem.strategies import memory

# Each case: the indicator, its attributes, and TA-Lib's answer from (open, high, low, close, volume).
CASES = {
    "SMA": (lambda: ours.SMA(20), "value", lambda o, h, lo, c, v: talib.SMA(c, 20)),
    "SMA of volume": (lambda: ours.SMA(9, source="volume"), "value", lambda o, h, lo, c, v: talib.SMA(v, 9)),
    "EMA": (lambda: ours.EMA(50), "value", lambda o, h, lo, c, v: talib.EMA(c, 50)),
    "EMA of hl2": (lambda: ours.EMA(5, source="hl2"), "value", lambda o, h, lo, c, v: talib.EMA((h + lo) / 2, 5)),
    "WMA": (lambda: ours.WMA(30), "value", lambda o, h, lo, c, v: talib.WMA(c, 30)),
    "DEMA": (lambda: ours.DEMA(21), "value", lambda o, h, lo, c, v: talib.DEMA(c, 21)),
    "TEMA": (lambda: ours.TEMA(9), "value", lambda o, h, lo, c, v: talib.TEMA(c, 9)),
    "RSI": (ours.RSI, "value", lambda o, h, lo, c, v: talib.RSI(c, 14)),
    "RSI of ohlc4": (
        lambda: ours.RSI(7, source="ohlc4"),
        "value",
        lambda o, h, lo, c, v: talib.RSI(talib.AVGPRICE(o, h, lo, c), 7),
    ),
    "MACD": (ours.MACD, "value signal histogram", lambda o, h, lo, c, v: talib.MACD(c)),
    "MACD 5 35 5": (
        lambda: ours.MACD(5, 35, 5),
        "value signal histogram",
        lambda o, h, lo, c, v: talib.MACD(c, 5, 35, 5),
    ),
    "Bollinger": (
        lambda: ours.Bollinger(20, 2.5),
        "upper value lower",
        lambda o, h, lo, c, v: talib.BBANDS(c, 20, 2.5, 2.5),
    ),
    "StdDev": (lambda: ours.StdDev(20), "value", lambda o, h, lo, c, v: talib.STDDEV(c, 20)),
    "ATR": (ours.ATR, "value", lambda o, h, lo, c, v: talib.ATR(h, lo, c)),
    "ADX": (
        ours.ADX,
        "value plus_di minus_di",
        lambda o, h, lo, c, v: [each(h, lo, c) for each in (talib.ADX, talib.PLUS_DI, talib.MINUS_DI)],
    ),
    "Stochastic": (ours.Stochastic, "value signal", lambda o, h, lo, c, v: talib.STOCH(h, lo, c, 14, 3, 0, 3, 0)),
    "fast Stochastic": (
        lambda: ours.Stochastic(5, 1),
        "value signal",
        lambda o, h, lo, c, v: talib.STOCHF(h, lo, c, 5, 3),
    ),
    "CCI": (ours.CCI, "value", lambda o, h, lo, c, v: talib.CCI(h, lo, c)),
    "MFI": (ours.MFI, "value", lambda o, h, lo, c, v: talib.MFI(h, lo, c, v)),
    "OBV": (ours.OBV, "value", lambda o, h, lo, c, v: talib.OBV(c, v)),
    "WilliamsR": (ours.WilliamsR, "value", lambda o, h, lo, c, v: talib.WILLR(h, lo, c)),
    "ROC": (lambda: ours.ROC(10), "value", lambda o, h, lo, c, v: talib.ROC(c, 10)),
    "Returns": (lambda: ours.Returns(24), "value", lambda o, h, lo, c, v: talib.ROCP(c, 24)),
    "Highest": (lambda: ours.Highest(30), "value", lambda o, h, lo, c, v: talib.MAX(h, 30)),
    "Lowest": (lambda: ours.Lowest(30, source="close"), "value", lambda o, h, lo, c, v: talib.MIN(c, 30)),
    "Donchian": (
        ours.Donchian,
        "upper value lower",
        lambda o, h, lo, c, v: (talib.MAX(h, 20), talib.MIDPRICE(h, lo, 20), talib.MIN(lo, 20)),
    ),
    "SAR": (ours.SAR, "value", lambda o, h, lo, c, v: talib.SAR(h, lo)),
    "quick SAR": (lambda: ours.SAR(0.05, 0.3), "value", lambda o, h, lo, c, v: talib.SAR(h, lo, 0.05, 0.3)),
}
each_case = pytest.mark.parametrize("case", CASES)


@cache
def read(path):
    with path.open() as file:
        return [Candle(place, *map(float, row[1:6])) for place, row in enumerate(list(csv.reader(file))[1:])]


def assert_agrees(case, candles):
    build, names, reference = CASES[case]
    indicator, lines = build(), []
    for candle in candles:
        before = indicator.value
        indicator.update(candle)
        assert indicator.prior == before
        lines.append([getattr(indicator, name) for name in names.split()])
    expected = np.atleast_2d(reference(*np.array(candles).T[1:].copy())).T
    first = indicator.warmup - 1
    assert np.isnan(expected).any(axis=1).sum() == first
    np.testing.assert_allclose(lines[first:], expected[first:], rtol=1e-7, atol=1e-7)


@each_case
@pytest.mark.parametrize("name", ["eth-usdt-1h-2023.csv", "btc-usdt-1h-2023.csv"])
def test_it_agrees_with_talib_on_a_real_year_from_its_first_promised_value(case, name, real_data):
    assert_agrees(case, read(real_data / name))


@each_case
def test_it_agrees_with_talib_on_made_up_candles(case):
    for seed in range(4):
        assert_agrees(case, synthetic_candles(seed, 0, 300, 3600))


@pytest.mark.parametrize("case", [case for case in CASES if "RSI" not in case])
def test_it_agrees_with_talib_on_a_market_that_starts_flat_and_without_volume(case):
    flat = [Candle(0, 2000.0, 2000.0, 2000.0, 2000.0, 0.0)] * 60
    assert_agrees(case, flat + synthetic_candles(1, 0, 80, 3600))


@each_case
def test_saving_and_loading_it_before_every_candle_changes_nothing(case):
    warm, cold = CASES[case][0](), CASES[case][0]()
    for candle in synthetic_candles(5, 0, 70, 3600):
        cold = memory.load(memory.dump({"it": cold}, ""), "")["it"]
        warm.update(candle)
        cold.update(candle)
        assert cold == warm


def test_an_indicator_saved_without_a_source_or_a_prior_goes_on():
    saved = '{"it":{"dataclass":["golem.core.indicators","EMA",{"period":3,"value":10.0,"seen":3}]}}'
    average = memory.load(saved, "")["it"]
    average.update(Candle(0, 1.0, 30.0, 1.0, 20.0, 1.0))
    assert (average.prior, average.value) == (10, 15)


@pytest.mark.parametrize(
    ("build", "cause"),
    [
        (lambda: ours.SMA(5, source="Close"), "no source 'Close'. It has: open"),
        (lambda: ours.MACD(26, 12), "fast period below"),
        (lambda: ours.Stochastic(14, 0), "whole slowing"),
        (lambda: ours.Bollinger(20, -1), "deviations above 0"),
        (lambda: ours.SAR(0.5, 0.2), "acceleration <= maximum"),
    ],
)
def test_settings_that_make_no_sense_are_refused(build, cause):
    with pytest.raises(ValueError, match=cause):
        build()
