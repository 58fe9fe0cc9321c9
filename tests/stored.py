"""A stored lineage that a test steps by hand, as a worker would, with no Temporal."""

import sys
from dataclasses import replace
from functools import cache
from itertools import count
from pathlib import Path

import pytest
from sqlalchemy import select

from golem.assembly.planning import make_plan
from golem.assembly.runner import Runner
from golem.assembly.wiring import open_market, wire
from golem.control import inspection
from golem.control.births.founding import found
from golem.control.commanding import commands
from golem.control.settings import Settings
from golem.core.candles import Candle
from golem.core.conditions import Conditions
from golem.core.errors import VenueUnavailable
from golem.core.events.event import CATALOGUE
from golem.core.payloads import CommandKind, Stage, Step
from golem.lab.backtest import backtest
from golem.markets.live import LiveMarket
from golem.store import lineages, tables
from golem.store.paper_wallets import SqlWallets
from golem.strategies.watchdog import Watch
from golem.venues.paper import address_of
from tests.world import START_S

ROOT = Path(__file__).parents[1]
STEPS_AT_MOST = 2_000


def plan_of(source=None, **fields):
    """Two days of made-up hourly candles. With no other strategy, it makes round trips and outlives a generation."""
    return make_plan(
        {
            "name": "alice",
            "strategy": source or Path(__file__).with_name("released") / "stepper.py",
            "from": "2023-01-01",
            "to": "2023-01-03",
            "credit": 0.6,
            **fields,
        }
    )


@cache
def undisturbed():
    """What `plan_of()` comes to with nothing stored and nothing in its way."""
    return backtest(plan_of()).result


def rows_of(database, table, *conditions):
    with database.read() as connection:
        return connection.execute(select(table).where(*conditions).order_by(*table.primary_key)).all()


def everything_in(database):
    return {table.name: rows_of(database, table) for table in tables.METADATA.sorted_tables}


def settings_for(tmp_path, database=None, **fields):
    url = database.url.render_as_string(hide_password=False) if database else None
    return Settings(home=tmp_path / "home", database_url=url, **fields)


def golem_command(capsys, settings, *words):
    """Run the command line in this process. Returns its exit code, and all that it printed."""
    from golem.cli.main import main

    with pytest.MonkeyPatch.context() as process, pytest.raises(SystemExit) as ended:
        process.setenv("GOLEM_HOME", str(settings.home))
        process.setenv("GOLEM_DATABASE_URL", settings.database_url.get_secret_value() if settings.database_url else "")
        process.setattr(sys, "argv", ["golem", *map(str, words)])
        main()
    return ended.value.code, "".join(capsys.readouterr())


class Stored:
    """Founds `plan`, or with none takes up the lineage that is there. `ports` maps a name to a wrapper of that port."""

    def __init__(self, database, plan=None, name="alice", pace=0, cold=False, ports=None):
        self.database, self.name = database, plan.charter.name if plan else name
        self.cold, self.ports = cold, ports or {}
        if plan:
            found(database, plan, pace)
        self.restart()

    def restart(self):
        """As a new worker. Its clock leaps, so that a replay commits after every step."""
        self.runner = Runner(self.database, self.cold, self._wire, count().__next__)
        self.outcome = None
        return self

    @property
    def lineage(self):
        return inspection.find(self.database, self.name)

    @property
    def golem(self):
        with self.database.read() as connection:
            return lineages.golem(connection, lineages.find(connection, self.name).newest_id)

    @property
    def state(self):
        return self.golem.state

    @property
    def book(self):
        return self.state.estate.book

    @property
    def result(self):
        return inspection.result(self.database, self.name)

    @property
    def problems(self):
        return inspection.audit(self.database, self.name).problems

    @property
    def wallet(self):
        """As the venue counts it."""
        with SqlWallets(self.database).hold(address_of(self.name)) as wallet:
            return {asset: amount for asset, amount in wallet.balances.items() if amount}

    def events(self, *types):
        return [each.event for _, each in inspection.EventReader(self.database, self.name, types or CATALOGUE).read()]

    def alerts(self, rule):
        return [alert for alert in self.events("owner.alert") if alert.rule == rule]

    def load(self):
        """A copy of the newest Golem, such as one attempt at a step would hold."""
        return Runner(self.database, wiring=self._wire).load(self.lineage.newest_id, Watch())

    def post(self, kind, argument="", request_id=None):
        return commands.post(self.database, self.name, CommandKind(kind), str(argument), request_id)

    def answer_to(self, receipt):
        return commands.answer_to(self.database, receipt)

    def step(self):
        """Run the step that is due. Returns whether the lineage goes on."""
        if self.outcome is None or self.outcome.next_step is None:
            self._golem_id = self.lineage.newest_id
        due = self.outcome.next_step if self.outcome else None
        self.outcome = self.runner.run(self._golem_id, due or Step.READ_INBOX, stop=lambda: True)
        return bool(self.outcome.next_step or self.outcome.successor_id)

    def run_until(self, condition):
        for _ in range(STEPS_AT_MOST):
            if condition(self):
                return self
            assert self.step() or condition(self), "the lineage ended first"
        raise AssertionError("it never happened")

    def start(self):
        return self.run_until(lambda stored: stored.outcome and stored.outcome.lifecycle is Stage.ACTIVE)

    def hold(self):
        return self.run_until(lambda stored: stored.book.open_positions and not stored.book.orders)

    def run_to_end(self):
        """Step by step."""
        assert any(not self.step() for _ in range(STEPS_AT_MOST)), "it never ended"
        return self

    def finish(self):
        """In batches, by a worker with nothing swapped."""
        finish(Runner(self.database, self.cold), self.lineage.newest_id)
        return self

    def _market(self, charter):
        return open_market(charter, lineages.pinned_candles(self.database, charter.market.candles_sha256))

    def _wire(self, charter, state, windows, journal, watch):
        life = wire(charter, state, windows, self._market(charter), SqlWallets(self.database), journal, watch)
        life.ports = replace(life.ports, **{name: wrap(getattr(life.ports, name)) for name, wrap in self.ports.items()})
        return life


def finish(runner, golem_id):
    step = Step.READ_INBOX
    for _ in range(STEPS_AT_MOST):
        outcome = runner.run(golem_id, step)
        if not (outcome.next_step or outcome.successor_id):
            return
        golem_id, step = (golem_id, outcome.next_step) if outcome.next_step else (outcome.successor_id, Step.READ_INBOX)
    raise AssertionError("it never ended")


class Live(Stored):
    """Keeps $1,000 in a coin at 100, with a stop at 90, on a live market whose clock and price are the test's."""

    SOURCE = Path(__file__).with_name("core") / "holder.py"

    def __init__(self, database, name="alice", **fields):
        self.now_s, self.price, self.health, self.venue = START_S, 100.0, None, Watched()
        plan = make_plan({"name": name, "strategy": self.SOURCE, "market": "synthetic:live", "seed": 1, **fields})
        charter = replace(plan.charter, market=replace(plan.charter.market, start_s=START_S))
        super().__init__(database, replace(plan, charter=charter), ports={"venue": self.venue})

    def step(self):
        self.now_s += max(1, int(self.outcome.rest_s)) if self.outcome else 1
        return super().step()

    def candles(self, start_s, end_s):
        opens = range(start_s + -start_s % 60, end_s + 1, 60)
        return [Candle(time_s, 100.0, 100.0, 100.0, 100.0, 1.0) for time_s in opens]

    def quote(self, now_s):
        return self.price

    def _market(self, charter):
        live = self

        class Market(LiveMarket):
            def observe(self, after_s):
                conditions = Conditions(health_factor=live.health) if live.health else None
                return replace(super().observe(after_s), conditions=conditions)

        return Market(self, 60, 1, lambda: self.now_s)


class Watched:
    """Wraps a venue: notes its calls, runs a test's own code around a submit, and fails while `down`."""

    def __init__(self, before_submit=lambda order: None, after_submit=lambda order: None):
        self.before_submit, self.after_submit = before_submit, after_submit
        self.calls, self.submitted, self.down = [], [], False

    def __call__(self, venue):
        self._venue = venue
        return self

    def __getattr__(self, name):
        def call(*arguments):
            self.calls.append(name)
            if self.down:
                raise VenueUnavailable("out of order")
            return (self._submit if name == "submit" else getattr(self._venue, name))(*arguments)

        return call

    def _submit(self, order):
        self.before_submit(order)
        self.submitted.append(order.id)
        report = self._venue.submit(order)
        self.after_submit(order)
        return report
