"""How run and backtest begin and end: the plan, the result, the trades file and the exit code."""

import os
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from dataclasses import asdict
from itertools import pairwise
from pathlib import Path

import typer

from golem.assembly.planning import Plan
from golem.cli import output
from golem.cli.flags import LifeFlags
from golem.cli.screens.plan import plan_screen
from golem.cli.screens.result import result_screen
from golem.core.calendar import iso
from golem.core.errors import BadInput
from golem.core.results import Result
from golem.core.trading.positions import Trade
from golem.lab.trades_csv import write_trades


def check_writable(path: Path | None, flags: LifeFlags | None = None) -> None:
    """Before the work, not after it."""
    if path is None:
        return
    if path.is_dir() or not path.parent.is_dir() or not os.access(path if path.exists() else path.parent, os.W_OK):
        raise BadInput(f"Cannot write {path}. Give a file in a folder that exists and that you may write to.")
    inputs = (flags.data, flags.strategy, flags.manifest) if flags else ()
    if any(given and given.resolve() == path.resolve() for given in inputs):
        raise BadInput(f"{path} is one of this run's inputs. Write the trades to another file.")


def show_plan(flags: LifeFlags, as_json: bool) -> None:
    with redirect_stdout(sys.stderr):
        charter = flags.plan().charter
    if as_json:
        output.show_json(asdict(charter))
    else:
        output.show(plan_screen(charter))


def note_gaps(plan: Plan) -> None:
    candle_s = plan.charter.market.candle_s
    gaps = [
        earlier.time_s + candle_s
        for earlier, later in pairwise(plan.candles)
        if later.time_s - earlier.time_s > candle_s
    ]
    if gaps:
        counted = "a gap" if len(gaps) == 1 else f"{len(gaps):,} gaps, the first"
        output.note(f"{plan.charter.market.label} has {counted} at {iso(gaps[0])}. Missing candles are not filled in.")


def finish(result: Result, trades: Sequence[Trade], trades_file: Path | None, as_json: bool) -> None:
    if trades_file:
        write_trades(trades_file, trades)
    if as_json:
        output.show_json(result)
    else:
        output.show(*result_screen(result))
    failures = [
        f"NOT CLOSED: {left.size} {left.asset}: {left.why}." for left in result.still_held if left.requires_manual_close
    ]
    if result.strategy_fault:
        failures.append(f"The strategy stopped before the end, and bought nothing after that.\n{result.strategy_fault}")
    if result.provisioning_error:
        failures.append(f"A Golem could not be set up: {result.provisioning_error}")
    if failures:
        output.note("\n".join(failures))
        raise typer.Exit(1)
