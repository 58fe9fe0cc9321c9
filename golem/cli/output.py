"""Printing. Nothing is read as markup, so an owner's or a strategy's text stays text."""

import json
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, is_dataclass

from rich.console import Console, RenderableType
from rich.segment import Segment, Segments
from rich.style import Style
from rich.table import Table
from rich.text import Text

from golem.core.calendar import to_the_minute
from golem.core.text import blank_controls


def console(stderr: bool = False) -> Console:
    stream = sys.stderr if stderr else sys.stdout
    return Console(file=stream, markup=False, highlight=False, emoji=False, width=None if stream.isatty() else 160)


def printable(text: str) -> str:
    """Without control characters, which a terminal would obey."""
    return blank_controls(text, but="\n")


def say(text: str) -> None:
    print(printable(text), flush=True)


def note(text: str) -> None:
    """Progress and warnings go to stderr, which leaves stdout to the result."""
    print(printable(text), file=sys.stderr, flush=True)


def show(*parts: RenderableType) -> None:
    screen = console()
    for part in parts:
        with screen.capture() as captured:
            screen.print(part, crop=False)
        print("\n".join(line.rstrip() for line in captured.get().splitlines()), flush=True)


def show_json(value: object) -> None:
    print(json.dumps(value, indent=2, default=_plain), flush=True)


def _plain(value: object) -> object:
    if is_dataclass(value) and not isinstance(value, type):
        return asdict(value)
    raise TypeError(f"{type(value).__name__} is not JSON")


def facts(rows: Iterable[tuple[str, RenderableType]]) -> Table:
    """Labels down the left, and what they say on the right."""
    grid = Table.grid(padding=(0, 2))
    grid.add_column(style="dim", no_wrap=True)
    grid.add_column(overflow="fold")
    for label, value in rows:
        grid.add_row(label, _cell(value))
    return grid


def table(headings: Sequence[str], rows: Iterable[Sequence[RenderableType]]) -> Table:
    """A heading that starts with > is that of a column of numbers."""
    grid = Table(box=None, pad_edge=False, header_style="dim")
    for heading in headings:
        grid.add_column(heading.lstrip(">"), justify="right" if heading[0] == ">" else "left", overflow="fold")
    for row in rows:
        grid.add_row(*map(_cell, row))
    return grid


def link(label: str, url: str) -> RenderableType:
    return Segments([Segment(label, Style(dim=True)), Segment(printable(url)), Segment.line()])


def signed(text: str, value: float) -> Text:
    return Text(text, style="green" if value > 0 else "red" if value < 0 else "")


def percent(value: float) -> Text:
    return signed(f"{value:+.2f}%", value)


def tally_text(tally: Mapping[str, int]) -> str:
    return "; ".join(f"{count:,} ({reason})" for reason, count in tally.items())


def when(iso_time: str | None) -> str:
    return to_the_minute(iso_time) if iso_time else ""


def _cell(value: RenderableType) -> RenderableType:
    return Text(printable(value)) if isinstance(value, str) else value
