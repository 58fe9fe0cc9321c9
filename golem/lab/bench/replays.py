"""A replay's speed: in a plain loop against backtesting.py, and on Temporal against that loop."""

import importlib
import json
import os
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Final

from golem.assembly.planning import make_plan
from golem.core.candles import Candle
from golem.core.errors import GolemError
from golem.lab.backtest import backtest
from golem.lab.bench.rows import Row, of_rates

ROUNDS: Final = 5  # the best is kept: noise only ever slows a run down


def measure(data: Path, say: Callable[[str], None]) -> list[Row]:
    plain, mortal = make_plan({"data": data, "plain": True, "slippage_bps": 0}), make_plan({"data": data})
    rival = _backtesting_py(plain.candles)
    if rival is None:
        say("backtesting.py is not installed, so two rows have no baseline. A checkout has it: uv run golem bench.")
    plain_rate = mortal_rate = rival_rate = 0.0
    for _ in range(ROUNDS):  # in turns, so that a busy spell of the machine falls on all alike
        plain_rate = max(plain_rate, backtest(plain).result.ticks_per_second)
        mortal_rate = max(mortal_rate, backtest(mortal).result.ticks_per_second)
        rival_rate = max(rival_rate, rival() if rival else 0.0)
    say("Running it on Temporal...")
    (in_memory, in_memory_s), (durable, durable_s) = _command("backtest", data), _command("run", data)
    if durable["digest"] != in_memory["digest"]:
        raise GolemError("golem run and golem backtest disagree on the digest.")
    return [
        of_rates("backtest --plain, the loop", plain_rate, "backtesting.py", rival_rate),
        of_rates("backtest, the loop", mortal_rate, "backtesting.py", rival_rate),
        of_rates("run, time in steps", durable["ticks_per_second"], "backtest, the loop", mortal_rate),
        Row(
            "run, from a new home to exit",
            f"{durable_s:.1f} s",
            "backtest",
            f"{in_memory_s:.1f} s",
            in_memory_s / durable_s,
        ),
    ]


def _command(name: str, data: Path) -> tuple[dict[str, Any], float]:
    inherited = {
        key: value for key, value in os.environ.items() if not key.startswith("GOLEM_") or key == "GOLEM_CACHE"
    }
    with tempfile.TemporaryDirectory() as home:
        command = [sys.executable, "-P", "-m", "golem.cli", name, "--data", str(data), "--json"]
        started = time.perf_counter()
        done = subprocess.run(command, env=inherited | {"GOLEM_HOME": home}, capture_output=True, text=True)
        took_s = time.perf_counter() - started
    if done.returncode:
        raise GolemError(f"golem {name} failed: {done.stderr.strip()}")
    return json.loads(done.stdout), took_s


def _backtesting_py(candles: Sequence[Candle]) -> Callable[[], float] | None:
    """The same SMA 20/50 rule in backtesting.py. The function runs it once, and returns candles a second."""
    try:
        library, pandas = importlib.import_module("backtesting.lib"), importlib.import_module("pandas")
    except ImportError:
        return None
    frame = pandas.DataFrame([candle[1:] for candle in candles], columns=["Open", "High", "Low", "Close", "Volume"])
    frame.index = pandas.to_datetime([candle.time_s for candle in candles], unit="s")

    def init(self: Any) -> None:
        self.fast, self.slow = (self.I(lambda n=n: pandas.Series(self.data.Close).rolling(n).mean()) for n in (20, 50))

    def decide(self: Any) -> None:
        if library.crossover(self.fast, self.slow):
            self.buy()
        elif library.crossover(self.slow, self.fast):
            self.position.close()

    strategy = type("SmaCross", (library.Strategy,), {"init": init, "next": decide})

    def once() -> float:
        with warnings.catch_warnings(action="ignore"):
            test = library.FractionalBacktest(frame, strategy, cash=10_000, commission=0.001, finalize_trades=True)
            started = time.perf_counter()
            test.run()
        return len(candles) / (time.perf_counter() - started)

    return once
