"""golem service: the stack under systemd or launchd."""

import sys
from contextlib import suppress
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from golem.cli.flags import AsJson

if TYPE_CHECKING:
    from golem.control.service.installing import Standing
    from golem.control.service.job import InitSystem

app, commands = typer.Typer(), typer.Typer(no_args_is_help=True)
app.add_typer(commands, name="service", help="Keep the stack running under systemd or launchd.")
_NONE = "This home has no service."


class Init(StrEnum):
    SYSTEMD = "systemd"
    LAUNCHD = "launchd"


ForInit = Annotated[Init | None, typer.Option("--for", help="By default launchd on macOS, and systemd elsewhere.")]


@commands.command()
def install(
    only_print: Annotated[bool, typer.Option("--print", help="Print its file, and change nothing.")] = False,
    kind: ForInit = None,
    as_json: AsJson = False,
) -> None:
    """Run the stack now and at every login, with this shell's GOLEM_ settings."""
    from golem.cli import output

    init = _init_system(kind)
    if only_print:
        output.show_json({"file": str(init.file), "text": init.text()}) if as_json else print(init.text(), end="")
        return
    from golem.control.service import installing

    started = installing.install(init, output.note)
    _show(installing.standing(init), "The service is running." if started else "Nothing has changed.", as_json)


@commands.command()
def uninstall(kind: ForInit = None, as_json: AsJson = False) -> None:
    """Stop the service and remove it. Golems go on at the next golem up."""
    from golem.cli import output
    from golem.cli.running import warn_of_unwatched
    from golem.control.home import open_database
    from golem.control.service import installing
    from golem.control.settings import load_settings
    from golem.control.stack.processes import find_worker
    from golem.core.errors import BadInput

    init, settings, warnings = _init_system(kind), load_settings(), list[str]()
    with suppress(BadInput):  # settings that are damaged must not keep the service from going
        settings = installing.settings_of(init)
    if (removed := installing.uninstall(init)) and not find_worker(settings.home):
        warn_of_unwatched(open_database(settings), warnings.append)
    if as_json:
        output.show_json({"removed": removed, "warnings": warnings})
    else:
        output.say("\n".join(["Stopped and removed." if removed else _NONE, *warnings]))


@commands.command()
def status(kind: ForInit = None, as_json: AsJson = False) -> None:
    """Show this home's service. Exits 1 unless it is running."""
    from golem.control.service import installing

    seen = installing.standing(_init_system(kind))
    idle = "The service is not running. golem service install starts it." if seen.installed else _NONE
    _show(seen, "The service is running." if seen.pid else idle, as_json)
    if not seen.pid:
        raise typer.Exit(1)


def _init_system(kind: Init | None) -> "InitSystem":
    from golem.control.service.job import Job
    from golem.control.service.launchd import Launchd
    from golem.control.service.systemd import Systemd
    from golem.control.settings import load_settings

    job = Job.of(load_settings().home)
    return Launchd(job) if kind is Init.LAUNCHD or (kind is None and sys.platform == "darwin") else Systemd(job)


def _show(seen: "Standing", headline: str, as_json: bool) -> None:
    from golem.cli import output

    if as_json:
        output.show_json(seen)
        return
    output.say(headline)
    if seen.installed:
        rows = {
            "File": seen.file,
            "Process": str(seen.pid or ""),
            "Settings": ", ".join(seen.settings) or "the defaults",
            "Log": seen.log,
        }
        output.say("\n".join(f"{label:<10}{value}" for label, value in rows.items() if value))
    if seen.advice:
        output.note(seen.advice)
