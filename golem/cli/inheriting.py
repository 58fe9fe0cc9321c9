"""golem lineage and golem genome. They read the database, and work with the stack down."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from golem.cli.flags import AsJson, Name

if TYPE_CHECKING:
    from golem.core.mind.genome import Genome

app = typer.Typer()


@app.command()
def lineage(
    name: Name,
    whole: Annotated[bool, typer.Option("--all", help="List every entry, not the first three.")] = False,
    as_json: AsJson = False,
) -> None:
    """Show the family tree: what each generation kept, dropped and added."""
    from golem.cli import output
    from golem.cli.screens.lineage import lineage_screen
    from golem.control import inspection
    from golem.control.home import open_database
    from golem.control.settings import load_settings
    from golem.control.views import genealogy

    database = open_database(load_settings())
    result, tree = inspection.result(database, name), genealogy.tree(database, name)
    if as_json:
        output.show_json(
            {"name": result.name, "generations": result.generations, "digest": result.digest, "tree": tree}
        )
    else:
        output.show(*lineage_screen(result.generations, tree, whole))


@app.command()
def genome(
    name: Name,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Write it here, for --genome to read.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print it too. Without --out, it is printed anyway.")] = False,
) -> None:
    """Export what a Golem has learned, alive or dead, so that another lineage can start from it."""
    from golem.assembly.files.genome_file import portable
    from golem.cli import output
    from golem.control.home import open_database
    from golem.control.settings import load_settings
    from golem.control.views import genealogy

    found = genealogy.genome(open_database(load_settings()), name)
    if out:
        save_genome(out, found)
    if as_json or not out:
        output.show_json(portable(found).as_json())


def save_genome(path: Path, found: "Genome") -> None:
    from golem.assembly.files.genome_file import write_genome
    from golem.cli import output

    written = write_genome(path, found).entries
    rules, left = sum(gene.rule is not None for gene in written), len(found.entries) - len(written)
    counts = f"{rules:,} rules, {sum(gene.record.proved for gene in written):,} of them proved"
    beyond = f" Left out, as beyond a file's bounds: {left:,}." if left else ""
    output.note(
        f"Wrote the genome of {found.golem_id} to {path}: {counts}, and {len(written) - rules:,} notes.{beyond}"
    )


def bequest_of(golem_id: str) -> "Genome":
    from golem.control.home import open_database
    from golem.control.settings import load_settings
    from golem.control.views import genealogy

    return genealogy.bequest(open_database(load_settings()), golem_id)
