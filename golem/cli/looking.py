"""Commands that only read: list, status, trades, logs and testament. They work with the stack down."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from golem.cli.flags import AsJson, Name
from golem.control.importing import lasting_imports

if TYPE_CHECKING:
    from golem.store.database import Database

app = typer.Typer()
EXPLAINED = 10


def _database() -> "Database":
    from golem.control.home import open_database
    from golem.control.settings import load_settings

    return open_database(load_settings())


@app.command("list")
def list_lineages(as_json: AsJson = False) -> None:
    """List every lineage, by its newest Golem."""
    with lasting_imports():
        from golem.cli import output
        from golem.cli.screens import records
        from golem.control import inspection

    statuses, unreadable = inspection.readable_statuses(_database())
    snapshots = [status.snapshot for status in statuses]
    for why in unreadable.values():
        output.note(why)
    if as_json:
        output.show_json([records.listing(snapshot) for snapshot in snapshots])
    elif snapshots or not unreadable:
        output.show(records.list_screen(snapshots) if snapshots else "No Golems yet. Try: golem run")


@app.command()
def status(name: Name, as_json: AsJson = False) -> None:
    """Show a Golem's money, positions and health."""
    with lasting_imports():
        from golem.cli import output
        from golem.cli.screens.status import status_screen
        from golem.control.home import open_database
        from golem.control.settings import load_settings
        from golem.control.stack import vigil
        from golem.control.status import status as status_of
        from golem.core.visibility import Visibility, project

    settings = load_settings()
    found = status_of(open_database(settings), name)
    if as_json:
        output.show_json(project(found.snapshot, Visibility.OWNER))
    else:
        output.show(*status_screen(found, vigil.is_stack_down(settings)))


@app.command()
def trades(
    name: Name,
    fills: Annotated[bool, typer.Option("--fills", help="List every buy and sale, not round trips.")] = False,
    csv: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the round trips to a CSV file.")] = None,
    why: Annotated[bool, typer.Option("--why", help="Explain each trade and veto.")] = False,
    limit: Annotated[
        int | None,
        typer.Option("--limit", "-n", min=1, max=10**8, help=f"How many of the newest. [--why: {EXPLAINED}]"),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """List a lineage's closed round trips, or explain its decisions."""
    from golem.cli import output
    from golem.cli.screens import records
    from golem.control import inspection
    from golem.core.errors import BadInput
    from golem.lab.trades_csv import write_trades

    if why:
        if fills or csv:
            raise BadInput("--why goes with neither --fills nor --csv. With --json it is data.")
        _explain(name, limit or EXPLAINED, as_json)
        return
    database, newest = _database(), slice(-limit if limit else None, None)
    closed = inspection.trades(database, name)[newest]
    if csv:
        write_trades(csv, closed)
        output.note(f"Wrote {len(closed):,} round trips to {csv}.")
    if fills:
        rows = [records.fill_row(entry) for entry in inspection.fills(database, name)[newest]]
        output.show_json(rows) if as_json else output.show(records.fills_screen(rows))
    elif as_json:
        output.show_json([records.trade_row(trade) for trade in closed])
    elif not csv:
        output.show(*records.trades_screen(closed, inspection.status(database, name).snapshot))


def _explain(name: str, limit: int, as_json: bool) -> None:
    from golem.cli import output
    from golem.cli.screens.decisions import decisions_screen
    from golem.control.views import decisions

    database = _database()
    found, earlier = decisions.decisions(database, name, limit)
    decisions.add_similar(database, found)
    output.show_json(found) if as_json else output.show(*decisions_screen(found, earlier))


@app.command()
def logs(
    name: Name,
    lines: Annotated[int, typer.Option("--lines", "-n", min=1, max=10**9, help="How many of the newest.")] = 100,
    follow: Annotated[bool, typer.Option("--follow", "-f", help="Go on until the lineage ends.")] = False,
    with_mind: Annotated[bool, typer.Option("--mind", help="Moods, notes and every signal too.")] = False,
    everything: Annotated[bool, typer.Option("--all", help="Those, and routine ticks too.")] = False,
    as_json: AsJson = False,
) -> None:
    """Show what happened, in plain words."""
    import time

    from golem.cli import output
    from golem.cli.screens import records
    from golem.control import inspection
    from golem.control.views.logs import log_reader
    from golem.core.errors import BadInput

    if follow and as_json:
        raise BadInput("--json prints one value, so it cannot follow. Drop one of the two.")
    database = _database()
    reader = log_reader(database, name, with_mind, everything)
    if as_json:
        output.show_json([records.event_row(*found) for found in reader.read(lines)])
        return
    newest: int | None = lines
    while True:
        last_round = not follow or inspection.status(database, name).lineage.ended
        for found in reader.read(newest):
            output.say(records.event_line(*found))
        if last_round:
            return
        newest = None
        time.sleep(0.5)


@app.command()
def testament(name: Name, as_json: AsJson = False) -> None:
    """Read what a dead Golem left in writing."""
    from golem.cli import output
    from golem.cli.screens.testament import testament_screen
    from golem.control import inspection

    found = inspection.testament(_database(), name)
    output.show_json(found) if as_json else output.show(*testament_screen(found))
