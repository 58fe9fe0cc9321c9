"""golem chat: binding Telegram and Discord, and checking that alerts arrive."""

import time
from typing import TYPE_CHECKING, Annotated

import typer

from golem.cli.flags import AsJson

if TYPE_CHECKING:
    from golem.control.chat.binding import Channel

app, commands = typer.Typer(), typer.Typer(no_args_is_help=True)
app.add_typer(commands, name="chat", help="Get alerts and give commands in Telegram or Discord.")

Platform = Annotated[str, typer.Argument(help="telegram or discord.", show_default=False)]


@commands.command()
def bind(
    platform: Platform,
    control: Annotated[bool, typer.Option("--control", help="Also allow pause, resume and kill.")] = False,
    as_json: AsJson = False,
) -> None:
    """Make a one-time code that lets a chat user in."""
    from golem.cli import output
    from golem.control.chat import binding
    from golem.control.home import open_database
    from golem.control.settings import load_settings

    settings, platform = load_settings(), platform.lower()
    database = open_database(settings)
    invitation = binding.invite(settings, database, platform, [binding.CONTROL] if control else [], time.time())
    output.show_json(invitation) if as_json else output.say(invitation.instruction)
    if not any(
        each.served and each.name == platform for each in binding.overview(settings, database, time.time()).channels
    ):
        output.note("The bot is not running yet. golem up starts it.")


@commands.command("list")
def list_(as_json: AsJson = False) -> None:
    """Show who is bound, and whether each channel works."""
    from golem.cli import output
    from golem.control.chat import binding
    from golem.control.home import open_database
    from golem.control.settings import load_settings

    settings = load_settings()
    seen = binding.overview(settings, open_database(settings), time.time())
    if as_json:
        output.show_json(seen)
        return
    channels = [
        (each.name, f"{each.waiting:,}", f"{each.dropped:,}", _when(each.last_sent_at), _standing(each))
        for each in seen.channels
    ]
    users = [
        (
            each.platform,
            each.user_id,
            ", ".join(each.permissions),
            _when(each.bound_at),
            *map(", ".join, (each.muted, each.opted_in)),
        )
        for each in seen.bindings
    ]
    output.show(output.table(("Channel", ">Waiting", ">Dropped", "Last sent (UTC)", "State"), channels), "")
    bound = output.table(("Platform", "User", "May", "Bound (UTC)", "Muted", "Opted in"), users)
    output.show(bound if users else "Nobody is bound. golem chat bind makes a code.")


@commands.command()
def unbind(
    platform: Platform,
    user_id: Annotated[str, typer.Argument(metavar="USER", help="The number that golem chat list shows.")],
    as_json: AsJson = False,
) -> None:
    """End a user's access and alerts."""
    from golem.cli import output
    from golem.control.chat import binding
    from golem.control.home import open_database
    from golem.control.settings import load_settings

    gone = binding.unbind(open_database(load_settings()), platform.lower(), user_id)
    output.show_json(gone) if as_json else output.say(f"{gone.platform.title()} user {gone.user_id} is unbound.")


@commands.command()
def test(as_json: AsJson = False) -> None:
    """Send a test message to every bound user, and to the webhook. Exits 1 if any fails."""
    import asyncio

    from golem.cli import output
    from golem.control.chat.channels import NEEDS, channels_of
    from golem.control.home import open_database
    from golem.control.settings import load_settings
    from golem.core.errors import BadInput
    from golem.server.chat.carriers import try_out
    from golem.store import bindings

    settings = load_settings()
    with open_database(settings).read() as connection:
        bound = bindings.every(connection)
    if not (trials := asyncio.run(try_out(channels_of(settings), bound))):
        raise BadInput(f"No channel is set up. Set {'; or '.join(NEEDS.values())}.")
    lines = (f"{each.channel} {each.user_id or ''}".strip() + f": {each.trouble or 'sent.'}" for each in trials)
    output.show_json(trials) if as_json else output.say("\n".join(lines))
    if any(each.trouble for each in trials):
        raise typer.Exit(1)


def _standing(channel: "Channel") -> str:
    from golem.control.chat.channels import NEEDS

    if channel.trouble:
        return f"failing. {channel.trouble}"
    if not channel.configured:
        return f"off. Set {NEEDS[channel.name]}."
    return "running" if channel.served else "waiting for golem up"


def _when(time_ms: int | None) -> str:
    from golem.cli import output
    from golem.core.calendar import iso

    return output.when(iso(time_ms // 1000)) if time_ms else ""
