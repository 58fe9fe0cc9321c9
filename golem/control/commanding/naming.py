"""Which lineage a name means. No charter or state is read, so a kill can be given to one whose records are damaged."""

from dataclasses import dataclass

from sqlalchemy import Connection

from golem.core.errors import BadInput, suggestion
from golem.store import lineages
from golem.store.lineages import Heading


@dataclass(frozen=True, slots=True)
class Named:
    name: str  # as it was asked for: a lineage's name, or a Golem's id
    lineage: Heading
    golem_id: str


def identify(connection: Connection, name: str) -> Named:
    """A lineage's name means its newest Golem, and a Golem's id means that one."""
    if name.isascii() and name.isprintable():
        if lineage := lineages.heading(connection, name):
            return Named(name, lineage, lineage.newest_id)
        if lineage := lineages.heading(connection, lineages.name_of(connection, name) or ""):
            return Named(name, lineage, name)
    known = lineages.names(connection)
    raise BadInput(f"There is no Golem named {name[:60]!r}.{suggestion(name, known)} golem list shows them all.")
