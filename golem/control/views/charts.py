"""What a chart of a lineage draws, thinned to a bounded size. Times are in milliseconds, on the market's clock."""

from dataclasses import dataclass
from typing import Final

from golem.control.inspection import locate
from golem.control.views.curves import Course, Point, step_for
from golem.control.views.prices import Prices
from golem.control.views.reorgs import standing_fills
from golem.core.death.record import IN_WORDS
from golem.core.money import UNITS, to_usd, worth_micros
from golem.core.trading.orders import Fill, Order
from golem.store import lineages
from golem.store.database import Database

POINTS: Final = 500
MOST_POINTS: Final = 1_000
FILLS: Final = 500
DEATHS: Final = 500


@dataclass(frozen=True, slots=True)
class Candles:
    time: list[int]  # when each opened
    open: list[float]
    high: list[float]
    low: list[float]
    close: list[float]
    volume: list[float]


@dataclass(frozen=True, slots=True)
class Equity:
    time: list[int]
    nav_usdc: list[float]
    net_return_pct: list[float]
    buy_and_hold_pct: list[float]


@dataclass(frozen=True, slots=True)
class Deal:
    time: int
    side: str
    price: float
    size: float
    fee_usdc: float
    order_id: str
    reason: str


@dataclass(frozen=True, slots=True)
class Grave:
    time: int
    golem_id: str
    cause: str
    cause_words: str


@dataclass(frozen=True, slots=True)
class Chart:
    golem_id: str
    asset: str
    start: int
    now: int
    price: float | None
    capital_usdc: float
    candle_seconds: int  # the market's
    bar_seconds: int  # of each of `candles`, which may be several of the market's
    candles: Candles
    fills: list[Deal]  # the newest among those candles
    more_fills: bool
    equity: Equity
    deaths: list[Grave]


def chart(
    database: Database, name: str, points: int = POINTS, newest: int | None = None, since_s: int | None = None
) -> Chart:
    """With `newest`, that many of the market's own candles in place of the whole span, merged."""
    with database.read() as connection:
        lineage, golem_id = locate(connection, name)
        course = Course(database, connection, lineage, lineages.golem(connection, golem_id).state)
        prices, market = course.prices, lineage.charter.market
        first = prices.closed_by(since_s) if since_s else 0
        first = max(first, len(prices) - newest) if newest else first
        from_s = prices.opened_s(first) if 0 < first < len(prices) else since_s or 0
        fills = standing_fills(connection, lineage, (from_s, course.now_s), FILLS + 1)
    bar_s, candles = _bars(prices, first, market.candle_s, newest or points, merge=not newest)
    return Chart(
        golem_id=golem_id,
        asset=market.asset,
        start=course.start_s * 1000,
        now=course.now_s * 1000,
        price=course.state.estate.price,
        capital_usdc=to_usd(lineage.charter.capital_micros),
        candle_seconds=market.candle_s,
        bar_seconds=bar_s,
        candles=candles,
        fills=[_deal(*each) for each in fills[-FILLS:]],
        more_fills=len(fills) > FILLS,
        equity=equity_of(course.points(points, since_s)),
        deaths=[
            Grave(each.died_s * 1000, each.golem_id, each.cause, IN_WORDS[each.cause])
            for each in course.deaths[-DEATHS:]
            if each.died_s >= (since_s or 0)
        ],
    )


def equity_of(points: list[Point]) -> Equity:
    return Equity(
        [point.time_s * 1000 for point in points],
        [round(point.nav_usd, 6) for point in points],
        [round(100 * (point.net_growth - 1), 6) for point in points],
        [round(100 * (point.held - 1), 6) for point in points],
    )


def _bars(prices: Prices, place: int, candle_s: int, most: int, merge: bool) -> tuple[int, Candles]:
    bars, bar_s = Candles([], [], [], [], [], []), candle_s
    if merge and len(prices) - place > most:
        bar_s = step_for(prices.opened_s(len(prices) - 1) - prices.opened_s(place), candle_s, most - 1)
    while place < len(prices):
        time_s, end = prices.opened_s(place), place + 1
        if bar_s > candle_s:
            time_s -= time_s % bar_s
            end = prices.closed_by(time_s + bar_s + candle_s - 1)
        candle = prices.merged(place, end)
        bars.time.append(time_s * 1000)
        for column, number in zip((bars.open, bars.high, bars.low, bars.close, bars.volume), candle[1:], strict=True):
            column.append(number)
        place = end
    return bar_s, bars


def _deal(order: Order, fill: Fill) -> Deal:
    fee = to_usd(fill.fee_micros + worth_micros(fill.fee_units, fill.price))
    return Deal(fill.time_s * 1000, order.side, fill.price / UNITS, fill.units / UNITS, fee, order.id, order.reason)
