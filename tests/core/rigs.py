"""Ready-made lineages, and ports that misbehave on demand."""

from dataclasses import replace
from math import inf
from pathlib import Path

from golem.core.candles import Candle
from golem.core.errors import VenueUnavailable
from golem.core.payloads import Stage
from golem.core.steps import rest_s
from golem.core.trading.ledger import BUDGET, CAPITAL, CREDIT, balances_of
from golem.core.trading.orders import OrderStatus, Report
from golem.markets.live import LiveMarket
from golem.markets.replay import ReplayMarket
from tests.world import START_S, World, candles_from

HOUR = 3_600
USD = 1_000_000
FLAT = [100] * 200
SHORT_LIFE = 0.5  # dollars of credit: the reserve, and less than a day of upkeep
_FIELDS = {"strategy": Path(__file__).with_name("holder.py"), "from": "2023-01-01", "to": "2023-01-02"}


def replay(prices=FLAT, **fields):
    """$10,000, of which $1,000 goes into the coin, on hourly candles."""
    return World(market=ReplayMarket(candles_from(prices), HOUR), **_FIELDS | fields)


def ticked(world, count):
    goal = world.state.heartbeat.tick + count
    return world.run_until(lambda world: world.state.heartbeat.tick == goal)


def holding(prices=FLAT, **fields):
    return replay(prices, **fields).run_until(lambda world: world.state.estate.book.open_positions)


def dying(world, phase="acceptance"):
    return world.run_until(lambda world: world.state.stage is Stage.TERMINAL and world.state.death.phase == phase)


def succeeded(world):
    lives = len(world.lives) + 1
    return world.run_until(lambda world: len(world.lives) == lives and world.state.stage is not Stage.PROVISIONING)


def stepped(world, count):
    return [world.step() for _ in range(count)]


def wallet(world):
    return world.wallets.hold("paper:alice")


def coins(world):
    """As the venue counts them."""
    return wallet(world).balances.get("SYN", 0)


def alerts(world, rule):
    return [alert for alert in world.events("owner.alert") if alert.rule == rule]


def assert_every_dollar_is_accounted_for(world):
    """At a lineage's end the venue, the book and the ledger agree, and credit was either spent or returned."""
    held = {asset: amount for asset, amount in wallet(world).balances.items() if amount}
    assert held == world.state.estate.book.balances() == balances_of(CAPITAL, world.entries)
    assert balances_of(CREDIT, world.entries) == {}
    assert -balances_of(BUDGET, world.entries).get("USDC", 0) == sum(life.state.meter.total for life in world.lives)


class Faulty:
    """A port whose calls fail as `failing` says: by method, how many more times."""

    def __init__(self, failure=VenueUnavailable, **failing):
        self.failure, self.failing, self.calls = failure, failing, []

    def __call__(self, port):
        self._port = port
        return self

    def __getattr__(self, name):
        real = getattr(self._port, name)

        def call(*arguments):
            self.calls.append(name)
            if self.failing.get(name):
                self.failing[name] -= 1
                raise self.failure("out of order")
            return real(*arguments)

        return call if callable(real) else real

    def go_down(self):
        self.failing.update(dict.fromkeys(("submit", "lookup", "cancel", "transfer", "balances"), inf))


class Refusing(Faulty):
    refusals = 0

    def submit(self, order):
        if self.refusals and self._port.lookup(order.id) is None:
            self.refusals -= 1
            self._port.cancel(order.id)
            self.calls.append(order.id)
        return self.lookup(order.id) or self._port.submit(order)

    def lookup(self, order_id):
        return (
            Report(OrderStatus.REJECTED, detail="no buyer") if order_id in self.calls else self._port.lookup(order_id)
        )


class OnChain(Faulty):
    """A market that also reports conditions, as a function of the hours since the start."""

    def __init__(self, conditions):
        super().__init__()
        self._conditions = conditions

    def observe(self, after_s):
        seen = self._port.observe(after_s)
        return seen and replace(seen, conditions=self._conditions((seen.now_s - START_S) // HOUR))


class Live:
    """A lineage on a live market whose clock and price are the test's. It rests as long as the core asks."""

    def __init__(self, **fields):
        self.now_s, self.price = START_S, 100.0
        self.world = World(market=LiveMarket(self, HOUR, 1, lambda: self.now_s), **_FIELDS | fields).start()

    def candles(self, start_s, end_s):
        opens = range(start_s + -start_s % HOUR, end_s + 1, HOUR)
        return [Candle(time_s, 100.0, 100.0, 100.0, 100.0, 1.0) for time_s in opens]

    def quote(self, now_s):
        return self.price

    def run(self, span_s):
        """Returns each step, with the seconds after the start at which it ran."""
        steps, end_s = [], self.now_s + span_s
        while self.now_s < end_s:
            steps.append((self.now_s - START_S, self.world.step()))
            self.now_s += rest_s(self.world.life)
            assert len(steps) < span_s + 10, "it never rests"
        return steps
