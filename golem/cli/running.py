"""golem run: find or found the lineage, keep a stack under it, and show it until it ends."""

import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Final

import typer

from golem.assembly.planning import Plan
from golem.cli import next_steps, output, prompting, reporting
from golem.cli.exit_codes import INTERRUPTED
from golem.cli.flags import LifeFlags
from golem.cli.screens.live import Narrator
from golem.cli.screens.plan import plan_screen
from golem.cli.screens.status import unwatched_warning
from golem.control import inspection, tokens
from golem.control.births import founding
from golem.control.chain.access import is_gone
from golem.control.commanding import commands
from golem.control.home import open_database
from golem.control.settings import Settings, load_settings
from golem.control.stack import api_home
from golem.control.stack.supervisor import Supervisor, workflow_url
from golem.core.charter import Charter, MarketChoice
from golem.core.errors import BadInput, ClusterUnavailable
from golem.core.results import Result
from golem.core.trading.positions import Trade
from golem.store.database import Database, StoreUnavailable
from golem.store.lineages import Lineage

SYNTHETIC_PACE: Final = 50  # plays the default 120 days of hourly candles in about a minute
PLANTED_PACE: Final = 200  # and the tour's 34 days of 5-minute ones
# A fast strategy gives a rule its trials soon, and this credit ends the first life with time left for the second.
TOUR: Final = LifeFlags(market="synthetic:night:5", end="2024-02-04", credit=16, settings=["fast=2", "slow=5"])
TOUR_WORDS: Final = (
    "This market is made up, with a strong edge planted in it that the strategy knows nothing of. Watch the Golem look "
    "for it. Each rule is tried in shadow, on candles that come after it, and is proved when its evidence reaches 400."
)
REFRESH_S: Final = 0.25
LINGER_S: Final = 5


def run_to_end(
    flags: LifeFlags,
    pace: float | None,
    fresh: bool,
    narrate: bool,
    when_stopped: Callable[[str], None] | None = None,
    yes: bool = False,
    confirm: str | None = None,
) -> tuple[Result, list[Trade]]:
    settings = load_settings()
    database = open_database(settings)
    lineage, is_new = _lineage_for(
        database, flags, pace, fresh, yes, prompting.outfit_with(settings, database, confirm)
    )
    if lineage.ended:
        output.note(f"{lineage.name} has already finished; this is its result. Add --fresh to run it anew.")
    else:
        if not is_new:
            _check_can_resume(settings, database, lineage)
            output.note(f"Resuming {lineage.name} where it stopped.")
        elif narrate and flags == LifeFlags():
            output.show(TOUR_WORDS, "")
        with stop_requests() as stop, supervising(settings, database) as supervisor:
            supervisor.wait_until_ready(stop.is_set)
            if settings.sends_news:  # or a short life could be over before anything was there to tell of it
                await_server(settings, supervisor, stop)
            _watch(settings, database, supervisor, lineage, stop, narrate, is_new)
        if not commands.has_ended(database, lineage.name):
            output.note(f"Stopped watching. To go on: golem run --name {lineage.name}")
            if when_stopped:
                when_stopped(lineage.name)
            raise typer.Exit(INTERRUPTED)
    return inspection.result(database, lineage.name), inspection.trades(database, lineage.name)


def suggest_next_steps(flags: LifeFlags, scripted: bool) -> None:
    if flags == LifeFlags() and not scripted:
        output.say(next_steps.after_first_run())


@contextmanager
def stop_requests() -> Iterator[threading.Event]:
    """Ctrl-C, SIGTERM and a closed terminal all ask for the same orderly stop."""
    stop = threading.Event()
    numbers = [signal.SIGINT, signal.SIGTERM]
    if signal.getsignal(signal.SIGHUP) is not signal.SIG_IGN:  # nohup is to be obeyed
        numbers.append(signal.SIGHUP)
    earlier = {number: signal.signal(number, lambda *_: stop.set()) for number in numbers}
    try:
        yield stop
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)


@contextmanager
def supervising(settings: Settings, database: Database, serve_at_once: bool = False) -> Iterator[Supervisor]:
    for warning in api_home.warnings(settings):
        output.note(warning)
    supervisor = Supervisor(settings, output.note, serve_at_once)
    try:
        yield supervisor
        deadline = time.monotonic() + LINGER_S
        # Stopping now would leave other Golems killed but still holding, as in the middle of a kill --all.
        while supervisor.is_in_charge and time.monotonic() < deadline and inspection.any_dying_by_order(database):
            time.sleep(REFRESH_S)
    finally:
        if supervisor.close():
            warn_of_unwatched(database, output.note)


def await_server(settings: Settings, supervisor: Supervisor, stop: threading.Event) -> str | None:
    def go_on() -> bool:
        supervisor.tend()
        return not stop.is_set()

    return api_home.await_answer(settings, go_on)


def dashboard_link(settings: Settings, database: Database) -> str | None:
    """It signs the owner in only on a terminal. Any other output may be a log."""
    if (url := api_home.BOARD.url(settings)) is None:
        return None
    if sys.stdout.isatty():
        with suppress(BadInput):  # golem dashboard says what is wrong with the token's file
            return f"{url}/#token={tokens.local_owner(settings, database)}"
    return f"{url} (golem dashboard signs you in)"


def warn_of_unwatched(database: Database, say: Callable[[str], None]) -> None:
    for status in inspection.statuses(database, living_only=True):
        if warning := unwatched_warning(status.snapshot):
            say(warning)


def stored_charter(flags: LifeFlags) -> Charter | None:
    """What golem run would live, where the flags do not spell it out."""
    if flags == LifeFlags():
        return TOUR.plan().charter
    known = None if flags.describes_a_lineage else _named_alone(open_database(load_settings()), flags)
    return known.charter if known else None


def _named_alone(database: Database, flags: LifeFlags) -> Lineage | None:
    return inspection.find(database, flags.name) if flags.name and not flags.describes_a_lineage else None


def _lineage_for(
    database: Database, flags: LifeFlags, pace: float | None, fresh: bool, yes: bool, outfit: founding.Outfit
) -> tuple[Lineage, bool]:
    if known := _named_alone(database, flags):
        found = founding.again(database, known, pace, outfit) if fresh else founding.Founding(known, is_new=False)
    else:
        is_bare = flags == LifeFlags()
        plan = prompting.confirmed_plan(TOUR if is_bare else flags, yes)
        reporting.note_gaps(plan)
        pace_asked = _usual_pace(plan.charter.market) if pace is None else pace
        found = founding.found_or_find(database, plan, pace_asked, fresh or is_bare, outfit)
        _check_same_use_of_model(plan, found.lineage)
    if not found.is_new and pace is not None:
        founding.set_pace(database, found.lineage, pace)
    if found.is_new and flags.name and found.lineage.name != flags.name:
        output.note(f"{flags.name} keeps its record. This run is named {found.lineage.name}.")
    return found.lineage, found.is_new


def _check_can_resume(settings: Settings, database: Database, lineage: Lineage) -> None:
    if (terms := lineage.charter.chain) is None:
        return
    if is_gone(settings, terms.network):
        raise BadInput(
            f"The devnet that {lineage.name} ran on has stopped, and its chain is gone with it. "
            f"End it with golem recover {lineage.name}."
        )
    from golem.control.chain.readiness import check_can_resume  # web3 is slow to import

    check_can_resume(settings, database, lineage.name, terms.network)


def _usual_pace(market: MarketChoice) -> float:
    if not market.is_replay or market.kind == "file":
        return 0
    return SYNTHETIC_PACE if market.kind == "synthetic" else PLANTED_PACE


def _check_same_use_of_model(plan: Plan, lineage: Lineage) -> None:
    """A live lineage is found whatever its llm, which must not let it spend money against the owner's word."""
    stored = lineage.charter.llm
    if not lineage.ended and (plan.needs_model if not stored else not plan.charter.llm):
        raise BadInput(
            f"{lineage.name} was founded {'with' if stored else 'without'} a language model, and stays so. "
            f"Resume it with golem run --name {lineage.name}, or give another --name to start a new lineage."
        )


def _watch(
    settings: Settings,
    database: Database,
    supervisor: Supervisor,
    lineage: Lineage,
    stop: threading.Event,
    narrate: bool,
    is_new: bool,
) -> None:
    with suppress(ClusterUnavailable):  # the worker's reconciler starts it in any case
        commands.wake(settings, [(lineage.newest_id, lineage.name)])
    url, dashboard = workflow_url(settings, lineage.newest_id), dashboard_link(settings, database)
    if narrate:
        output.show(plan_screen(lineage.charter, url, dashboard), "")
    else:
        for label, address in (("Dashboard", dashboard), ("Temporal Web UI", url)):
            if address:
                output.note(f"{label}: {address}")
    with Narrator(settings, database, lineage, from_birth=is_new, silent=not narrate) as narrator:
        while not stop.wait(REFRESH_S):
            supervisor.tend()
            with suppress(StoreUnavailable):  # the worker waits for the database, and so does this
                ended = commands.has_ended(database, lineage.name)
                narrator.refresh()
                if ended:
                    return
