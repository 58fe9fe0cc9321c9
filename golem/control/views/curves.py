"""A lineage's worth over time. A point costs the same however long the life has been."""

from dataclasses import dataclass
from typing import Final

from sqlalchemy import Connection

from golem.control.inspection import locate
from golem.control.views.holdings import Forebear, Past, past_of
from golem.control.views.prices import Prices, prices_of
from golem.core.calendar import DAY_S, HOUR_S, MINUTE_S
from golem.core.money import to_usd
from golem.core.state import GolemState, nav_micros, profit_micros
from golem.store import lineages
from golem.store.database import Database
from golem.store.lineages import Lineage

POINTS: Final = 1_000
_ROUND_STEPS_S: Final = (
    *(count * MINUTE_S for count in (1, 2, 5, 10, 15, 30)),
    *(count * HOUR_S for count in (1, 2, 4, 6, 12)),
    *(count * DAY_S for count in (1, 2, 4, 7)),
)


@dataclass(frozen=True, slots=True)
class Point:
    time_s: int
    nav_usd: float
    profit_usd: float  # the capital less what the owner has put in
    growth: float  # what a dollar put in at the start is worth, after fees and slippage; deposits do not move it
    net_growth: float  # and after what a language model and gas have cost
    held: float  # that dollar in buy-and-hold, with no costs


class Course:
    """A lineage from its founding to where one of its Golems stands."""

    def __init__(self, database: Database, connection: Connection, lineage: Lineage, state: GolemState) -> None:
        self.lineage, self.state = lineage, state
        self.start_s, self.now_s = lineage.charter.market.start_s, state.estate.now_s
        self.prices: Prices = prices_of(database, connection, lineage, self.now_s)
        self._past: Past = past_of(database, connection, lineage, state, self.prices)
        earlier = self._past.forebears[: state.identity.generation]
        self.real_micros = state.meter.real + sum(each.real_micros for each in earlier)
        self.spent_micros = state.meter.total + sum(each.spent_micros for each in earlier)

    @property
    def deaths(self) -> list[Forebear]:
        return self._past.forebears[: self.state.identity.generation + 1]

    @property
    def now(self) -> Point:
        estate = self.state.estate
        growth, held = estate.performance.growth, 1 + estate.performance.buy_and_hold_pct(estate.price) / 100
        nav, profit = to_usd(nav_micros(estate)), to_usd(profit_micros(estate))
        return Point(self.now_s, nav, profit, growth, self._net(growth, self.real_micros), held)

    def at(self, time_s: int) -> Point:
        """At the last close by then. Before the founding it is the first point, and after the present the last."""
        first_price = self.state.estate.performance.first_price
        if time_s >= self.now_s or not first_price:
            return self.now
        if time_s <= self.start_s:
            return Point(self.start_s, to_usd(self.lineage.charter.capital_micros), 0.0, 1.0, 1.0, 1.0)
        closed = self.prices.closed_by(time_s) > self.prices.closed_by(self.start_s)
        held = self._past.before(time_s)
        price = (closed and self.prices.close_at(time_s)) or held.dealt_at or first_price
        if held.time_s < 0:  # a live founder that was still waiting for its money
            return Point(time_s, to_usd(self.lineage.charter.capital_micros), 0.0, 1.0, 1.0, price / first_price)
        nav, growth = held.nav_usd(price, time_s), held.growth(price, time_s)
        profit = nav - to_usd(held.deposits_micros)
        return Point(time_s, nav, profit, growth, self._net(growth, held.real_micros), price / first_price)

    def points(self, most: int = POINTS, since_s: int | None = None, step_s: int | None = None) -> list[Point]:
        """The start, each multiple of the step, and the present: `most` at most, for which the step may lengthen."""
        start_s = min(self.now_s, max(self.start_s, since_s or 0))
        step_s = step_for(self.now_s - start_s, step_s or self.lineage.charter.market.candle_s, max(1, most - 2))
        between = range(start_s - start_s % step_s + step_s, self.now_s, step_s)
        return [self.at(time_s) for time_s in dict.fromkeys((start_s, *between, self.now_s))]

    def _net(self, growth: float, real_micros: int) -> float:
        return growth - real_micros / self.lineage.charter.capital_micros


def course(database: Database, name: str) -> Course:
    with database.read() as connection:
        lineage, golem_id = locate(connection, name)
        return Course(database, connection, lineage, lineages.golem(connection, golem_id).state)


def curve(
    database: Database, name: str, most: int = POINTS, since_s: int | None = None, step_s: int | None = None
) -> list[Point]:
    return course(database, name).points(most, since_s, step_s)


def step_for(span_s: int, unit_s: int, most: int) -> int:
    """A round multiple of the unit that cuts the span into `most` at most. It seldom changes as the span grows."""
    step_s = unit_s
    for longer_s in _ROUND_STEPS_S:
        if step_s * most < span_s and longer_s > step_s and not longer_s % unit_s:
            step_s = longer_s
    while step_s * most < span_s:
        step_s *= 2
    return step_s
