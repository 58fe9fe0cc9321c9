"""golem up and golem down."""

import sys
import time

from golem.cli import output
from golem.cli.running import await_server, dashboard_link, stop_requests, supervising, warn_of_unwatched
from golem.control import tokens
from golem.control.home import open_database
from golem.control.settings import Settings, load_settings
from golem.control.stack import api_home, launch, styx_home, supervisor
from golem.control.stack.processes import is_alive
from golem.control.stack.temporal_cli import ensure_cli
from golem.core.errors import BadInput, GolemError
from golem.store.database import Database

TEND_EVERY_S = 0.5


def up_here(as_json: bool) -> None:
    settings = load_settings()
    database, role = open_database(settings), supervisor.Role(settings, "up")
    if not role.take():
        output.note("The stack is up already.")
        _announce(settings, database, api_home.await_answer(settings), as_json)
        return
    with stop_requests() as stop, supervising(settings, database, serve_at_once=True) as keeper:
        keeper.wait_until_ready(stop.is_set)
        api = await_server(settings, keeper, stop)
        if not stop.is_set():
            _announce(settings, database, api, as_json)
        while not stop.wait(TEND_EVERY_S):
            keeper.tend()
    role.give_up()


def up_detached(as_json: bool) -> None:
    settings = load_settings()
    database = open_database(settings)  # so that what is wrong is said here, and not in a log
    for warning in api_home.warnings(settings):
        output.note(warning)
    if not settings.temporal_address:
        ensure_cli(settings.cache, output.note)
    role = supervisor.Role(settings, "up")
    keeper = role.holder() or launch.spawn(
        settings, "up", [sys.executable, "-P", "-m", "golem.cli", "up"], detached=True
    )
    deadline = time.monotonic() + supervisor.READY_WAIT_S + 10
    while not role.holder() or supervisor.obstacle_to_work(settings):
        if not (is_alive(keeper) or role.holder()) or time.monotonic() > deadline:
            raise GolemError(f"The stack did not start. {launch.last_words(settings, 'up')}")
        time.sleep(0.2)
    _announce(settings, database, api_home.await_answer(settings), as_json)


def down(as_json: bool) -> None:
    settings = load_settings()
    was_running, warnings = supervisor.bring_down(settings), list[str]()
    warn_of_unwatched(open_database(settings), warnings.append)
    if as_json:
        output.show_json({"stopped": was_running, "warnings": warnings})
    else:
        output.say("\n".join(["Stopped." if was_running else "Nothing was running.", *warnings]))


def _announce(settings: Settings, database: Database, api: str | None, as_json: bool) -> None:
    addresses = supervisor.addresses_of(settings)
    temporal, ui = (addresses.temporal, addresses.temporal_ui) if addresses else (None, None)
    styx, token = _styx_url(settings), _owner_token(settings, database) if api else None
    if settings.api == "on" and not api:
        output.note("The dashboard and the API did not start, and Golems go on without them. golem doctor says why.")
    if as_json:
        output.show_json({"api": api, "temporal": temporal, "temporal_ui": ui, "owner_token": token, "styx": styx})
        return
    rows = (("API docs", api and f"{api}/docs"), ("Temporal", temporal), ("Web UI", ui), ("Styx", styx))
    last = [("Home", str(settings.home)), ("Next", "golem create --name alice")]
    if dashboard := api and dashboard_link(settings, database):
        output.show(output.link("Dashboard  ", dashboard))
    width = len("Dashboard") if dashboard else 0
    output.show(output.facts((label.ljust(width), value) for label, value in (*rows, *last) if value))


def _owner_token(settings: Settings, database: Database) -> str | None:
    try:
        return tokens.local_owner(settings, database)
    except BadInput as wrong:
        output.note(str(wrong))
        return None


def _styx_url(settings: Settings) -> str | None:
    try:
        return styx_home.url_in_use(settings)
    except BadInput as wrong:  # the stack must still come up, to watch positions
        output.note(f"{wrong} Golems go on without Styx.")
        return None
