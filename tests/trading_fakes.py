"""A strategy that follows a script, a venue that misbehaves on request, and a feed and clock that a test winds."""

from dataclasses import dataclass, field, replace
from textwrap import dedent

from golem.core.calendar import FIRST_MONDAY_S, WEEK_S
from golem.core.candles import Candle
from golem.core.errors import VenueUnavailable
from golem.core.money import MICROS, UNITS
from golem.core.snapshot.build import snapshot_of
from golem.core.trading.orders import OrderStatus, Report
from golem.markets.live import LiveMarket
from golem.strategies import Exits
from tests.world import World, candles_from, write_candles

FREE = {"fee_bps": 0, "slippage_bps": 0, "immortal": True, "asset": "ETH"}
NO_BREAKERS = ("daily_loss_pct=off", "max_drawdown_pct=off")
NO_EXITS = Exits()


def write_strategy(folder, source, name="mine.py"):
    path = folder / name
    path.write_text("from golem.strategies import *\n" + dedent(source))
    return path


def script_source(script, exits=NO_EXITS, timeframe=None):
    """`script` maps a candle's number, from 0, to what is returned at its close. "else" covers the rest."""
    return f"""
        SCRIPT = {script!r}

        class Scripted(Strategy):
            timeframe = {timeframe!r}
            exits = {exits!r}
            closes = state([])

            def on_candle(self, view):
                self.closes.append((view.candle.time_s, view.candle.close))
                return SCRIPT.get(len(self.closes) - 1, SCRIPT.get("else"))
    """


def replay(folder, prices, source, **fields):
    data = write_candles(folder / "prices.csv", candles_from(prices))
    return World(data=data, strategy=write_strategy(folder, source), **FREE | fields).start()


def scripted(folder, prices, script, exits=NO_EXITS, **fields):
    return replay(folder, prices, script_source(script, exits), **fields)


def steps(world, count):
    for _ in range(count):
        assert world.step(), "the lineage ended first"
    return world


def cash(world):
    return world.state.estate.book.cash_micros / MICROS


def coins(world):
    return sum(held.units for held in world.state.estate.book.positions.values()) / UNITS


def fills(world):
    return [(event.side, event.size, event.price) for event in world.events("performance.trade")]


def exits_taken(world):
    return [(trade.reason, trade.exit_price / UNITS) for trade in world.trades]


def alerts(world, rule):
    return [event.message for event in world.events("owner.alert") if event.rule == rule]


def skipped(world):
    return world.state.estate.performance.skipped


def clipped(world):
    return world.state.estate.performance.clipped


def status(world):
    return snapshot_of(world.charter, world.state, world.life.windows, world.trades)


@dataclass
class FlakyVenue:
    """Pass `ports={"venue": flaky.around}`. Each counter is used up by one order."""

    down: bool = False
    lost_requests: int = 0
    lost_replies: int = 0
    refusals: int = 0
    halves: int = 0  # half fills at once, and the rest waits until `fill_the_rest` or a cancel
    calls: list = field(default_factory=list)
    orders: list = field(default_factory=list)
    reports: dict = field(default_factory=dict)
    real: object = None

    def around(self, real):
        self.real = real
        return self

    def __getattr__(self, name):
        def passed_on(*arguments):
            self._answer(name)
            return getattr(self.real, name)(*arguments)

        return passed_on

    def submit(self, order):
        self._answer("submit")
        if self._use("lost_requests"):
            raise VenueUnavailable("timed out")
        self.orders.append(order)
        if self._use("refusals"):
            self.reports[order.id] = Report(OrderStatus.REJECTED, detail="the pool is thin")
        elif self._use("halves"):
            half = self.real.submit(replace(order, amount=order.amount // 2))
            self.reports[order.id] = Report(OrderStatus.WORKING, half.fills)
        report = self.reports.get(order.id) or self.real.submit(order)
        if self._use("lost_replies"):
            raise VenueUnavailable("timed out")
        return report

    def fill_the_rest(self):
        order = self.orders[-1]
        rest = self.real.submit(replace(order, id=f"{order.id}+", amount=order.amount // 2))
        self.reports[order.id] = Report(OrderStatus.FILLED, self.reports[order.id].fills + rest.fills)

    def lookup(self, order_id):
        self._answer("lookup")
        return self.reports.get(order_id) or self.real.lookup(order_id)

    def cancel(self, order_id):
        self._answer("cancel")
        if order_id in self.reports and not self.reports[order_id].status.is_final:
            self.reports[order_id] = replace(self.reports[order_id], status=OrderStatus.CANCELLED)
        return self.reports.get(order_id) or self.real.cancel(order_id)

    def _answer(self, call):
        if self.down:
            raise VenueUnavailable("connection refused")
        self.calls.append(call)

    def _use(self, counter):
        left = getattr(self, counter)
        setattr(self, counter, max(0, left - 1))
        return left > 0


@dataclass
class FakeFeed:
    """Answers every request with all its rows, as a careless exchange might. It is also the clock."""

    now_s: int = 0
    price: float | None = 2000.0
    rows: list = field(default_factory=list)

    def candles(self, start_s, end_s):
        return self.rows

    def quote(self, now_s):
        return self.price


class Live:
    """A Golem on a live market whose clock starts at `origin_s`, a Monday at 00:00, just as a candle closes."""

    def __init__(self, folder, source, candle_s, price=2000.0, settings=(), **fields):
        self.feed, self.candle_s = FakeFeed(price=price), candle_s
        market = LiveMarket(self.feed, candle_s, warmup=200, clock=lambda: self.feed.now_s)
        strategy = write_strategy(folder, source)
        self.world = World(["market=synthetic:live", *settings], market=market, strategy=strategy, **FREE | fields)
        founded_s = self.world.charter.market.start_s
        self.origin_s = self.feed.now_s = founded_s + WEEK_S - (founded_s - FIRST_MONDAY_S) % WEEK_S
        self.publish(-1, price)
        self.world.start().step()

    def publish(self, number, close):
        """Add, or replace, the candle that opens `number` candles after the origin."""
        time_s = self.origin_s + number * self.candle_s
        self.feed.rows = [row for row in self.feed.rows if row.time_s != time_s]
        self.feed.rows.append(Candle(time_s, close, close, close, close, 1.0))

    def run(self, seconds):
        for _ in range(seconds // 15):
            self.jump(15)

    def jump(self, seconds):
        self.feed.now_s += seconds
        self.world.step()
