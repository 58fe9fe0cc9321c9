"""Commands that keep and check the records: audit, bardo, backup, restore and migrate."""

from pathlib import Path
from typing import Annotated

import typer

from golem.cli.flags import AsJson, Name

app = typer.Typer()
PROBLEMS_SHOWN = 20


@app.command()
def audit(name: Name, as_json: AsJson = False) -> None:
    """Check a lineage's hash chain and ledger, and those against its chain. Exits 1 at a change."""
    from dataclasses import asdict

    from golem.cli import output
    from golem.control import inspection
    from golem.control.home import open_database
    from golem.control.settings import load_settings

    settings = load_settings()
    database = open_database(settings)
    report, on_chain = inspection.audit(database, name), None
    if not report.problems and (lineage := inspection.find(database, report.name)) and lineage.charter.chain:
        from golem.control.chain.access import reach_of
        from golem.control.chain.auditing import audit_with

        on_chain = audit_with(reach_of(settings), database, lineage)
        report.problems += on_chain.problems
    if as_json:
        output.show_json(
            {"ok": not report.problems, **asdict(report), **({"chain": asdict(on_chain)} if on_chain else {})}
        )
    elif report.problems:
        unshown = len(report.problems) - PROBLEMS_SHOWN
        lines = [*report.problems[:PROBLEMS_SHOWN], *([f"and {unshown:,} more."] if unshown > 0 else [])]
        output.say("\n  ".join([f"{report.name} FAILS its audit:", *lines]))
    else:
        counts = f"{report.audit_records:,} audit records and {report.ledger_rows:,} ledger rows"
        output.say(f"{report.name} passes its audit: {counts} agree with each other and with its balances.")
    if on_chain and on_chain.account and not as_json:
        from golem.cli.screens.chain_audit import chain_audit_screen

        output.show(chain_audit_screen(on_chain))
    if report.problems:
        raise typer.Exit(1)


@app.command()
def bardo(name: Name, as_json: Annotated[bool, typer.Option("--json", hidden=True)] = True) -> None:
    """Print, as JSON, what a Golem held when it was last put down."""
    from golem.cli import output
    from golem.control import inspection
    from golem.control.home import open_database
    from golem.control.settings import load_settings

    output.show_json(inspection.bardo_manifest(open_database(load_settings()), name))


@app.command()
def backup(
    file: Annotated[Path | None, typer.Argument(help="Default: a new file in the home's backups folder.")] = None,
    as_json: AsJson = False,
) -> None:
    """Copy every Golem to one file, while they run."""
    from golem.cli import output
    from golem.control.settings import load_settings
    from golem.control.upkeep.backups import back_up

    written = back_up(load_settings(), file)
    output.show_json({"path": str(written)}) if as_json else output.say(f"Backed up to {written}")


@app.command()
def restore(
    file: Annotated[Path, typer.Argument(help="A backup.", show_default=False)], as_json: AsJson = False
) -> None:
    """Go back to a backup. What the home holds now is saved first."""
    from golem.cli import output
    from golem.control.settings import load_settings
    from golem.control.upkeep import backups

    restored = backups.restore(load_settings(), file)
    if as_json:
        on_chain = {"kept_on_chain": restored.on_chain.kept, "paused_on_chain": restored.on_chain.paused}
        output.show_json({"previous": str(restored.previous), "killed_again": restored.killed_again, **on_chain})
        return
    output.say(f"Restored {file}. What was here before is in {restored.previous}")
    for name in restored.killed_again:
        output.say(f"{name} was killed after that backup, and stays killed: it finishes dying at the next golem up.")
    for sentence in restored.chain_notes:
        output.say(sentence)
    if restored.styx:
        output.say("The home's Styx was missing, and is back too.")
    if restored.shut_out:
        output.say(f"Tokens and chat bindings are not restored: {restored.shut_out} in that backup no longer work.")


@app.command()
def migrate(as_json: AsJson = False) -> None:
    """Bring the database to this version's format, as the first process to open it would."""
    from golem.cli import output
    from golem.control.home import open_database
    from golem.control.settings import load_settings
    from golem.store.schema import FORMATS

    label, newest = open_database(load_settings()).label, FORMATS[-1]
    output.show_json({"format": newest}) if as_json else output.say(f"{label} is in format {newest}.")
