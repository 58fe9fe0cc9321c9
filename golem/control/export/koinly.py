"""Koinly's universal CSV format."""

import csv
import io
from collections.abc import Iterable
from typing import Final

from golem.control.export.movements import DOLLARS, Amount, Movement
from golem.control.export.spreadsheets import as_text
from golem.core.calendar import moment
from golem.core.money import CASH, MICROS, UNITS, decimal_text
from golem.core.text import blank_controls

COLUMNS: Final = (
    "Date",
    "Sent Amount",
    "Sent Currency",
    "Received Amount",
    "Received Currency",
    "Fee Amount",
    "Fee Currency",
    "Net Worth Amount",
    "Net Worth Currency",
    "Label",
    "Description",
    "TxHash",
)


def csv_of(movements: Iterable[Movement]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([COLUMNS, *map(_row, movements)])
    return text.getvalue()


def _row(movement: Movement) -> tuple[str, ...]:
    worth = None if movement.worth_micros is None else Amount(DOLLARS, movement.worth_micros)
    return (
        moment(movement.time_s).strftime("%Y-%m-%d %H:%M:%S UTC"),
        *(cell for amount in (movement.sent, movement.received, movement.fee, worth) for cell in _cells(amount)),
        movement.label,
        _line(movement.words),
        movement.tx_hash,
    )


def _cells(amount: Amount | None) -> tuple[str, str]:
    if amount is None:
        return "", ""
    return decimal_text(amount.quantity, MICROS if amount.asset in (CASH, DOLLARS) else UNITS), _line(amount.asset)


def _line(text: str) -> str:
    """Without control characters, since the file may be printed to a terminal."""
    return as_text(blank_controls(text))
