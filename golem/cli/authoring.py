"""golem new-strategy and reload."""

import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated

import typer

from golem.cli.flags import AsJson, Name

app = typer.Typer()


@app.command("new-strategy")
def new_strategy(
    name: Annotated[str, typer.Argument(metavar="[NAME or FILE.py]")] = "my_strategy.py", as_json: AsJson = False
) -> None:
    """Write a working strategy to start from. It never overwrites a file."""
    from golem.cli import next_steps, output
    from golem.strategies.scaffold import write_scaffold

    path = write_scaffold(name)
    commands = next_steps.with_strategy(path)
    if as_json:
        output.show_json({"path": str(path), "next": commands})
    else:
        output.say("\n  ".join([f"Wrote {path}. Try it on made-up prices, tune it, then watch it live:", *commands]))


@app.command()
def reload(
    name: Name,
    file: Annotated[
        Path | None,
        typer.Argument(metavar="[FILE.py]", help="Default: where its code last came from.", show_default=False),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Give a living lineage new code. Its positions and its cage stay.

    The code is rehearsed first. If it fails, nothing changes.
    """
    from golem.cli.ordering import report_answer
    from golem.control.commanding import reloading
    from golem.control.home import open_database
    from golem.control.settings import load_settings

    settings = load_settings()
    database = open_database(settings)
    with redirect_stdout(sys.stderr):  # a strategy may print
        receipt = reloading.post(database, name, file)
    report_answer(settings, database, receipt, as_json)
