"""golem tune."""

import shlex
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from dataclasses import asdict
from typing import Annotated

import typer

from golem.cli.exit_codes import INTERRUPTED
from golem.cli.flags import AsJson, LifeFlags, with_life_flags

app = typer.Typer()


@app.command()
@with_life_flags
def tune(
    flags: LifeFlags,
    params: Annotated[
        list[str] | None,
        typer.Option(
            "--param",
            metavar="NAME=VALUES",
            help="fast=5..50, fast=5..50:5 or fast=10,20,30. Default: the parameters marked tunable.",
        ),
    ] = None,
    trials: Annotated[int, typer.Option(min=1, max=10_000, help="The most combinations to try.")] = 40,
    folds: Annotated[int, typer.Option(min=1, max=50, help="How many times to choose, then walk forward.")] = 4,
    holdout: Annotated[float, typer.Option(help="The last share of the candles, kept for the winner.")] = 0.2,
    processes: Annotated[int | None, typer.Option(min=1, max=256, help="Default: one for each core.")] = None,
    as_json: AsJson = False,
    *,
    context: typer.Context,
) -> None:
    """Search a strategy's parameters, and judge the winner on unseen data.

    Each fold chooses on the past alone and is scored on what follows. The holdout takes no part in any choice.
    """
    from golem.cli import output, reporting
    from golem.cli.screens.tuning import progress_shown, tuning_screen
    from golem.core.errors import BadInput
    from golem.lab.tuning.crew import usable_cores
    from golem.lab.tuning.search import Effort, Search, as_settings

    if not 0.05 <= holdout <= 0.5:
        raise BadInput(f"--holdout is a share of the candles from 0.05 to 0.5, not {holdout:g}.")
    effort = Effort(trials, folds, holdout, processes or usable_cores())
    try:
        with redirect_stdout(sys.stderr):  # a strategy may print
            search = Search(flags.manifest_fields(), flags.settings or (), params or (), effort)
            reporting.note_gaps(search.plan)
            with progress_shown() as progress:
                found = search.run(progress)
    except KeyboardInterrupt:
        output.note("Stopped before the search was done, so there is no result. Fewer --trials would be quicker.")
        raise typer.Exit(INTERRUPTED) from None
    kept = [setting for setting in flags.settings or () if setting.partition("=")[0].strip() not in found.winner]
    command = _backtest_command(context, flags, [*kept, *as_settings(found.winner)])
    if as_json:
        output.show_json(asdict(found) | {"command": command})
    else:
        above, below = tuning_screen(found)
        output.show(*above)
        output.say(f"  {command}")  # not through the screen, which would break a long line in two
        output.show(*below)
    if found.verdict == "faulted":
        raise typer.Exit(1)


def _backtest_command(context: typer.Context, flags: LifeFlags, settings: Sequence[str]) -> str:
    words, given = ["golem", "backtest"], asdict(flags) | {"settings": settings}
    for option in context.command.params:
        value = given.get(option.name or "")
        if value is True:
            words.append(option.opts[0])
        elif value is not None and value is not False:
            for each in value if isinstance(value, list) else [value]:
                words += [option.opts[0], str(each)]
    return shlex.join(words)
