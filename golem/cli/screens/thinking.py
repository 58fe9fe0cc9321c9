"""The mind on the live panel: its mood, its sleep, and the rules that are nearest to proof."""

from collections.abc import Iterable
from typing import Final

from rich.console import RenderableType
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from golem.cli.output import printable
from golem.core.calendar import duration_text
from golem.core.mind.entries import Entry
from golem.core.mind.ladder import PROMOTED, Status
from golem.core.mind.playbook import standing
from golem.core.state import GolemState
from golem.lab.lessons import evidence_text

LEADERS: Final = 3


def mind_rows(state: GolemState, entries: Iterable[Entry], learning: str) -> list[tuple[str, RenderableType]]:
    trading = [entry for entry in entries if entry.status.is_on_ladder and entry.domain == "trading"]
    trading.sort(key=lambda entry: (entry.status is not Status.PROMOTED, -entry.evidence.log_e))
    grid = Table.grid(padding=(0, 1), expand=True)
    for width in (10, 15):
        grid.add_column(width=width, no_wrap=True)
    grid.add_column(ratio=1, no_wrap=True, overflow="ellipsis")
    for entry in trading[:LEADERS]:
        grid.add_row(*_climb(entry, learning))
    return [("Mind", _state_of_mind(state)), ("Evidence", grid if trading else "no rule is on trial yet")]


def _state_of_mind(state: GolemState) -> Text:
    mind, sleep = state.mind, state.mind.sleep
    mood = f"{mind.daimon.published.intensity} {mind.daimon.published.label}; " if mind.daimon else ""
    dreams = mind.counts.get("dreams", 0)
    if sleep.step:
        return Text.assemble(mood, (f"dreaming ({sleep.step.replace('_', ' ')})", "bold blue"))
    if not dreams or sleep.last_s is None:
        return Text(f"{mood}awake, and has not dreamed yet")
    return Text(f"{mood}awake; dream {dreams} was {duration_text(state.estate.now_s - sleep.last_s)} ago")


def _climb(entry: Entry, learning: str) -> tuple[RenderableType, ...]:
    proved, why = entry.status is Status.PROMOTED, standing(entry, learning)
    reached = PROMOTED if proved else max(0.0, entry.evidence.log_e)  # evidence multiplies, so the bar is of its log
    bar = ProgressBar(PROMOTED, reached, width=10, complete_style="yellow", finished_style="green")
    if proved:
        words = Text(f"proved, {'acts' if why == 'acted' else why}", "green")
    else:
        words = Text(f"{evidence_text(entry.evidence.e)} of 400")
    return bar, words, Text(printable(entry.content))
