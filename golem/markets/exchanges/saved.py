"""The file that golem fetch writes: telling it from anyone else's, and finding where it left off."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import BinaryIO, Final, NamedTuple

from golem.core.calendar import iso, parse_time, timeframe_text
from golem.core.candles import Candle, flaw_of
from golem.core.errors import BadInput
from golem.markets.exchanges.paging import open_before

HEADER: Final = b"time,open,high,low,close,volume\n"
ANOTHER_FILE: Final = "It is left as it was. Name another file with --out."
_LINE_BYTES: Final = 200
_START_OF_A_LINE: Final = re.compile(rb"[0-9TZe:,.+-]+")


class Gap(NamedTuple):
    start_s: int
    candles: int


@dataclass(slots=True)
class Saved:
    whole_bytes: int = 0  # up to the end of the last whole line
    count: int = 0
    first: Candle | None = None
    last: Candle | None = None
    gaps: list[Gap] = field(default_factory=list)


def lines_of(candles: Iterable[Candle]) -> bytes:
    return "".join(",".join([iso(candle.time_s), *map(repr, candle[1:])]) + "\n" for candle in candles).encode()


def survey(file: BinaryIO, name: str, candle_s: int) -> Saved:
    """Refuses any file that a fetch of this timeframe could not have left, whole or interrupted."""
    file.seek(0)
    header = file.read(len(HEADER))
    if not HEADER.startswith(header):
        raise BadInput(f"{name} was not written by golem fetch: its first line differs. {ANOTHER_FILE}")
    if header != HEADER:
        return Saved()
    saved, steps_s, on_time = Saved(len(HEADER)), set(), True
    while line := file.readline(_LINE_BYTES):
        if len(line) < _LINE_BYTES and _START_OF_A_LINE.fullmatch(line):
            break  # cut short, perhaps inside a number
        candle = _candle_in(line)
        if candle is None or (saved.last and candle.time_s <= saved.last.time_s):
            raise BadInput(f"{name}, line {saved.count + 2:,}: golem fetch did not write this. {ANOTHER_FILE}")
        if saved.last:
            steps_s.add(step_s := candle.time_s - saved.last.time_s)
            if step_s > candle_s:
                saved.gaps.append(Gap(saved.last.time_s + candle_s, step_s // candle_s - 1))
        on_time = on_time and open_before(candle.time_s, candle_s) == candle.time_s
        saved.first, saved.last = saved.first or candle, candle
        saved.count, saved.whole_bytes = saved.count + 1, saved.whole_bytes + len(line)
    # A thin pair's few candles may all be far apart, so only an even, longer step shows another timeframe.
    if not on_time or (saved.count > 3 and steps_s != {candle_s} and len(steps_s) == 1):
        held = timeframe_text(min(steps_s)) if steps_s else "other"
        raise BadInput(f"{name} holds {held} candles, not {timeframe_text(candle_s)} ones. {ANOTHER_FILE}")
    return saved


def _candle_in(line: bytes) -> Candle | None:
    try:
        time, open_, high, low, close, volume = line.decode().split(",")
        candle = Candle(parse_time(time), float(open_), float(high), float(low), float(close), float(volume))
    except (ValueError, OverflowError):
        return None
    return candle if time.endswith("Z") and not flaw_of(candle) else None
