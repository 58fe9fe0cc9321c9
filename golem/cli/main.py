"""The `golem` command."""

import io
import os
import sys
from typing import Annotated

import typer

from golem.cli import (
    authoring,
    calibrating,
    chat,
    custody,
    devnet,
    experimenting,
    exporting,
    fetching,
    inheriting,
    learning,
    lives,
    looking,
    machine,
    persona,
    privacy,
    proving,
    remembering,
    safekeeping,
    serving,
    spawning,
    steering,
    styx,
    tuning,
)
from golem.core.errors import BadInput, GolemError

app = typer.Typer(
    help="Golem: a mortal trading agent that survives crashes. Start with: golem run",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
for group in (
    lives,
    fetching,
    authoring,
    tuning,
    looking,
    inheriting,
    learning,
    remembering,
    persona,
    spawning,
    steering,
    custody,
    machine,
    devnet,
    serving,
    privacy,
    chat,
    exporting,
    styx,
    safekeeping,
    proving,
    calibrating,
    experimenting,
):
    app.add_typer(group.app)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"golem {version('bardo-golem')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Show the version.")] = False,
) -> None:
    pass


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    try:
        app(prog_name="golem")
    except GolemError as failure:
        from golem.cli.output import printable

        print(printable(str(failure)), file=sys.stderr)
        sys.exit(2 if isinstance(failure, BadInput) else 1)
    except BrokenPipeError:  # as in `golem logs alice | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
