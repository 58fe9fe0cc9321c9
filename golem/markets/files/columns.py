"""Tables that are read by the names of their columns: a pool's history, lending rates and gas prices."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from math import nan
from typing import Final, TypeVar

from golem.core import bounds
from golem.core.errors import BadInput
from golem.markets.files import names
from golem.markets.files.dates import zone_in
from golem.markets.files.numbers import is_number, number_reader, settle_mark
from golem.markets.files.ordering import Reading, in_series
from golem.markets.files.rows import NO_VALUE, SUMMARY, Findings
from golem.markets.files.table import SAMPLE_ROWS, TITLE_ROWS, DateOrder, FileOptions, Row, Table, quoted, too_many_rows
from golem.markets.files.times import LAST_TIME_S, TimeColumn, clock_digits, kind_of

_T = TypeVar("_T")
_TIMES: Final = ("blocktimestamp", "blocktime", "minute", "hour", "dateutc")


@dataclass(frozen=True, slots=True)
class Column:
    name: str
    aliases: tuple[str, ...] = ()
    low: float = 0.0
    high: float = 1e40
    optional: bool = False  # the file may lack it
    may_be_empty: bool = False

    def place_in(self, header: Sequence[str]) -> int | None:
        keys = [names.plain(name) for name in header]
        wanted = map(names.plain, (self.name, *self.aliases))
        return next((keys.index(key) for key in wanted if key in keys), None)


@dataclass(frozen=True, slots=True)
class Form:
    what: str
    columns: tuple[Column, ...]

    def is_named_by(self, header: Sequence[str]) -> bool:
        """Whether this is its header, if perhaps one that lacks a column."""
        needed = [column for column in self.columns if not column.optional]
        return 2 * sum(column.place_in(header) is not None for column in needed) >= len(needed)

    def header_of(self, table: Table, options: FileOptions) -> tuple[int, Sequence[str]] | None:
        """The count of rows down to it, and its names."""
        head = islice(table.rows(), TITLE_ROWS)
        found = next(((count, cells) for count, (_, cells) in enumerate(head, 1) if self.is_named_by(cells)), None)
        if options.columns:
            return (found[0] if found else 0, options.columns) if self.is_named_by(options.columns) else None
        return found


def read_columns(form: Form, findings: Findings, options: FileOptions) -> tuple[list[Reading], int]:
    """Oldest first, with the seconds between rows. A value that the file lacks is NaN."""
    table = findings.table
    skipped, header = form.header_of(table, options) or (0, ())
    places = [column.place_in(header) for column in form.columns]
    if lacking := [
        each.name for each, at in zip(form.columns, places, strict=True) if at is None and not each.optional
    ]:
        raise BadInput(f"{table.name} has no column named {' or '.join(lacking)}. Is it {form.what}? See docs/data.md.")

    def body() -> Iterator[Row]:
        return islice(table.rows(), skipped, None)

    sample, numeric = list(islice(body(), SAMPLE_ROWS)), [at for at in places if at is not None]
    time = _time_column(table, header, sample)
    order: DateOrder | None = _settled(lambda: time.settle_order(table, sample, body()), options.date_order)
    read_time = time.reader(order)
    read_number = number_reader(_settled(lambda: settle_mark(table, body(), numeric), options.decimal))
    readings: list[Reading] = []
    numbers: list[int] = []
    ignored: list[int] = []
    for number, cells in body():
        try:
            if len(cells) <= max(numeric) or "".join(cells[len(header) :]).strip():
                raise ValueError(f"it has {len(cells)} values where {len(header)} are expected")
            time_s = _time_s(read_time, time, cells)
            pairs = zip(form.columns, places, strict=True)
            values = tuple(nan if at is None else _value(column, cells[at], read_number) for column, at in pairs)
        except ValueError as flaw:
            if _is_text(cells):
                ignored.append(number)
            else:
                findings.bad_row(number, str(flaw))
            continue
        readings.append(Reading(time_s, values))
        numbers.append(number)
        if len(readings) > bounds.CANDLES:
            raise too_many_rows(table.name)
    findings.tally(len(ignored), "row", "of titles, notes or totals ignored", min(ignored, default=0))
    return in_series(readings, numbers, time.is_end, findings, "row")


def _settled(settle: Callable[[], _T], told: _T | None) -> _T:
    """One flag serves all of a replay's files, so it decides only where a file leaves a doubt."""
    try:
        return settle()
    except BadInput:
        if told is None:
            raise
        return told


def _time_column(table: Table, header: Sequence[str], sample: Sequence[Row]) -> TimeColumn:
    def cells_at(at: int) -> list[str]:
        return [cells[at] for _, cells in sample if at < len(cells)]

    blocks = [at for at, name in enumerate(header) if names.plain(name).removesuffix("utc") in _TIMES]
    ends = names.end_time_places(header)
    unnamed = [0] if not names.words(header[0]) or names.words(header[0]) == ["unnamed"] else []
    clocks = {at: digits for at in names.clock_places(header) if (digits := clock_digits(cells_at(at)))}
    named = [*names.open_time_places(header), *blocks, *ends]
    for at in (*named, *unnamed):
        if at not in clocks and (kind := kind_of(cells_at(at))):
            clock_at = None if kind == "epoch" or ":" in "".join(cells_at(at)) else next(iter(clocks), None)
            digits = 0 if clock_at is None else clocks[clock_at]
            return TimeColumn(at, kind, clock_at, digits, zone_in(header[at]), at in ends)
    if named:
        return TimeColumn(named[0], "written")  # so that the first row is refused, with its line
    raise BadInput(f"{table.name} has no column named timestamp, time or date. Name the one that holds the time so.")


def _time_s(read_time: Callable[[Sequence[str]], int], time: TimeColumn, cells: Sequence[str]) -> int:
    try:
        time_s = read_time(cells)
    except (ValueError, IndexError):
        time_s = -1
    if not 0 <= time_s < LAST_TIME_S:
        cell = cells[time.at] if time.at < len(cells) else ""
        raise ValueError(f"time is {quoted(cell)}, which is not a time like 2023-01-01T00:00:00Z")
    return time_s


def _value(column: Column, cell: str, read_number: Callable[[str], float]) -> float:
    if cell.strip().lower() in NO_VALUE:
        if column.optional or column.may_be_empty:
            return nan
        raise ValueError(f"{column.name} is empty")
    try:
        value = read_number(cell)
    except ValueError:
        raise ValueError(f"{column.name} is {quoted(cell)}, which is not a number") from None
    if not column.low <= value <= column.high:
        raise ValueError(f"{column.name} is {value:g}, which is not from {column.low:g} to {column.high:g}")
    return value


def _is_text(cells: Sequence[str]) -> bool:
    """A note, a total or the header again. Whatever may be a damaged row is not."""
    first = next((cell.strip() for cell in cells if cell.strip()), "")
    return bool(SUMMARY.match(first)) or not (first[:1].isdigit() or any(map(is_number, cells)))
