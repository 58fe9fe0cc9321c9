"""A replay's speed: in a plain loop against backtesting.py, and on Temporal against that loop."""

import gc
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from importlib.util import find_spec
from itertools import zip_longest
from math import inf, isclose
from pathlib import Path
from typing import Any, Final, NamedTuple

from golem.assembly.installing import install_command
from golem.assembly.planning import Plan, make_plan
from golem.core.errors import GolemError
from golem.core.money import UNITS
from golem.lab.backtest import backtest
from golem.lab.bench.rows import Row, of_rates, of_times
from golem.lab.bench.sample import write_candles
from golem.lab.bench.scratch import GOLEM, environment, with_bytecode

ROUNDS: Final = 9  # the best is kept: noise only ever slows a run down
MINDFUL_ROUNDS: Final = 2
LEAST_PLAIN: Final = 1.0
LEAST_MINDFUL: Final = 1 / 10
LEAST_DURABLE: Final = 1 / 3
_RIVAL: Final = "backtesting.py"


class RoundTrip(NamedTuple):
    entry_s: int
    entry_price: float
    exit_s: int
    exit_price: float


def measure(data: Path, say: Callable[[str], None]) -> list[Row]:
    return [*measure_backtests(data, say), *measure_durable(data, say)]


def measure_backtests(data: Path, say: Callable[[str], None], rounds: int = ROUNDS) -> list[Row]:
    """Loops are timed in CPU time and processes by the clock, in turns, so that a busy spell falls on all alike."""
    plain, mortal = make_plan({"data": data, "plain": True, "slippage_bps": 0}), make_plan({"data": data})
    if not (has_rival := find_spec("backtesting") is not None):
        say(f"{_RIVAL} is not installed, so three rows have no baseline. Install it with: {install_command('bench')}")
    say(f"Backtesting {len(plain.candles):,} candles...")
    plain_s = mortal_s = rival_s = process_s = rival_process_s = inf
    differing = 0
    with tempfile.TemporaryDirectory() as folder:
        shared = _readable_by_both(data, plain, Path(folder)) if has_rival else data
        cache = Path(folder, "bytecode") if rounds > 1 else None  # the first round fills it, for both sides
        for turn in range(rounds):
            plain_s = min(plain_s, _cpu_s(partial(backtest, plain)))
            if turn < MINDFUL_ROUNDS:
                mortal_s = min(mortal_s, _cpu_s(partial(backtest, mortal)))
            process_s = min(process_s, _golem("backtest", shared, "--plain", "--slippage-bps", "0", cache=cache)[1])
            if has_rival:
                loop_s, took_s, theirs = _rival_turn(shared, cache)
                rival_s, rival_process_s = min(rival_s, loop_s), min(rival_process_s, took_s)
    if has_rival and (differing := count_differing(_round_trips(plain), theirs, plain.candles[-1].time_s)):
        say(f"{differing:,} trades differ from those of {_RIVAL}, so the plain rows count as missed.")
    count, rival_process_s = len(plain.candles), rival_process_s if has_rival else 0.0
    alone = [
        of_rates("backtest --plain, the loop", count / plain_s, _RIVAL, count / rival_s, LEAST_PLAIN),
        of_times("backtest --plain, start to exit", process_s, _RIVAL, rival_process_s, LEAST_PLAIN),
    ]
    if has_rival:
        alone = [replace(row, target=f"{row.target}, same trades", met=row.met and not differing) for row in alone]
    return [*alone, of_rates("backtest, the loop", count / mortal_s, _RIVAL, count / rival_s, LEAST_MINDFUL)]


def measure_durable(data: Path, say: Callable[[str], None]) -> list[Row]:
    say("Running it on Temporal...")
    (in_memory, in_memory_s), (durable, durable_s) = _golem("backtest", data), _golem("run", data)
    if durable["digest"] != in_memory["digest"]:
        raise GolemError("golem run and golem backtest disagree on the digest.")
    return [
        of_rates(
            "run, time in steps", durable["ticks_per_second"], "backtest, the loop", in_memory["ticks_per_second"]
        ),
        of_times("run, from a new home to exit", durable_s, "backtest", in_memory_s, LEAST_DURABLE),
    ]


def count_differing(ours: Sequence[RoundTrip], theirs: Sequence[RoundTrip], last_s: int) -> int:
    """What is still held at the end, Golem sells at the last close and the rival at the last open."""

    def agree(one: RoundTrip | None, other: RoundTrip | None) -> bool:
        if one is None or other is None:
            return False
        entered = one.entry_s == other.entry_s and isclose(one.entry_price, other.entry_price)
        left = one.exit_s == other.exit_s and isclose(one.exit_price, other.exit_price)
        return entered and (left or min(one.exit_s, other.exit_s) >= last_s)

    return sum(not agree(*pair) for pair in zip_longest(ours, theirs))


def _round_trips(plan: Plan) -> list[RoundTrip]:
    trades = backtest(plan).trades
    return [RoundTrip(each.entry_s, each.entry_price / UNITS, each.exit_s, each.exit_price / UNITS) for each in trades]


def _readable_by_both(data: Path, plan: Plan, folder: Path) -> Path:
    """Golem reads forms that `read_csv` does not. Of such a file, both are given a plain copy."""
    from golem.lab.bench import rival

    with suppress(ValueError, AttributeError):
        frame = rival.read(str(data))
        first_s, columns = frame.index[0].timestamp(), {"Open", "High", "Low", "Close", "Volume"}
        if (len(frame), first_s, set(frame)) == (len(plan.candles), plan.candles[0].time_s, columns):
            return data
    return write_candles(folder / "candles.csv", plan.candles)


def _rival_turn(data: Path, cache: Path | None) -> tuple[float, float, list[RoundTrip]]:
    from golem.lab.bench import rival

    loop_s = _cpu_s(partial(rival.run, rival.prepare(rival.read(str(data)))))
    trades, took_s = _process(_RIVAL, sys.executable, "-P", rival.__file__, str(data), cache=cache)
    return loop_s, took_s, [RoundTrip(*trade) for trade in trades]


def _cpu_s(work: Callable[[], object]) -> float:
    gc.collect()
    started = time.process_time()
    work()
    return time.process_time() - started


def _golem(command: str, data: Path, *flags: str, cache: Path | None = None) -> tuple[Any, float]:
    return _process(f"golem {command}", *GOLEM, command, "--data", str(data), "--json", *flags, cache=cache)


def _process(name: str, *command: str, cache: Path | None) -> tuple[Any, float]:
    """What it printed as JSON, and how long it took from start to exit."""
    with tempfile.TemporaryDirectory() as home:
        settings = with_bytecode(environment(home), cache) if cache else environment(home)
        started = time.perf_counter()
        done = subprocess.run(command, env=settings, capture_output=True, text=True)
        took_s = time.perf_counter() - started
    if done.returncode:
        raise GolemError(f"{name} failed: {done.stderr.strip()}")
    return json.loads(done.stdout), took_s
