"""Opening a database at the format that this version writes."""

import contextlib
import sqlite3
import time
from collections.abc import Callable
from pathlib import Path
from typing import Final

from sqlalchemy import Connection, inspect, text

from golem.core.errors import BadInput
from golem.store.database import LOCK_WAIT_S, Database

# Every format there has been, oldest first. A change to a table, or one that older code could not read in a
# stored record, adds a migration and a number here.
FORMATS: Final = ("0001", "0002", "0003", "0004")
_MIGRATION_LOCK: Final = 0x601E


def format_of(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    found: str | None = connection.execute(text("SELECT version_num FROM alembic_version")).scalar()
    return found


def check_known(stored: str | None, label: str) -> None:
    if stored is not None and stored not in FORMATS:
        raise BadInput(
            f"{label} is in format {stored}, written by a newer Golem; this one reads up to {FORMATS[-1]}. "
            "Nothing was changed. Upgrade Golem to open it."
        )


def bring_up_to_date(database: Database, before_migrating: Callable[[], object] = lambda: None) -> None:
    with database.read() as connection:
        stored = format_of(connection)
    check_known(stored, database.label)
    if stored == FORMATS[-1]:
        return
    if stored is not None:
        before_migrating()
    if database.is_sqlite:
        switch_to_wal(database)
    with database.write() as connection:
        if not database.is_sqlite:
            connection.execute(text("SET LOCAL idle_in_transaction_session_timeout = 0"))
            connection.execute(text("SELECT pg_advisory_xact_lock(:key)"), {"key": _MIGRATION_LOCK})
        migrate(connection, FORMATS[-1])


def migrate(connection: Connection, target: str) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%"))
    command.upgrade(config, target)


def switch_to_wal(database: Database) -> None:
    # This pragma does not wait for locks, and two processes may well create a home at once.
    deadline = time.monotonic() + LOCK_WAIT_S
    with contextlib.closing(sqlite3.connect(str(database.url.database))) as connection:
        while time.monotonic() < deadline:
            with contextlib.suppress(sqlite3.OperationalError):
                connection.execute("PRAGMA journal_mode=WAL")
                return
            time.sleep(0.05)
