"""Dates and times written out, in the usual spellings."""

import re
import unicodedata
from collections.abc import Iterable
from datetime import date
from functools import lru_cache
from typing import Final, get_args

from golem.core.calendar import DAY_S, HOUR_S, MINUTE_S
from golem.core.errors import BadInput
from golem.markets.files.table import DateOrder, Table, quoted

ORDERS: Final[tuple[DateOrder, ...]] = get_args(DateOrder)
_EPOCH_DAY: Final = date(1970, 1, 1).toordinal()
_MONTH_NAMES: Final = (
    "JANUARY", "FEBRUARY", "MARCH", "APRIL", "MAY", "JUNE",
    "JULY", "AUGUST", "SEPTEMBER", "OCTOBER", "NOVEMBER", "DECEMBER",
)  # fmt: skip
# Names with two common meanings, such as CST and IST, are left out, and so refused.
_ZONE_HOURS: Final = {
    "": 0, "Z": 0, "UTC": 0, "GMT": 0, "BST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "MSK": 3, "HKT": 8,
    "SGT": 8, "JST": 9, "KST": 9, "EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7,
}  # fmt: skip
_ZONE: Final = rf"(?P<zone>{'|'.join(sorted(_ZONE_HOURS, key=len, reverse=True))}) ?(?P<shift>[-+]\d\d?(?::?\d\d)?)?"
_HALF: Final = r"[ -]?(?P<half>[AP])\.?M\.?"
_CLOCKS: Final = tuple(
    re.compile(rf"{clock} ?{_ZONE}(?: UTC| \(.*\))?(?P<year> \d{{4}})?$")
    for clock in (
        rf"(?:,? (?:AT |- )?|[T_])(?P<h>\d\d?):(?P<m>\d\d)(?::(?P<s>\d\d)(?:[.,:]\d+)?)?(?:{_HALF})?",
        rf",? (?P<h>\d\d?)(?P<m>)(?P<s>){_HALF}",
        r"(?<=\d\d)[ T_](?P<h>\d\d)[-.H](?P<m>\d\d)(?:[-.](?P<s>\d\d))?(?P<half>)",
        r"(?:(?<=^\d{8})[ T_-]?|(?<=^\d{4}.\d\d.\d\d)[ T_])(?P<h>\d\d)(?P<m>\d\d)?(?P<s>\d\d)?(?:\.\d+)?(?P<half>)",
        r"(?P<h>)(?P<m>)(?P<s>)(?P<half>) (?=[A-Z])",
    )
)
_WEEKDAY: Final = re.compile(r"^(?:MON|TUE|WED|THU|FRI|SAT|SUN)[A-Z]*\.?,? ")
_YEAR_FIRST: Final = re.compile(r"(\d{4})(?:[-/.年] ?(\d\d?)[-/.月] ?(\d\d?)[日.]?|(\d\d)(\d\d))")
_YEAR_UNSURE: Final = re.compile(r"(\d\d?)[-/.] ?(\d\d?)[-/.] ?(\d{4}|\d\d)")
_DAY: Final = r"(?P<d>\d\d?)(?:ST|ND|RD|TH)?"
_MONTH_NAMED: Final = (
    re.compile(rf"{_DAY}[-/. ]*(?P<m>[A-Z]{{3,9}})[-/., ]*(?P<y>\d{{4}}|\d\d)"),
    re.compile(rf"(?P<m>[A-Z]{{3,9}})[-/. ]*{_DAY}[-/, ]+(?P<y>\d{{4}}|\d\d)"),
    re.compile(rf"(?P<y>\d{{4}})[-/ ](?P<m>[A-Z]{{3,9}})[-/ ]{_DAY}"),
)


def written_time(cell: str, order: DateOrder | None, zone_s: int = 0) -> int:
    """`zone_s` is the offset of a time that names none. Raises ValueError."""
    day, clock_s, offset_s = _split(cell)
    if (days := _days(day, order)) is None:
        raise ValueError(cell)
    return days * DAY_S + clock_s - (zone_s if offset_s is None else offset_s)


def zone_in(name: str) -> int:
    """The offset in a column's name, as in `Time (UTC+8)`."""
    found = re.search(rf"[ (\[_](?=[A-Z]){_ZONE}[)\]]?$", name.strip().upper())
    return (_offset_s(found) or 0) if found else 0


def settle_order(table: Table, cells: Iterable[tuple[int, str]]) -> DateOrder | None:
    """Whether the day or the month comes first, from every date in the file."""
    firsts: dict[str, int] = {}
    for number, cell in cells:
        try:
            day = _split(cell)[0]
        except ValueError:
            continue
        if day not in firsts and _YEAR_UNSURE.fullmatch(day):
            firsts[day] = number
    if not firsts:
        return None
    read = {order: {day: days for day in firsts if (days := _days(day, order)) is not None} for order in ORDERS}
    best = [order for order in ORDERS if len(read[order]) == max(map(len, read.values()))]
    if "ymd" in best and read["ymd"]:  # 15/01/23 fits both ends; taking days for years stretches a file enormously
        spans = {order: max(read[order].values()) - min(read[order].values()) for order in best}
        if spans["ymd"] >= min(spans.values()) + 360:
            best.remove("ymd")
        else:
            best = [order for order in best if spans[order] < spans["ymd"] + 360]
    chosen = read[best[0]]
    for day, number in firsts.items():
        if rivals := [order for order in best[1:] if read[order].get(day) != chosen.get(day)]:
            raise BadInput(
                f"{table.place(number)}: {quoted(day)} could be {_spoken(chosen.get(day))} or "
                f"{_spoken(read[rivals[0]].get(day))}, and no other date settles the order of day and month. "
                f"Pass --date-order {best[0]} or --date-order {rivals[0]}."
            )
        if day not in chosen and (day in read["dmy"] or day in read["mdy"]):
            raise BadInput(
                f"{table.place(number)}: {quoted(day)} has its day and month the other way round from other dates. "
                f"Mend it, or pass --date-order {best[0]} with --skip-bad-rows."
            )
    return best[0]


def _spoken(days: int | None) -> str:
    if days is None:
        return "no date"
    day = date.fromordinal(days + _EPOCH_DAY)
    return f"{day.day} {_MONTH_NAMES[day.month - 1].title()} {day.year}"


def _split(cell: str) -> tuple[str, int, int | None]:
    """The date's text, the seconds since its midnight, and the offset if there is one."""
    text = " ".join(unicodedata.normalize("NFKC", cell[:100]).upper().split()).removeprefix("'")
    for pattern in _CLOCKS:
        if found := pattern.search(text):
            hour, minute, second = int(found["h"] or 0), int(found["m"] or 0), int(found["s"] or 0)
            if hour > (12 if found["half"] else 23 if minute or second else 24) or minute > 59 or second > 59:
                raise ValueError(cell)
            if found["half"]:
                hour = hour % 12 + (12 if found["half"] == "P" else 0)
            day = text[: found.start()] + (found["year"] or "")
            return _WEEKDAY.sub("", day), hour * HOUR_S + minute * MINUTE_S + second, _offset_s(found)
    return _WEEKDAY.sub("", text), 0, None


def _offset_s(found: re.Match[str]) -> int | None:
    if not (shift := found["shift"]):
        return _ZONE_HOURS[found["zone"]] * HOUR_S if found["zone"] else None
    digits = shift[1:].replace(":", "")
    hours, minutes = (digits[:-2], digits[-2:]) if len(digits) > 2 else (digits, "0")
    return int(shift[0] + "1") * (int(hours) * HOUR_S + int(minutes) * MINUTE_S)


@lru_cache(maxsize=64)
def _days(text: str, order: DateOrder | None) -> int | None:
    """Since 1970, if it is a date."""
    if found := _YEAR_FIRST.fullmatch(text):
        year, month, day = filter(None, found.groups())
    elif order and (found := _YEAR_UNSURE.fullmatch(text)):
        year, month, day = (found[order.index(part) + 1] for part in "ymd")
    elif found := next(filter(None, (pattern.fullmatch(text) for pattern in _MONTH_NAMED)), None):
        year, day = found["y"], found["d"]
        month = next((str(at) for at, name in enumerate(_MONTH_NAMES, 1) if name.startswith(found["m"])), "0")
    else:
        return None
    if len(year) == 1:
        return None
    century = 0 if len(year) == 4 else 2000 if int(year) < 70 else 1900
    try:
        return date(century + int(year), int(month), int(day)).toordinal() - _EPOCH_DAY
    except ValueError:
        return None
