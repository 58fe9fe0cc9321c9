"""The benchmark's parts, in the order of its table."""

import tempfile
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import Final

from golem.core.errors import BadInput
from golem.lab.bench.replays import measure
from golem.lab.bench.rows import Row
from golem.lab.bench.sample import write_sample
from golem.lab.bench.scaling import measure_scaling
from golem.lab.bench.soak import measure_soak
from golem.lab.bench.startup import measure_startup
from golem.lab.bench.throughput import measure_throughput

PARTS: Final = ("replay", "live", "soak", "scale", "start")


def measure_parts(
    names: Collection[str], data: Path | None, golems: int, minutes: float, say: Callable[[str], None]
) -> Iterator[list[Row]]:
    """Each part's rows, as it ends."""
    if unknown := [name for name in names if name not in PARTS]:
        raise BadInput(f"The benchmark has no part named {unknown[0]}. Its parts are {', '.join(PARTS)}.")
    parts: dict[str, Callable[[], list[Row]]] = {
        "replay": lambda: measure(data, say) if data else _on_a_sample(say),
        "live": lambda: measure_throughput(golems, say),
        "soak": lambda: measure_soak(golems, minutes, say),
        "scale": lambda: measure_scaling(say),
        "start": lambda: measure_startup(say),
    }
    return (parts[name]() for name in PARTS if name in names)


def _on_a_sample(say: Callable[[str], None]) -> list[Row]:
    say("Replaying a made-up year of 5-minute candles. --data FILE replays your own.")
    with tempfile.TemporaryDirectory() as folder:
        return measure(write_sample(Path(folder)), say)
