"""A fleet left to run at its real pace: whether it keeps time, stays the same size, and dies when told to."""

import time
from collections.abc import Callable, Sequence
from itertools import pairwise
from math import ceil
from statistics import median
from typing import Final

from golem.core.errors import GolemError
from golem.lab.bench.fleet import Fleet, cpu_s
from golem.lab.bench.rows import Row, seconds

TICK_S: Final = 15
KILL_S: Final = 1
WORKER_BYTES: Final = 500_000_000
FLAT: Final = 0.05  # the most that the worker may grow over the second half of the run
SAMPLES: Final = 40


def measure_soak(count: int, minutes: float, say: Callable[[str], None], tick_s: int = TICK_S) -> list[Row]:
    with Fleet(tick_s) as fleet:
        say(f"Running {count:,} live Golems at {tick_s} s for {minutes:g} minutes...")
        fleet.grow_to(count)
        processes = fleet.worker, fleet.server.process
        start_s, ticks, requests = int(time.time()), fleet.ticks(), fleet.exchange.requests
        cpu_before_s, stored_before = [cpu_s(each) for each in processes], fleet.stored_bytes()
        sizes = []
        for _ in range(SAMPLES):
            time.sleep(60 * minutes / SAMPLES)
            sizes.append(fleet.worker_bytes())
        end_s, ticks, requests = int(time.time()), fleet.ticks() - ticks, fleet.exchange.requests - requests
        if not ticks:
            raise GolemError(f"Nothing ticked in {minutes:g} minutes.")
        used_s = [(cpu_s(each) - before) / ticks for each, before in zip(processes, cpu_before_s, strict=True)]
        stored = [(after - before) / ticks for after, before in zip(fleet.stored_bytes(), stored_before, strict=True)]
        say(
            f"A tick took {seconds(used_s[0])} of the worker's CPU and {seconds(used_s[1])} of Temporal's, and added "
            f"{stored[0]:,.0f} bytes to the database and {stored[1]:,.0f} to Temporal's."
        )
        late_s = max(lateness_s(fleet.tick_times_s(name), start_s, end_s, tick_s) for name in fleet.names)
        kills_s = _kill_half(fleet, say)
        peak = max(*sizes, fleet.worker_bytes())
    p99_s, growth, work = percentile(kills_s, 99), growth_of(sizes), f"{count:,} Golems, {minutes:g} min"
    return [
        _bounded(f"{work}: the latest tick", f"{late_s} s late", f"{tick_s} s or less", late_s <= tick_s),
        _bounded(f"{work}: p99 of {len(kills_s)} kills", seconds(p99_s), f"under {KILL_S} s", p99_s < KILL_S),
        _bounded(f"{work}: worker's peak", f"{peak / 1e6:.0f} MB", "under 500 MB", peak < WORKER_BYTES),
        _bounded(f"{work}: its late growth", f"{growth:+.1%}", f"under {FLAT:.0%}", growth < FLAT),
        Row(f"{work}: feed requests", f"{requests:,}", "ticks", f"{ticks:,}", None),
    ]


def lateness_s(times_s: Sequence[int], start_s: int, end_s: int, tick_s: int) -> int:
    """Of the latest tick since `start_s`. One that is still owed at `end_s` counts."""
    gaps_s = [later - earlier for earlier, later in pairwise([*times_s, end_s]) if later >= start_s]
    return max(0, max(gaps_s) - tick_s)


def growth_of(sizes: Sequence[int]) -> float:
    """From the middle of a run to its end, each the median of a tenth of the samples."""
    span, middle = max(1, len(sizes) // 10), len(sizes) // 2
    return median(sizes[-span:]) / median(sizes[middle - span : middle]) - 1


def percentile(figures: Sequence[float], rank: int) -> float:
    return sorted(figures)[ceil(len(figures) * rank / 100) - 1]


def _kill_half(fleet: Fleet, say: Callable[[str], None]) -> list[float]:
    """One at a time. Each is replaced before the next, so that all meet a full fleet."""
    count, took_s, held = len(fleet.names), [], 0
    for name in fleet.names[: ceil(count / 2)]:
        held += bool(fleet.state_of(name).estate.book.held_assets)
        took_s.append(fleet.kill(name))
        if fleet.state_of(name).estate.book.held_assets:
            raise GolemError(f"{name} was killed, and still holds coins.")
        fleet.grow_to(count)
    say(f"{held} of the {len(took_s)} killed had coins to sell. The median kill took {seconds(median(took_s))}.")
    return took_s


def _bounded(work: str, figure: str, target: str, met: bool) -> Row:
    return Row(work, figure, "", "", None, target, met)
