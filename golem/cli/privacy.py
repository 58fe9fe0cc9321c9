"""`golem privacy`: what the public and the clade may see. It works with the stack down."""

import json
from dataclasses import asdict
from typing import Annotated, Final

import typer

from golem.cli.flags import AsJson, Name
from golem.core.errors import BadInput

app = typer.Typer()
MEANINGS: Final = {
    "publish_strategy_metadata": "the strategy's type and what it can do",
    "publish_strategy_detail": "also its name and numeric parameters",
    "leaderboard_opt_out": "stay out of the rankings",
    "leaderboard_anonymous": "be ranked under a pseudonym",
    "clade_sharing_enabled": "tell the clade and Lethe what it learns",
    "clade_sharing_threshold": "how sure an insight must be; auto moves with its phase",
    "publish_performance": "every figure of money, and its reputation",
    "publish_trade_count": "how many trades, when, and for how long",
    "publish_win_rate": "the share of trades won",
    "public_events_enabled": "the public stream of events",
}
_WORDS: Final = {"on": "true", "yes": "true", "off": "false", "no": "false", "auto": "null"}


@app.command()
def privacy(
    name: Name,
    changes: Annotated[
        list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change a setting, at once. Repeatable.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Show or change what the public and the clade may see of a lineage."""
    from golem.cli import output
    from golem.control import privacy as settings
    from golem.control.home import open_database
    from golem.control.settings import load_settings

    wanted, database = dict(map(_parse, changes or ())), open_database(load_settings())
    found = asdict(settings.change(database, name, wanted) if wanted else settings.read(database, name))
    if as_json:
        output.show_json(found)
    else:
        rows = [(key, "auto" if value is None else json.dumps(value), MEANINGS[key]) for key, value in found.items()]
        output.show(output.table(("Setting", "Value", "Means"), rows))


def _parse(change: str) -> tuple[str, object]:
    key, equals, text = change.partition("=")
    if not equals:
        raise BadInput(f"--set takes KEY=VALUE, such as publish_performance=false, not {change[:60]!r}.")
    text = text.strip().lower()
    try:
        return key.strip(), {"true": True, "false": False, "null": None}[_WORDS.get(text, text)]
    except KeyError:
        return key.strip(), _number(text)


def _number(text: str) -> float | str:
    try:
        return float(text)
    except ValueError:
        return text  # the check of the setting says what it takes
