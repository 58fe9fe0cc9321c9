"""Commands that show what a Golem has learned and dreamed. They only read, and work with the stack down."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from golem.cli.flags import AsJson, Name

app = typer.Typer()
_MOST = 10**9


@app.command()
def playbook(
    name: Name,
    revisions: Annotated[bool, typer.Option("--revisions", help="List every change to what acts.")] = False,
    revision: Annotated[int | None, typer.Option(metavar="K", min=1, max=_MOST, help="What acted then.")] = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the Markdown to a file.")] = None,
    as_json: AsJson = False,
) -> None:
    """Show the rules that act, those on trial, and what each has earned."""
    from golem.cli import output
    from golem.cli.screens import playbook as screen
    from golem.control.home import open_database
    from golem.control.settings import load_settings
    from golem.control.views import playbooks
    from golem.core.errors import BadInput

    if revisions and revision:
        raise BadInput("Give either --revisions or --revision K, not both.")
    database = open_database(load_settings())
    found: object
    if revisions:
        golem_id, found = playbooks.revisions(database, name)
        markdown = screen.revisions_markdown(golem_id, found)
    elif revision:
        golem_id, found = playbooks.revision(database, name, revision)
        markdown = screen.revision_markdown(golem_id, found)
    else:
        found = playbooks.playbook(database, name)
        markdown = screen.playbook_markdown(found)
    if out:
        try:
            out.write_text(markdown, encoding="utf-8")
        except OSError as failure:
            raise BadInput(f"Cannot write {out}: {failure.strerror}.") from None
        output.note(f"Wrote {out}.")
    if as_json:
        output.show_json(found)
    elif not out:
        _show_markdown(markdown)


@app.command()
def dreams(
    name: Name,
    cycle: Annotated[int | None, typer.Option(metavar="K", min=1, max=_MOST, help="One dream in full.")] = None,
    limit: Annotated[int, typer.Option("--limit", "-n", min=1, max=_MOST, help="How many of the newest.")] = 20,
    as_json: AsJson = False,
) -> None:
    """Read a Golem's dream journal."""
    from golem.cli import output
    from golem.cli.screens.dreams import dream_screen, journal_screen
    from golem.control.home import open_database
    from golem.control.settings import load_settings
    from golem.control.views import dreams

    database = open_database(load_settings())
    if cycle:
        page = dreams.page(database, name, cycle)
        output.show_json(page) if as_json else output.show(*dream_screen(page))
    else:
        journal = dreams.journal(database, name, limit)
        output.show_json(journal.pages) if as_json else output.show(*journal_screen(journal))


def _show_markdown(markdown: str) -> None:
    from rich.markdown import Markdown

    from golem.cli import output

    if sys.stdout.isatty():
        output.show(Markdown(markdown, hyperlinks=False))
    else:
        print(markdown, end="", flush=True)
