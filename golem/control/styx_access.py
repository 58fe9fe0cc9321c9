"""A home's way to Styx: its own, another's, or none."""

import hashlib
from collections.abc import Callable
from functools import lru_cache
from typing import Final

from golem.control.settings import Settings
from golem.control.stack import styx_home
from golem.store import lineages
from golem.store.database import Database
from golem.styx.client import OwnerClient, StyxClient
from golem.styx.errors import StyxUnavailable
from golem.styx.link import Link

CLIENTS_KEPT: Final = 1_024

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
        url, token = joined or (_own_url(settings), styx_home.owner_token(settings))
        _owners[key] = OwnerClient(Link(url), token)
    return _owners[key]


@lru_cache(CLIENTS_KEPT)
def _client(owner: OwnerClient, golem_id: str, life: str) -> StyxClient:
    return owner.golem(golem_id, life, int(golem_id.rpartition("-g")[2]))


def _own_url(settings: Settings) -> Callable[[], str]:
    def locate() -> str:
        if (url := styx_home.embedded_url(settings)) is None:
            raise StyxUnavailable("This home's Styx is not running. golem up starts it.")
        return url

    return locate
