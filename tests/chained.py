"""A lineage on a devnet that a test steps by hand, as a worker would, with no Temporal."""

from pathlib import Path

from golem.assembly.chain_access import Access
from golem.assembly.chain_wiring import Link, find_node, open_desk
from golem.assembly.planning import make_plan
from golem.assembly.runner import Runner
from golem.control import inspection
from golem.control.births.founding import found
from golem.control.chain.auditing import audit_with
from golem.control.chain.outfitting import Outfitter
from golem.control.chain.owner import owner_at
from golem.control.commanding import commands
from golem.core.chain.terms import ChainTerms, Custody
from golem.core.payloads import CommandKind, Step
from golem.core.steps import next_step, run_step
from golem.store import records
from golem.strategies.watchdog import Watch

PASSWORD = "play money, and so no secret"
ETH, USDC = 10**18, 10**6
START_S, HOUR_S = 1_672_531_200, 3_600
SCRIPT = """
from golem.strategies import *

class Scripted(Strategy):
    uses = {uses!r}
    seen = state(0)
    exits = Exits(stop_loss={stop_loss!r})

    def on_candle(self, view):
        self.seen += 1
        return {{{cases}}}.get(self.seen)
"""


def candle_file(folder, closes, name="eth-usd.csv"):
    """Hourly. Each opens at the close before it, unless it is given as (open, close)."""
    rows, last = ["time,open,high,low,close,volume"], closes[0]
    for hour, given in enumerate(closes):
        first, last = given if isinstance(given, tuple) else (last, given)
        rows.append(f"{START_S + hour * HOUR_S},{first},{max(first, last)},{min(first, last)},{last},1")
    (path := Path(folder) / name).write_text("\n".join(rows))
    return path


def script_file(folder, intents, stop_loss=None):
    """`intents` maps the number of a candle, from 1, to the source of what the strategy returns on it."""
    text = " ".join(intents.values())
    uses = ("lending",) * ("Supply" in text) + ("liquidity",) * ("Range" in text)
    cases = ", ".join(f"{number}: {source}" for number, source in intents.items())
    (path := Path(folder) / "scripted.py").write_text(SCRIPT.format(uses=uses, stop_loss=stop_loss, cases=cases))
    return path


class Chained:
    """Outfits and founds a lineage from manifest `fields`. `url` is the node that the Golem talks to."""

    def __init__(self, devnet, database, custody="delegation", owner=None, url=None, network=None, **fields):
        self.devnet, self.database, self.name = devnet, database, fields.setdefault("name", "alice")
        self.owner = owner or devnet.new_account()
        if owner is None:
            devnet.fund(self.owner.address, usdc_micros=50_000 * USDC, gas_wei=ETH)
        self.terms = ChainTerms(network or devnet.network, Custody(custody), self.owner.address)
        self.access = Access((url or devnet.url,), PASSWORD, devnet.deployment)
        fields = {"venue": "chain", "network": "anvil", "learning": "off", **fields}
        self.plan = make_plan(fields, chains=lambda _: self.terms)
        direct = Access((devnet.url,), PASSWORD, devnet.deployment)
        node = find_node(direct, self.terms.network)
        outfitter = Outfitter(database, self.plan.charter, self.terms, direct, node, self.owner, ETH // 10)
        outfitter.check_funds()
        found(database, self.plan, 0, outfit=lambda _: outfitter.outfit(lambda _: None))
        self.desk = open_desk(database, self.plan.charter, Link(lambda _: direct, self.terms.network))
        self.as_owner = owner_at(database, node, self.name, self.terms, self.owner, lambda _: None)
        self.restart()

    def reach(self, network):
        return self.access

    def restart(self):
        """As a new worker, which remembers nothing."""
        self.runner = Runner(self.database, styx=False, reach=self.reach)

    @property
    def lineage(self):
        return inspection.find(self.database, self.name)

    @property
    def state(self):
        return inspection.status(self.database, self.name).golem.state

    @property
    def book(self):
        return self.state.estate.book

    def step(self):
        """One step, which for a replay is one candle. Returns whether the lineage goes on."""
        if (lineage := self.lineage).ended:
            return False
        loaded = self.runner.load(lineage.newest_id, Watch())
        run_step(loaded.life, Step.READ_INBOX)
        run_step(loaded.life, next_step(loaded.life))
        loaded.life.commit()
        self.runner.keep(loaded)
        return True

    def until(self, reached, most=400):
        for _ in range(most):
            if reached():
                return self
            self.step()
        raise AssertionError(f"not reached in {most} steps: {self.alerts()}")

    def to_tick(self, tick):
        return self.until(lambda: self.state.heartbeat.tick >= tick)

    def to_end(self, most=2_000):
        for _ in range(most):
            if not self.step():
                return self
        raise AssertionError(f"still alive after {most} steps: {self.alerts()}")

    def tell(self, kind, argument=""):
        return commands.post(self.database, self.name, CommandKind(kind), argument)

    def entries(self, *kinds):
        with self.database.read() as connection:
            return [entry for entry in records.entries(connection, self.name) if not kinds or entry.kind in kinds]

    def events(self, *types):
        return [each.event for _, each in inspection.EventReader(self.database, self.name, types).read()]

    def alerts(self, rule=None):
        return [alert.message for alert in self.events("owner.alert") if rule in (None, alert.rule)]

    def audit(self):
        """Both audits pass, and nothing on the chain is unexplained."""
        assert inspection.audit(self.database, self.name).problems == []
        report = audit_with(self.reach, self.database, self.lineage)
        assert (report.problems, report.remarks) == ([], [])
        assert report.holdings and not any(held.unexplained for held in report.holdings)
        return report
