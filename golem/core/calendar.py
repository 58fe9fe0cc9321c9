"""Market time: whole seconds since 1970, in UTC."""

import re
from datetime import UTC, datetime, timedelta
from typing import Final

from golem.core.errors import BadInput

MINUTE_S: Final = 60
HOUR_S: Final = 3_600
DAY_S: Final = 86_400
WEEK_S: Final = 7 * DAY_S
YEAR_S: Final = 365 * DAY_S
FIRST_MONDAY_S: Final = 4 * DAY_S
_UNITS_S: Final = {"w": WEEK_S, "d": DAY_S, "h": HOUR_S, "m": MINUTE_S, "s": 1}
_EPOCH: Final = datetime(1970, 1, 1, tzinfo=UTC)


def moment(time_s: int) -> datetime:
    return _EPOCH + timedelta(seconds=time_s)


def iso(time_s: int) -> str:
    return moment(time_s).strftime("%Y-%m-%dT%H:%M:%SZ")


def to_the_minute(iso_time: str) -> str:
    return iso_time[:16].replace("T", " ")


def parse_time(text: str) -> int:
    """An ISO-8601 date or time, taken as UTC unless it says otherwise. Raises ValueError."""
    parsed = datetime.fromisoformat(text)
    return int((parsed if parsed.tzinfo else parsed.replace(tzinfo=UTC)).timestamp())


def parse_timeframe(text: str) -> int:
    found = re.fullmatch(r"([1-9]\d{0,3})([smhdw])", str(text))
    if not found:
        raise BadInput(f"{text!r} is not a timeframe. Write it like 5m, 1h or 1d.")
    return int(found[1]) * _UNITS_S[found[2]]


def timeframe_text(span_s: int) -> str:
    return next(f"{span_s // size}{unit}" for unit, size in _UNITS_S.items() if span_s % size == 0)


def duration_text(span_s: float) -> str:
    if span_s == HOUR_S:
        return "1 hour"
    for unit, size in (("days", DAY_S), ("hours", HOUR_S), ("minutes", MINUTE_S)):
        if span_s >= 2 * size:
            return f"{span_s / size:.0f} {unit}"
    return f"{span_s:.0f} seconds"
