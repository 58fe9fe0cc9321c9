"""Small files of a pool, lending rates and gas, laid out like the published ones, and the real ones' rows."""

import csv
import gzip
from math import log

from golem.assembly.planning import make_plan
from golem.assembly.wiring import open_market
from golem.core.calendar import HOUR_S, moment
from tests.world import START_S, World

POOL = "defi/uniswap-v3-polygon-usdc-weth-005-1m.csv.gz"
RATES = "defi/aave-v3-polygon-usdc-1m.csv.gz"
GAS = "defi/gas-price-1m.csv.gz"
YEAR_S = 365 * 24 * HOUR_S
POOL_HEADER = "timestamp,closeTick,openTick,lowestTick,highestTick,inAmount0,inAmount1,currentLiquidity"


def world_of(**fields):
    plan = make_plan(fields)
    return World(market=open_market(plan.charter, plan.candles, plan.history), **fields)


def rows_in(path):
    with gzip.open(path, "rt") as file:
        return list(csv.DictReader(file))


def stamp(place, row_s=HOUR_S):
    return f"{moment(START_S + place * row_s):%Y-%m-%d %H:%M:%S}"


def tick_of(price):
    """With USDC as token 0."""
    return round(log(10**12 / price, 1.0001))


def price_of(tick):
    return 10**12 / 1.0001**tick


def write(path, header, rows, row_s=HOUR_S):
    """A row that is None is a gap."""
    lines = (",".join(map(str, [stamp(place, row_s), *row])) for place, row in enumerate(rows) if row is not None)
    path.write_text("\n".join([header, *lines]) + "\n")
    return path


def write_pool(path, prices, usd_in=100_000, coins_in=0, liquidity=10**18, row_s=HOUR_S):
    """Each row goes from the price before it to its own."""
    ticks = [tick_of(price) for price in prices]
    rows = [
        (close, open_, min(open_, close), max(open_, close), usd_in * 10**6, coins_in * 10**18, liquidity)
        for open_, close in zip([ticks[0], *ticks], ticks, strict=False)
    ]
    return write(path, POOL_HEADER, rows, row_s)


def write_rates(path, rates, utilization=0.5, row_s=HOUR_S):
    """The index starts at 1, and grows at each row's rate until the next row."""
    shares = utilization if isinstance(utilization, list) else [utilization] * len(rates)
    rows, index = [], 1.0
    for rate, share in zip(rates, shares, strict=True):
        rows.append(None if rate is None else (rate, index, share))
        index *= 1 + (rate or 0) * row_s / YEAR_S
    return write(path, "block_timestamp,liquidity_rate,liquidity_index,utilization", rows, row_s)


def write_gas(path, prices, row_s=HOUR_S):
    return write(path, "block_timestamp,gas_price", [None if price is None else (price,) for price in prices], row_s)
