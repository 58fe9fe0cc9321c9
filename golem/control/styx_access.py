"""A home's way to Styx: its own, another's, or none."""

import hashlib
import socket
import time
from contextlib import suppress
from functools import lru_cache
from typing import Final

from golem.control.settings import Settings
from golem.control.stack import styx_home
from golem.control.stack.processes import LOOPBACK
from golem.store import lineages
from golem.store.database import Database
from golem.styx.client import OwnerClient, StyxClient
from golem.styx.errors import StyxUnavailable
from golem.styx.limits import TIMEOUT_S
from golem.styx.link import Link

CLIENTS_KEPT: Final = 1_024
START_S: Final = 15  # after this, no call waits for a Styx that does not start

_owners: Final[dict[object, OwnerClient]] = {}


def client_for(settings: Settings, database: Database, golem_id: str) -> StyxClient | None:
    """None when Styx is off. It calls nobody: the Golem is enrolled by its client's first call.

    Raises BadInput if the GOLEM_STYX_ settings are wrong.
    """
    if (owner := owner_client(settings)) is None:
        return None
    with database.read() as connection:
        lineage = lineages.find(connection, lineages.name_of(connection, golem_id) or "")
    if lineage is None:
        raise LookupError(f"There is no Golem {golem_id}.")
    life = hashlib.sha256(repr(lineage.founded_at).encode()).hexdigest()[:16]
    return _client(owner, golem_id, life)


def owner_client(settings: Settings) -> OwnerClient | None:
    """One to a process, so that all its Golems share one breaker."""
    if settings.styx == "off":
        return None
    joined = settings.joined_styx
    if (key := joined or settings.home) not in _owners:
        url, token = joined or (_OwnUrl(settings), styx_home.owner_token(settings))
        _owners[key] = OwnerClient(Link(url), token)
    return _owners[key]


@lru_cache(CLIENTS_KEPT)
def _client(owner: OwnerClient, golem_id: str, life: str) -> StyxClient:
    return owner.golem(golem_id, life, int(golem_id.rpartition("-g")[2]))


class _OwnUrl:
    """Where the home's Styx answers. Asking starts it, and while it starts the breaker counts nothing."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._asked_at: float | None = None

    def __call__(self) -> str:
        if not styx_home.posted(self._settings, "serving"):
            self._knock()
        if url := styx_home.posted(self._settings, "serving"):
            self._asked_at = None
            return url
        raise StyxUnavailable("This home's Styx has not started yet. Its log is logs/styx.log in the home.")

    def _knock(self) -> None:
        if (door := styx_home.posted(self._settings, "door")) is None:
            raise StyxUnavailable("This home's Styx is not running. golem up starts it.")
        with suppress(OSError):
            socket.create_connection((LOOPBACK, int(door.rpartition(":")[2])), TIMEOUT_S).close()
        self._asked_at = asked_at = self._asked_at or time.monotonic()
        deadline = min(time.monotonic() + TIMEOUT_S, asked_at + START_S)
        while time.monotonic() < deadline and not styx_home.posted(self._settings, "serving"):
            time.sleep(0.05)
