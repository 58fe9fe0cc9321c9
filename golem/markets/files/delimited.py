"""Text with a row on each line: commas, semicolons, tabs, bars or spaces."""

import csv
import io
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import Final

from golem.core import bounds
from golem.core.errors import BadInput
from golem.markets.files.table import SPARE_ROWS, Row, Table, too_many_rows

_SEPARATORS: Final = "\t;|,"  # commas last: where they tie with another, they are inside the numbers
_FEWEST_CELLS: Final = 5


def delimited_table(name: str, content: bytes, fewest_cells: int = _FEWEST_CELLS) -> Table:
    refuse_too_many_lines(name, content)
    head = list(islice(filter(str.strip, _lines(name, content)), 200))
    scores = {separator: _even_lines(head, separator, fewest_cells) for separator in _SEPARATORS}
    if not any(scores.values()) and _even_lines(head, " ", fewest_cells):
        separator = " "
    else:
        separator = next(each for each in _SEPARATORS if scores[each] >= 0.6 * max(scores.values()))
        if not scores[separator]:  # too few columns, which the header's check will put into words
            separator = max(_SEPARATORS, key="".join(head).count)

    def rows() -> Iterator[Row]:
        reader = csv.reader(_lines(name, content), delimiter=separator, skipinitialspace=True, strict=True)
        number = 1
        try:
            for cells in reader:
                if any(cells):
                    yield number, cells
                number = reader.line_num + 1
        except csv.Error as flaw:  # never skipped: an open quote may have swallowed any number of rows
            raise BadInput(f"{name}, line {number}: a quotation mark is out of place ({flaw}). Mend it.") from None

    return Table(name, rows, expects_point=separator in ", ")


def refuse_too_many_lines(name: str, content: bytes) -> None:
    """Counting is far quicker than reading up to the limit. An empty line after each row is allowed for."""
    most, ends = bounds.CANDLES + SPARE_ROWS, content.count(b"\n")
    if b"\r" in content:
        ends += content.count(b"\r") - content.count(b"\r\n")
    if ends > 2 * most or (ends > most and sum(1 for line in io.BytesIO(content) if len(line) > 9) > most):
        raise too_many_rows(name)


def _lines(name: str, content: bytes) -> Iterator[str]:
    text, longest, number = io.TextIOWrapper(io.BytesIO(content), encoding="utf-8"), bounds.CANDLE_LINE_CHARS, 0
    while line := text.readline(longest + 1):
        number += 1
        if len(line) > longest:
            raise BadInput(f"{name}, line {number}: over {longest:,} characters. Is it a file of candles?")
        yield line


def _even_lines(lines: list[str], separator: str, fewest_cells: int) -> int:
    """How many lines this separator cuts into one number of cells, enough for a row."""
    widths = Counter(len(next(csv.reader([line], delimiter=separator, skipinitialspace=True))) for line in lines)
    return max((count for width, count in widths.items() if width >= fewest_cells), default=0)
