"""From rows of cells to candles, telling a bad row from a title or a footer."""

import re
from array import array
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Final

from golem.core import bounds
from golem.core.candles import Candle, flaw_of
from golem.core.errors import BadInput
from golem.markets.files.layout import Layout
from golem.markets.files.names import PRICES
from golem.markets.files.numbers import is_number, number_reader
from golem.markets.files.table import SPARE_ROWS, Table, quoted, too_many_rows
from golem.markets.files.times import LAST_TIME_S

NO_VALUE: Final = frozenset(["", "-", "--", "n/a", "na", "nan", "null", "none"])
SUMMARY: Final = re.compile(r"\W*(?:grand |sub)?(?:totals?|sum|summe|average|avg|mean|min|max|count)\b", re.IGNORECASE)
_TIME_FORMS: Final = {
    "written": "a time like 2023-01-01T00:00:00Z",
    "epoch": "an epoch like the others",
    "serial": "a count of days like the others",
}
_EXAMPLES: Final = 5
_FLOAT_NOISE: Final = 1e-12  # prices adjusted by a ratio can leave a close one last digit above its high


@dataclass(slots=True)
class Findings:
    """What was odd about a file. A bad row stops the reading, unless the owner chose to skip such rows."""

    table: Table
    skip_bad_rows: bool
    notes: list[str] = field(default_factory=list)
    skipped: int = 0

    def note(self, text: str) -> None:
        self.notes.append(f"{self.table.name}: {text}.")

    def bad_row(self, number: int, cause: str) -> None:
        if not self.skip_bad_rows:
            raise BadInput(f"{self.table.place(number)}: {cause}. Mend or remove the row, or pass --skip-bad-rows.")
        self.skipped += 1
        if self.skipped <= _EXAMPLES:
            self.notes.append(f"{self.table.place(number)}: {cause}. Skipped.")

    def tally(self, count: int, thing: str, what: str, first: int) -> None:
        if count:
            where = f"{'the first ' if count > 1 else ''}at {self.table.unit} {first}"
            self.note(f"{count:,} {thing}{'s' if count > 1 else ''} {what} ({where})")


def read_rows(table: Table, layout: Layout, findings: Findings) -> tuple[list[Candle], Sequence[int]]:
    """The candles in the file's order, and the number of the row that each came from."""
    candles: list[Candle] = []
    numbers = array("l")
    odd = _OddRows(layout, findings)
    read_time, width, volume, most = odd.read_time, layout.width, layout.volume, bounds.CANDLES
    read: Callable[[str], float] = float if layout.mark == "point" else odd.read_number
    open_, high, low, close = layout.prices
    for number, cells in islice(table.rows(), layout.skipped, None):
        candle: Candle | None
        try:
            values = (
                read_time(cells),
                read(cells[open_]),
                read(cells[high]),
                read(cells[low]),
                read(cells[close]),
                0.0 if volume is None else read(cells[volume]),
            )
            candle = tuple.__new__(Candle, values)  # twice as fast as Candle()
        except (ValueError, IndexError):
            candle = None
        if not candle or len(cells) != width or flaw_of(candle) or not 0 <= candle.time_s < LAST_TIME_S:
            candle = odd.second_look(number, cells)
            if not candle:
                continue
        if odd.texts:
            odd.place_texts(between_candles=bool(candles))
        candles.append(candle)
        numbers.append(number)
        if len(candles) > most:
            raise too_many_rows(table.name)
    odd.finish()
    return candles, numbers


class _OddRows:
    """The slow path, for rows that are not simply a time and five plain numbers."""

    def __init__(self, layout: Layout, findings: Findings) -> None:
        self.layout, self.findings = layout, findings
        self.read_time, self.read_number = layout.time.reader(layout.order), number_reader(layout.mark)
        self.texts: list[tuple[int, str]] = []  # a footer if no candle follows them
        self.ignored: list[int] = []
        self.without_volume = array("l")

    def second_look(self, number: int, cells: Sequence[str]) -> Candle | None:
        try:
            return self._candle(number, cells)
        except ValueError as flaw:
            cause = str(flaw)
        if not (text := "".join(cells).strip()):
            return None
        if text.startswith(("# ", "//", "```")) or self._repeats_header(cells):
            self.ignored.append(number)
        elif self._is_text(cells) and len(self.texts) < SPARE_ROWS:
            self.texts.append((number, cause))
        else:
            self.findings.bad_row(number, cause)
        return None

    def place_texts(self, between_candles: bool) -> None:
        for number, cause in self.texts:
            if between_candles:
                self.findings.bad_row(number, cause)
            else:
                self.ignored.append(number)
        self.texts.clear()

    def finish(self) -> None:
        self.place_texts(between_candles=False)
        self.findings.tally(len(self.ignored), "row", "of titles, notes or totals ignored", min(self.ignored or [0]))
        if self.without_volume:
            self.findings.tally(len(self.without_volume), "missing volume", "taken as 0", self.without_volume[0])

    def _candle(self, number: int, cells: Sequence[str]) -> Candle:
        layout = self.layout
        if len(cells) < layout.width or "".join(cells[layout.width :]).strip():
            raise ValueError(f"it has {len(cells)} values where {layout.width} are expected")
        try:
            time_s = self.read_time(cells)
        except ValueError:
            cell = layout.time.cell(cells)
            like = f"a date in {layout.order} order" if layout.order else _TIME_FORMS[layout.time.kind]
            cause = f"time is {quoted(cell)}, which is not {like}" if cell.strip() else "time is empty"
            raise ValueError(cause) from None
        if not 0 <= time_s < LAST_TIME_S:
            raise ValueError(f"time {quoted(layout.time.cell(cells))} is not between 1970 and 2200")
        open_, high, low, close = (
            self._number(name, cells[at]) for name, at in zip(PRICES, layout.prices, strict=True)
        )
        volume = "0" if layout.volume is None else cells[layout.volume]
        missing = volume.strip().lower() in NO_VALUE
        candle = Candle(time_s, open_, high, low, close, 0.0 if missing else self._number("volume", volume))
        top, bottom = max(open_, close), min(open_, close)
        if high < top <= high * (1 + _FLOAT_NOISE):
            candle = candle._replace(high=top)
        if low > bottom >= low * (1 - _FLOAT_NOISE):
            candle = candle._replace(low=bottom)
        if flaw := flaw_of(candle):
            raise ValueError(flaw)
        if missing:
            self.without_volume.append(number)
        return candle

    def _number(self, name: str, cell: str) -> float:
        try:
            return self.read_number(cell)
        except ValueError:
            if not cell.strip():
                raise ValueError(f"{name} is empty") from None
            mark = f" with a decimal {self.layout.mark}" if is_number(cell) else ""
            raise ValueError(f"{name} is {quoted(cell)}, which is not a number{mark}") from None

    def _repeats_header(self, cells: Sequence[str]) -> bool:
        header = self.layout.header
        return all(at < len(cells) and cells[at].lower() == header[at].lower() for at in self.layout.prices)

    def _is_text(self, cells: Sequence[str]) -> bool:
        """Words or totals. Whatever may be a damaged candle is not."""
        if SUMMARY.match(next(cell for cell in cells if cell.strip())):
            return True
        at = self.layout.time.at
        stamp = cells[at].strip() if at < len(cells) else ""
        if any(is_number(cells[at]) for at in self.layout.prices if at < len(cells)):
            return False
        try:
            self.read_time(cells)
        except (ValueError, IndexError):
            return not stamp[:1].isdigit() or bool(re.match(r"\d+ [^\W\d]{4}", stamp))  # as in "298 rows"
        return False
