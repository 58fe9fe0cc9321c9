"""Checking an installation, and saying what to do about each thing that is wrong."""

import asyncio
import shutil
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from typing import Final, Literal
from urllib.parse import urlsplit

from golem.control import inspection, tokens
from golem.control.cluster import Cluster
from golem.control.home import folder, open_database
from golem.control.settings import Settings
from golem.control.stack import api_home
from golem.control.stack.processes import LOOPBACK, find_server
from golem.control.stack.temporal_cli import find_cli
from golem.control.stack.vigil import is_stack_down, silence_s
from golem.core.calendar import duration_text
from golem.core.errors import ClusterUnavailable, GolemError
from golem.core.money import to_usd
from golem.core.snapshot.outline import Mode, mode_of
from golem.store import lineages
from golem.store.qdrant_server import QdrantUnavailable
from golem.store.schema import FORMATS

LOW_DISK_BYTES: Final = 200 * 2**20
SERVER_WAIT_S: Final = 30  # it may have to start first

Verdict = tuple[Literal["ok", "note", "problem"], str]


@dataclass(frozen=True, slots=True)
class Finding:
    check: str
    level: str
    detail: str


def examine(settings: Settings) -> list[Finding]:
    findings = []
    for name, check in _CHECKS.items():
        try:
            findings.append(Finding(name, *check(settings)))
        except GolemError as failure:
            findings.append(Finding(name, "problem", str(failure)))
    return findings


def _home(settings: Settings) -> Verdict:
    free = shutil.disk_usage(folder(settings)).free
    if free < LOW_DISK_BYTES:
        return "problem", f"{settings.home} has only {free >> 20} MiB free. A Golem that cannot save does not trade."
    return "ok", f"{settings.home}, {free / 2**30:.1f} GiB free"


def _database(settings: Settings) -> Verdict:
    database = open_database(settings)
    with database.write() as connection:
        state = connection.exec_driver_sql("PRAGMA quick_check(1)").scalar() if database.is_sqlite else "ok"
    if state != "ok":
        return "problem", f"{database.label} is damaged: {state}"
    return "ok", f"{database.label}, format {FORMATS[-1]}"


def _temporal_cli(settings: Settings) -> Verdict:
    if settings.temporal_address:
        return "ok", "not needed with GOLEM_TEMPORAL_ADDRESS"
    if (cli := find_cli(settings.cache)) is None:
        return "note", "not installed yet; golem run or golem up installs it"
    try:
        version = subprocess.run([cli, "--version"], capture_output=True, text=True, timeout=20, check=True).stdout
    except (OSError, subprocess.SubprocessError) as failure:
        return "problem", f"{cli} does not run ({failure}). Remove it, and Golem installs its own."
    return "ok", f"{cli}: {version.strip()}"


def _stack(settings: Settings) -> Verdict:
    if not settings.temporal_address and not find_server(settings.home):
        return "note", "not running; golem up starts it"

    async def pollers() -> list[str]:
        return await (await Cluster.connect(settings)).pollers()

    try:
        workers = asyncio.run(pollers())
    except ClusterUnavailable as failure:
        return "problem", str(failure)
    if not workers or is_stack_down(settings):
        return "problem", "Temporal answers, but no worker is running. golem up starts one."
    return "ok", "Temporal answers, and a worker is polling"


def _golems(settings: Settings) -> Verdict:
    living, down = inspection.statuses(open_database(settings), living_only=True), is_stack_down(settings)
    problems = []
    for status in living:
        golem_id, money = status.snapshot.identity.golem_id, status.snapshot.performance
        if money.strategy.fault:
            problems.append(f"{golem_id}'s strategy has stopped; golem status shows why.")
        if status.golem.trouble:
            problems.append(f"{golem_id}: {status.golem.trouble}")
        if down and money.positions:
            problems.append(f"{golem_id} holds a position that nothing is watching. Run golem up.")
        elif not down and (quiet_s := silence_s(status)):
            problems.append(f"{golem_id} has taken no step for {duration_text(quiet_s)}.")
    return ("problem", " ".join(problems)) if problems else ("ok", f"{len(living)} alive")


def _chain(settings: Settings) -> Verdict:
    database = open_database(settings)
    with database.read() as connection:
        living = [each for each in lineages.every(connection) if each.charter.chain and not each.ended]
    # A devnet's own record has its address, and its keys guard nothing.
    if not (names := ", ".join(each.name for each in living if mode_of(each.charter) is not Mode.DEVNET)):
        return "ok", f"{len(living)} alive on a devnet" if living else "no living lineage is on one"
    needed = {"GOLEM_RPC_URL": settings.rpc_url, "GOLEM_KEY_PASSWORD": settings.key_password}
    if unset := [name for name, secret in needed.items() if not (secret and secret.get_secret_value().strip())]:
        return "problem", (
            f"{' and '.join(unset)} {'are' if unset[1:] else 'is'} not set, so a worker started from here can neither "
            f"trade nor close a position for {names}. Set {'them' if unset[1:] else 'it'} before golem up."
        )
    return "ok", f"GOLEM_RPC_URL and GOLEM_KEY_PASSWORD are set (not tried) for {names}"


def _model(settings: Settings) -> Verdict:
    if (config := settings.llm) is None:
        return "ok", "none is set, so Golems reason offline"
    from golem.store.model_calls import SqlCallBook

    spend = SqlCallBook(open_database(settings)).today()
    tariffs = ", ".join(
        f"{each.model} at ${each.usd_per_mtok_in:g} in and ${each.usd_per_mtok_out:g} out"
        for each in dict.fromkeys(config.tariffs)
    )
    cap = "" if config.home_cap_micros is None else f" of ${to_usd(config.home_cap_micros):,.4f}"
    detail = (
        f"{config.provider} API (not called), {tariffs} a million tokens; "
        f"today ${to_usd(spend.micros):,.4f}{cap} and {spend.calls:,} of {config.daily_calls:,} calls"
    )
    if config.prices_assumed:
        return "note", f"{detail}. Prices are assumed: set GOLEM_LLM_USD_PER_MTOK_IN and _OUT, to 0 for a free model."
    return "ok", detail


def _index(settings: Settings) -> Verdict:
    if (server := settings.qdrant) is None:
        return "ok", "in each process's memory"
    try:
        server.check()
    except QdrantUnavailable as failure:
        return "problem", f"{failure} Golems go on, and search in memory."
    return "ok", "the Qdrant server answers"


def _styx(settings: Settings) -> Verdict:
    from golem.control import styx_access, styx_hosting  # slow to import
    from golem.styx.errors import StyxUnavailable
    from golem.styx.service.schema import newest_format

    if settings.styx == "off":
        return "ok", "off"
    if (joined := settings.joined_styx) and (owner := styx_access.owner_client(settings)):
        try:
            peers = owner.peers()
        except StyxUnavailable as failure:
            return "problem", f"{failure} Check GOLEM_STYX_URL and GOLEM_STYX_TOKEN. Golems go on without it."
        detail = f"{joined[0]} accepts the token, and lists {len(peers)} of your Golems"
        if joined[0].startswith("http:") and urlsplit(joined[0]).hostname not in ("localhost", LOOPBACK, "::1"):
            return "note", f"{detail}. The token travels unencrypted: use https."
        return "ok", detail
    if settings.styx_token:
        return "note", "GOLEM_STYX_TOKEN is ignored without GOLEM_STYX_URL, so this home uses its own"
    if not styx_hosting.has_data(settings):
        return "ok", "this home's own, which starts when it is first needed"
    database = styx_hosting.open_river(settings).database
    database.close()
    return "ok", f"this home's own: {database.label}, format {newest_format()}"


def _server(settings: Settings) -> Verdict:
    if settings.flaws:
        return "problem", " ".join(settings.flaws)
    if (file := tokens.owner_file(settings)).exists() and file.stat().st_mode & 0o077:
        return "problem", f"Others can read {file}. Run golem token rotate."
    if (url := api_home.BOARD.url(settings)) is None:
        if settings.api == "off":
            return ("note", "off, so no alert or telemetry is sent") if settings.sends_news else ("ok", "off")
        if settings.api_port or settings.api_host != LOOPBACK:
            api_home.listen(settings).close()  # which says why, if it cannot
        return "note", " ".join(["not running; golem up starts it.", *api_home.warnings(settings)])
    if not api_home.answers(url, SERVER_WAIT_S):
        return "problem", f"{url} does not answer. Its log is {settings.home / 'logs' / 'api.log'}."
    warnings = api_home.warnings(settings)
    return "note" if warnings else "ok", ". ".join([f"{url} answers", *warnings])


_CHECKS: Final[dict[str, Callable[[Settings], Verdict]]] = {
    "home": _home,
    "database": _database,
    "temporal cli": _temporal_cli,
    "stack": _stack,
    "golems": _golems,
    "chain": _chain,
    "model": _model,
    "index": _index,
    "styx": _styx,
    "server": _server,
}
