"""A temporary home, the golem command on it, and the real Temporal dev server that Golem starts there."""

import asyncio
import io
import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from unittest import mock

import psutil

from golem.assembly.runner import Runner
from golem.cli.flags import LifeFlags
from golem.cli.main import main
from golem.control import inspection
from golem.control.births import founding
from golem.control.cluster import Cluster
from golem.control.home import open_database
from golem.control.settings import load_settings
from golem.control.stack.processes import find_server, find_worker, is_alive
from golem.control.stack.temporal_cli import ensure_cli
from golem.core.events.trading import CommandAnswered
from golem.core.payloads import DREAM_STEPS, Step
from golem.store import records

PATIENCE_S = 90
GOLEM = Path(sys.executable).with_name("golem")
THREE_LIVES = ("--credit", "1", "--to", "2024-01-09")  # 192 hourly candles, and about 73 to a life

HOLDER = """
from golem.strategies import Buy, Sell, Strategy, param, state


class Holder(Strategy):
    hold = param(100_000, low=1)
    why = param("held long enough")
    held = state(0)

    def on_candle(self, view):
        self.held = self.held + 1 if view.holding else 0
        if not view.holding:
            return Buy(usd=1000, scheduled=True)  # a scheduled buy has no stop-loss to sell it
        return Sell(reason=self.why) if self.held >= self.hold else None
"""


def eventually(condition, what):
    """Returns the condition's first true value."""
    deadline = time.monotonic() + PATIENCE_S
    while not (value := condition()):
        assert time.monotonic() < deadline, f"Gave up waiting for {what}."
        time.sleep(0.05)
    return value


def kill_9(*processes):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()
    eventually(lambda: not any(map(is_alive, processes)), "killed processes to go")


@dataclass(frozen=True)
class Ran:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


class Home:
    """Keyword arguments are GOLEM_ settings. As a context manager, it leaves no process behind."""

    def __init__(self, folder, **settings):
        self.folder = folder.resolve()
        self.path = self.folder / "home"
        settings = {"home": self.path, "api": "off", **settings}  # the server takes seconds to start
        self.env = {f"GOLEM_{name.upper()}": str(value) for name, value in settings.items()}
        self.holder = self.folder / "holder.py"
        self.holder.write_text(HOLDER)
        self._started = []

    def __enter__(self):
        return self

    def __exit__(self, *failure):
        try:
            if self.processes():
                self.golem("down", code=None)
        finally:
            self.crash()
            if "database" in vars(self):
                self.database.close()

    def golem(self, *words, code=0, typed=""):
        """The command, in this process. It must exit with `code`, unless that is None."""
        out, err, exited = io.StringIO(), io.StringIO(), 0
        with (
            mock.patch.dict(os.environ, self.env),
            mock.patch.multiple(sys, argv=["golem", *map(str, words)], stdin=io.StringIO(typed)),
            redirect_stdout(out),
            redirect_stderr(err),
        ):
            try:
                main()
            except SystemExit as stop:
                exited = stop.code or 0
        ran = Ran(exited, out.getvalue(), err.getvalue())
        assert code in (None, ran.code), ran
        return ran

    def start(self, *command, **options):
        """A program in a process of its own. Its output goes to `self.output` unless told otherwise."""
        with (self.folder / "output").open("ab") as output:
            usual = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output, "cwd": self.folder}
            process = psutil.Popen(list(map(str, command)), env=os.environ | self.env, **usual | options)
        self._started.append(process)
        return process

    @property
    def output(self):
        return (self.folder / "output").read_text()

    def log(self, name):
        return (self.path / "logs" / f"{name}.log").read_text()

    def up(self):
        return self.golem("up", "--detach", "--json").json

    def processes(self):
        """Whatever was started for this home, however indirectly: they all inherit its GOLEM_HOME."""
        found = []
        for process in map(_process, psutil.pids()):
            with suppress(psutil.Error):
                if process and process.pid != os.getpid() and process.environ().get("GOLEM_HOME") == str(self.path):
                    found.append(process)
        return found

    def crash(self):
        while found := self.processes():
            kill_9(*found)
        for process in self._started:
            process.poll()

    @property
    def worker(self):
        return found.process if (found := find_worker(self.path)) else None

    @property
    def server(self):
        return find_server(self.path)

    @property
    def settings(self):
        with mock.patch.dict(os.environ, self.env):
            return load_settings()

    @cached_property
    def database(self):
        return open_database(self.settings)

    def snapshot(self, name):
        return inspection.status(self.database, name).snapshot

    def ledger(self, name):
        with self.database.read() as connection:
            return records.entries(connection, name)

    def sql(self, query, *values):
        with self.database.read() as connection:
            return [tuple(row) for row in connection.exec_driver_sql(query, values)]

    def answers(self, name):
        """The (kind, argument, accepted) of each command that the Golem applied or refused, in that order."""
        events = inspection.EventReader(self.database, name, [CommandAnswered.type]).read()
        return [(each.event.kind, each.event.argument, each.event.accepted) for _, each in events]

    def create_holding(self, name, *flags, pace=2):
        self.golem("create", "--name", name, "--strategy", self.holder, "--pace", pace, *flags)
        self.await_holding(name)

    def await_holding(self, name):
        def holding():
            return inspection.find(self.database, name) and self.snapshot(name).performance.positions

        eventually(holding, f"{name} to buy")

    def await_lifecycle(self, name, lifecycle):
        eventually(lambda: self.snapshot(name).lifecycle == lifecycle, f"{name} to be {lifecycle}")

    def await_end(self, name):
        eventually(lambda: inspection.find(self.database, name).ended, f"{name} to end")
        return inspection.result(self.database, name)

    def hurry(self, name):
        founding.set_pace(self.database, inspection.find(self.database, name), 0)

    def live_without_a_stack(self, name, until, pace=0.5, **flags):
        """Found a lineage, and take its steps here until its snapshot satisfies `until`, or it ends."""
        founding.found(self.database, LifeFlags(name=name, **flags).plan(), pace)
        runner, golem_id, step = Runner(self.database), f"{name}-g0", Step.VALIDATE_MANIFEST
        while step and not until(self.snapshot(name)):
            outcome = runner.run(golem_id, step)
            step = outcome.next_step
            if step is None and outcome.successor_id:
                golem_id, step = outcome.successor_id, Step.VALIDATE_MANIFEST

    def hold_without_a_stack(self, name, **flags):
        self.live_without_a_stack(name, lambda seen: seen.performance.positions, strategy=self.holder, **flags)

    @contextmanager
    def stalled_death(self, golem_id):
        """The database refuses this Golem's testament, so its Thanatopsis stays in reflection."""
        self._change(
            f"CREATE TRIGGER stall BEFORE INSERT ON documents WHEN NEW.golem_id = '{golem_id}' "
            "AND NEW.kind = 'testament' BEGIN SELECT RAISE(ABORT, 'no room for a testament'); END"
        )
        try:
            yield lambda: eventually(lambda: inspection.trouble(self.database, golem_id), f"{golem_id} to stall")
        finally:
            self._change("DROP TRIGGER stall")

    @contextmanager
    def stalled_dream(self, phase, hanging=False):
        """The commit that would finish this phase is refused, or with `hanging` never returns. Waking gets through."""
        endless = (
            "SELECT count(*) FROM (WITH RECURSIVE up(n) AS (SELECT 1 UNION ALL SELECT n FROM up) SELECT n FROM up)"
        )
        refusal, path = "SELECT RAISE(ABORT, 'no room for a dream')", "'$.mind.sleep.step'"
        following = [*(f"'{step}'" for step in DREAM_STEPS), "NULL"][DREAM_STEPS.index(phase) + 1]
        self._change(
            f"CREATE TRIGGER stall AFTER UPDATE ON golems WHEN json_extract(OLD.state, {path}) = '{phase}' "
            f"AND json_extract(NEW.state, {path}) IS {following} BEGIN {endless if hanging else refusal}; END"
        )
        try:
            yield
        finally:
            self._change("DROP TRIGGER stall")

    def _change(self, statement):
        with self.database.write() as connection:
            connection.exec_driver_sql(statement)

    def temporal(self, call):
        """Await `call(client)`."""

        async def connected():
            return await call((await Cluster.connect(self.settings)).client)

        return asyncio.run(connected())

    def workflow(self, golem_id, call):
        """Await `call(handle)` on the newest run of golem/<golem_id>."""
        return self.temporal(lambda client: call(client.get_workflow_handle(f"golem/{golem_id}")))

    def histories(self, golem_id):
        """Every run of golem/<golem_id> that led to the newest, oldest first."""

        async def fetch(client):
            found, run_id = [], None
            while run_id != "":
                found.insert(0, await client.get_workflow_handle(f"golem/{golem_id}", run_id=run_id).fetch_history())
                run_id = found[0].events[0].workflow_execution_started_event_attributes.continued_execution_run_id
            return found

        return self.temporal(fetch)

    @property
    def temporal_cli(self):
        return ensure_cli(self.settings.cache, print)


def _process(pid):
    with suppress(psutil.Error):
        return psutil.Process(pid)
    return None


def assert_killed(home, name):
    """Dead by the owner's hand, with everything sold and no successor."""
    result, snapshot = home.await_end(name), home.snapshot(name)
    assert [(each.lifecycle, each.cause) for each in result.generations] == [("dead", "owner_kill")]
    assert (snapshot.performance.positions, snapshot.performance.open_orders) == ([], [])
    assert (result.buys, result.sells) == (1, 1)
