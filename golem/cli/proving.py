"""Commands that put the durability promises to the test: simulate and crashtest. Neither touches your Golems."""

import os
from collections.abc import Mapping
from typing import Annotated

import typer

from golem.cli.flags import AsJson

app = typer.Typer()
PROGRESS_EVERY = 500  # seeds


def _counts(tally: Mapping[str, int]) -> str:
    return ", ".join(f"{name} {count:,}" for name, count in tally.items())


@app.command()
def simulate(
    seeds: Annotated[int, typer.Option(min=1, max=10**7, help="How many lineages to run.")] = 300,
    first: Annotated[int, typer.Option(min=0, max=10**12, help="The first seed.")] = 0,
    processes: Annotated[int, typer.Option(min=1, max=256, help="Default: one for each core.")] = os.cpu_count() or 1,
    as_json: AsJson = False,
) -> None:
    """Run seeded lineages through simulated faults, and check each."""
    from golem.cli import output
    from golem.lab.simulator import batch

    def progress(tally: batch.Tally) -> None:
        if tally.seeds % PROGRESS_EVERY == 0:
            output.note(f"{tally.seeds:,} of {seeds:,} seeds, {len(tally.failures)} failed")

    tally = batch.simulate(range(first, first + seeds), processes, progress)
    if as_json:
        output.show_json(tally)
    else:
        rows = [
            ("Seeds", f"{tally.seeds - len(tally.failures):,} passed, {len(tally.failures):,} failed"),
            ("Lived", f"{tally.deaths:,} deaths and {tally.fills:,} fills"),
            ("Minds", _counts(tally.thoughts)),
            ("Faults", _counts(tally.faults)),
            *((f"Seed {seed}", "; ".join(violations)) for seed, violations in tally.failures.items()),
        ]
        output.show(output.facts(rows))
    if tally.failures:
        output.note(f"To see one again: golem simulate --first {min(tally.failures)} --seeds 1")
        raise typer.Exit(1)


@app.command()
def crashtest(
    kills: Annotated[int, typer.Option(min=1, max=10_000, help="How many times to kill -9 something.")] = 14,
    postgres: Annotated[bool, typer.Option("--postgres", help="Two workers on a scratch PostgreSQL.")] = False,
    seed: Annotated[int, typer.Option(min=0, max=10**12)] = 0,
    as_json: AsJson = False,
) -> None:
    """Kill real processes in a scratch home, and check that no life changes."""
    import signal
    from statistics import median

    from golem.cli import output
    from golem.lab.crashtest.campaign import Campaign
    from golem.lab.crashtest.rig import Rig

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the rig is taken down then too
    with Rig(postgres, output.note) as rig:
        found = Campaign(rig, kills, seed, output.note).run()
    if as_json:
        output.show_json(found)
    else:
        usual_s, longest_s = median(found.resume_s), max(found.resume_s)
        rows = [
            ("Stack", found.stack),
            ("Killed", f"{_counts(found.kills)}; and {found.stalls} times a worker was frozen past its timeout"),
            ("Landed in", _counts(found.landed)),
            ("Lived", f"{found.lineages} lineages, {found.deaths} deaths and {found.fills:,} fills"),
            (
                "Went on",
                f"{usual_s:.1f} s after a worker was available (median), {longest_s:.1f} s at most",
            ),
            ("Result", "\n".join(found.failures) or "every digest equals an undisturbed run's, and every audit passes"),
        ]
        output.show(output.facts(rows))
    if found.failures:
        raise typer.Exit(1)
