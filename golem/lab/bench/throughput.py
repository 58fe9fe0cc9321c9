"""How many live ticks one worker gets through: against a workflow that does nothing, and as the fleet grows."""

import subprocess
import sys
import time
from collections.abc import Callable
from typing import Final, NamedTuple

import psutil

from golem.control.stack.processes import Server
from golem.core.errors import GolemError
from golem.lab.bench.fleet import Fleet, cpu_s, held_still
from golem.lab.bench.rows import Row, of_rates, of_times

TURN_S: Final = 20
FLEET_TURNS: Final = 9  # about as long as 200 Golems take to continue as new once each
BASELINE_TURNS: Final = 2  # before the fleet's, and again after
LEAST_OF_BASELINE: Final = 0.7
MOST_FOR_TEN_TIMES: Final = 11


class _Spell(NamedTuple):
    ticks: int
    took_s: float
    cpu_s: float  # of the worker and Temporal together


def measure_throughput(count: int, say: Callable[[str], None], turn_s: float = TURN_S) -> list[Row]:
    """Every Golem and every baseline workflow rests one second, Temporal's least, so neither side runs out of work."""
    few = max(1, count // 10)
    with Fleet(tick_s=1) as fleet:
        say(f"Ticking {count:,} empty workflows, then {few:,} and {count:,} live Golems, flat out...")
        processes = fleet.worker, fleet.server.process
        before = _baseline(fleet.server, count, turn_s)
        fleet.grow_to(few)
        small, small_bytes = _spell(fleet.ticks, turn_s, BASELINE_TURNS, *processes), fleet.worker_bytes()
        fleet.grow_to(count, at_once=count)  # or the last would be born among all the others' ticks
        large, large_bytes = _spell(fleet.ticks, turn_s, FLEET_TURNS, *processes), fleet.worker_bytes()
        with held_still(fleet.worker):  # its workflows then cost the server nothing
            after = _baseline(fleet.server, count, turn_s)
    round_s = count * large.cpu_s / large.ticks
    small_round_s, of_few = few * small.cpu_s / small.ticks, f"of {few:,}"
    empty = _rate(before, after)
    growth = MOST_FOR_TEN_TIMES * count / (10 * few)
    held = f"{large_bytes / 1e6:.0f} MB", of_few, f"{small_bytes / 1e6:.0f} MB", small_bytes / large_bytes
    return [
        of_rates(f"live ticks, {count:,} Golems", _rate(large), "an empty workflow", empty, LEAST_OF_BASELINE),
        of_times(f"CPU for a tick of {count:,} Golems", round_s, of_few, small_round_s, 1 / growth),
        Row(f"worker's memory with {count:,} Golems", *held),
    ]


def _spell(ticks: Callable[[], int], turn_s: float, turns: int, *processes: psutil.Process) -> _Spell:
    time.sleep(turn_s / 2)  # to settle
    before, cpu_before_s, started = ticks(), cpu_s(*processes), time.perf_counter()
    time.sleep(turns * turn_s)
    if not (done := ticks() - before):
        raise GolemError(f"Nothing ticked in {turns * turn_s:g} seconds.")
    return _Spell(done, time.perf_counter() - started, cpu_s(*processes) - cpu_before_s)


def _rate(*spells: _Spell) -> float:
    return sum(each.ticks for each in spells) / sum(each.took_s for each in spells)


def _baseline(server: Server, count: int, turn_s: float) -> _Spell:
    command, pipe = [sys.executable, "-P", "-m", "worker.baseline", server.address, str(count)], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, text=True) as process:

        def activities() -> int:
            assert process.stdin and process.stdout
            print(file=process.stdin, flush=True)
            if not (answer := process.stdout.readline()):
                raise GolemError("The baseline's worker stopped.")
            return int(answer)

        try:
            activities()  # the first answer comes once all have started
            return _spell(activities, turn_s, BASELINE_TURNS, psutil.Process(process.pid), server.process)
        finally:
            process.kill()
