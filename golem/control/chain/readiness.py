"""Whether the settings reach a chain and open a key. A wrong one is named at once, and not sat out as an outage."""

import time
from contextlib import suppress
from dataclasses import replace
from typing import Final

import psutil

from golem.assembly.chain_access import Access
from golem.assembly.chain_wiring import find_node, stored_account
from golem.control.chain.access import access_to
from golem.control.chain.owner import POLL_S
from golem.control.settings import Settings
from golem.control.stack.processes import find_worker
from golem.core.chain.terms import Network
from golem.core.errors import BadInput, VenueUnavailable
from golem.store.database import Database
from golem.venues.chain import keys
from golem.venues.chain.node import Node

SHORTEST_PASSWORD: Final = 12
NODE_TRIES: Final = 3


def checked_access(settings: Settings, network: Network) -> Access:
    access = access_to(settings, network)
    if len(access.password or "") < SHORTEST_PASSWORD:
        raise BadInput(
            f"Set GOLEM_KEY_PASSWORD to a password of {SHORTEST_PASSWORD} characters or more. The Golem's key is "
            "encrypted with it, and every worker needs it, so keep it safe."
        )
    return access


def answering_node(access: Access, network: Network) -> Node:
    for _ in range(NODE_TRIES - 1):
        with suppress(VenueUnavailable):
            return find_node(access, network)
        time.sleep(POLL_S)
    try:
        return find_node(access, network)
    except VenueUnavailable as outage:
        way_out = "Try again" if network.genesis else "Check GOLEM_RPC_URL, or try again"
        raise BadInput(f"{network.name} does not answer: {outage}. {way_out}.") from None


def signing_access(settings: Settings, database: Database, name: str, network: Network) -> Access:
    """It asks no node."""
    access = access_to(settings, network)
    if access.password is None:
        raise BadInput(f"GOLEM_KEY_PASSWORD is not set. Set it to the password that {name} was founded with.")
    keystore = stored_account(database, name).keystore
    try:
        keys.unlock(keystore, access.password)
    except BadInput:
        raise BadInput(f"GOLEM_KEY_PASSWORD does not open the key of {name}. Set it as it was at first.") from None
    return access


def check_can_resume(settings: Settings, database: Database, name: str, network: Network) -> None:
    """A worker that starts now gets these settings. It waits for a node that is down, so that is no obstacle."""
    if network.genesis or find_worker(settings.home) is None:
        access = signing_access(settings, database, name, network)
        with suppress(VenueUnavailable):
            find_node(access, network)


def check_worker(settings: Settings, access: Access, network: Network) -> None:
    """The home's running worker keeps the settings that it was started with. Workers elsewhere cannot be checked."""
    if network.genesis or (worker := find_worker(settings.home)) is None:
        return
    try:
        its = {name.upper(): value for name, value in worker.process.environ().items()}
    except psutil.Error:
        return
    urls, lack = tuple(its.get("GOLEM_RPC_URL", "").split()), None
    if its.get("GOLEM_KEY_PASSWORD") != access.password:
        lack = "without this GOLEM_KEY_PASSWORD, so it could not sign"
    elif urls != access.urls:
        try:
            find_node(replace(access, urls=urls), network)
        except (BadInput, VenueUnavailable):
            lack = f"without a GOLEM_RPC_URL that reaches {network.name}"
    if lack:
        raise BadInput(f"The running worker was started {lack}. Run golem down, then golem up --detach, in this shell.")
