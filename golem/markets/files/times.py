"""Which way a file tells the time: written out, as an epoch, or in a spreadsheet's days."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Final, Literal

from golem.core.calendar import DAY_S, MINUTE_S, parse_time
from golem.markets.files.dates import ORDERS, settle_order, written_time
from golem.markets.files.table import DateOrder, Row, Table

Kind = Literal["written", "epoch", "serial"]

LAST_TIME_S: Final = parse_time("2200-01-01")
_SERIAL_OF_1970: Final = 25_569
_COUNT: Final = re.compile(r"\d{1,19}(?:[.,]\d{1,20})?(?:[eE]\+?\d\d?)?")
_GROUPED: Final = re.compile(r"\d{1,3}(?:[,. '\xa0\u202f]\d{3}){2,6}")
_CLOCK: Final = re.compile(r"\d\d?[:.]\d\d(?!\d*[-/]\d+[-/]).*|\d{1,6}|\d\d?[ -]?[AP]M", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class TimeColumn:
    at: int
    kind: Kind
    clock_at: int | None = None  # where the time of day has a column of its own
    clock_digits: int = 0  # for one written as 93000
    zone_s: int = 0
    is_end: bool = False

    def cell(self, cells: Sequence[str]) -> str:
        if self.clock_at is None:
            return cells[self.at]
        clock = cells[self.clock_at].strip()
        if clock.isdigit():
            clock = clock.zfill(self.clock_digits).ljust(6, "0")
            clock = f"{clock[:2]}:{clock[2:4]}:{clock[4:]}"
        return f"{cells[self.at].strip().removesuffix(' 00:00:00')} {clock or '(no time of day)'}"

    def settle_order(self, table: Table, sample: Sequence[Row], rows: Iterable[Row]) -> DateOrder | None:
        """The whole file is read for it, unless the first rows show that the order is not in question."""
        heads = [cells[self.at] for _, cells in sample if self.at < len(cells)]
        if self.kind != "written" or sum(_reads(cell, [None]) for cell in heads[:100]) > len(heads[:100]) / 2:
            return None
        return settle_order(table, ((number, cells[self.at]) for number, cells in rows if self.at < len(cells)))

    def reader(self, order: DateOrder | None) -> Callable[[Sequence[str]], int]:
        """From a row's cells to seconds. It raises ValueError."""
        at, zone_s = self.at, self.zone_s
        if self.kind == "epoch":
            return lambda cells: _epoch_s(cells[at])
        if self.kind == "serial" and self.clock_at is not None:
            clock_at = self.clock_at
            return lambda cells: _serial_s(cells[at]) + written_time(f"1970-01-01 {cells[clock_at]}", None, zone_s)
        if self.kind == "serial":
            return lambda cells: _serial_s(cells[at]) - zone_s
        if self.clock_at is not None or zone_s:
            return lambda cells: written_time(self.cell(cells), order, zone_s)

        def iso_first(cells: Sequence[str]) -> int:
            cell = cells[at]
            # The shape is checked since Python reads an epoch as a date, and the hour 07-15 as an offset.
            if cell[4:5] == "-" and cell[13:14] in ":":
                try:
                    return parse_time(cell)
                except ValueError:
                    pass
            return written_time(cell, order)

        return iso_first


def kind_of(cells: Sequence[str]) -> Kind | None:
    """The way that most of these cells tell the time, if they do."""
    kinds = Counter(_kind(cell.strip()) for cell in cells[:100] if cell.strip())
    if kinds["epoch"] and all(cell.strip().isdigit() for cell in cells[:100] if _kind(cell.strip()) == "written"):
        kinds["epoch"] += kinds.pop("written", 0)  # now and then an epoch's digits also spell a date
    return next((kind for kind, count in kinds.most_common() if kind and count >= kinds.total() / 2), None)


def clock_digits(cells: Sequence[str]) -> int | None:
    """If these are times of day, how many digits one has when written without colons."""
    clocks = [cell.strip() for cell in cells if _CLOCK.fullmatch(cell.strip()) and kind_of([cell]) != "written"]
    if len(clocks) <= len(cells) / 2:
        return None
    longest = max(map(len, clocks))
    return longest + longest % 2


def _kind(cell: str) -> Kind | None:
    if _reads(cell, ORDERS) and (not cell.isdigit() or "1970" <= cell[:4] < "2100"):
        return "written"
    try:
        count = _count(cell)
    except ValueError:
        return None
    return "epoch" if count >= 10**8 else "serial" if _SERIAL_OF_1970 <= count < 80_000 else None


def _reads(cell: str, orders: Iterable[DateOrder | None]) -> bool:
    for order in orders:
        try:
            written_time(cell, order)
        except ValueError:
            continue
        return True
    return False


def _count(cell: str) -> Decimal:
    text = cell.strip()
    if _GROUPED.fullmatch(text):
        return Decimal(re.sub(r"\D", "", text))
    if not _COUNT.fullmatch(text):
        raise ValueError(cell)
    return Decimal(text.replace(",", "."))


def _epoch_s(cell: str) -> int:
    """From 1973 on, the ranges of s, ms, µs and ns do not overlap, so joined downloads may even differ in unit."""
    count = int(cell) if cell.isdecimal() else int(_count(cell))
    if not 10**8 <= count < 10**20:
        raise ValueError(cell)
    while count >= 10**11:
        count //= 1_000
    return count


def _serial_s(cell: str) -> int:
    days = _count(cell)
    exact_s = float((days - _SERIAL_OF_1970) * DAY_S)
    minute_s = round(exact_s / MINUTE_S) * MINUTE_S
    rounding_s = DAY_S * 10.0 ** int(days.as_tuple().exponent)  # what the digits that were saved cannot tell apart
    return minute_s if abs(exact_s - minute_s) <= rounding_s else round(exact_s)
