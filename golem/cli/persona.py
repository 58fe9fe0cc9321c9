"""`golem persona`: a Golem's character and its roles. All but a patch's answer works with the stack down."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from golem.cli.flags import AsJson, OptionalName
from golem.core.errors import BadInput

if TYPE_CHECKING:
    from golem.control.personas import Cast

app = typer.Typer()


@app.command()
def persona(
    name: OptionalName = None,
    organs: Annotated[bool, typer.Option("--organs", help="The six work roles, and when each is next due.")] = False,
    export: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write a file that --persona can import; - is stdout.")
    ] = None,
    as_imported: Annotated[
        bool, typer.Option("--as-imported", help="Export what it was founded with, without what life has added.")
    ] = False,
    private_notes: Annotated[bool, typer.Option("--private-notes", help="Show or export its notes too.")] = False,
    patch: Annotated[Path | None, typer.Option(metavar="FILE", help="Offer a selfPatch, from a JSON file.")] = None,
    role: Annotated[str | None, typer.Option(help="The role to patch. Default: the one its agentId names.")] = None,
    schema: Annotated[bool, typer.Option("--schema", help="Print the JSON Schema of a persona file.")] = False,
    as_json: AsJson = False,
) -> None:
    """Show, export or patch a Golem's character. It shapes wording, and never trades."""
    if sum(map(bool, (organs, export, patch, schema))) > 1:
        raise BadInput("Give only one of --organs, --export, --patch and --schema.")
    if as_imported and not export:
        raise BadInput("--as-imported goes with --export FILE.")
    if role is not None and not patch:
        raise BadInput("--role goes with --patch FILE.")
    if schema:
        from golem.assembly.files.persona_file import published_schema

        print(published_schema(), end="")
        return
    if name is None:
        raise BadInput("Give a name, or --schema. golem list shows the names.")
    if patch:
        _offer(name, patch, role, as_json)
        return
    from golem.control.home import open_database
    from golem.control.personas import cast_of
    from golem.control.settings import load_settings

    cast = cast_of(open_database(load_settings()), name)
    if export:
        _export(cast, export, as_imported, private_notes, as_json)
    else:
        _show(cast, organs, private_notes, as_json)


def _show(cast: "Cast", organs: bool, private_notes: bool, as_json: bool) -> None:
    from golem.cli import output
    from golem.cli.screens.persona import organs_screen, persona_screen
    from golem.core.persona.roles import ORGANS, PERSONA
    from golem.core.persona.swarm import swarm_of

    if organs:
        portraits = [cast.portrait(role, private_notes) for role in ORGANS]
        swarm = swarm_of(cast.charter, cast.state)
        if as_json:
            output.show_json({"organs": portraits, "swarm": swarm})
        else:
            output.show(*organs_screen(portraits, swarm))
    else:
        portrait = cast.portrait(PERSONA, private_notes)
        output.show_json(portrait) if as_json else output.show(*persona_screen(portrait))


def _export(cast: "Cast", path: Path, as_imported: bool, private_notes: bool, as_json: bool) -> None:
    from golem.cli import output
    from golem.control import personas
    from golem.core import bounds

    document = cast.as_imported(private_notes) if as_imported else cast.exported(private_notes)
    if str(path) == "-":
        output.show_json(document)
    else:
        if not personas.write(document, path):
            output.note(f"It is over the {bounds.PERSONA_BYTES >> 10:,} KiB that an import may have. Trim it first.")
        if as_json:
            output.show_json(document)
        output.note(f"Wrote the persona to {path}, {'with' if private_notes else 'without'} its private notes.")
    if cast.charter.persona and cast.revision and not as_imported:
        output.note("Life has added to it since it was imported. --as-imported leaves that out.")


def _offer(name: str, path: Path, role_id: str | None, as_json: bool) -> None:
    from golem.cli import output
    from golem.cli.ordering import report_answer
    from golem.control import personas
    from golem.control.commanding import commands
    from golem.control.home import open_database
    from golem.control.settings import load_settings

    settings = load_settings()
    database = open_database(settings)
    receipt, verdict = personas.post_patch(database, name, path, role_id)
    if not verdict.objections:
        report_answer(settings, database, receipt, as_json)
        return
    commands.announce(settings, database, [receipt])
    if as_json:
        told = {"status": "refused", "codes": verdict.codes, "reasons": verdict.reasons}
        output.show_json({"request_id": receipt.request_id, **told})
    raise BadInput(verdict.refusal)
