"""Commands that start a life: run, backtest and create."""

import sys
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from golem.cli.flags import AsJson, Confirm, DryRun, LifeFlags, Pace, TradesFile, Yes, with_life_flags
from golem.control.importing import lasting_imports

app = typer.Typer()
ReportFile = Annotated[
    Path | None, typer.Option("--report", metavar="FILE.html", help="Write a page of charts that opens offline.")
]


@app.command()
@with_life_flags
def run(
    flags: LifeFlags,
    pace: Pace = None,
    fresh: Annotated[bool, typer.Option("--fresh", help="Start anew if this lineage has finished.")] = False,
    dry_run: DryRun = False,
    trades: TradesFile = None,
    report: ReportFile = None,
    as_json: AsJson = False,
    yes: Yes = False,
    confirm: Confirm = None,
) -> None:
    """Run a lineage on Temporal, and watch it to its end.

    The same command resumes it after any interruption. With no flags, it plays a made-up market for a minute.
    """
    from golem.cli import prompting, reporting
    from golem.cli.running import run_to_end, stored_charter, suggest_next_steps

    reporting.check_outputs(trades, report, flags)
    if dry_run:
        prompting.show_plan(flags, as_json, stored_charter(flags), on_chain=True)
        return
    save_report = partial(reporting.save_stored_report, path=report)
    with redirect_stdout(sys.stderr if as_json else sys.stdout):
        result, closed = run_to_end(flags, pace, fresh, not as_json, save_report, yes, confirm)
    rules, charter = reporting.stored_rules(result.name), stored_charter(LifeFlags(name=result.name))
    reporting.finish(result, closed, trades, as_json, partial(save_report, result.name), rules, charter)
    suggest_next_steps(flags, as_json or trades is not None)


@app.command()
@with_life_flags
def backtest(
    flags: LifeFlags,
    dry_run: DryRun = False,
    trades: TradesFile = None,
    report: ReportFile = None,
    as_json: AsJson = False,
    yes: Yes = False,
    save_genome: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write what the last Golem knew, for --genome to read.")
    ] = None,
) -> None:
    """Live the same lineage in a plain loop, storing nothing."""
    with lasting_imports():
        from golem.cli import inheriting, output, prompting, reporting
        from golem.core.errors import BadInput
        from golem.lab.counselled import backtest_as_asked
        from golem.lab.lessons import rules_of

    reporting.check_outputs(trades, report, flags, save_genome)
    if remark := flags.check_for_backtest():
        output.note(remark)
    if dry_run:
        prompting.show_plan(flags, as_json)
        return
    plan = prompting.confirmed_plan(flags, yes, stores=False)
    if save_genome and plan.charter.learning == "off":
        raise BadInput("With learning off, or in a plain run, there is no genome to save. Drop one of the two.")
    with redirect_stdout(sys.stderr):  # a strategy may print
        reporting.note_gaps(plan)
        tested = backtest_as_asked(plan, output.note)
    if save_genome and (genome := tested.journals[-1].genome):
        inheriting.save_genome(save_genome, genome)
    save_report = partial(reporting.save_report, tested, report) if report else None
    reporting.finish(tested.result, tested.trades, trades, as_json, save_report, rules_of(tested))


@app.command()
@with_life_flags
def create(
    flags: LifeFlags,
    pace: Pace = None,
    dry_run: DryRun = False,
    as_json: AsJson = False,
    yes: Yes = False,
    confirm: Confirm = None,
) -> None:
    """Start a lineage on the running stack (see golem up)."""
    import secrets

    from golem.cli import output, prompting, reporting
    from golem.cli.running import dashboard_link
    from golem.cli.screens.plan import plan_screen
    from golem.control.births import founding
    from golem.control.commanding import commands
    from golem.control.home import open_database
    from golem.control.settings import load_settings
    from golem.control.stack.supervisor import workflow_url
    from golem.control.stack.vigil import is_stack_down
    from golem.core.errors import BadInput, ClusterUnavailable

    if dry_run:
        prompting.show_plan(flags, as_json, on_chain=True)
        return
    settings = load_settings()
    plan = prompting.confirmed_plan(flags, yes)
    if not plan.named:
        plan = plan.renamed(f"golem-{secrets.token_hex(3)}")
    if is_stack_down(settings):
        raise BadInput("The stack is not running. Start it with golem up --detach, or use golem run.")
    if pace is None:
        market = plan.charter.market
        pace = founding.SYNTHETIC_PACE if market.is_replay and market.kind != "file" else 0
    database = open_database(settings)
    lineage = founding.found(database, plan, pace, outfit=prompting.outfit_with(settings, database, confirm))
    reporting.note_gaps(plan)
    try:
        commands.wake(settings, [(lineage.newest_id, lineage.name)])
    except ClusterUnavailable as failure:
        output.note(f"{failure} {lineage.name} is recorded, and starts when a worker can reach it.")
    url = workflow_url(settings, lineage.newest_id)
    if as_json:
        output.show_json({"name": lineage.name, "golem_id": lineage.newest_id, "workflow_url": url})
        return
    output.show(plan_screen(lineage.charter, url, dashboard_link(settings, database)))
    output.say(f"\nCreated {lineage.newest_id}. Follow it with: golem status {lineage.name}")
