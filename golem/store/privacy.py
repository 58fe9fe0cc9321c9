"""Each lineage's privacy settings. Until its owner changes one, the two about its clade are the charter's."""

from dataclasses import replace

from sqlalchemy import Connection, bindparam, select

from golem.core.charter import Charter
from golem.core.privacy import Privacy
from golem.store.codec import decode
from golem.store.tables import privacy as table

_STORED = select(table.c.body).where(table.c.lineage == bindparam("name"))


def stored(connection: Connection, name: str) -> Privacy | None:
    body = connection.execute(_STORED, {"name": name}).scalar()
    return decode(Privacy, body) if body else None


def founded_with(charter: Charter) -> Privacy:
    return Privacy(clade_sharing_enabled=charter.clade.shares, clade_sharing_threshold=charter.clade.threshold)


def in_force(connection: Connection, charter: Charter) -> Charter:
    """The charter, with the terms of sharing that its owner has set since."""
    if not charter.joins_clade or (privacy := stored(connection, charter.name)) is None:
        return charter
    terms = replace(charter.clade, shares=privacy.clade_sharing_enabled, threshold=privacy.clade_sharing_threshold)
    return charter if terms == charter.clade else replace(charter, clade=terms)
