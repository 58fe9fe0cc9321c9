"""Styx, as an owner sees it."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from textwrap import shorten
from typing import Final

from rich.console import RenderableType
from rich.text import Text

from golem.cli import output
from golem.control.styx_looking import Survey
from golem.core.calendar import duration_text
from golem.styx import wire

SHOWN_CHARS: Final = 300
ROWS: Final = 20


def results(found: wire.Results) -> RenderableType:
    rows = [
        (f"{hit.score:.2f}", hit.layer, hit.golem_id, _kind(hit), f"{hit.confidence:.2f}", _line(hit.content))
        for hit in found.items
    ]
    return (
        output.table((">Score", "Layer", "From", "Type", ">Confidence", "Says"), rows) if rows else "Nothing matches."
    )


def survey(seen: Survey) -> Iterator[RenderableType]:
    yield output.facts([("Styx", seen.styx)])
    peers = [
        (each.golem_id, each.status, f"{each.pleasure:+.2f}", f"{each.arousal:+.2f}", duration_text(each.silent_s))
        for each in seen.peers
    ]
    yield from _section("Golems", ("Golem", "Status", ">Pleasure", ">Arousal", ">Silent for"), peers)
    trails = [
        (each.scent, each.kind, each.domain, _line(each.regime), f"{each.intensity:.2f}", each.layer)
        for each in seen.pheromones
    ]
    yield from _section("Pheromones", ("Class", "Kind", "Domain", "Regime", ">Intensity", "Layer"), trails)
    graves = [_grave(each) for each in seen.graveyard]
    yield from _section("Graveyard", ("Golem", "Received (UTC)", "Cause", "Warns"), graves)


def _section(title: str, headings: Sequence[str], rows: Sequence[Sequence[str]]) -> Iterator[RenderableType]:
    yield Text(f"\n{title}", style="bold")
    yield output.table(headings, rows[:ROWS]) if rows else "None."
    if len(rows) > ROWS:
        yield "--json gives more."


def _grave(grave: wire.Grave) -> Sequence[str]:
    stain, received = grave.bloodstain, datetime.fromtimestamp(min(grave.received_s, 2**37), UTC)
    warnings = "\n".join(_line(each.content) for each in stain.warnings)
    return stain.golem_id, output.when(received.isoformat()), stain.cause, warnings


def _kind(hit: wire.Hit) -> str:
    confirmed = f", from {hit.confirmations} owners" if hit.confirmations else ""
    return ("bloodstain" if hit.is_bloodstain else hit.type) + confirmed


def _line(text: str) -> str:
    return shorten(text, SHOWN_CHARS, placeholder=" ...")
