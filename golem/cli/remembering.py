"""`golem grimoire`: what a Golem remembers. It only reads, and works with the stack down."""

from typing import TYPE_CHECKING, Annotated

import typer

from golem.cli.flags import AsJson, Name
from golem.core.errors import BadInput
from golem.core.mind.entries import EntryType
from golem.core.mind.ladder import Status

if TYPE_CHECKING:
    from golem.control.views.remembered import Remembered

app = typer.Typer()

LISTED_EPISODES = 30


@app.command()
def grimoire(
    name: Name,
    search: Annotated[str | None, typer.Option(metavar="TEXT", help="Find entries and episodes by meaning.")] = None,
    entry_id: Annotated[str | None, typer.Option("--id", metavar="ID", help="Show one entry in full.")] = None,
    kind: Annotated[EntryType | None, typer.Option("--type", help="Only entries of this type.")] = None,
    status: Annotated[Status | None, typer.Option(help="Only entries with this status.")] = None,
    everything: Annotated[bool, typer.Option("--all", help="Entries that have ended too.")] = False,
    episodes: Annotated[bool, typer.Option("--episodes", help="What happened, in place of what it learned.")] = False,
    limit: Annotated[
        int | None,
        typer.Option("--limit", "-n", min=1, max=10**6, help="The most to show. Default: 5 found, 30 episodes."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Show or search a Golem's memory: its rules, notes and episodes."""
    from golem.cli import output
    from golem.cli.screens import grimoire as screens
    from golem.control.home import open_database
    from golem.control.settings import load_settings
    from golem.control.views import searching
    from golem.control.views.remembered import remembered
    from golem.core.mind.retrieval import KEPT, Memory

    if entry_id is not None and (search is not None or kind or status or episodes):
        raise BadInput("--id shows one entry, so it takes no --search, --type, --status or --episodes.")
    if episodes and (kind or status):
        raise BadInput("--type and --status choose among entries, so they do not go with --episodes.")
    settings = load_settings()
    database = open_database(settings)
    golem = remembered(database, name, with_episodes=episodes or search is not None or entry_id is not None)
    entries = [] if episodes else golem.chosen(kind, status, everything)
    if entry_id is not None:
        _show_entry(golem, entry_id, as_json)
    elif search is not None:
        among: list[Memory] = [*entries, *([] if kind or status else golem.episodes)]
        found = searching.search(settings, database, golem, among, search, limit or KEPT, output.note)
        if found.by_words_because:
            output.note(found.by_words_because)
        rows = screens.hit_rows(golem, found)
        output.show_json(rows) if as_json else output.show(*screens.search_screen(golem, found))
    elif episodes:
        newest = golem.episodes[-(limit or LISTED_EPISODES) :]
        rows = [screens.episode_row(episode) for episode in newest]
        output.show_json(rows) if as_json else output.show(*screens.episodes_screen(golem, newest))
    else:
        rows = [screens.entry_row(golem, entry) for entry in entries[:limit]]
        output.show_json(rows) if as_json else output.show(*screens.entries_screen(golem, entries[:limit]))


def _show_entry(golem: "Remembered", entry_id: str, as_json: bool) -> None:
    from golem.cli import output
    from golem.cli.screens import grimoire as screens

    entry = golem.entry(entry_id)
    if as_json:
        cited = [screens.episode_row(episode) for episode in golem.cited_by(entry)]
        output.show_json(screens.entry_row(golem, entry) | {"episodes": cited})
    else:
        output.show(*screens.entry_screen(golem, entry))
