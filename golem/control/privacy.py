"""Reading and changing a lineage's privacy settings."""

from sqlalchemy import Connection, select

from golem.core.privacy import Privacy
from golem.store import tables
from golem.store.codec import decode


def privacy_of(connection: Connection, name: str) -> Privacy:
    body = connection.execute(select(tables.privacy.c.body).where(tables.privacy.c.lineage == name)).scalar()
    return decode(Privacy, body) if body else Privacy()
