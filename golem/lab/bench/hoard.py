"""A stored Golem that was born with a Grimoire of a chosen size, and what it costs to run, load and search."""

import gc
import time
import tracemalloc
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path
from typing import Final, NamedTuple

from golem.assembly.planning import make_plan
from golem.assembly.runner import Runner
from golem.control.births.founding import found
from golem.core.mind.entries import EntryType, Source, type_of
from golem.core.mind.features import situation
from golem.core.mind.genome import Gene, Genome, Record
from golem.core.mind.retrieval import FETCHED
from golem.core.mind.rules import Clause, Effect, Kind, rule_of
from golem.core.payloads import Outcome
from golem.core.windows import Windows
from golem.lab.bench.sample import CANDLE_S
from golem.store.database import Database, sqlite_url
from golem.store.index import QdrantIndex
from golem.store.schema import bring_up_to_date
from golem.strategies.watchdog import Watch

_REPEATS: Final = 5  # of what takes milliseconds
_GOLEM_ID: Final = "hoard-g0"
_FEATURES: Final = ("ret_1", "ret_5", "ret_20")
_EFFECTS: Final = (
    Effect(Kind.VETO),
    Effect(Kind.SCALE, factor=0.5),
    Effect(Kind.FORECAST, domain="price_direction", outcome="up"),
    None,  # a note
)


class HoardCost(NamedTuple):
    life_s: float  # from birth to death, dreams and commits included
    load_s: float
    search_s: float
    loaded_bytes: int


def cost_of_hoard(entries: int, data: Path, database_file: Path) -> HoardCost:
    plan = replace(make_plan({"name": "hoard", "data": data, "immortal": True}), genome=genome_of(entries))
    with closing(Database(sqlite_url(database_file))) as database:
        bring_up_to_date(database)
        found(database, plan, 0)
        runner, outcome, started = Runner(database, monotonic=time.process_time), Outcome(), time.process_time()
        while outcome.next_step:
            outcome = runner.attempt(_GOLEM_ID, outcome.next_step, bool, Watch())
        life_s = time.process_time() - started
        load_s = _best_s(lambda: runner.load(_GOLEM_ID, Watch()))
        tracemalloc.start()
        windows = runner.load(_GOLEM_ID, Watch()).life.windows
        loaded_bytes, _ = tracemalloc.get_traced_memory()
        tracemalloc.stop()
    return HoardCost(life_s, load_s, _search_s(windows), loaded_bytes)


def genome_of(entries: int) -> Genome:
    genes = []
    for number, effect in enumerate(islice(cycle(_EFFECTS), entries)):
        clause = Clause(_FEATURES[number % len(_FEATURES)], ">", round(0.5 + number / entries, 6))
        rule = rule_of((clause,), effect) if effect else None
        kind, content = (type_of(rule), rule.sentence) if rule else (EntryType.INSIGHT, f"Made-up note {number}.")
        genes.append(Gene(kind, content, rule, Record(), 0.5, Source.MINER, "elder-g0", 0, "", 0, False, False))
    return Genome("elder-g0", "ETH", CANDLE_S, "sma-cross", None, {}, "", genes).sealed()


def _search_s(windows: Windows) -> float:
    """A search leaves out what is dormant or has no situation. Here every entry is woken and given one."""
    grimoire, tape = windows.grimoire, windows.tape
    entries = [*grimoire.entries, *grimoire.dormant]
    for entry, row in zip(entries, cycle(range(tape.first, tape.rows)), strict=False):
        entry.features = list(tape.features(row))
    grimoire.entries.items = dict(enumerate(entries))
    index = QdrantIndex(f"hoard of {len(entries)}")
    return _best_s(lambda: index.nearest(grimoire, situation(tape.latest()), FETCHED))


def _best_s(work: Callable[[], object]) -> float:
    times_s = []
    for _ in range(_REPEATS):
        gc.collect()
        started = time.process_time()
        work()
        times_s.append(time.process_time() - started)
    return min(times_s)
