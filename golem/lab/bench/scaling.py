"""What ten times the candles, or the Grimoire's entries, cost in CPU time and in memory."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Final

from golem.core.errors import GolemError
from golem.lab.bench import sized
from golem.lab.bench.hoard import HoardCost, cost_of_hoard
from golem.lab.bench.rows import Row, of_times
from golem.lab.bench.sample import sample_candles, write_candles
from golem.lab.bench.scratch import environment
from golem.lab.bench.sized import Cost

TIMES: Final = 10
LEAST: Final = 1 / 11


@dataclass(frozen=True, slots=True)
class Sizes:
    """The smaller of each pair."""

    plain_candles: int = 50_000
    mindful_candles: int = 25_000  # a mind is cheaper in its first few thousand, until its tape and its shelves fill
    entries: int = 200  # ten times this is nearly the most that a genome holds
    life_candles: int = 3_000  # that a Golem with those entries lives through
    turns: int = 2  # the best is kept


USUAL: Final = Sizes()


def measure_scaling(say: Callable[[str], None], sizes: Sizes = USUAL) -> list[Row]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        say("Backtesting ten times the candles...")
        rows = _candle_rows("backtest --plain", "plain", sizes.plain_candles, sizes.turns, folder)
        rows += _candle_rows("backtest", "mindful", sizes.mindful_candles, sizes.turns, folder)
        say("Living with ten times the Grimoire...")
        return rows + _grimoire_rows(sizes, folder)


def _candle_rows(work: str, mode: str, count: int, turns: int, folder: Path) -> list[Row]:
    """The baseline is the mean of the long file's own tenths, so that both sides meet the same market."""
    candles = sample_candles(TIMES * count)
    whole = write_candles(folder / "whole.csv", candles)
    parts = [write_candles(folder / f"{at}.csv", candles[at : at + count]) for at in range(0, len(candles), count)]
    pairs = [(_cost([whole], mode, folder), _cost(parts, mode, folder)) for _ in range(turns)]
    large, small = (Cost._make(map(min, zip(*side, strict=True))) for side in zip(*pairs, strict=True))
    many, few = f"{TIMES * count:,} candles", f"{count:,}"
    return [
        of_times(f"{work}, {many}", large.cpu_s, few, small.cpu_s, LEAST),
        _of_sizes(f"{work}, memory for {many}", large.grown_bytes, few, small.grown_bytes),
    ]


def _cost(paths: Sequence[Path], mode: str, home: Path) -> Cost:
    command = [sys.executable, "-P", "-m", sized.__name__, mode, *map(str, paths)]
    done = subprocess.run(command, env=environment(home), capture_output=True, text=True)
    if done.returncode:
        raise GolemError(f"The backtest of {paths[0].name} failed: {done.stderr.strip()}")
    return Cost(*json.loads(done.stdout))


def _grimoire_rows(sizes: Sizes, folder: Path) -> list[Row]:
    data, counts = write_candles(folder / "life.csv", sample_candles(sizes.life_candles)), (TIMES, 1)
    pairs = [
        [cost_of_hoard(times * sizes.entries, data, folder / f"{turn}-{times}.db") for times in counts]
        for turn in range(sizes.turns)
    ]
    large, small = (HoardCost._make(map(min, zip(*side, strict=True))) for side in zip(*pairs, strict=True))
    many, few = f"{TIMES * sizes.entries:,} entries", f"{sizes.entries:,}"
    return [
        of_times(f"ticks and dreams, {many}", large.life_s, few, small.life_s, LEAST),
        of_times(f"loading, {many}", large.load_s, few, small.load_s, LEAST),
        of_times(f"search, {many}", large.search_s, few, small.search_s, LEAST),
        _of_sizes(f"memory for {many}", large.loaded_bytes, few, small.loaded_bytes),
    ]


def _of_sizes(work: str, held_bytes: int, baseline: str, baseline_bytes: int) -> Row:
    """Held to the same ratio as a time."""
    row = of_times(work, max(1, held_bytes), baseline, baseline_bytes, LEAST)
    return replace(row, figure=f"{held_bytes / 2**20:.1f} MiB", baseline_figure=f"{baseline_bytes / 2**20:.1f} MiB")
