"""golem devnet."""

import os
import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, cast

import typer

from golem.cli.flags import AsJson
from golem.core.errors import BadInput, GolemError

if TYPE_CHECKING:
    from golem.control.devnet import Devnet
    from golem.control.settings import Settings
    from golem.markets.files.table import DateOrder, DecimalMark, FileOptions

app = typer.Typer()


@app.command()
def devnet(
    data: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Start at the first price of these candles.")
    ] = None,
    detach: Annotated[
        bool, typer.Option("--detach", "-d", help="Return once it is ready, and leave it running.")
    ] = False,
    stop: Annotated[bool, typer.Option("--stop", help="End this home's devnet. Its chain is gone for good.")] = False,
    columns: Annotated[str | None, typer.Option(metavar="NAMES", help="The file's columns in order.")] = None,
    date_order: Annotated[
        str | None, typer.Option(metavar="dmy|mdy|ymd", help="How the file means 01/02/2023.")
    ] = None,
    decimal: Annotated[str | None, typer.Option(metavar="point|comma", help="The file's decimal mark.")] = None,
    skip_bad_rows: Annotated[bool, typer.Option("--skip-bad-rows", help="Leave out the file's broken rows.")] = False,
    as_json: AsJson = False,
) -> None:
    """Start a local chain to rehearse on, with play money."""
    from golem.cli import output
    from golem.control import devnet as control
    from golem.control.settings import load_settings
    from golem.venues.devnet.deployment import USUAL_PRICE

    given = {"--data": data, "--columns": columns, "--date-order": date_order, "--decimal": decimal}
    file_words = [word for flag, value in given.items() if value for word in (flag, str(value))]
    file_words += ["--skip-bad-rows"] * skip_bad_rows
    if stop and (file_words or detach):
        raise BadInput(f"--stop starts nothing, so it takes no {(file_words or ['--detach'])[0]}. Leave one out.")
    if file_words and not data:
        raise BadInput(f"{file_words[0]} describes a file. Give it with --data FILE.")
    settings = load_settings()
    if stop:
        _stop(settings, as_json)
        return
    price = _first_price(data, _file_options(columns, date_order, decimal, skip_bad_rows)) if data else USUAL_PRICE
    if found := control.running(settings):
        output.note("This home's devnet is running already. golem devnet --stop ends it.")
        _announce(found, file_words, as_json)
    elif detach:
        _announce(control.start(settings, price, output.note), file_words, as_json)
    else:
        _host_here(settings, price, file_words, as_json)


def _file_options(
    columns: str | None, date_order: str | None, decimal: str | None, skip_bad_rows: bool
) -> "FileOptions":
    from golem.markets.files.table import FileOptions

    if date_order not in (None, "dmy", "mdy", "ymd"):
        raise BadInput(f"--date-order is {date_order!r:.40}. Write dmy, mdy or ymd.")
    if decimal not in (None, "point", "comma"):
        raise BadInput(f"--decimal is {decimal!r:.40}. Write point or comma.")
    names = tuple(name.strip() for name in columns.split(",")) if columns else ()
    return FileOptions(names, cast("DateOrder | None", date_order), cast("DecimalMark | None", decimal), skip_bad_rows)


def _first_price(data: Path, options: "FileOptions") -> float:
    from golem.markets.candle_file import read_candles
    from golem.venues.devnet.deployment import check_price

    candles, _ = read_candles(data, options)
    check_price(min(candle.low for candle in candles), f"{data.name}: its lowest price")
    check_price(max(candle.high for candle in candles), f"{data.name}: its highest price")
    return candles[0].open


def _host_here(settings: "Settings", price: float, file_words: list[str], as_json: bool) -> None:
    from golem.cli import output
    from golem.cli.running import stop_requests
    from golem.control.devnet.hosting import host
    from golem.control.devnet.switching import await_ready, living_on
    from golem.venues.devnet.fetching import fetch_all

    announced: list[Devnet] = []

    def ready() -> None:
        if not (found := await_ready(settings)):
            raise GolemError("Another golem devnet was starting in this home, and did not get ready. Try again.")
        announced.append(found)
        _announce(found, file_words, as_json)

    fetch_all(settings.cache, output.note)
    with stop_requests() as stop:
        hosted = host(settings, price, stop, ready)
    if hosted:
        output.note(_farewell("Stopped.", living_on(settings, announced[0].network.key)))
    else:
        ready()


def _announce(found: "Devnet", file_words: list[str], as_json: bool) -> None:
    from golem.cli import output

    if as_json:
        output.show_json(
            {
                "rpc_url": found.url,
                "chain_id": found.network.chain_id,
                "pid": found.pid,
                "owner": found.owner,
                "keystore": str(found.keystore),
                "password_file": str(found.password_file),
                "price": found.deployment.price,
                "contracts": found.network.contracts,
            }
        )
        return
    lines = (
        f"A local chain with Uniswap V3 and Aave V3 is at {found.url} (chain id {found.network.chain_id}).",
        f"Its owner account, {found.owner}, holds play money. Keystore: {found.keystore}",
        f"The price starts at ${found.deployment.price:,.10g}, and follows the candles as far as the Golem that "
        "rehearses on it has come.",
        f"Next: golem run {shlex.join(file_words or ['--data', 'FILE'])} --venue chain --network anvil",
        f"Stop: {'Ctrl-C' if found.pid == os.getpid() else 'golem devnet --stop'}",
    )
    output.say("\n".join(lines))


def _stop(settings: "Settings", as_json: bool) -> None:
    from golem.cli import output
    from golem.control.devnet import stop

    stopped = stop(settings)
    if as_json:
        output.show_json({"stopped": stopped.was_running, "stranded": stopped.stranded})
    else:
        output.say(_farewell("Stopped." if stopped.was_running else "No devnet was running.", stopped.stranded))


def _farewell(outcome: str, stranded: list[str]) -> str:
    warnings = (f"{name} lives on that chain, which is gone for good. End it: golem kill {name}" for name in stranded)
    return "\n".join([outcome, *warnings])
