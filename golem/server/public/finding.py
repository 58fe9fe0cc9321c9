"""Finding the Golem that a public route names. A refusal repeats nothing and suggests nothing."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import Connection

from golem.core import bounds
from golem.core.errors import BadInput
from golem.server.replies import Code, Refusal
from golem.store import lineages
from golem.store.lineages import Lineage

log = logging.getLogger(__name__)


@contextmanager
def discreetly() -> Iterator[None]:
    """What is wrong with a stored record is put in words for its owner, and may quote it."""
    try:
        yield
    except BadInput as cause:
        log.warning("A public request failed: %s", cause)
        raise Refusal(Code.INTERNAL_ERROR, "The server failed. Its log has the cause.") from None


def unknown() -> Refusal:
    """The same for what is not there and for what its owner hides."""
    return Refusal(Code.NOT_FOUND, "Nothing public goes by that name.")


@discreetly()
def locate_agent(connection: Connection, agent_id: str) -> tuple[Lineage, str]:
    """A lineage's name means its newest Golem."""
    if len(agent_id) <= 2 * bounds.NAME_CHARS and agent_id.isascii() and agent_id.isprintable():
        if lineage := lineages.find(connection, agent_id):
            return lineage, lineage.newest_id
        if lineage := lineages.find(connection, lineages.name_of(connection, agent_id) or ""):
            return lineage, agent_id
    raise unknown()
