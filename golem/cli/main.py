"""The `golem` command."""

import io
import os
import sys
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Annotated, Final

import typer

from golem.control.importing import lasting_imports
from golem.core.errors import BadInput, GolemError

# The modules of golem.cli that have an `app`, in the order of the help.
_GROUPS: Final = (
    "lives",
    "fetching",
    "authoring",
    "tuning",
    "looking",
    "inheriting",
    "learning",
    "remembering",
    "persona",
    "spawning",
    "steering",
    "custody",
    "machine",
    "service",
    "devnet",
    "serving",
    "privacy",
    "chat",
    "exporting",
    "styx",
    "safekeeping",
    "proving",
    "calibrating",
    "experimenting",
)
# Commands whose start is felt load only their own group. Any other word loads them all.
_SHORTCUTS: Final = {"status": "looking", "list": "looking", "backtest": "lives", "kill": "steering"}


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"golem {version('bardo-golem')}")
        raise typer.Exit


def _options(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Show the version.")] = False,
) -> None:
    pass


@cache
def _app_of(groups: tuple[str, ...]) -> typer.Typer:
    root = typer.Typer(
        help="Golem: a mortal trading agent that survives crashes. Start with: golem run",
        callback=_options,
        no_args_is_help=True,
        add_completion=groups == _GROUPS,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )
    with lasting_imports():
        for group in groups:
            root.add_typer(import_module(f"golem.cli.{group}").app)
    return root


if TYPE_CHECKING:
    app: typer.Typer
else:

    def __getattr__(name: str) -> typer.Typer:
        """`app` has every command, and is put together on first use."""
        if name != "app":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return _app_of(_GROUPS)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    shortcut = _SHORTCUTS.get(sys.argv[1]) if sys.argv[1:] else None
    try:
        _app_of((shortcut,) if shortcut else _GROUPS)(prog_name="golem")
    except GolemError as failure:
        from golem.cli.output import printable

        print(printable(str(failure)), file=sys.stderr)
        sys.exit(2 if isinstance(failure, BadInput) else 1)
    except BrokenPipeError:  # as in `golem logs alice | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
