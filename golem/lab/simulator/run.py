"""One seed's run. It stands in for Temporal and its workers: it dispatches steps, retries them, and loses replies."""

from collections import Counter
from dataclasses import dataclass, field
from random import Random
from typing import Final

from sqlalchemy import delete, select

from golem.assembly.plans.fingerprints import fingerprint
from golem.assembly.runner import COMMIT_EVERY_S, Runner
from golem.core.changes import Changes
from golem.core.charter import Charter
from golem.core.errors import LineageKilled, StaleVersion, VenueUnavailable
from golem.core.events.trading import OrderPlaced
from golem.core.life import Life
from golem.core.payloads import Command, CommandKind, Step
from golem.core.ports import Journal, Ports
from golem.core.state import GolemState
from golem.core.trading.ledger import digest
from golem.core.trading.orders import Order, Side
from golem.core.windows import Windows
from golem.lab.simulator import checks, mind_checks, schooling
from golem.lab.simulator.advisers import FickleHost, FickleIndex, FickleServer
from golem.lab.simulator.faults import Crash, Dice, FaultyDatabase, tapped, witnessed
from golem.lab.simulator.outside import FickleFeed, FickleVenue
from golem.lab.simulator.scenario import COMMANDS, ENDINGS, MIND_COMMANDS, scenario_of
from golem.markets.live import LiveMarket
from golem.markets.replay import ReplayMarket
from golem.reasoners.metered import MeteredModel
from golem.reasoners.offline import OfflineReasoner
from golem.store import inbox, lineages, memories, tables
from golem.store.database import StoreUnavailable
from golem.store.model_calls import SqlCallBook
from golem.store.paper_wallets import SqlWallets
from golem.strategies.watchdog import Watch

MOST_ATTEMPTS: Final = 3_000
MOST_STALLED_AT_ONCE: Final = 2
_RISKIEST: Final = {"commit": 1.0, "submit": 6.0, "cancel": 2.0, "transfer": 2.0, "ask": 2.0}  # others fail more rarely
_VENUE_CALLS: Final = frozenset(name for name in dir(FickleVenue) if not name.startswith("_"))


@dataclass(frozen=True, slots=True)
class Verdict:
    seed: int
    violations: list[str]
    faults: Counter[str]
    fills: int
    deaths: int
    digest: str
    thoughts: Counter[str] = field(default_factory=Counter)  # how much of the mind it used


class Run:
    def __init__(self, seed: int, database: FaultyDatabase) -> None:
        random = Random(f"simulator {seed}")
        self._seed, self._database, self._scenario = seed, database, scenario_of(random, seed)
        self._dice = database.dice = Dice(random, self._scenario.fault_rate)
        self._charter = charter = self._scenario.plan.charter
        self._wall_s, self._monotonic_s = float(charter.market.start_s), 0.0
        self._market: ReplayMarket | LiveMarket = (
            ReplayMarket(self._scenario.plan.candles, charter.market.candle_s)
            if charter.market.is_replay
            else LiveMarket(FickleFeed(seed, charter.market.start_s, self._dice), 60, 3, lambda: self._wall_s)
        )
        self._loud_dice = Dice(random, 0) if self._scenario.seamless else self._dice  # for faults that leave a mark
        self._venue = FickleVenue(SqlWallets(database), charter.name, self._market, charter.terms, self._loud_dice)
        cap = self._scenario.model_cap_micros
        self._server = None if cap is None else FickleServer(cap, self._dice, self._tap, self._wait)
        self._rights = mind_checks.Rights(charter.learning, schooling.PROVED if self._scenario.schooled else ())
        self._workers = [self._new_worker(), self._new_worker()]
        self._due: tuple[str, Step] | None = (f"{charter.name}-g0", Step.VALIDATE_MANIFEST)
        self._attempts = self._commands = self._outage_calls = 0
        self._running: list[bool] = []  # the attempts under way, innermost last; True once one has timed out
        self._killed = False
        self._furthest: dict[str, int] = {}
        self._violations: list[str] = []

    def verdict(self) -> Verdict:
        plan, database = self._scenario.plan, self._database
        with database.write() as connection:
            for table in tables.METADATA.sorted_tables:
                connection.execute(delete(table))
        state, windows = schooling.first_born(plan, self._scenario.schooled)
        lineages.found(database, plan.charter, fingerprint(plan.charter), 0, state, ())
        with database.write() as connection:
            memories.save_grimoire(connection, state.identity.golem_id, windows.grimoire)
        while self._due and not self._violations:
            self._attempt()
        if self._violations:
            return Verdict(self._seed, self._violations, self._dice.thrown, 0, 0, "")
        with database.read() as connection:
            remains = checks.Remains.of(connection, self._charter)
            found = list(checks.violations(connection, remains))
        if self._server:
            found += mind_checks.model_violations(self._server, remains.states)
        if self._scenario.seamless:
            found += checks.differences(remains, *schooling.undisturbed(plan, self._scenario.schooled))
        fills = sum(entry.fill is not None for entry in remains.entries)
        thoughts = self._rights.seen + Counter({"model call": self._server.heard.total() if self._server else 0})
        lived = digest(remains.entries)
        return Verdict(self._seed, found, self._dice.thrown, fills, len(remains.states), lived, thoughts)

    def _attempt(self) -> None:
        assert self._due is not None
        (golem_id, step), dice = self._due, self._dice
        self._attempts += 1
        if self._attempts > MOST_ATTEMPTS:
            self._violations.append(f"it never ended: {golem_id} is stuck at {step}")
            return
        slot = dice.random.randrange(len(self._workers))
        self._running.append(False)
        try:
            with dice.holding(armed=True):
                outcome = self._workers[slot].attempt(golem_id, step, lambda: self._running[-1], Watch())
                if not self._running[-1] and not dice.strikes("lost completion"):
                    self._wall_s += outcome.rest_s * dice.random.choice((1, 4, 9))
                    heir = (outcome.successor_id, Step.VALIDATE_MANIFEST) if outcome.successor_id else None
                    self._due = (golem_id, outcome.next_step) if outcome.next_step else heir
        except Crash:
            self._workers[slot] = self._new_worker()
            self._wall_s += dice.random.choice((3, 3, 200, 2_000))
        except (StaleVersion, LineageKilled, StoreUnavailable):
            self._wall_s += 1
        except Exception as bug:  # noqa: BLE001 - a finding, to be reported with its seed
            self._violations.append(f"{step} raised {bug!r}"[:300])
        finally:
            self._running.pop()

    def _tap(self, call: str, moment: str) -> None:
        dice, weight = self._dice, _RISKIEST.get(call, 0.1)
        if not self._scenario.seamless:
            self._let_the_owner_speak(weight)
        if dice.strikes(f"crash {moment} a call", weight / 2):
            raise Crash
        if len(self._running) <= MOST_STALLED_AT_ONCE and dice.strikes("timed-out attempt", weight / 2):
            self._stall()
        if call in _VENUE_CALLS and not self._scenario.seamless:
            if moment == "before" and not self._outage_calls and dice.strikes("venue outage", 0.3):
                self._outage_calls = dice.random.choice((2, 2, 5, 5, 5, 12, 12, 150))
            if self._outage_calls:
                self._outage_calls -= 1
                raise VenueUnavailable("it is down")
            if moment == "after" and dice.strikes("lost reply", max(weight, 0.5)):
                raise VenueUnavailable("the reply was lost")

    def _stall(self) -> None:
        """Leave this attempt standing in the middle of its call, while its retry and later steps go by."""
        self._running[-1] = True
        self._wall_s += self._dice.random.choice((3, 200, 200))
        for _ in range(self._dice.random.choice((1, 1, 2, 3, 8))):
            if self._due and not self._violations:
                self._attempt()

    def _let_the_owner_speak(self, weight: float) -> None:
        due = self._scenario.killed_at_attempt
        if not self._killed and due is not None and self._attempts >= due and self._dice.random.random() < weight / 3:
            self._dice.thrown["kill or destroy"] += 1
            self._post(self._dice.random.choice(ENDINGS), "")
            self._killed = True
        elif self._dice.strikes("owner's command", 0.05):
            self._post(*self._dice.random.choice(COMMANDS))
        elif self._scenario.schooled and self._dice.strikes("owner's word on the mind", 0.1):
            self._post(*self._dice.random.choice(MIND_COMMANDS))

    def _post(self, kind: CommandKind, argument: str) -> None:
        self._commands += 1
        with self._dice.holding(armed=False), self._database.write() as connection:
            inbox.post(connection, self._charter.name, [Command(f"request-{self._commands}", kind, argument)] * 2)

    def _new_worker(self) -> Runner:
        return Runner(self._database, wiring=self._wire, monotonic=self._monotonic)

    def _wait(self, seconds: int) -> None:
        self._wall_s += seconds

    def _monotonic(self) -> float:
        """Runs unevenly, so that a replay's batches begin and commit anywhere."""
        self._monotonic_s += self._dice.random.choice((0, 0, 0, COMMIT_EVERY_S / 2, 5 * COMMIT_EVERY_S))
        return self._monotonic_s

    def _wire(self, charter: Charter, state: GolemState, windows: Windows, journal: Journal, watch: Watch) -> Life:
        host, model = FickleHost(charter, state.estate, self._market, watch), None
        host.dice, host.tap = self._loud_dice, self._tap
        if server := self._server:
            model = MeteredModel(server, SqlCallBook(self._database, server.clock), charter.daily_cap_micros, "sim")
        ports = Ports(
            tapped(self._market, self._tap),
            tapped(witnessed(self._venue, "submit", self._witness_submit), self._tap),
            tapped(OfflineReasoner(), self._tap),
            host,
            tapped(witnessed(journal, "commit", self._witness_commit), self._tap),
            model,
            tapped(FickleIndex(self._dice), self._tap),
        )
        return Life(charter, state, windows, ports)

    def _witness_submit(self, order: Order) -> None:
        with self._database.read() as connection:
            if connection.execute(select(tables.orders.c.id).where(tables.orders.c.id == order.id)).first() is None:
                self._violations.append(f"order {order.id} was sent before it was saved")

    def _witness_commit(self, state: GolemState, windows: Windows, changes: Changes) -> None:
        golem_id = state.identity.golem_id
        if state.seq < self._furthest.get(golem_id, 0):
            self._violations.append(f"a stale attempt overwrote {golem_id}")
        self._furthest[golem_id] = state.seq
        self._violations += [found for each in changes.events for found in self._rights.follow(each.event)]
        if changes.successor:
            self._rights.succeed()
        bought = any(isinstance(each.event, OrderPlaced) and each.event.name == Side.BUY for each in changes.events)
        if self._killed and (bought or changes.successor):
            self._violations.append(f"{golem_id} {'bought' if bought else 'was succeeded'} after the kill")
