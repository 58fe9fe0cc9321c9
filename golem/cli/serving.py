"""Commands about the server: dashboard, serve and token."""

from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from golem.cli.flags import AsJson

if TYPE_CHECKING:
    from golem.control.settings import Settings
    from golem.store.database import Database

app = typer.Typer()
token_app = typer.Typer(invoke_without_command=True, rich_markup_mode=None)
app.add_typer(token_app, name="token")


class Kind(StrEnum):
    READ = "read"
    OPERATOR = "ops"


@app.command()
def dashboard(
    browser: Annotated[bool, typer.Option("--open/--no-open", help="Open it in a browser, if there is one.")] = True,
    as_json: AsJson = False,
) -> None:
    """Open the dashboard, signed in as the owner."""
    import os
    import sys
    import webbrowser

    from golem.cli import output
    from golem.control import tokens
    from golem.control.stack import api_home
    from golem.core.errors import BadInput

    settings, database = _home()
    if (url := api_home.BOARD.url(settings)) is None:
        off = " GOLEM_API is off." if settings.api == "off" else ""
        raise BadInput(f"The server is not running.{off} Start it with golem up --detach, or golem serve.")
    link = f"{url}/#token={tokens.local_owner(settings, database)}"
    output.show_json({"url": link}) if as_json else output.say(link)
    # With no screen, Python would start a browser in this terminal.
    has_screen = sys.platform == "darwin" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")))
    if browser and has_screen and not as_json and sys.stdout.isatty():
        webbrowser.open(link)


@app.command()
def serve() -> None:
    """Run the API, dashboard and chat alone, with no worker."""
    from golem.cli import output
    from golem.cli.running import dashboard_link, stop_requests
    from golem.control.stack import api_home
    from golem.control.stack.log_lines import start_logging
    from golem.core.errors import BadInput
    from golem.server import serving
    from golem.server.site import Site

    settings, database = _home()
    if url := api_home.BOARD.url(settings):
        raise BadInput(f"This home is served already, at {url}. golem dashboard opens it.")
    start_logging(settings)
    for warning in api_home.warnings(settings):
        output.note(warning)
    # Uvicorn raises the signal that stopped it again, which would otherwise end in a traceback.
    with stop_requests(), api_home.listen(settings) as listener:
        site = Site(settings, database)
        serving.serve(site, listener, lambda: output.say(f"Dashboard  {dashboard_link(settings, database)}"))


@token_app.callback()
def token(context: typer.Context, as_json: AsJson = False) -> None:
    """Show the owner's token, or manage tokens."""
    if context.invoked_subcommand is None:
        show(as_json)


@token_app.command()
def show(as_json: AsJson = False) -> None:
    """Print the owner's token."""
    _show_owners(as_json, rotate=False)


@token_app.command()
def rotate(as_json: AsJson = False) -> None:
    """Replace the owner's token. The old one stops working."""
    _show_owners(as_json, rotate=True)


@token_app.command()
def new(
    kind: Annotated[Kind, typer.Argument(help="read sees what the owner sees; ops also metrics and /internal.")],
    label: Annotated[str, typer.Option(help="Who or what it is for.")] = "",
    as_json: AsJson = False,
) -> None:
    """Make a token that cannot command. It is shown only now."""
    from golem.cli import output
    from golem.control import tokens

    made, secret = tokens.issue(_home()[1], tokens.Role(kind), label)
    if as_json:
        output.show_json({"id": made.id, "role": made.role, "label": made.label, "token": secret})
        return
    output.say(secret)
    output.note(f"Keep it: it is not shown again. To take it back: golem token revoke {made.id}")


@token_app.command("list")
def list_tokens(as_json: AsJson = False) -> None:
    """List the tokens, without their secrets."""
    from golem.cli import output
    from golem.control import tokens
    from golem.core.calendar import iso

    every = tokens.every(_home()[1])
    if as_json:
        output.show_json(every)
        return
    rows = [(each.id, each.role.value, output.when(iso(int(each.made_at))), each.label) for each in every]
    output.show(output.table(("Id", "Kind", "Made", "Label"), rows) if rows else "There is no token yet.")


@token_app.command()
def revoke(token_id: Annotated[str, typer.Argument(metavar="ID")], as_json: AsJson = False) -> None:
    """Take a token back."""
    from golem.cli import output
    from golem.control import tokens

    revoked = tokens.revoke_here(*_home(), token_id)
    output.show_json(revoked) if as_json else output.say(f"Revoked the {revoked.role} token {revoked.id}.")


def _show_owners(as_json: bool, rotate: bool) -> None:
    from golem.cli import output
    from golem.control import tokens

    secret = tokens.local_owner(*_home(), rotate)
    output.show_json({"token": secret}) if as_json else output.say(secret)


def _home() -> "tuple[Settings, Database]":
    from golem.control.home import open_database
    from golem.control.settings import load_settings

    settings = load_settings()
    return settings, open_database(settings)
