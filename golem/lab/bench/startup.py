"""How long the `golem` command takes from start to exit, against Python importing Typer and doing nothing."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Final

from golem.assembly.planning import make_plan
from golem.assembly.runner import Runner
from golem.control.births.founding import found
from golem.core.errors import GolemError
from golem.core.payloads import Outcome
from golem.lab.bench.rows import Row, of_times
from golem.lab.bench.scratch import GOLEM, environment, with_bytecode
from golem.store.database import Database, sqlite_url
from golem.store.schema import bring_up_to_date
from golem.strategies.watchdog import Watch

TURNS: Final = 9
AGE_TICKS: Final = 2_000  # a week of 5-minute candles, with trades, dreams and rules
_NAME: Final = "alice"
_BASELINE: Final = (sys.executable, "-P", "-c", "import typer")
_MOST_TIMES: Final = {("--help",): 2, ("status", _NAME): 6}


def measure_startup(say: Callable[[str], None], turns: int = TURNS, age_ticks: int = AGE_TICKS) -> list[Row]:
    """The best of each command's turns, by the wall clock."""
    with tempfile.TemporaryDirectory() as home:
        say(f"Starting golem {turns} times, on a Golem of {age_ticks:,} ticks...")
        _raise_golem(Path(home), age_ticks)
        settings = with_bytecode(environment(home), Path(home, "bytecode"))
        commands = [_BASELINE, *((*GOLEM, *words) for words in _MOST_TIMES)]
        _, *timed = ([_time_s(command, settings) for command in commands] for _ in range(1 + turns))  # one fills it
    baseline_s, *best_s = map(min, zip(*timed, strict=True))
    return [
        of_times(f"golem {words[0]}", took_s, 'python -c "import typer"', baseline_s, 1 / most)
        for (words, most), took_s in zip(_MOST_TIMES.items(), best_s, strict=True)
    ]


def _raise_golem(home: Path, age_ticks: int) -> None:
    plan = make_plan({"name": _NAME, "market": "synthetic:night", "immortal": True}, ("fast=3", "slow=8"))
    with closing(Database(sqlite_url(home / "golem.db"))) as database:
        bring_up_to_date(database)
        golem_id = found(database, plan, 0).newest_id
        runner, outcome = Runner(database), Outcome()
        while outcome.tick < age_ticks and outcome.next_step is not None:
            outcome = runner.attempt(golem_id, outcome.next_step, lambda: True, Watch())


def _time_s(command: tuple[str, ...], settings: dict[str, str]) -> float:
    started = time.perf_counter()
    ran = subprocess.run(command, env=settings, capture_output=True, text=True, check=False)
    took_s = time.perf_counter() - started
    if ran.returncode:
        raise GolemError(f"{' '.join(command[3:])} failed while it was being timed: {ran.stderr.strip()[-500:]}")
    return took_s
