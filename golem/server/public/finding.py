"""Finding the Golem that a public route names. A refusal repeats nothing and suggests nothing."""

from sqlalchemy import Connection

from golem.core import bounds
from golem.server.replies import Code, Refusal
from golem.store import lineages
from golem.store.lineages import Lineage


def unknown() -> Refusal:
    """The same for what is not there and for what its owner hides."""
    return Refusal(Code.NOT_FOUND, "Nothing public goes by that name.")


def locate_agent(connection: Connection, agent_id: str) -> tuple[Lineage, str]:
    """A lineage's name means its newest Golem."""
    if len(agent_id) <= 2 * bounds.NAME_CHARS and agent_id.isascii() and agent_id.isprintable():
        if lineage := lineages.find(connection, agent_id):
            return lineage, lineage.newest_id
        if lineage := lineages.find(connection, lineages.name_of(connection, agent_id) or ""):
            return lineage, agent_id
    raise unknown()
