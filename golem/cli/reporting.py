"""How run and backtest begin and end: the plan, the result, the trades file, the report and the exit code."""

import os
import stat
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import redirect_stdout
from dataclasses import asdict
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from golem.assembly.planning import Plan
from golem.cli import output
from golem.cli.flags import LifeFlags
from golem.cli.screens.plan import plan_screen
from golem.cli.screens.result import result_screen
from golem.core.calendar import iso
from golem.core.charter import Charter
from golem.core.errors import BadInput
from golem.core.results import Result
from golem.core.trading.positions import Trade
from golem.lab.lessons import RuleLife
from golem.lab.trades_csv import write_trades

if TYPE_CHECKING:
    from golem.lab.backtest import Backtest
    from golem.lab.report.history import History


def check_writable(path: Path | None, flags: LifeFlags | None = None) -> None:
    """Before the work, not after it."""
    if path is None:
        return
    if not _is_writable(path):
        raise BadInput(f"Cannot write {path}. Give a file in a folder that exists and that you may write to.")
    if flags and any(_is_same_file(given, path) for given in _inputs(flags, path)):
        raise BadInput(f"{path} is one of this run's inputs. Write to another file.")


def check_outputs(trades: Path | None, report: Path | None, flags: LifeFlags, genome: Path | None = None) -> None:
    check_writable(genome, flags)
    if genome and any(other and _is_same_file(genome, other) for other in (trades, report)):
        raise BadInput(f"--save-genome and another output both name {genome}. Give each a file of its own.")
    check_writable(trades, flags)
    check_writable(report, flags)
    if trades and report and _is_same_file(trades, report):
        raise BadInput(f"--trades and --report both name {report}. Give each a file of its own.")


def _is_writable(path: Path) -> bool:
    try:
        return not stat.S_ISDIR(path.stat().st_mode) and os.access(path, os.W_OK)
    except FileNotFoundError:
        folder = path.resolve().parent
        return folder.is_dir() and os.access(folder, os.W_OK)
    except OSError:  # a name that is too long, or a loop of links
        return False


def _is_same_file(one: Path, other: Path) -> bool:
    try:
        return one.samefile(other)
    except OSError:  # one of them is not there yet
        return os.path.realpath(one) == os.path.realpath(other)


def _inputs(flags: LifeFlags, output_path: Path) -> Iterator[Path]:
    fields = flags.manifest_fields()
    settings = (setting.partition("=") for setting in flags.settings or ())
    files = ("data", "pool", "rates", "gas", "strategy", "genome", "persona", "keystore", "network")
    named = [flags.manifest, *map(fields.get, files)]
    named += [value.strip() for key, _, value in settings if key.strip() in files]
    yield from (Path(each) for each in named if each)
    if fields.get("strategy") and output_path.suffix == ".py" and output_path.exists():  # it may be imported
        yield output_path


def show_plan(flags: LifeFlags, as_json: bool, stored: Charter | None = None, on_chain: bool = False) -> None:
    with redirect_stdout(sys.stderr):
        charter = stored or flags.plan(on_chain).charter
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


def save_report(run: "Backtest | History", path: Path) -> None:
    from golem.lab.report import write_report

    with redirect_stdout(sys.stderr):  # the strategy runs once more, and may print
        write_report(run, path)
    output.note(f"Wrote the report to {path}.")


def save_stored_report(name: str, path: Path | None) -> None:
    from golem.control.home import open_database
    from golem.control.settings import load_settings
    from golem.lab.report.stored import stored_history

    if path:
        save_report(stored_history(open_database(load_settings()), name), path)


def stored_rules(name: str) -> list[RuleLife] | None:
    from golem.control.home import open_database
    from golem.control.settings import load_settings
    from golem.lab.report.stored import rules_in

    with open_database(load_settings()).read() as connection:
        return rules_in(connection, name)


def finish(
    result: Result,
    trades: Sequence[Trade],
    trades_file: Path | None,
    as_json: bool,
    report: Callable[[], None] | None = None,
    rules: Sequence[RuleLife] | None = None,
    charter: Charter | None = None,
) -> None:
    if trades_file:
        write_trades(trades_file, trades)
    try:  # a closed pipe must not cost the owner the report, nor a full disk the result
        if report:
            report()
    finally:
        if as_json:
            output.show_json(result)
        else:
            output.show(*result_screen(result, rules, charter))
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
