"""Commands that an owner gives a Golem."""

from typing import Annotated

import typer

from golem.cli.flags import AsJson, Name, OptionalName
from golem.control.importing import lasting_imports
from golem.core.errors import BadInput

app = typer.Typer()
Dollars = Annotated[str, typer.Argument(metavar="USD", show_default=False)]
EntryId = Annotated[str, typer.Argument(metavar="ID", help="As golem playbook shows it.", show_default=False)]
_NEGATIVES_ARE_ARGUMENTS = {"ignore_unknown_options": True}  # so that -5 is refused as an amount, not as a flag


def _give(name: str, kind: str, argument: str, as_json: bool) -> None:
    with lasting_imports():
        from golem.cli.ordering import give

    give(name, kind, argument, as_json)


@app.command()
def steer(name: Name, text: Annotated[list[str], typer.Argument(show_default=False)], as_json: AsJson = False) -> None:
    """Change a parameter or the risk, stop buying, or leave a note.

    TEXT is one of: fast=10, "risk 0.5", "stop buying", "resume buying", "sell everything", "remember: a note".
    """
    _give(name, "steer", " ".join(text), as_json)


@app.command()
def limit(name: Name, setting: Annotated[str, typer.Argument(metavar="KEY=VALUE")], as_json: AsJson = False) -> None:
    """Change a limit of the cage. Loosening one takes time."""
    _give(name, "limit", setting, as_json)


@app.command()
def pause(name: Name, as_json: AsJson = False) -> None:
    """Stop trading. Stops are still watched, and credit still burns."""
    _give(name, "pause", "", as_json)


@app.command()
def resume(name: Name, as_json: AsJson = False) -> None:
    """Trade again after a pause."""
    _give(name, "resume", "", as_json)


@app.command("top-up", context_settings=_NEGATIVES_ARE_ARGUMENTS)
def top_up(name: Name, usd: Dollars, as_json: AsJson = False) -> None:
    """Add to the credit that a Golem lives on."""
    _give(name, "top_up", usd, as_json)


@app.command(context_settings=_NEGATIVES_ARE_ARGUMENTS)
def deposit(name: Name, usd: Dollars, as_json: AsJson = False) -> None:
    """Add to the capital. It does not count as profit."""
    _give(name, "deposit", usd, as_json)


@app.command(context_settings=_NEGATIVES_ARE_ARGUMENTS)
def withdraw(name: Name, usd: Dollars, as_json: AsJson = False) -> None:
    """Take free cash out of the capital."""
    _give(name, "withdraw", usd, as_json)


@app.command()
def approve(name: Name, entry_id: EntryId, as_json: AsJson = False) -> None:
    """Let a rule act, once it has proved itself."""
    _give(name, "approve", entry_id, as_json)


@app.command()
def disable(name: Name, entry_id: EntryId, as_json: AsJson = False) -> None:
    """Stop a rule from acting. It is still tried on paper."""
    _give(name, "disable", entry_id, as_json)


@app.command()
def forget(name: Name, entry_id: EntryId, as_json: AsJson = False) -> None:
    """Delete a rule or a note for good, in successors too."""
    _give(name, "forget", entry_id, as_json)


@app.command()
def dream(name: Name, as_json: AsJson = False) -> None:
    """Have it dream now. Stops are still watched."""
    _give(name, "dream", "", as_json)


@app.command()
def wake(name: Name, as_json: AsJson = False) -> None:
    """Cut a dream short."""
    _give(name, "wake", "", as_json)


@app.command()
def kill(
    name: OptionalName = None,
    everyone: Annotated[bool, typer.Option("--all", help="Every living lineage.")] = False,
    as_json: AsJson = False,
) -> None:
    """Sell everything and end the lineage. Asks nothing.

    Exits 0 once it is dead and flat, 3 if the kill is recorded but not yet done, and 1 if something would not sell.
    """
    with lasting_imports():
        from golem.cli.ordering import end

    if (name is not None) == everyone:
        raise BadInput("Give a name, or --all.")
    end(name, "kill", "", as_json)


@app.command()
def destroy(
    name: Name,
    confirm: Annotated[str | None, typer.Option(metavar="NAME", help="The name again, in place of typing it.")] = None,
    reason: Annotated[str, typer.Option(help="Why, for the record.")] = "",
    keep_positions: Annotated[bool, typer.Option("--keep-positions", help="Leave them to you, unsold.")] = False,
    as_json: AsJson = False,
) -> None:
    """End a lineage with a full life review, after confirming."""
    from golem.cli.ordering import confirm_destruction, end

    confirm_destruction(name, confirm, keep_positions)
    end(name, "destroy_keeping_positions" if keep_positions else "destroy", reason, as_json)
