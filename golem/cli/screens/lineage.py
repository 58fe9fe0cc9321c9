"""A family tree, for reading."""

from collections.abc import Sequence

from rich.console import RenderableType
from rich.padding import Padding
from rich.text import Text

from golem.cli.output import facts, printable, signed, when
from golem.control.views.genealogy import Branch, Trait
from golem.core.death.record import IN_WORDS
from golem.core.money import dollars
from golem.core.results import Generation

TRAITS_SHOWN = 3


def lineage_screen(generations: Sequence[Generation], tree: Sequence[Branch], whole: bool) -> list[RenderableType]:
    parts: list[RenderableType] = []
    for life, branch in zip(generations, tree, strict=False):
        descent = "" if branch.parent is None else f", {'heir of' if parts else 'from the genome of'} {branch.parent}"
        ending = f"to {when(life.died)}: {IN_WORDS[life.cause]}" if life.cause else f"and still {life.lifecycle}"
        record = f" in {life.ticks:,} ticks, with a peak fitness of {life.peak_fitness:.2f}"
        rows: list[tuple[str, RenderableType]] = [
            ("Lived", f"{when(life.born)} {ending}"),
            ("Profit", Text.assemble(signed(dollars(life.pnl), life.pnl), record)),
        ]
        for label, traits in (("Kept", branch.kept), ("Dropped", branch.dropped), ("Added", branch.added)):
            if traits:
                rows.append((label, _traits_text(traits, len(traits) if whole else TRAITS_SHOWN)))
        if branch.anti_copying:
            rows.append(("Verdict", branch.anti_copying.words))
        heading = Text.assemble((life.id, "bold"), printable(descent))
        parts += [*([Text("  │", "dim")] if parts else []), heading, Padding(facts(rows), (0, 2))]
    return parts


def _traits_text(traits: Sequence[Trait], shown: int) -> str:
    heading = f"{len(traits):,}" + (f", of which the first {shown} (--all lists them)" if len(traits) > shown else "")
    return "\n".join([heading, *(f"{trait.content} [{trait.id}, {trait.standing}]" for trait in traits[:shown])])
