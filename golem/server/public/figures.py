"""A lineage's results, net of deposits. No figure costs more to work out as the life grows longer."""

import math
from dataclasses import dataclass
from enum import StrEnum
from itertools import pairwise
from typing import Final

from sqlalchemy import Connection, select

from golem.control.views.curves import Course
from golem.core.calendar import DAY_S
from golem.core.trading.performance import Moments
from golem.core.trading.positions import Trade
from golem.store.codec import decode
from golem.store.tables import trades

FEWEST_DAYS: Final = 7  # less says nothing, once it is made a yearly figure
_LARGEST_EXPONENT: Final = 700


class Period(StrEnum):
    WEEK = "7d"
    MONTH = "30d"
    QUARTER = "90d"
    ALL = "all"


@dataclass(frozen=True, slots=True)
class Results:
    """Over a period, or over the whole life if that is shorter."""

    change: float
    apy: float | None
    sharpe: float | None


@dataclass(frozen=True, slots=True)
class TradeTally:
    through: int = 0  # the last row counted
    count: int = 0
    wins: int = 0
    held_s: int = 0
    last_s: int | None = None


def change_over(course: Course, days: int) -> float:
    before = course.at(course.now_s - days * DAY_S).growth
    return course.now.growth / before - 1 if before else 0.0


def results_of(course: Course, period: Period) -> Results:
    lived_days = (course.now_s - course.start_s) / DAY_S
    if period is Period.ALL:
        change = course.now.growth - 1
        return Results(
            change, _yearly(change, lived_days), course.state.estate.performance.sharpe_to_date(course.now_s)
        )
    days = int(period.removesuffix("d"))
    change, whole_days, daily = change_over(course, days), min(days, int(lived_days)), Moments()
    for earlier, later in pairwise(course.at(course.now_s - ago * DAY_S).growth for ago in range(whole_days, -1, -1)):
        daily.add(later / earlier - 1 if earlier else 0.0)
    return Results(change, _yearly(change, min(days, lived_days)), daily.sharpe if whole_days >= FEWEST_DAYS else None)


def tallied(connection: Connection, name: str, so_far: TradeTally) -> TradeTally:
    """Reads only the trades that have closed since."""
    ours = select(trades.c.id, trades.c.body).where(trades.c.lineage == name, trades.c.id > so_far.through)
    if so_far.last_s is not None:
        ours = ours.where(trades.c.exit_s >= so_far.last_s - DAY_S)  # for the index; a fill may be booked late
    for row in connection.execute(ours.order_by(trades.c.id)):
        trade = decode(Trade, row.body)
        so_far = TradeTally(
            row.id,
            so_far.count + 1,
            so_far.wins + (trade.pnl_micros > 0),
            so_far.held_s + trade.exit_s - trade.entry_s,
            max(so_far.last_s or 0, trade.exit_s),
        )
    return so_far


def _yearly(change: float, days: float) -> float | None:
    if days < FEWEST_DAYS:
        return None
    if change <= -1:
        return -1.0
    exponent = math.log1p(change) * 365 / days
    return math.expm1(exponent) if exponent < _LARGEST_EXPONENT else None
