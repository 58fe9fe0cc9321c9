"""Where a table's candles begin, and which column holds what."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from golem.core.errors import BadInput
from golem.markets.files import names
from golem.markets.files.dates import zone_in
from golem.markets.files.inference import infer_header
from golem.markets.files.numbers import is_number, number_reader, settle_mark
from golem.markets.files.table import SAMPLE_ROWS, TITLE_ROWS, DateOrder, DecimalMark, FileOptions, Row, Table, quoted
from golem.markets.files.times import TimeColumn, clock_digits, kind_of


@dataclass(frozen=True, slots=True)
class Layout:
    header: Sequence[str]
    skipped: int  # the rows down to the header
    width: int
    time: TimeColumn
    prices: tuple[int, ...]  # open, high, low, close
    volume: int | None
    order: DateOrder | None
    mark: DecimalMark
    inferred: bool


def find_layout(table: Table, options: FileOptions) -> Layout:
    head = list(islice(table.rows(), SAMPLE_ROWS))
    skipped = _header_end(head)
    sample = [row for row in head[skipped:] if _holds_numbers(row[1])]
    if not sample:
        raise _no_candles(table, head[skipped:])

    def body() -> Iterator[Row]:
        return islice(table.rows(), skipped, None)

    if skipped and not options.columns:
        number, header = head[skipped - 1]
        source, width = f"{table.place(number) if number else table.name}: the header", _filled(header)
    else:
        header, source = options.columns, f"{table.name}: --columns"
        width = Counter(_filled(cells) for _, cells in sample).most_common(1)[0][0]
        if len(header) > max(len(cells) for _, cells in sample):
            raise BadInput(f"{source} names {len(header)} columns, but {table.unit} {sample[0][0]} has {width}.")
        width = max(width, len(header))
    prices = _prices(header, source) if header else ()
    time = _time_by_name(header, sample, prices, source) if header else _time_by_content(table, sample, width)
    order = options.date_order or time.settle_order(table, sample, body())
    volume = names.volume_place(header)
    others = [at for at in range(width) if at not in (time.at, time.clock_at)]
    numeric = [at for at in (*prices, volume) if at is not None] if header else others
    mark = options.decimal or settle_mark(table, body(), numeric)
    if inferred := not header:
        header = infer_header(table, sample, width, time, time.reader(order), number_reader(mark))
        prices, volume = _prices(header, source), names.volume_place(header)
    return Layout(header, skipped, width, time, prices, volume, order, mark, inferred)


def _header_end(head: Sequence[Row]) -> int:
    """The count of rows down to the last header above the first candle, or 0 if there is none."""
    end = 0
    for count, (_, cells) in enumerate(head[:TITLE_ROWS], 1):
        if _holds_numbers(cells):
            break
        if names.names_prices(cells):
            end = count
    return end


def _holds_numbers(cells: Sequence[str]) -> bool:
    return len(list(islice(filter(is_number, cells), 3))) == 3


def _filled(cells: Sequence[str]) -> int:
    return max((at for at, cell in enumerate(cells, 1) if cell.strip()), default=0)


def _column(sample: Sequence[Row], at: int) -> list[str]:
    return [cells[at] if at < len(cells) else "" for _, cells in sample]


def _no_candles(table: Table, rows: Sequence[Row]) -> BadInput:
    if not rows:
        return BadInput(f"{table.name} has 0 candles. It takes two to tell their size.")
    number, cells = rows[0]
    return BadInput(
        f"{table.place(number)}: {quoted(','.join(cells))} is not a candle, and none follows. "
        "Each row needs a time, open, high, low and close."
    )


def _prices(header: Sequence[str], source: str) -> tuple[int, ...]:
    found = [names.price_places(header, price) for price in names.PRICES]
    for price, places in zip(names.PRICES, found, strict=True):
        if len(places) != 1:
            raise BadInput(
                f"{source} needs one column named {price}, and has {len(places) or 'none'}. "
                "Name the columns in order, like --columns time,open,high,low,close,volume, with - for one to ignore."
            )
    return tuple(places[0] for places in found)


def _time_by_name(header: Sequence[str], sample: Sequence[Row], prices: Sequence[int], source: str) -> TimeColumn:
    opens, ends = names.open_time_places(header), names.end_time_places(header)
    clocks = {at: digits for at in names.clock_places(header) if (digits := clock_digits(_column(sample, at)))}
    # A data frame's index has no name of its own, or the name of something else.
    unnamed = [at for at in range(len(header)) if at not in prices and (at == 0 or "date" in names.words(header[at]))]
    found = []
    for at in dict.fromkeys([*opens, *ends, *unnamed]):
        kind = kind_of(_column(sample, at))
        clock_at = next((each for each in clocks if each != at), None)
        if not kind or (at in clocks and clock_at is None and len(opens) > 1) or at == names.volume_place(header):
            continue
        if kind == "serial" and at not in (*opens, *ends):
            continue
        if clock_at is None or kind == "epoch" or any(_has_clock(cell) for cell in _column(sample, at)):
            found.append(TimeColumn(at, kind, zone_s=zone_in(header[at]), is_end=at in ends))
        else:
            zone_s = zone_in(header[at]) or zone_in(header[clock_at])
            found.append(TimeColumn(at, kind, clock_at, clocks[clock_at], zone_s))
    if found:  # a spreadsheet rounds an epoch to 1.67E+12, and then another column tells the time better
        return max(found, key=lambda time: len({time.cell(cells) for _, cells in sample if len(cells) >= len(header)}))
    if named := opens or ends:
        return TimeColumn(named[0], "written")  # so that the first row is refused, with its line
    raise BadInput(
        f"{source} needs a column named time or date. "
        "Name the columns in order, like --columns time,open,high,low,close,volume, with - for one to ignore."
    )


def _has_clock(cell: str) -> bool:
    return ":" in cell and not cell.endswith(" 00:00:00")


def _time_by_content(table: Table, sample: Sequence[Row], width: int) -> TimeColumn:
    kinds = {at: kind for at in range(width) if (kind := kind_of(_column(sample, at)))}
    written = [at for at, kind in kinds.items() if kind == "written"]
    # Prices and volumes can be as large as times, but do not keep to one direction.
    steady = [at for at, kind in kinds.items() if at == 0 or (kind == "epoch" and _is_sorted(_column(sample, at)))]
    if not (places := sorted(written + steady)):
        raise BadInput(
            f"{table.place(sample[0][0])}: there is no header, and no column reads as a time. "
            "Name the columns in order, like --columns time,open,high,low,close,volume."
        )
    at = places[0]
    following = _column(sample, at + 1)
    timed = sum(":" in cell or (len(cell) == 6 and cell.isdigit() and cell.endswith("00")) for cell in following)
    if kinds[at] == "written" and timed > 0.9 * len(following) and (digits := clock_digits(following)):
        return TimeColumn(at, "written", at + 1, digits)
    return TimeColumn(at, kinds[at])


def _is_sorted(cells: list[str]) -> bool:
    return sorted(cells) in (cells, cells[::-1])
