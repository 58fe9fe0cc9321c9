"""Candles that are held in memory. They go through the file reader, so that they meet the same checks as a file."""

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Final, Protocol, runtime_checkable

from golem.core import bounds
from golem.core.calendar import iso
from golem.core.candles import Candle
from golem.core.errors import BadInput
from golem.markets.candle_file import COLUMNS

_FIRST_ROW_LINE: Final = 2


@runtime_checkable
class Frame(Protocol):
    """As much of a pandas DataFrame as is used, so that pandas need not be installed."""

    @property
    def columns(self) -> Any: ...

    @property
    def index(self) -> Any: ...

    def itertuples(self, *, index: bool, name: None) -> Iterable[tuple[Any, ...]]: ...


@contextmanager
def as_file(data: Frame | Iterable[Candle], frame_name: str = "DataFrame") -> Iterator[Path]:
    """Refusals raised inside name a row, counted from 0 as `iloc` does, in place of the file's line."""
    with TemporaryDirectory(prefix="golem-") as folder:
        path = Path(folder) / (frame_name if isinstance(data, Frame) else "candles")
        with path.open("w", newline="", encoding="utf-8") as file:
            writer = csv.writer(file, lineterminator="\n")
            for count, row in enumerate(_frame_rows(data) if isinstance(data, Frame) else _candle_rows(data)):
                if count > bounds.CANDLES:
                    raise BadInput(f"data is over the limit of {bounds.CANDLES:,} candles.")
                writer.writerow([cell.isoformat() if isinstance(cell, date) else cell for cell in row])
        try:
            yield path
        except BadInput as refusal:
            if not str(refusal).startswith(path.name):
                raise
            text = re.sub(r"\bline (\d[\d,]*\d|\d)", _as_row, str(refusal))
            raise BadInput(text) from None


def _as_row(line: re.Match[str]) -> str:
    row = int(line[1].replace(",", "")) - _FIRST_ROW_LINE
    return f"row {row}" if row >= 0 else "columns"


def _frame_rows(frame: Frame) -> Iterator[Iterable[object]]:
    names = [str(name[0] if isinstance(name, tuple) else name) for name in frame.columns]  # yfinance nests a ticker
    timed = any(name.lower() in ("time", "date", "datetime", "timestamp") for name in names)
    with_index = not timed and (frame.index.name is not None or frame.index.dtype.kind not in "iu")
    yield ["time", *names] if with_index else names
    yield from frame.itertuples(index=with_index, name=None)


def _candle_rows(candles: Iterable[Candle]) -> Iterator[Iterable[object]]:
    if not isinstance(candles, Iterable):
        raise BadInput(f"data must be a path, a pandas DataFrame or a list of candles, not a {type(candles).__name__}.")
    yield COLUMNS
    for place, candle in enumerate(candles):
        try:
            time_s, *numbers = Candle(*candle)
            yield [iso(int(time_s)), *numbers]
        except (TypeError, ValueError, OverflowError, OSError):
            raise BadInput(
                f"candles, row {place}: {repr(candle)[:80]} is not a Candle(time_s, open, high, low, close, volume), "
                "with its time in seconds since 1970."
            ) from None
