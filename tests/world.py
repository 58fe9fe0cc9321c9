"""A lineage in memory that a test steps by hand, through the real core, strategy host and paper venue."""

from dataclasses import dataclass, field, replace

from golem.assembly.planning import make_plan
from golem.assembly.wiring import open_market, wire
from golem.core.calendar import iso, parse_time
from golem.core.candles import Candle
from golem.core.mind.seeding import first_born
from golem.core.payloads import Command, CommandKind, Stage, Step
from golem.core.steps import next_step, run_step
from golem.lab.backtest import MemoryJournal
from golem.strategies.watchdog import Watch
from golem.venues.memory import MemoryWallets

START_S = parse_time("2023-01-01")


def candles_from(prices, candle_s=3600, start_s=START_S):
    """A number is a flat candle at that price; a tuple is (open, high, low, close)."""
    rows = (price if isinstance(price, tuple) else (price,) * 4 for price in prices)
    return [Candle(start_s + index * candle_s, *map(float, row), 1.0) for index, row in enumerate(rows)]


def write_candles(path, candles):
    rows = (",".join([iso(candle.time_s), *map(repr, candle[1:])]) for candle in candles)
    path.write_text("\n".join(["time,open,high,low,close,volume", *rows]) + "\n")
    return path


@dataclass
class OwnedJournal(MemoryJournal):
    waiting: list = field(default_factory=list)
    answers: dict = field(default_factory=dict)

    def commit(self, state, windows, changes):
        super().commit(state, windows, changes)
        self.answers.update({answer.request_id: answer for answer in changes.answers})

    def inbox(self):
        return [command for command in self.waiting if command.request_id not in self.answers]

    def is_killed(self):
        return any(command.kind.ends_lineage for command in self.waiting)


class World:
    """`fields` and `settings` are a manifest's and --set's. `ports` maps a port's name to a wrapper of the real one."""

    def __init__(self, settings=(), ports=None, market=None, verbose=False, **fields):
        self.plan = make_plan({"name": "alice", **fields}, settings)
        self.charter = self.plan.charter
        self.market = market or open_market(self.charter, self.plan.candles)
        self.wallets = MemoryWallets()
        self.lives = []
        self._wrappers, self._verbose, self._waiting, self._answers = ports or {}, verbose, [], {}
        self._bring_to_life(*first_born(self.charter, self.plan.root_secret, self.plan.genome))

    @property
    def life(self):
        return self.lives[-1]

    @property
    def state(self):
        return self.life.state

    @property
    def entries(self):
        return [entry for life in self.lives for entry in life.ports.journal.entries]

    @property
    def trades(self):
        return [trade for life in self.lives for trade in life.ports.journal.closed]

    def events(self, kind=None):
        found = (envelope.event for life in self.lives for envelope in life.ports.journal.events)
        return [event for event in found if kind in (None, event.type)]

    def step(self):
        """Run and commit the next step. Returns it, or None once the lineage has ended."""
        life = self.life
        run_step(life, Step.READ_INBOX)
        if step := next_step(life):
            run_step(life, step)
            life.commit()
            if life.ports.journal.successor:
                self._bring_to_life(*life.ports.journal.successor)
        return step

    def run_until(self, condition):
        while not condition(self):
            assert self.step(), "the lineage ended first"
        return self

    def start(self):
        return self.run_until(lambda world: world.state.stage is Stage.ACTIVE)

    def run_to_end(self):
        while self.step():
            pass
        return self

    def command(self, kind, argument=""):
        """Send an owner's command. Returns its answer, or None if it has to wait."""
        command = Command(f"request-{len(self._waiting)}", CommandKind(kind), str(argument))
        self._waiting.append(command)
        run_step(self.life, Step.READ_INBOX)
        return self._answers.get(command.request_id)

    def _bring_to_life(self, state, windows):
        journal = OwnedJournal(waiting=self._waiting, answers=self._answers)
        life = wire(self.charter, state, windows, self.market, self.wallets, journal, Watch())
        life.ports = replace(
            life.ports, **{name: wrap(getattr(life.ports, name)) for name, wrap in self._wrappers.items()}
        )
        life.verbose = self._verbose
        self.lives.append(life)
