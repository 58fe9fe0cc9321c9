"""What reading and backtesting some files costs, in a process of its own so that its memory is theirs alone."""

import gc
import importlib
import json
import sys
import threading
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Final, NamedTuple

import psutil

from golem.assembly.planning import make_plan
from golem.lab.backtest import backtest

_LOOK_EVERY_S: Final = 0.05


class Cost(NamedTuple):
    cpu_s: float  # the mean for one file
    grown_bytes: int  # the most that the process held, above what its code takes


def cost_of(paths: Sequence[Path], plain: bool) -> Cost:
    importlib.import_module("golem.core.mind.miner")  # with NumPy, so that no file is charged for it
    process, done = psutil.Process(), threading.Event()
    held = [process.memory_info().rss]

    def look() -> None:
        while not done.wait(_LOOK_EVERY_S):
            held.append(process.memory_info().rss)

    threading.Thread(target=look, daemon=True).start()
    took_s = 0.0
    for path in paths:
        gc.collect()
        started = time.process_time()
        # With costs, years of this strategy would leave nothing to trade with, and so less to do.
        kept = backtest(make_plan({"data": path, "plain": plain, "fee_bps": 0, "slippage_bps": 0}))
        took_s += time.process_time() - started
        held.append(process.memory_info().rss)
        del kept
    done.set()
    return Cost(took_s / len(paths), max(held) - held[0])


if __name__ == "__main__":
    print(json.dumps(cost_of([Path(name) for name in sys.argv[2:]], sys.argv[1] == "plain")))
