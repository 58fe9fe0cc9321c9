"""golem experiment: does mortality with inheritance beat immortality? It does not touch your Golems."""

import shlex
import sys
from contextlib import redirect_stdout
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from golem.cli.completing import template_names
from golem.cli.exit_codes import INTERRUPTED
from golem.cli.flags import AsJson, LifeFlags
from golem.core.calendar import parse_timeframe
from golem.core.errors import BadInput

app = typer.Typer()
_OF_THE_OUTPUT = ("processes", "report", "as_markdown", "as_json", "dry_run")


@app.command()
def experiment(
    context: typer.Context,
    *,
    data: Annotated[list[Path] | None, Option(metavar="FILE", help="A file of candles. Repeat it for more.")] = None,
    market: Annotated[
        list[str] | None,
        Option(metavar="EDGE", help="none, fixed, moving or all. Default: all, unless --data is given."),
    ] = None,
    seeds: Annotated[int, Option(min=1, max=1_000, help="Lineages of each arm, in each window.")] = 30,
    first: Annotated[int, Option(min=0, max=10**12, help="The first seed.")] = 0,
    days: Annotated[int, Option(min=14, max=1_000, help="A window's length. A file is cut into equal ones.")] = 180,
    ablate: Annotated[list[str] | None, Option(metavar="WHAT", help="Add an arm: dreams, mood, strict or all.")] = None,
    candle: Annotated[str | None, Option(metavar="SIZE", help="Like 1h. Default: the file's, or 30m.")] = None,
    strength: Annotated[int, Option(min=1, max=10, help="Of a planted edge, in times the usual drift.")] = 3,
    template: Annotated[
        str | None, Option(help="Default: sma-cross with fast=2 and slow=5.", autocompletion=template_names)
    ] = None,
    strategy: Annotated[Path | None, Option(metavar="FILE.py", help="Your own strategy.")] = None,
    settings: Annotated[
        list[str] | None, Option("--set", metavar="KEY=VALUE", help="A parameter, a limit or a manifest field.")
    ] = None,
    capital: Annotated[float | None, Option(metavar="USD", help="Money to trade.")] = None,
    credit: Annotated[float | None, Option(metavar="USD", help="Each mortal Golem's budget.")] = None,
    fee_bps: Annotated[float | None, Option(help="The fee on each side. Default 10.")] = None,
    slippage_bps: Annotated[float | None, Option(help="On each side. Default 5.")] = None,
    start: Annotated[str | None, Option("--from", metavar="DATE", help="A file's first candle, in UTC.")] = None,
    end: Annotated[str | None, Option("--to", metavar="DATE", help="Stop a file before this time.")] = None,
    columns: Annotated[str | None, Option(metavar="NAMES", help="The files' columns in order.")] = None,
    date_order: Annotated[str | None, Option(metavar="dmy|mdy|ymd", help="How the files mean 01/02/2023.")] = None,
    decimal: Annotated[str | None, Option(metavar="point|comma", help="The files' decimal mark.")] = None,
    skip_bad_rows: Annotated[bool, Option("--skip-bad-rows", help="Leave out the files' broken rows.")] = False,
    processes: Annotated[int | None, Option(min=1, max=256, help="Default: one for each core.")] = None,
    report: Annotated[Path | None, Option(metavar="FILE.html", help="Write a page with the plots.")] = None,
    as_markdown: Annotated[bool, Option("--markdown", help="Print the tables as Markdown.")] = False,
    as_json: AsJson = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Print the plan's hash and size, and run nothing.")] = False,
) -> None:
    """Test whether mortal Golems that inherit beat an immortal one.

    Five arms live the same markets, seed by seed. The defaults take 20 to 25 minutes on two cores.
    """
    from golem.cli import output, reporting
    from golem.cli.screens.experiment import experiment_screen
    from golem.cli.screens.tuning import progress_shown
    from golem.lab.experiment import design, findings, runs, wording
    from golem.lab.tuning.crew import usable_cores

    if as_json and as_markdown:
        raise BadInput("Give either --json or --markdown, not both.")
    flags = LifeFlags(template=template, strategy=strategy, settings=settings, capital=capital, credit=credit)
    flags = replace(flags, fee_bps=fee_bps, slippage_bps=slippage_bps, start=start, end=end)
    flags = replace(flags, columns=columns, date_order=date_order, decimal=decimal, skip_bad_rows=skip_bad_rows)
    for each in [replace(flags, data=path) for path in data or ()] or [flags]:
        reporting.check_writable(report, each)
    asked = design.Request(flags.manifest_fields(), settings or (), data or (), market or (), ablate or ())
    candle_s = None if candle is None else parse_timeframe(candle)
    asked = replace(asked, seeds=range(first, first + seeds), days=days, candle_s=candle_s, strength=strength)
    try:
        with redirect_stdout(sys.stderr):  # a strategy may print
            plan = design.design_of(asked)
        count = len(runs.jobs_of(plan))
        told = f"Plan {plan.sha256}: {count:,} runs. The primary market is {plan.markets[0].name}."
        if dry_run:
            output.show_json({"plan_sha256": plan.sha256, "runs": count}) if as_json else output.say(told)
            return
        output.note(told)
        with redirect_stdout(sys.stderr), progress_shown() as progress:
            found = findings.findings_of(plan, runs.run_all(plan, processes or usable_cores(), progress))
    except KeyboardInterrupt:
        output.note("Stopped before every run was done, so there is no result. Fewer --seeds would be quicker.")
        raise typer.Exit(INTERRUPTED) from None
    if as_json:
        output.show_json(found)
    elif as_markdown:
        output.say(wording.markdown(found))
    else:
        output.show(*experiment_screen(found))
    if report:
        from golem.lab.experiment.page import page_of

        try:
            report.write_text(page_of(found, _command(context)), encoding="utf-8", errors="replace")
        except OSError as failure:
            raise BadInput(f"Cannot write {report}: {failure.strerror}.") from None
        output.note(f"Wrote the report to {report}.")
    if found.faulted:
        raise typer.Exit(1)


def _command(context: typer.Context) -> str:
    """With the defaults written out, and files by their names alone, since a report gets passed around."""
    words = ["golem", "experiment"]
    for option in context.command.params:
        value = context.params.get(option.name or "")
        if option.name in _OF_THE_OUTPUT or value is None or value is False:
            continue
        for each in value if isinstance(value, list | tuple) else [value]:
            shown = Path(each).name if option.name in ("data", "strategy") else str(each)
            words += [option.opts[0]] if each is True else [option.opts[0], shown]
    return shlex.join(words)
