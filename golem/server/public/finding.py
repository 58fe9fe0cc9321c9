"""Finding the Golem that a public route names. A refusal repeats nothing and suggests nothing."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import Connection

from golem.control.inspection import DAMAGE, status
from golem.core import bounds
from golem.core.errors import BadInput
from golem.server.replies import Code, Refusal
from golem.store import lineages
from golem.store.database import Database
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


@contextmanager
def unless_damaged(database: Database, agent_id: str) -> Iterator[None]:
    """The records are read again only after a failure, so that a bug is not blamed on them."""
    try:
        yield
    except DAMAGE:
        try:
            status(database, agent_id)
        except DAMAGE as damage:
            log.warning("A public request found %s unreadable: %s", agent_id, damage)
            raise Refusal(Code.INVALID_STATE, "Its records cannot be read.") from None
        raise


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
