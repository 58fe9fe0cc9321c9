"""The command that exports a year for a tax tool."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from golem.cli.flags import Name
from golem.core.errors import BadInput

app = typer.Typer()


@app.command()
def export(
    name: Name,
    year: Annotated[int, typer.Option(help="The calendar year, in UTC.", show_default=False)],
    paper: Annotated[bool, typer.Option("--paper", help="Add paper, devnet or testnet rows, marked so.")] = False,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Default: standard output.")] = None,
) -> None:
    """Write a year's fills, transfers and real costs as a CSV file for Koinly."""
    from golem.cli import output
    from golem.control.export.statement import statement
    from golem.control.home import open_database
    from golem.control.settings import load_settings

    found = statement(open_database(load_settings()), name, year, paper)
    if out is None:
        sys.stdout.buffer.write(found.csv.encode())
        sys.stdout.flush()
    else:
        try:
            out.write_bytes(found.csv.encode())
        except OSError as failure:
            raise BadInput(f"Cannot write {out}: {failure.strerror}.") from None
    output.note(f"Wrote {out}: {found.note}" if out else found.note)
