"""Running many seeds, on every core."""

import multiprocessing
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Final

from sqlalchemy import event

from golem.lab.simulator.faults import FaultyDatabase
from golem.lab.simulator.run import Run, Verdict
from golem.store.database import sqlite_url
from golem.store.schema import bring_up_to_date

_SEEDS_PER_TASK: Final = 25


@dataclass(slots=True)
class Tally:
    seeds: int = 0
    fills: int = 0
    deaths: int = 0
    faults: dict[str, int] = field(default_factory=dict)
    failures: dict[int, list[str]] = field(default_factory=dict)  # by seed
    thoughts: dict[str, int] = field(default_factory=dict)

    def add(self, verdict: Verdict) -> None:
        self.seeds += 1
        self.fills += verdict.fills
        self.deaths += verdict.deaths
        self.faults = dict(sorted((Counter(self.faults) + verdict.faults).items()))
        self.thoughts = dict(sorted((Counter(self.thoughts) + verdict.thoughts).items()))
        if verdict.violations:
            self.failures[verdict.seed] = verdict.violations


def verdicts(seeds: Iterable[int]) -> Iterator[Verdict]:
    with _scratch_database() as database:
        for seed in seeds:
            yield Run(seed, database).verdict()


def simulate(seeds: range, processes: int, progress: Callable[[Tally], None] = lambda _: None) -> Tally:
    tally = Tally()
    tasks = [seeds[start : start + _SEEDS_PER_TASK] for start in range(0, len(seeds), _SEEDS_PER_TASK)]
    pool = ProcessPoolExecutor(min(processes, len(tasks)), multiprocessing.get_context("spawn"))
    try:
        for finished in pool.map(_all_verdicts, tasks):
            for verdict in finished:
                tally.add(verdict)
            progress(tally)
    finally:
        pool.shutdown(cancel_futures=True)
    return tally


def _all_verdicts(seeds: range) -> list[Verdict]:
    return list(verdicts(seeds))


@contextmanager
def _scratch_database() -> Iterator[FaultyDatabase]:
    with (
        tempfile.TemporaryDirectory(prefix="golem-simulator-") as folder,
        closing(FaultyDatabase(sqlite_url(Path(folder) / "golem.db"))) as database,
    ):
        event.listen(database.engine, "connect", _skip_syncing)
        bring_up_to_date(database)
        yield database


def _skip_syncing(connection: Any, _: object) -> None:
    connection.execute("PRAGMA synchronous=OFF")  # the crashes here are simulated, and the disk outlives them
