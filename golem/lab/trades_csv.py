"""Round trips as rows of exact decimals."""

import csv
from collections.abc import Iterable
from pathlib import Path
from typing import Final

from golem.control.export.spreadsheets import as_text
from golem.core.calendar import iso
from golem.core.errors import BadInput
from golem.core.money import MICROS, UNITS, decimal_text
from golem.core.snapshot.positions import stake_type
from golem.core.trading.positions import Trade

COLUMNS: Final = ("entry_time", "entry_price", "exit_time", "exit_price", "size", "fees", "pnl", "reason")


def row_of(trade: Trade) -> dict[str, str]:
    cells = (
        iso(trade.entry_s),
        decimal_text(trade.entry_price, UNITS),
        iso(trade.exit_s),
        decimal_text(trade.exit_price, UNITS),
        decimal_text(trade.units, UNITS),
        decimal_text(trade.fee_micros, MICROS),
        decimal_text(trade.pnl_micros, MICROS),
        trade.reason,
    )
    stake = stake_type(trade)
    return dict(zip(COLUMNS, cells, strict=True)) | ({"stake": stake} if stake else {})


def write_trades(path: Path, trades: Iterable[Trade]) -> None:
    """Where any of them is a stake's, one more column says which."""
    rows = [row_of(trade) | {"reason": as_text(trade.reason)} for trade in trades]
    columns = (*COLUMNS, "stake") if any("stake" in row for row in rows) else COLUMNS
    try:
        with path.open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, columns, lineterminator="\n")
            writer.writeheader()
            writer.writerows(rows)
    except OSError as failure:
        raise BadInput(f"Cannot write {path}: {failure.strerror}.") from None
