"""golem bench: choosing what to measure, and showing the table."""

import signal
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from golem.cli import output
from golem.lab.bench.rows import Row
from golem.lab.bench.table import PARTS, measure_parts

_OTHER_MINUTES = 15  # about what the parts other than the soak take, on two cores


@dataclass(frozen=True, slots=True)
class Wanted:
    data: Path | None
    age: int | None
    subscribers: int | None
    parts: Sequence[str]
    everything: bool
    golems: int
    minutes: float


def bench(wanted: Wanted, as_json: bool) -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that a scratch stack is taken down then too
    parts, rows = _parts_of(wanted), list[Row]()
    if parts == PARTS:
        output.note(
            f"The whole table takes about {wanted.minutes + _OTHER_MINUTES:.0f} minutes, and needs an idle machine. "
            f"For less, give --minutes, or --part with one of: {', '.join(PARTS)}."
        )
    for found in _measure(wanted, parts):
        rows += found
        if len(parts) > 1:
            output.note("\n".join(map(_in_brief, found)))
    if as_json:
        output.show_json(rows)
        return
    cells = [
        (row.work, row.figure, row.baseline, row.baseline_figure, row.ratio_text, row.target, row.verdict)
        for row in rows
    ]
    output.show(output.table(("Work", ">Figure", "Baseline", ">Its figure", ">Ratio", "Target", " "), cells))


def _parts_of(wanted: Wanted) -> tuple[str, ...]:
    if wanted.everything or not (wanted.parts or wanted.data or wanted.age or wanted.subscribers):
        return tuple(dict.fromkeys((*PARTS, *wanted.parts)))
    return tuple(dict.fromkeys((*(("replay",) if wanted.data else ()), *wanted.parts)))


def _measure(wanted: Wanted, parts: Sequence[str]) -> Iterator[list[Row]]:
    yield from measure_parts(parts, wanted.data, wanted.golems, wanted.minutes, output.note)
    if wanted.age:
        from golem.lab.ageing import measure_ageing

        yield measure_ageing(wanted.age, output.note)
    if wanted.subscribers:
        from golem.lab.audience import measure_audience

        yield measure_audience(wanted.subscribers, output.note)


def _in_brief(row: Row) -> str:
    beside = f" ({row.baseline}: {row.baseline_figure})" if row.baseline_figure else ""
    return f"  {row.work}: {row.figure}{beside} {row.verdict}".rstrip()
