"""A Uniswap V3 pool's history, a row for each minute or other period, as candles and as what earns fees."""

from math import isnan
from statistics import median
from typing import Final

from golem.core.calendar import iso
from golem.core.candles import Candle, flaw_of
from golem.core.errors import BadInput
from golem.core.money import MICROS, UNITS
from golem.core.trading.stakes import price_at
from golem.markets.chain_history import PoolRow, Series
from golem.markets.files.columns import Column, Form, read_columns
from golem.markets.files.rows import Findings
from golem.markets.files.table import FileOptions

MOST_TICK: Final = 887_272  # Uniswap's
HIGHEST_PRICE: Final = 1_000_000  # beyond it, the tokens' decimals cannot be 18 and 6


def _tick(name: str, *aliases: str) -> Column:
    return Column(name, aliases, -MOST_TICK, MOST_TICK, may_be_empty=True)


POOL: Final = Form(
    "a Uniswap V3 pool's history",
    (
        _tick("openTick"),
        _tick("closeTick"),
        _tick("lowestTick", "lowTick", "minTick"),
        _tick("highestTick", "highTick", "maxTick"),
        Column("inAmount0", may_be_empty=True),
        Column("inAmount1", may_be_empty=True),
        Column("currentLiquidity", ("liquidity",), may_be_empty=True),
        Column("tvl", ("tvlUSD", "totalValueLockedUSD"), optional=True),
    ),
)


def pool_in(findings: Findings, options: FileOptions) -> tuple[list[Candle], Series[PoolRow]]:
    readings, row_s = read_columns(POOL, findings, options)
    name = findings.table.name
    if len(closes := [each.values[1] for each in readings if not isnan(each.values[1])]) < 2:
        raise BadInput(f"{name} has {len(closes)} rows with a closeTick. It takes two.")
    # A dollar's unit is worth far more than a coin's, so the ticks are positive when the dollar is token 0.
    sign = -1 if median(closes) > 0 else 1
    if price_at(sign * median(closes)) > HIGHEST_PRICE:
        raise BadInput(
            f"{name} has ticks near {median(closes):.0f}, which are not those of a coin with 18 decimals against "
            "a dollar with 6. Use a pool such as WETH/USDC."
        )
    candles: list[Candle] = []
    rows: list[PoolRow] = []
    close = liquidity = float("nan")
    filled = widened = 0
    for time_s, (*given, in0, in1, active, tvl) in readings:
        liquidity = liquidity if isnan(active) else active
        known = [sign * tick for tick in given if not isnan(tick)]
        filled += len(known) < len(given) or isnan(active)
        before = known[0] if known and isnan(close) else close
        open_, close = (before if isnan(tick) else sign * tick for tick in given[:2])
        if isnan(close) or isnan(liquidity):
            continue
        low, high = min(open_, close, *known), max(open_, close, *known)
        widened += len(known) == len(given) and (low, high) != (min(known[2:]), max(known[2:]))
        micros_in, units_in = (0.0 if isnan(amount) else amount for amount in (in0, in1)[::-sign])
        prices = [price_at(tick) for tick in (open_, high, low, close)]
        candle = Candle._make((time_s, *prices, units_in / UNITS + micros_in / MICROS / prices[-1]))
        if flaw := flaw_of(candle):
            raise BadInput(f"{name}: in the row of {iso(time_s)} the {flaw}. Mend or remove the row.")
        candles.append(candle)
        rows.append(PoolRow(time_s, low, high, micros_in, units_in, liquidity, tvl))
    if len(rows) < 2:
        raise BadInput(f"{name} has {len(rows)} rows with a closeTick and a currentLiquidity. It takes two.")
    findings.note(
        f"read as a pool's history, with the dollar as token {int(sign > 0)}. "
        "A range earns this pool's fee (pool_fee_bps), whatever its fee_tier"
    )
    if widened:
        findings.note(f"the lowest or highest tick was moved out to the open or the close in {widened:,} of its rows")
    if filled:
        findings.note(f"an empty tick or liquidity was taken from the row before in {filled:,} of its rows")
    return candles, Series(rows, row_s)
