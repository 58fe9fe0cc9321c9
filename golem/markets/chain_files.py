"""Reading the files that go beside a replay's candles: --pool, --rates and --gas. docs/data.md lists the columns."""

from itertools import pairwise
from math import isnan, nan
from pathlib import Path
from statistics import median
from typing import Final

from golem.core.calendar import iso
from golem.core.charter import RESERVE_FACTOR
from golem.core.errors import BadInput
from golem.core.trading.stakes import RAY
from golem.markets.candle_file import open_table, tell
from golem.markets.chain_history import GasRow, PoolRow, RateRow, Series
from golem.markets.files.columns import Column, Form, read_columns
from golem.markets.files.rows import Findings
from golem.markets.files.table import FileOptions
from golem.markets.pool_file import POOL, pool_in

RATES: Final = Form(
    "an Aave reserve's history",
    (
        Column("liquidity_rate", ("supply_rate", "supply_apy")),
        Column("liquidity_index", low=1e-6),
        Column("variable_borrow_rate", optional=True),
        Column("utilization", ("utilisation", "utilization_rate"), high=1, optional=True),
    ),
)
GAS: Final = Form("a file of gas prices", (Column("gas_price", ("gas_gwei", "gwei", "gas_price_gwei", "base_fee")),))
_IN_RAYS: Final = 1e20  # an index above this is in the contract's own scale
_IN_WEI: Final = 1e5  # and a usual gas price above this
_WEI_A_GWEI: Final = 1e9


def read_pool(path: Path, options: FileOptions) -> Series[PoolRow]:
    findings = _opened(path, POOL, options)
    _, series = pool_in(findings, options)
    tell(findings)
    return series


def read_rates(path: Path, options: FileOptions, reserve_factor: float = RESERVE_FACTOR) -> Series[RateRow]:
    """Aave pays lenders the borrow rate, times the utilization, times the share of it that it does not keep."""
    findings = _opened(path, RATES, options)
    readings, row_s = read_columns(RATES, findings, options)
    scale = RAY if readings[0].values[1] > _IN_RAYS else 1
    if (usual := median(each.values[0] for each in readings) / scale) > 1:
        raise BadInput(f"{path.name}: liquidity_rate is usually {usual:g}, but is a fraction. Write 4.5% as 0.045.")
    rows, estimated = [], False
    for time_s, (rate, index, borrow_rate, utilization) in readings:
        if isnan(utilization):
            utilization = min(1.0, rate / borrow_rate / (1 - reserve_factor)) if borrow_rate > 0 else nan
            estimated = estimated or borrow_rate > 0
        rows.append(RateRow(time_s, rate / scale, index / scale, utilization))
    if estimated:
        findings.note(
            "it gives no utilization, so that is taken as liquidity_rate / variable_borrow_rate / "
            f"{1 - reserve_factor:g}. Set aave_reserve_factor unless Aave kept {reserve_factor:g} of the interest"
        )
    if falls := [later.time_s for row, later in pairwise(rows) if later.share_value < row.share_value]:
        findings.note(f"liquidity_index falls at {iso(falls[0])}, which Aave's never does. A deposit loses as much")
    tell(findings)
    return Series(rows, row_s)


def read_gas(path: Path, options: FileOptions) -> Series[GasRow]:
    findings = _opened(path, GAS, options)
    readings, row_s = read_columns(GAS, findings, options)
    scale = _WEI_A_GWEI if median(each.values[0] for each in readings) > _IN_WEI else 1
    if scale != 1:
        findings.note("its prices are too high for gwei, and were read as wei")
    tell(findings)
    return Series([GasRow(time_s, price / scale) for time_s, (price,) in readings], row_s)


def _opened(path: Path, form: Form, options: FileOptions) -> Findings:
    return Findings(open_table(path, form), options.skip_bad_rows)
