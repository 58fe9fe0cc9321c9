"""Reading a file of candles as people save it. docs/data.md lists the forms."""

import logging
from pathlib import Path
from typing import Final

from golem.core.candles import Candle
from golem.core.text import blank_controls
from golem.markets.files.delimited import delimited_table
from golem.markets.files.documents import is_json, json_table
from golem.markets.files.feather import feather_table, is_feather
from golem.markets.files.layout import find_layout
from golem.markets.files.ordering import in_series
from golem.markets.files.rows import Findings, read_rows
from golem.markets.files.table import FileOptions, Table
from golem.markets.files.unpacking import as_utf8, unpack

COLUMNS: Final = ("time", "open", "high", "low", "close", "volume")

# Warnings reach stderr with no set-up, from the command line and from a notebook alike.
log = logging.getLogger("golem.data")


def read_candles(path: Path, options: FileOptions | None = None) -> tuple[list[Candle], int]:
    """The file's candles, oldest first, and their size in seconds.

    A flaw or a doubt is a BadInput that names its line. Whatever was dropped, moved or inferred is logged.
    """
    options = options or FileOptions()
    table = _table(path)
    layout = find_layout(table, options)
    findings = Findings(table, options.skip_bad_rows)
    series = in_series(*read_rows(table, layout, findings), layout.time.is_end, findings)
    if layout.inferred and not (table.arrays and tuple(layout.header) == COLUMNS):
        findings.note(f"no header names the prices, so it was read as --columns {','.join(layout.header)}")
    if layout.volume is None:
        findings.note("it has no volume column, so every volume is 0")
    if findings.skipped:
        findings.note(f"{findings.skipped:,} bad row{'s' if findings.skipped > 1 else ''} skipped")
    for note in findings.notes:
        log.warning("%s", blank_controls(note))
    return series


def _table(path: Path) -> Table:
    content = unpack(path)
    if is_feather(content):
        return feather_table(path.name, content)
    content = as_utf8(path.name, content)
    return json_table(path.name, content) if is_json(content) else delimited_table(path.name, content)
