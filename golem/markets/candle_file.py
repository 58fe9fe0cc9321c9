"""Reading a file of candles as people save it. docs/data.md lists the forms."""

import logging
from pathlib import Path
from typing import Final

from golem.core.candles import Candle
from golem.core.text import blank_controls
from golem.markets.chain_history import PoolRow, Series
from golem.markets.files.columns import Form
from golem.markets.files.delimited import delimited_table
from golem.markets.files.documents import is_json, json_table
from golem.markets.files.feather import feather_table, is_feather
from golem.markets.files.layout import find_layout
from golem.markets.files.names import names_prices
from golem.markets.files.ordering import in_series
from golem.markets.files.rows import Findings, read_rows
from golem.markets.files.table import FileOptions, Table
from golem.markets.files.unpacking import as_utf8, unpack
from golem.markets.pool_file import POOL, pool_in

COLUMNS: Final = ("time", "open", "high", "low", "close", "volume")
_TIME_AND_VALUE: Final = 2

# Warnings reach stderr with no set-up, from the command line and from a notebook alike.
log = logging.getLogger("golem.data")


def read_candles(path: Path, options: FileOptions | None = None) -> tuple[list[Candle], int]:
    """The file's candles, oldest first, and their size in seconds.

    A flaw or a doubt is a BadInput that names its line. Whatever was dropped, moved or inferred is logged.
    """
    return read_market_file(path, options or FileOptions())[:2]


def read_market_file(path: Path, options: FileOptions) -> tuple[list[Candle], int, Series[PoolRow] | None]:
    """As read_candles, and if the file is a pool's history, that too."""
    table = open_table(path)
    findings = Findings(table, options.skip_bad_rows)
    if POOL.header_of(table, options):
        candles, pool = pool_in(findings, options)
        tell(findings)
        return candles, pool.row_s, pool
    layout = find_layout(table, options)
    series = in_series(*read_rows(table, layout, findings), layout.time.is_end, findings)
    if layout.inferred and not (table.arrays and tuple(layout.header) == COLUMNS):
        findings.note(f"no header names the prices, so it was read as --columns {','.join(layout.header)}")
    if layout.volume is None:
        findings.note("it has no volume column, so every volume is 0")
    tell(findings)
    return *series, None


def tell(findings: Findings) -> None:
    if findings.skipped:
        findings.note(f"{findings.skipped:,} bad row{'s' if findings.skipped > 1 else ''} skipped")
    for note in findings.notes:
        log.warning("%s", blank_controls(note))


def open_table(path: Path, form: Form | None = None) -> Table:
    """Without a `form`, of candles or of a pool."""
    name, content = path.name, unpack(path)
    if is_feather(content):
        return feather_table(name, content)
    content = as_utf8(name, content)
    if not is_json(content):
        return delimited_table(name, content, _TIME_AND_VALUE) if form else delimited_table(name, content)
    if form:
        return json_table(
            name, content, form.is_named_by, f"rows with a {form.columns[0].name}. It should be {form.what}"
        )
    return json_table(name, content, lambda keys: names_prices(keys) or POOL.is_named_by(keys))
