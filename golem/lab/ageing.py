"""Whether an immortal Golem's ticks grow slower or its memory larger with age, as a worker runs it on SQLite."""

import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Final

import psutil

from golem.assembly.planning import make_plan
from golem.assembly.runner import Runner
from golem.control.births.founding import found
from golem.core.calendar import iso
from golem.core.payloads import Outcome
from golem.lab.bench import Row
from golem.markets.synthetic import START_S
from golem.store.backups import back_up
from golem.store.database import Database, sqlite_url
from golem.store.schema import bring_up_to_date
from golem.strategies.watchdog import Watch

TURNS: Final = 4
_CANDLE_S: Final = 300


class _Life:
    def __init__(self, database: Database, outcome: Outcome) -> None:
        self._runner = Runner(database, monotonic=time.process_time)  # so that a busy machine commits no more often
        self.outcome = outcome

    def run_to(self, tick: int) -> None:
        while self.outcome.tick < tick:
            assert self.outcome.next_step is not None
            self.outcome = self._runner.attempt("old-g0", self.outcome.next_step, lambda: True, Watch())

    def time(self, ticks: int) -> tuple[int, float]:
        first, started = self.outcome.tick, time.process_time()
        self.run_to(first + ticks)
        return self.outcome.tick - first, time.process_time() - started


def measure_ageing(old_ticks: int, say: Callable[[str], None]) -> list[Row]:
    """A copy is kept of the Golem at a tenth of that age, and the two are then timed in turns."""
    young_ticks, turn = old_ticks // 10, old_ticks // 100
    end_s = START_S + (old_ticks + TURNS * (turn + 5_000)) * _CANDLE_S
    fields = {"name": "old", "market": "synthetic:night", "to": iso(end_s), "immortal": True}
    plan, process = make_plan(fields, ("fast=3", "slow=8", "fee_bps=0", "slippage_bps=0")), psutil.Process()
    with tempfile.TemporaryDirectory() as folder, closing(Database(sqlite_url(Path(folder, "old.db")))) as database:
        bring_up_to_date(database)
        found(database, plan, 0)
        old = _Life(database, Outcome())
        old.run_to(young_ticks)
        back_up(database, copy := Path(folder, "young.db"))
        at_young, young_mib = old.outcome, process.memory_info().rss / 2**20
        say(f"Living on to {old_ticks:,} ticks...")
        old.run_to(old_ticks)
        old_mib = process.memory_info().rss / 2**20
        with closing(Database(sqlite_url(copy))) as earlier:
            young = _Life(earlier, at_young)
            young.time(1)  # it loads
            turns = [(old.time(turn), young.time(turn)) for _ in range(TURNS)]
    old_rate, young_rate = (sum(each[age][0] for each in turns) / sum(each[age][1] for each in turns) for age in (0, 1))
    at_old, at_youth = f"after {old_ticks:,} ticks", f"after {young_ticks:,}"
    return [
        Row(f"ticks {at_old}", f"{old_rate:,.0f}/s", at_youth, f"{young_rate:,.0f}/s", old_rate / young_rate),
        Row(f"memory {at_old}", f"{old_mib:.0f} MiB", at_youth, f"{young_mib:.0f} MiB", young_mib / old_mib),
    ]
