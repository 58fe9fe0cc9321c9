"""Naming the columns of a file with no header, where its prices leave no doubt."""

import math
from collections.abc import Callable, Sequence
from itertools import pairwise
from statistics import median
from typing import Final

from golem.core.errors import BadInput
from golem.markets.files.table import Row, Table
from golem.markets.files.times import TimeColumn

_MOST: Final = 0.8  # not all, so that a bad row is reported as one, with its line
_SURE: Final = 3.0  # standard deviations from a coin toss
_Numbers = Sequence[Sequence[float]]


def infer_header(
    table: Table,
    sample: Sequence[Row],
    width: int,
    time: TimeColumn,
    read_time: Callable[[Sequence[str]], int],
    read_number: Callable[[str], float],
) -> list[str]:
    by_time: dict[int, list[float]] = {}
    for _, cells in sample:
        try:
            by_time[read_time(cells)] = [_or_nan(read_number, cells[at]) for at in range(width)]
        except (ValueError, IndexError):
            continue
    rows = [by_time[time_s] for time_s in sorted(by_time)]
    numeric = [
        at
        for at in range(width)
        if at not in (time.at, time.clock_at) and sum(row[at] >= 0 for row in rows) > len(rows) / 2
    ]
    for start in range(len(numeric) - 3):
        four = numeric[start : start + 4]
        priced = [row for row in rows if all(row[at] > 0 for at in four)]
        prices = _freqtrade_order(priced, four) if table.arrays and width == 6 else None
        if prices := prices or _price_order(priced, four):
            header = ["-"] * width
            named = dict(zip(prices, ("open", "high", "low", "close"), strict=True))
            named |= {time.at: "time"} if time.clock_at is None else {time.at: "date", time.clock_at: "time"}
            rest = numeric[start + 4 :] or [at for at in numeric[:start] if at > time.at or time.at > four[0]][-1:]
            volumes = [at for at in rest if not _within(priced, at, prices[2], prices[1])]  # not an average price
            for at, name in (named | dict.fromkeys(volumes[:1], "volume")).items():
                header[at] = name
            return header
    raise BadInput(
        f"{table.place(sample[0][0])}: no header names the prices, and their values do not settle which is which. "
        "Name the columns in order, like --columns time,open,high,low,close,volume, with - for one to ignore."
    )


def _or_nan(read_number: Callable[[str], float], cell: str) -> float:
    try:
        return read_number(cell)
    except ValueError:
        return math.nan


def _within(rows: _Numbers, at: int, low: int, high: int) -> bool:
    return sum(row[low] <= row[at] <= row[high] for row in rows) >= _MOST * len(rows)


def _freqtrade_order(rows: _Numbers, four: list[int]) -> list[int] | None:
    """A known format needs no proof, only the lack of any against it."""
    open_, high, low, close = four
    fits = sum(row[low] <= min(row[open_], row[close]) <= max(row[open_], row[close]) <= row[high] for row in rows)
    moving = [row for row in rows if row[high] != row[low] or row[open_] != row[close]]
    if fits - (len(rows) - len(moving)) < 2 / 3 * len(moving) or _opens(rows, close, open_):
        return None
    return None if (proven := _price_order(rows, four)) and proven != four else four


def _price_order(rows: _Numbers, four: list[int]) -> list[int] | None:
    high, low = _extreme(rows, four, max), _extreme(rows, four, min)
    if high is None or low is None or high == low or median(row[high] / row[low] for row in rows) > 2:
        return None
    first, second = (at for at in four if at not in (high, low))
    if _opens(rows, first, second):
        return [first, high, low, second]
    return [second, high, low, first] if _opens(rows, second, first) else None


def _extreme(rows: _Numbers, four: list[int], pick: Callable[[list[float]], float]) -> int | None:
    counts = {at: sum(row[at] == pick([row[each] for each in four]) for row in rows) for at in four}
    best, next_best = sorted(four, key=counts.__getitem__, reverse=True)[:2]
    return best if counts[best] >= _MOST * len(rows) and counts[best] > counts[next_best] else None


def _opens(rows: _Numbers, open_: int, close: int) -> bool:
    """A candle opens near where the last one closed. Read the other way round, the jump spans two candles."""
    jumps = [(abs(late[open_] - early[close]), abs(late[close] - early[open_])) for early, late in pairwise(rows)]
    wins, losses = sum(this < other for this, other in jumps), sum(this > other for this, other in jumps)
    if not losses and sum(this < other / 10 for this, other in jumps) >= 2:
        return True
    return wins > losses and wins - losses >= _SURE * math.sqrt(wins + losses)
