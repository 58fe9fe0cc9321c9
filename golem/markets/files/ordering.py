"""Making one series of a file's candles: oldest first, each time once, all of one size, stamped at the open."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby, pairwise
from typing import NamedTuple, TypeVar

from golem.core.calendar import DAY_S, HOUR_S, MINUTE_S, iso, timeframe_text
from golem.core.candles import Candle
from golem.core.errors import BadInput
from golem.markets.files.rows import Findings


class Reading(NamedTuple):
    """A row that is not a candle, and is put in order like one."""

    time_s: int
    values: tuple[float, ...]


_Row = TypeVar("_Row", Candle, Reading)
_Numbered = tuple[list[_Row], Sequence[int]]


def in_series(
    candles: list[_Row], numbers: Sequence[int], stamped_at_end: bool, findings: Findings, thing: str = "candle"
) -> tuple[list[_Row], int]:
    steps = _steps(candles)
    if steps and max(steps) < 0:
        candles, numbers, steps = candles[::-1], numbers[::-1], Counter({-step: n for step, n in steps.items()})
    elif steps and min(steps) <= 0:
        candles, numbers = _once_each(*_sorted(candles, numbers, steps, findings), findings)
        steps = _steps(candles)
    if not steps:
        left = f" left after {findings.skipped:,} bad rows. {findings.notes[0]}" if findings.skipped else "."
        count = f"1 {thing}" if candles else f"0 {thing}s"
        raise BadInput(f"{findings.table.name} has {count}{left} It takes two to tell their size.")
    candle_s = min(steps, key=lambda step: (-steps[step], step))
    if candle_s % DAY_S == 0 and any(step % DAY_S in (HOUR_S, DAY_S - HOUR_S) and step > HOUR_S for step in steps):
        candles = _without_daylight_saving(candles, findings)
        steps = _steps(candles)
    if min(steps) < candle_s:
        candles = _without_strays(candles, numbers, candle_s, findings, thing)
    last_second = candle_s % MINUTE_S == 0 and all(candle.time_s % MINUTE_S == 59 for candle in candles)
    if last_second or stamped_at_end:
        findings.note(f"its times are the ends of {timeframe_text(candle_s)} {thing}s, and were moved to their opens")
        candles = [candle._replace(time_s=candle.time_s + last_second - candle_s) for candle in candles]
    return candles, candle_s


def _steps(candles: list[_Row]) -> Counter[int]:
    return Counter(later.time_s - earlier.time_s for earlier, later in pairwise(candles))


def _sorted(candles: list[_Row], numbers: Sequence[int], steps: Counter[int], findings: Findings) -> _Numbered[_Row]:
    if min(steps) < 0 < max(steps):
        direction = 1 if sum(count if step > 0 else -count for step, count in steps.items() if step) >= 0 else -1
        turns = [at for at in range(1, len(candles)) if (candles[at].time_s - candles[at - 1].time_s) * direction < 0]
        findings.tally(len(turns), "row", "out of order, so the file was sorted by time", numbers[turns[0]])
    order = sorted(range(len(candles)), key=lambda at: candles[at].time_s)
    return [candles[at] for at in order], [numbers[at] for at in order]


def _once_each(candles: list[_Row], numbers: Sequence[int], findings: Findings) -> _Numbered[_Row]:
    kept: list[int] = []
    repeats: list[int] = []
    for time_s, group in groupby(range(len(candles)), key=lambda at: candles[at].time_s):
        first, *others = group
        rival = next((at for at in others if candles[at] != candles[first]), None)
        if rival is None:
            kept.append(first)
            repeats.extend(numbers[at] for at in others)
            continue
        for at in dict.fromkeys((rival, first, *others)):  # nothing says which is right, so none is kept
            other = numbers[rival if candles[at] == candles[first] else first]
            cause = f"{iso(time_s)} comes twice, with different values at {findings.table.unit} {other}"
            findings.bad_row(numbers[at], cause)
    findings.tally(len(repeats), "identical duplicate", "collapsed", min(repeats, default=0))
    return [candles[at] for at in kept], [numbers[at] for at in kept]


def _without_daylight_saving(candles: list[_Row], findings: Findings) -> list[_Row]:
    """Days that begin at a local midnight are 23 or 25 hours long twice a year."""
    usual_s = Counter(candle.time_s % DAY_S for candle in candles).most_common(1)[0][0]
    shifts = {(usual_s + HOUR_S) % DAY_S: -HOUR_S, (usual_s - HOUR_S) % DAY_S: HOUR_S}
    if count := sum(candle.time_s % DAY_S in shifts for candle in candles):
        findings.note(f"its days follow daylight saving, so {count:,} were moved by an hour to keep one length")
    return [candle._replace(time_s=candle.time_s + shifts.get(candle.time_s % DAY_S, 0)) for candle in candles]


def _without_strays(
    candles: list[_Row], numbers: Sequence[int], candle_s: int, findings: Findings, thing: str
) -> list[_Row]:
    if 28 * DAY_S <= candle_s <= 31 * DAY_S:
        raise BadInput(
            f"{findings.table.name} has monthly {thing}s, which differ in length. Use weekly or shorter ones."
        )
    phase_s = Counter(candle.time_s % candle_s for candle in candles).most_common(1)[0][0]
    strays = set()
    for at in range(1, len(candles)):
        if (step := candles[at].time_s - candles[at - 1].time_s) >= candle_s:
            continue
        for stray, side, other in ((at, "after", at - 1), (at - 1, "before", at)):
            if stray not in strays and (not step or candles[stray].time_s % candle_s != phase_s):
                strays.add(stray)
                cause = f"only {timeframe_text(step)} {side} {findings.table.unit} {numbers[other]}"
                findings.bad_row(numbers[stray], f"{cause}, in a file of {timeframe_text(candle_s)} {thing}s")
    return [candle for at, candle in enumerate(candles) if at not in strays]
