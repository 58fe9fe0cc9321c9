"""Opening Styx's database at the format that this version writes."""

import secrets
from collections.abc import Callable
from typing import Final

from sqlalchemy import Connection, insert, inspect, select, text

from golem.core.errors import BadInput
from golem.store.database import Database
from golem.store.schema import switch_to_wal
from golem.styx.service.tables import about, metadata

# The step from format 1 to 2 goes first, and so on. An empty database is made in the newest format at once.
MIGRATIONS: Final[list[Callable[[Connection], None]]] = []
_MIGRATION_LOCK: Final = 0x57C5


def newest_format() -> int:
    return 1 + len(MIGRATIONS)


def bring_up_to_date(database: Database) -> bytes:
    """Returns the salt."""
    with database.read() as connection:
        facts = _facts(connection, database.label)
    if facts.get("format") != str(newest_format()):
        if database.is_sqlite:
            switch_to_wal(database)
        with database.write() as connection:
            if not database.is_sqlite:
                connection.execute(text("SET LOCAL idle_in_transaction_session_timeout = 0"))
                connection.execute(text("SELECT pg_advisory_xact_lock(:key)"), {"key": _MIGRATION_LOCK})
            if facts := _facts(connection, database.label):  # read again, since another process may have been quicker
                for migrate in MIGRATIONS[int(facts["format"]) - 1 :]:
                    migrate(connection)
            else:
                metadata.create_all(connection)
                facts = {"salt": secrets.token_hex(32)}
                connection.execute(insert(about), {"name": "salt", "value": facts["salt"]})
            connection.execute(database.upsert(about, "value"), {"name": "format", "value": str(newest_format())})
    return bytes.fromhex(facts["salt"])


def _facts(connection: Connection, label: str) -> dict[str, str]:
    if not inspect(connection).has_table(about.name):
        return {}
    facts = {row.name: row.value for row in connection.execute(select(about))}
    if int(facts["format"]) > newest_format():
        raise BadInput(
            f"{label} is in Styx's format {facts['format']}, written by a newer Golem; this one reads up to "
            f"{newest_format()}. Nothing was changed. Upgrade Golem to open it."
        )
    return facts
