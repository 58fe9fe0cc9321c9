"""Reading a CSV file of candles, gzipped or not."""

import csv
import gzip
import io
import zlib
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Final, TextIO

from golem.core import bounds
from golem.core.calendar import iso, parse_time, timeframe_text
from golem.core.candles import Candle, flaw_of
from golem.core.errors import BadInput

COLUMNS: Final = ("time", "open", "high", "low", "close", "volume")
LAST_TIME_S: Final = parse_time("2200-01-01")


def read_candles(path: Path) -> tuple[list[Candle], int]:
    """The file's candles and their size in seconds. Any flaw is a BadInput that names its line."""
    try:
        with path.open("rb") as raw:
            stream = gzip.GzipFile(fileobj=raw) if raw.peek(2)[:2] == b"\x1f\x8b" else raw
            text = io.TextIOWrapper(stream, encoding="utf-8-sig", errors="replace")
            candles, line_numbers = _parse(path.name, text)
    except (gzip.BadGzipFile, EOFError, zlib.error) as damage:
        raise BadInput(f"{path.name} is a damaged gzip file ({damage}). Download or compress it again.") from None
    except OSError as failure:
        raise BadInput(f"Cannot read {path}: {failure.strerror}.") from None
    return candles, _candle_size(path.name, candles, line_numbers)


def _lines(name: str, text: TextIO) -> Iterator[str]:
    size = number = 0
    while line := text.readline(bounds.CANDLE_LINE_CHARS + 1):
        size, number = size + len(line), number + 1
        if len(line) > bounds.CANDLE_LINE_CHARS:
            raise BadInput(f"{name}, line {number}: over {bounds.CANDLE_LINE_CHARS:,} characters. Is it a CSV file?")
        if size > bounds.CANDLE_FILE_BYTES:
            raise BadInput(f"{name} is over the limit of {bounds.CANDLE_FILE_BYTES >> 20} MiB. Split it.")
        yield line


def _parse(name: str, text: TextIO) -> tuple[list[Candle], list[int]]:
    reader = csv.reader(_lines(name, text), strict=True)
    candles: list[Candle] = []
    line_numbers: list[int] = []
    header: list[str] = []
    try:
        for row in reader:
            if not "".join(row).strip():
                continue
            if not header:
                header = [cell.strip().lower() for cell in row]
                places = _places(header)
                continue
            if len(row) != len(header):
                raise ValueError(f"it has {len(row)} values where the header has {len(header)}. Mend or remove the row")
            candles.append(_candle([row[place] for place in places], candles[-1] if candles else None))
            line_numbers.append(reader.line_num)
            if len(candles) > bounds.CANDLES:
                raise ValueError(f"past the limit of {bounds.CANDLES:,} candles. Split the file")
    except (ValueError, csv.Error) as flaw:
        raise BadInput(f"{name}, line {reader.line_num}: {flaw}.") from None
    if len(candles) < 2:
        raise BadInput(f"{name} has {len(candles)} candles. It takes two to tell their size.")
    return candles, line_numbers


def _places(header: list[str]) -> list[int]:
    if wrong := [column for column in COLUMNS if header.count(column) != 1]:
        raise ValueError(f"the header needs one column named {wrong[0]}. It should read {','.join(COLUMNS)}")
    return [header.index(column) for column in COLUMNS]


def _candle(cells: list[str], previous: Candle | None) -> Candle:
    try:
        candle = Candle(parse_time(cells[0].strip()), *map(float, cells[1:]))
    except ValueError:
        raise ValueError(f"{_unreadable(cells)}. Mend or remove the row") from None
    if flaw := flaw_of(candle):
        raise ValueError(f"{flaw}. Mend or remove the row")
    if not 0 <= candle.time_s < LAST_TIME_S:
        raise ValueError(f"time {cells[0]!r} is not between 1970 and 2200. Mend or remove the row")
    if previous and candle.time_s == previous.time_s:
        raise ValueError(f"{iso(candle.time_s)} comes twice. Remove one of the rows")
    if previous and candle.time_s < previous.time_s:
        raise ValueError(f"{iso(candle.time_s)} is earlier than the row above. Sort the file oldest first")
    return candle


def _unreadable(cells: list[str]) -> str:
    for column, cell in zip(COLUMNS[1:], cells[1:], strict=True):
        try:
            float(cell)
        except ValueError:
            return f"{column} is {cell[:40]!r}, which is not a number" if cell.strip() else f"{column} is empty"
    return f"time is {cells[0][:40]!r}, which is not a time like 2023-01-01T00:00:00Z"


def _candle_size(name: str, candles: list[Candle], line_numbers: list[int]) -> int:
    steps = [later.time_s - earlier.time_s for earlier, later in pairwise(candles)]
    counts = Counter(steps)
    candle_s = min(counts, key=lambda step: (-counts[step], step))
    if (shortest := min(counts)) < candle_s:
        raise BadInput(
            f"{name}, line {line_numbers[steps.index(shortest) + 1]}: only {timeframe_text(shortest)} after the row "
            f"above, in a file of {timeframe_text(candle_s)} candles. Mend or remove the row."
        )
    return candle_s
