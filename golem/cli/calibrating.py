"""golem calibrate: the mind on markets whose truth is known. It does not touch your Golems."""

import os
from typing import TYPE_CHECKING, Annotated

import typer

from golem.cli.flags import AsJson

if TYPE_CHECKING:
    from golem.lab.calibration import Case

app = typer.Typer()


@app.command()
def calibrate(
    market: Annotated[list[str] | None, typer.Option(help="walk, or an edge such as night. Default: each.")] = None,
    seeds: Annotated[int, typer.Option(min=1, max=10_000, help="Lives on each market.")] = 5,
    first: Annotated[int, typer.Option(min=0, max=10**12, help="The first seed.")] = 0,
    days: Annotated[int, typer.Option(min=1, max=1_000)] = 60,
    strength: Annotated[int, typer.Option(min=1, max=10, help="Times the usual drift.")] = 1,
    mortal: Annotated[bool, typer.Option("--mortal", help="A lineage that dies and inherits.")] = False,
    inheritance: Annotated[
        bool, typer.Option("--inheritance", help="Time a successor against its founder. The edges share the seeds.")
    ] = False,
    processes: Annotated[int, typer.Option(min=1, max=256, help="Default: one for each core.")] = os.cpu_count() or 1,
    as_json: AsJson = False,
) -> None:
    """Count how often the mind promotes noise, and how often it finds a planted edge."""
    from rich.table import Table

    from golem.cli import output
    from golem.core.errors import BadInput
    from golem.lab import calibration
    from golem.markets.planted import EDGES

    def progress(finding: calibration.Finding) -> None:
        learned = "nothing" if finding.day is None else f"on day {finding.day:.0f}: {finding.rule}"
        output.note(f"{finding.case.market}, seed {finding.case.seed}: promoted {learned}")

    if unknown := [name for name in market or () if name not in EDGES]:
        raise BadInput(f"--market {unknown[0][:40]!r} is not one of {', '.join(EDGES)}.")
    if inheritance:
        if mortal or "walk" in (market or ()):
            raise BadInput("--inheritance needs an edge, and picks the moment of death itself. Drop walk and --mortal.")
        edges = [name for name in dict.fromkeys(market or EDGES) if EDGES[name].share]
        dealt = [
            calibration.Case(edges[seed % len(edges)], seed, days, strength) for seed in range(first, first + seeds)
        ]
        _study_inheritance(dealt, processes, as_json)
        return
    names, numbers = dict.fromkeys(market or EDGES), range(first, first + seeds)
    cases = [calibration.Case(name, seed, days, strength, mortal) for name in names for seed in numbers]
    rows = calibration.calibrate(cases, processes, progress)
    if as_json:
        output.show_json(rows)
        return
    table = Table("Market", "Edge", "Lives", "Promoted", "Fitted and won", "Median day", "Median lead", box=None)
    for row in rows:
        planted = row.edge_sigmas is not None
        table.add_row(
            row.market,
            f"{row.edge_sigmas:.2f} sigma" if planted else "none",
            str(row.lives),
            str(row.promoted),
            str(row.found) if planted else "",
            "" if row.median_day is None else f"{row.median_day:.0f}",
            "" if row.median_lead_pct is None else f"{row.median_lead_pct:+.0f} points",
        )
    output.show(table)


def _study_inheritance(cases: list["Case"], processes: int, as_json: bool) -> None:
    from golem.cli import output
    from golem.lab import heredity

    def ticks(count: float | None) -> str:
        return "never" if count is None else f"{count:,.0f}"

    def progress(found: heredity.Descent) -> None:
        lives = f"founder {ticks(found.founder_ticks)}, successor {ticks(found.heir_ticks)}"
        output.note(
            f"{found.case.market}, seed {found.case.seed}: {lives}; reversed: {found.reversed_fate or 'no rule'}"
        )

    rows = heredity.study(cases, processes, progress)
    cells = [
        (
            *(row.market, str(row.seeds), ticks(row.founder_ticks), ticks(row.heir_ticks)),
            "" if row.ratio is None else f"{row.ratio:.2f}",
            f"{row.stayed_in_shadow} of {row.founders_found}",
        )
        for row in rows
    ]
    headings = ("Market", ">Seeds", ">Ticks without", ">With a genome", ">Ratio", ">Reversed, stayed in shadow")
    output.show_json(rows) if as_json else output.show(output.table(headings, cells))
