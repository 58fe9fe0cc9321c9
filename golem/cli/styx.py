"""golem styx: looking into Styx, and serving one for several owners."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from golem.cli.flags import AsJson

if TYPE_CHECKING:
    from golem.styx.service.river import River

app, commands = typer.Typer(), typer.Typer(no_args_is_help=True)
app.add_typer(commands, name="styx", help="Look into the archive that Golems share, or serve one.")

OwnerName = Annotated[str, typer.Argument(metavar="NAME", help="An owner of the Styx that this home serves.")]
_TIERS = "sandbox, basic, verified, trusted or sovereign"


@commands.command()
def status(as_json: AsJson = False) -> None:
    """Show your Golems as Styx knows them, the pheromones, and the graveyard."""
    from golem.cli import output
    from golem.cli.screens import styx as screen
    from golem.control.settings import load_settings
    from golem.control.styx_looking import survey

    seen = survey(load_settings())
    output.show_json(seen.model_dump(mode="json")) if as_json else output.show(*screen.survey(seen))


@commands.command()
def query(
    text: Annotated[str, typer.Argument(help="What to look for.")],
    layer: Annotated[list[str] | None, typer.Option(help="vault, clade or lethe. It may be repeated.")] = None,
    domain: Annotated[list[str] | None, typer.Option(help="Only this domain. It may be repeated.")] = None,
    regime: Annotated[str | None, typer.Option(help='Only this regime, such as "calm, rising".')] = None,
    min_confidence: Annotated[float, typer.Option(help="From 0 to 1.")] = 0,
    limit: Annotated[int, typer.Option(help="At most 100.")] = 10,
    as_json: AsJson = False,
) -> None:
    """Search what your Golems stored, and what Lethe has published."""
    from golem.cli import output
    from golem.cli.screens import styx as screen
    from golem.control import styx_looking
    from golem.control.settings import load_settings

    filters = {"layers": layer or [], "domains": domain or [], "regime": regime, "min_confidence": min_confidence}
    found = styx_looking.search(load_settings(), {"query": text, "limit": limit, **filters}, output.note)
    if found.because:
        output.note(f"{found.because} These match by words, not by meaning.")
    output.show_json(found.model_dump(mode="json")) if as_json else output.show(screen.results(found))


@commands.command()
def restore(
    golem_id: Annotated[str, typer.Argument(metavar="GOLEM", help="Its id, such as alice-g0.")],
    file: Annotated[Path, typer.Argument(help="Where to write it.")],
) -> None:
    """Fetch a Golem's last backup from your Vault, as a genome file."""
    from golem.cli import output
    from golem.control import styx_looking
    from golem.control.settings import load_settings

    tick = styx_looking.restore(load_settings(), golem_id, file)
    output.say(f"Wrote what {golem_id} knew by tick {tick:,} to {file}. --genome starts a Golem from it.")


@commands.command()
def serve(
    host: Annotated[str, typer.Option(help="Beyond loopback, put it behind a proxy with TLS.")] = "127.0.0.1",
    port: Annotated[int | None, typer.Option(min=0, max=65_535, help="7400, or a free one if that is busy.")] = None,
    lethe_tier: Annotated[str, typer.Option(help=f"The lowest tier that may use Lethe: {_TIERS}.")] = "verified",
    as_json: AsJson = False,
    admit_token: Annotated[
        bool, typer.Option("--admit-token", help="Take GOLEM_STYX_TOKEN as this home's own, for its workers.")
    ] = False,
) -> None:
    """Serve Styx alone, for the owners that add-owner admits."""
    from golem.cli import output
    from golem.control import styx_hosting
    from golem.control.settings import load_settings
    from golem.styx.service import serving

    styx_hosting.start_logging()
    with styx_hosting.listen(host, port) as listener:
        styx = styx_hosting.open_styx(load_settings(), output.note, lethe_tier, admit_token)
        url = serving.url_of(listener)
        styx.meanings.wanted.set()
        if not listener.getsockname()[0].startswith(("127.", "::1")):
            output.note("Styx speaks plain HTTP, so tokens can be read on the way unless a proxy adds TLS.")
        output.show_json({"styx": url}) if as_json else output.say(f"Styx is at {url}. Ctrl-C stops it.")
        serving.serve(styx, listener)


@commands.command()
def add_owner(
    name: OwnerName,
    tier: Annotated[str, typer.Option(help=f"{_TIERS}. Lethe opens at verified.")] = "sandbox",
    as_json: AsJson = False,
) -> None:
    """Admit an owner, and print their token once."""
    from golem.styx.service import accounts

    _hand_over(name, accounts.add_owner(_river(), name, tier), as_json)


@commands.command()
def renew(name: OwnerName, as_json: AsJson = False) -> None:
    """Give an owner another token. Their earlier ones stop working."""
    from golem.styx.service import accounts

    _hand_over(name, accounts.renew_owner(_river(), name), as_json)


@commands.command()
def revoke(
    name: Annotated[str, typer.Argument(metavar="NAME", help="An owner; with --golem, a Golem's id.")],
    golem: Annotated[bool, typer.Option("--golem", help="Shut out one of your own Golems, for good.")] = False,
) -> None:
    """Shut out an owner and their Golems. What they stored stays."""
    from golem.cli import output
    from golem.control.settings import load_settings
    from golem.control.styx_looking import revoke_golem
    from golem.styx.service import accounts

    revoke_golem(load_settings(), name) if golem else accounts.revoke_owner(_river(), name)
    output.say(f"{name} is revoked.")


@commands.command()
def set_tier(name: OwnerName, tier: Annotated[str, typer.Argument(help=f"{_TIERS}.")]) -> None:
    """Change an owner's tier."""
    from golem.cli import output
    from golem.styx.service import accounts

    accounts.set_tier(_river(), name, tier)
    output.say(f"{name} is {tier}.")


@commands.command()
def owners(as_json: AsJson = False) -> None:
    """List the owners that were admitted."""
    from golem.cli import output
    from golem.styx.service import accounts

    known = accounts.every_owner(_river())
    rows = [(each.name, each.tier, f"{each.golems:,}", "revoked" if each.revoked else "valid") for each in known]
    if as_json:
        output.show_json(known)
    elif rows:
        output.show(output.table(("Owner", "Tier", ">Golems", "Token"), rows))
    else:
        output.say("No owners yet. golem styx add-owner NAME admits one.")


def _river() -> "River":
    from golem.control.settings import load_settings
    from golem.control.styx_hosting import open_river

    return open_river(load_settings())


def _hand_over(name: str, token: str, as_json: bool) -> None:
    from golem.cli import output

    output.note(f"This is the only time that {name}'s token is shown. Their home needs it and GOLEM_STYX_URL.")
    output.show_json({"owner": name, "token": token}) if as_json else output.say(f"GOLEM_STYX_TOKEN={token}")
