"""Made-up lending rates and pool volume for made-up prices. No result on them says anything of a real protocol."""

import random
from collections.abc import Sequence
from math import exp, floor, nan, sqrt
from typing import Final

from golem.core.calendar import DAY_S, YEAR_S
from golem.core.candles import Candle
from golem.core.money import MICROS, UNITS
from golem.core.trading.stakes import tick_at
from golem.markets.chain_history import PoolRow, RateRow, Series

USUAL_RATE: Final = 0.045
USUAL_UTILIZATION: Final = 0.75
POOL_LIQUIDITY: Final = 2e18
POOL_USD_A_DAY: Final = 20_000_000
MEMORY_S: Final = 10 * DAY_S  # how long a spell of high or low rates lasts


def synthetic_rates(seed: int, candles: Sequence[Candle], candle_s: int) -> Series[RateRow]:
    """Demand for loans wanders about its mean, and takes the rate and the utilization with it."""
    draw, kept = random.Random(f"synthetic rates {seed}"), exp(-candle_s / MEMORY_S)
    rows, demand, share_value = [], 0.0, 1.0
    for candle in candles:
        rate = USUAL_RATE * exp(0.4 * demand)
        share_value *= 1 + rate * candle_s / YEAR_S
        rows.append(RateRow(candle.time_s, rate, share_value, min(1.0, USUAL_UTILIZATION + 0.06 * demand)))
        demand = kept * demand + draw.gauss(0, sqrt(1 - kept**2))
    return Series(rows, candle_s)


def synthetic_pool(seed: int, candles: Sequence[Candle], candle_s: int) -> Series[PoolRow]:
    draw = random.Random(f"synthetic pool {seed}")
    rows = []
    for candle in candles:
        each_way_usd = POOL_USD_A_DAY / 2 * candle_s / DAY_S * draw.lognormvariate(-0.125, 0.5)
        low, high = floor(tick_at(candle.low)), floor(tick_at(candle.high))
        paid_in = each_way_usd * MICROS, each_way_usd / candle.close * UNITS
        rows.append(PoolRow(candle.time_s, low, high, *paid_in, POOL_LIQUIDITY * draw.lognormvariate(0, 0.1), nan))
    return Series(rows, candle_s)
