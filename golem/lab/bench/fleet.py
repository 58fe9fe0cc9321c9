"""Live Golems on the stack that `golem up` starts, in a scratch home, with the means to count what they do."""

import asyncio
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Final, Self

import psutil
from sqlalchemy import func, select

from golem.assembly.planning import make_plan
from golem.control.births import founding
from golem.control.cluster import Cluster
from golem.control.commanding import commands
from golem.control.home import open_database
from golem.control.settings import Settings
from golem.control.stack.processes import find_server, find_worker, is_alive, temporal_file
from golem.core.errors import GolemError
from golem.core.events.living import Ticked
from golem.core.payloads import CommandKind
from golem.core.state import GolemState
from golem.lab.bench.exchange import MARKET, Exchange
from golem.lab.bench.scratch import GOLEM, environment
from golem.lab.crashtest.rig import wait_for
from golem.markets.exchanges.binance import Binance
from golem.store import lineages
from golem.store.tables import events, golems

BIRTHS_AT_ONCE: Final = 10
_STRATEGY: Final = """
from golem.strategies import SMA, Buy, Cross, Sell, Strategy, indicator, param, state


class Crossing(Strategy):
    timeframe = "1m"
    fast = param(3)
    slow = param(10)
    always_in = param(False)

    fast_average = indicator(lambda self: SMA(self.fast))
    slow_average = indicator(lambda self: SMA(self.slow))
    cross = state(Cross())

    def on_candle(self, view):
        crossed = self.cross.update(self.fast_average.value, self.slow_average.value)
        if self.always_in or crossed > 0:
            return None if view.holding else Buy()
        return Sell() if crossed < 0 else None
"""


class Fleet:
    """Everything is as an owner gets it, Styx and the server included, but that no tick waits over `tick_s`."""

    def __init__(self, tick_s: int) -> None:
        self._tick_s = tick_s
        self._founded = 0
        self.names: list[str] = []

    def __enter__(self) -> Self:
        with ExitStack() as cleanup:
            home = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="golem-bench-"))).resolve()
            self.exchange = cleanup.enter_context(Exchange())
            own = {Binance().url_variable: self.exchange.url, "GOLEM_TICK_SECONDS": str(self._tick_s)}
            self._environment = environment(home) | own
            cleanup.callback(self.command, "down")
            self.command("up", "--detach")
            server, worker = find_server(home), find_worker(home)
            assert server and worker
            self.server, self.worker = server, worker.process
            settings = Settings.model_construct(home=home)  # the environment may name the owner's own database
            self.database = open_database(settings)
            cleanup.callback(self.database.close)
            self._loop = cleanup.enter_context(asyncio.Runner())
            self._cluster = self._loop.run(Cluster.connect(settings))
            self.home, self._strategy = home, home / "crossing.py"
            self._strategy.write_text(_STRATEGY)
            self._cleanup = cleanup.pop_all()
        return self

    def __exit__(self, *failure: object) -> None:
        self._cleanup.close()

    def command(self, *words: str) -> None:
        done = subprocess.run([*GOLEM, *words], env=self._environment, capture_output=True, text=True)
        if done.returncode:
            raise GolemError(f"golem {words[0]} failed: {done.stderr.strip()}")

    def grow_to(self, count: int, at_once: int = BIRTHS_AT_ONCE) -> None:
        """Returns once each has ticked. Half trade crosses of differing lengths, and half hold, so a kill must sell."""
        while (wanted := count - len(self.names)) > 0:
            born = [self._found() for _ in range(min(wanted, at_once))]
            for name in born:
                wait_for(partial(self.tick_times_s, name), f"{name} to tick", 0.1)

    def state_of(self, name: str) -> GolemState:
        with self.database.read() as connection:
            return lineages.golem(connection, f"{name}-g0").state

    def ticks(self) -> int:
        """Those that have been committed."""
        latest = select(events.c.tick).where(events.c.golem_id == golems.c.id)
        each = latest.order_by(events.c.sequence.desc()).limit(1).scalar_subquery()
        with self.database.read() as connection:
            return int(connection.execute(select(func.sum(each)).select_from(golems)).scalar() or 0)

    def tick_times_s(self, name: str) -> list[int]:
        its_ticks = (events.c.golem_id == f"{name}-g0") & (events.c.type == Ticked.type)
        with self.database.read() as connection:
            return sorted(connection.execute(select(events.c.time_s).where(its_ticks)).scalars())

    def kill(self, name: str) -> float:
        """As the command does it. Returns the seconds until the lineage has ended."""
        started = time.perf_counter()
        receipt = commands.post(self.database, name, CommandKind.KILL)
        self._loop.run(self._cluster.wake(receipt.golem_id, name))
        wait_for(lambda: commands.has_ended(self.database, name), f"{name} to die")
        self.names.remove(name)
        return time.perf_counter() - started

    def worker_bytes(self) -> int:
        if not is_alive(self.worker):
            raise GolemError("The worker stopped during the benchmark.")
        return self.worker.memory_info().rss

    def stored_bytes(self) -> tuple[int, int]:
        """Golem's database and Temporal's, without their logs, which are of a steady size."""
        return Path(self.database.label).stat().st_size, temporal_file(self.home).stat().st_size

    def _found(self) -> str:
        number, self._founded = self._founded, self._founded + 1
        fields = {"name": f"live{number}", "market": MARKET, "strategy": self._strategy}
        plan = make_plan(fields, (f"fast={2 + number % 7}", f"slow={10 + number % 41}", f"always_in={number % 2 == 1}"))
        lineage = founding.record(self.database, plan, 0)
        self._loop.run(self._cluster.start_life(lineage.newest_id, lineage.name))
        self.names.append(lineage.name)
        return lineage.name


@contextmanager
def held_still(process: psutil.Process) -> Iterator[None]:
    process.suspend()
    try:
        yield
    finally:
        process.resume()


def cpu_s(*processes: psutil.Process) -> float:
    return sum(process.cpu_times().user + process.cpu_times().system for process in processes)
