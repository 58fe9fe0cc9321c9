"""Being the process that a home's devnet lives in."""

import secrets
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Final

from golem.control.devnet import records
from golem.control.settings import Settings
from golem.control.stack.supervisor import Role
from golem.core.errors import GolemError, VenueUnavailable
from golem.venues.chain.keys import new_keystore
from golem.venues.devnet.anvil import Anvil
from golem.venues.devnet.blocks import hold_base_fee
from golem.venues.devnet.deploying import deploy, fund

OWNER_USDC_MICROS: Final = 1_000_000 * 10**6
OWNER_WETH_UNITS: Final = 10 * 10**18
OWNER_GAS_WEI: Final = 10 * 10**18
TEND_EVERY_S: Final = 0.5


def host(settings: Settings, price: float, stop: threading.Event, ready: Callable[[], None] = lambda: None) -> bool:
    """Until `stop` is set. Returns False at once if another process is the host."""
    role = Role(settings, records.NAME)
    if not role.take():
        return False
    try:
        records.clear(settings)  # of one that was killed
        with Anvil(settings.cache) as anvil:
            try:
                _furnish(settings, anvil, price)
                ready()
                _tend(anvil, stop)
            finally:
                records.clear(settings)  # while the port is still anvil's
    finally:
        role.give_up()
    return True


def _furnish(settings: Settings, anvil: Anvil, price: float) -> None:
    deployment = deploy(anvil.node, settings.cache, price)
    password = secrets.token_urlsafe(24)
    owner, keystore = new_keystore(password, cheap=True)
    fund(anvil.node, deployment, owner, OWNER_USDC_MICROS, OWNER_WETH_UNITS, OWNER_GAS_WEI)
    records.publish(settings, anvil.url, records.Record(deployment, owner), keystore, password)


def _tend(anvil: Anvil, stop: threading.Event) -> None:
    while not stop.wait(TEND_EVERY_S):
        if (code := anvil.process.poll()) is not None:
            raise GolemError(f"anvil ended with code {code}, and its chain with it. golem devnet starts a new one.")
        with suppress(VenueUnavailable):
            hold_base_fee(anvil.node)
