"""A search's progress, and its findings with the unseen results first."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import RenderableType
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn
from rich.text import Text

from golem.cli.output import console, facts, note, percent, printable, table, when
from golem.cli.screens.plan import costs_text
from golem.lab.tuning.findings import Findings, Standing, Stretch
from golem.lab.tuning.search import as_settings
from golem.lab.tuning.space import Point

FAULTS_SHOWN = 5
PROGRESS_LINES = 10


@contextmanager
def progress_shown() -> Iterator[Callable[[int, int], None]]:
    if not sys.stderr.isatty():
        yield _progress_line
        return
    columns = ("Backtests", BarColumn(), MofNCompleteColumn(), TimeRemainingColumn())
    with Progress(*columns, console=console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("", total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def _progress_line(done: int, total: int) -> None:
    if done * PROGRESS_LINES // total != (done - 1) * PROGRESS_LINES // total:
        note(f"{done:,} of {total:,} backtests")


def tuning_screen(found: Findings) -> tuple[list[RenderableType], list[RenderableType]]:
    """What goes above the command to paste, and what goes below it."""
    stretches = [
        *((f"  fold {number}", fold.unseen, _values(fold.chosen)) for number, fold in enumerate(found.folds, 1)),
        ("Walk-forward", found.walk_forward, ""),
        ("Holdout", found.holdout, _values(found.winner)),
        ("All unseen", found.unseen, ""),
    ]
    headings = ("Span", "From", ">Tuned", ">Untuned", ">Buy and hold", ">Trades", "Chosen")
    above: list[RenderableType] = [
        _line(f"On unseen data: {found.strategy}, {found.market}, to {when(found.unseen.end)} UTC", "bold"),
        table(headings, (_stretch_row(*each) for each in stretches)),
        _line(f"Net of {costs_text(found.fee_bps, found.slippage_bps)}; buy and hold is before costs.", "dim"),
        _line(f"Untuned is {_values(found.untuned)}.", "dim"),
        "",
        _line(f"Winner: {_values(found.winner)}", "bold"),
    ]
    standings = [_standing_row("Winner", found.ranking[0]), *(_standing_row("Near", each) for each in found.neighbours)]
    below: list[RenderableType] = [
        "",
        facts(_search_rows(found)),
        "",
        _line("Neighbouring values, on the data that the winner was chosen on (which flatters it)", "bold"),
        table((" ", "Values", ">Return", ">Sharpe", ">Trades"), standings),
        "",
        _line(f"Verdict: {found.explanation}", "bold green" if found.real else "bold yellow"),
        *(_line(f"Warning: {warning}", "yellow") for warning in found.warnings),
    ]
    return above, below


def _search_rows(found: Findings) -> list[tuple[str, RenderableType]]:
    ranges = ", ".join(f"{name} {span.first} to {span.last}" for name, span in found.space.items())
    rows: list[tuple[str, RenderableType]] = [
        ("Trials", f"{found.trials:,} of {found.combinations:,} combinations ({ranges}), seed {found.seed}")
    ]
    if found.first_skipped:
        rows.append(("Skipped", f"{found.skipped:,} that the strategy refused, such as: {found.first_skipped.why}"))
    if found.faults:
        more = ", ..." if len(found.faults) > FAULTS_SHOWN else ""
        listed = "; ".join(_values(fault.values) for fault in found.faults[:FAULTS_SHOWN])
        rows.append(("Faulted", f"{len(found.faults):,}, not ranked: {listed}{more}\n{found.faults[0].why}"))
    mortality = "; and mortality, which changes no trade" if found.mortality_skipped else ""
    rows.append(("Left out", f"learning, as with --no-learning{mortality}"))
    return rows


def _stretch_row(label: str, stretch: Stretch, chosen: str) -> list[RenderableType]:
    untuned = "faulted" if stretch.untuned_pct is None else percent(stretch.untuned_pct)
    tuned, held = percent(stretch.return_pct), percent(stretch.buy_and_hold_pct)
    return [label, stretch.start[:10], tuned, untuned, held, f"{stretch.trades:,}", chosen]


def _standing_row(label: str, each: Standing) -> list[RenderableType]:
    return [label, _values(each.values), percent(each.return_pct), f"{each.sharpe:.2f}", f"{each.trades:,}"]


def _values(values: Point) -> str:
    return " ".join(as_settings(values))


def _line(text: str, style: str) -> Text:
    return Text(printable(text), style=style)
