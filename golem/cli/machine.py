"""Commands about the installation: up, down, doctor and bench."""

from pathlib import Path
from typing import Annotated

import typer

from golem.cli.flags import AsJson

app = typer.Typer()


@app.command()
def up(
    detach: Annotated[
        bool, typer.Option("--detach", "-d", help="Return once it is ready, and leave it running.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Start Temporal, a worker, the dashboard and Styx."""
    from golem.cli import stack

    stack.up_detached(as_json) if detach else stack.up_here(as_json)


@app.command()
def down(as_json: AsJson = False) -> None:
    """Stop the stack. Golems go on at the next golem up."""
    from golem.cli import stack

    stack.down(as_json)


@app.command()
def doctor(as_json: AsJson = False) -> None:
    """Check this installation. Exits 1 if something is wrong."""
    from rich.text import Text

    from golem.cli import output
    from golem.control.settings import load_settings
    from golem.control.upkeep.doctor import examine

    findings = examine(load_settings())
    styles = {"ok": "green", "note": "yellow", "problem": "bold red"}
    if as_json:
        output.show_json(findings)
    else:
        rows = [(each.check, Text(each.level, styles[each.level]), each.detail) for each in findings]
        output.show(output.table(("Check", "Result", "Detail"), rows))
    if any(each.level == "problem" for each in findings):
        raise typer.Exit(1)


@app.command()
def bench(
    data: Annotated[Path | None, typer.Option(metavar="FILE", help="Time replays of these candles.")] = None,
    as_json: AsJson = False,
    age: Annotated[
        int | None,
        typer.Option(min=1_000, max=10**6, metavar="TICKS", help="Compare a Golem of this age with one a tenth of it."),
    ] = None,
    subscribers: Annotated[
        int | None, typer.Option(min=1, max=250, metavar="N", help="Compare ticking with and without N live streams.")
    ] = None,
    part: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="replay, live, soak, scale or start. May be repeated.")
    ] = None,
    everything: Annotated[bool, typer.Option("--all", help="Every part, as when nothing is named.")] = False,
    golems: Annotated[int, typer.Option(min=10, max=1_000, metavar="N", help="The size of the live fleet.")] = 200,
    minutes: Annotated[int, typer.Option(min=1, max=360, metavar="M", help="The length of the soak.")] = 20,
) -> None:
    """Measure Golem's speed against baselines, in one run."""
    from golem.cli import benching

    benching.bench(benching.Wanted(data, age, subscribers, part or (), everything, golems, minutes), as_json)
