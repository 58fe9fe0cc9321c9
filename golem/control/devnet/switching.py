"""Starting a devnet in a process of its own, and stopping one."""

import sys
import time
from collections.abc import Callable
from contextlib import closing, suppress
from typing import Final

import psutil

from golem.control.devnet import records
from golem.control.devnet.records import NAME, Devnet, Stopped, running
from golem.control.home import open_database
from golem.control.inspection import DAMAGE
from golem.control.settings import Settings
from golem.control.stack import launch
from golem.control.stack.processes import is_alive
from golem.control.stack.supervisor import Role
from golem.core.errors import GolemError
from golem.store import lineages
from golem.store.database import StoreUnavailable
from golem.venues.devnet.deployment import check_price
from golem.venues.devnet.fetching import fetch_all

READY_WAIT_S: Final = 120
STOP_WAIT_S: Final = 15


def start(settings: Settings, price: float, say: Callable[[str], None] | None) -> Devnet:
    check_price(price)
    fetch_all(settings.cache, say)  # here, so that what goes wrong is said, and not only logged
    command = [sys.executable, "-P", "-m", "golem.control.devnet", repr(float(price))]
    host = launch.spawn(settings, NAME, command, detached=True, only={"GOLEM_CACHE": str(settings.cache)})
    if found := await_ready(settings, host):
        return found
    launch.stop(host, STOP_WAIT_S)
    raise GolemError(f"The devnet did not start. {launch.last_words(settings, NAME)}")


def await_ready(settings: Settings, host: psutil.Process | None = None) -> Devnet | None:
    """Of two hosts that start together one gives way, so whichever holds the role is waited for as well."""
    role, deadline = Role(settings, NAME), time.monotonic() + READY_WAIT_S
    while not (found := running(settings)) and time.monotonic() < deadline:
        if not ((host and is_alive(host)) or role.holder()):
            break
        time.sleep(0.05)
    return found


def stop(settings: Settings) -> Stopped:
    role, record = Role(settings, NAME), records.recorded(settings)
    if host := role.holder():
        launch.stop(host, STOP_WAIT_S)
    if role.take():  # or a new one has started, and the files are its own
        records.clear(settings)
        role.give_up()
    return Stopped(host is not None, living_on(settings, record.deployment.network.key) if record else [])


def living_on(settings: Settings, network_key: str) -> list[str]:
    """As far as the store can tell: one that is down or damaged does not make a stop fail."""
    found = []
    with suppress(StoreUnavailable), closing(open_database(settings)) as database, database.read() as connection:
        for name in lineages.names(connection):
            with suppress(*DAMAGE):
                lineage = lineages.find(connection, name)
                terms = lineage.charter.chain if lineage and not lineage.ended else None
                if terms and terms.network.key == network_key:
                    found.append(name)
    return found
