"""A home: the folder, and the database, that hold one installation's Golems."""

import os
import tempfile
from contextlib import closing, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Final

from sqlalchemy import select

from golem.control.settings import Settings
from golem.core.errors import BadInput
from golem.store import tables
from golem.store.database import Database, sqlite_url
from golem.store.schema import bring_up_to_date, check_known, format_of

_DATABASE_FILE: Final = "golem.db"


def folder(settings: Settings, name: str = "") -> Path:
    """The home, or a folder in it. Only its owner can enter one that Golem creates."""
    try:
        settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        (settings.home / name).mkdir(mode=0o700, exist_ok=True)
    except OSError as failure:
        raise BadInput(f"Cannot use {settings.home} as GOLEM_HOME: {failure.strerror}.") from None
    return settings.home / name


def write_once(path: Path, secret: str) -> None:
    """Unless it exists. It appears whole and private, and of two processes that try at once, one wins."""
    if not path.exists():
        with tempfile.NamedTemporaryFile(dir=path.parent, buffering=0) as draft, suppress(FileExistsError):
            draft.write(secret.encode())
            os.fsync(draft.fileno())
            os.link(draft.name, path)


def backup_path(settings: Settings, occasion: str) -> Path:
    return folder(settings, "backups") / f"{occasion}-{datetime.now(UTC):%Y%m%dT%H%M%S.%fZ}.db"


def connect_database(settings: Settings) -> Database:
    if settings.database_url:
        return Database(settings.database_url.get_secret_value())
    path = folder(settings) / _DATABASE_FILE
    with suppress(OSError):  # it exists, or opening it will say what is wrong
        path.touch(mode=0o600, exist_ok=False)  # it holds each Golem's secret, and others may enter the folder
    return Database(sqlite_url(path))


def open_database(settings: Settings) -> Database:
    database = connect_database(settings)
    bring_up_to_date(database, lambda: _back_up_first(settings, database))
    return database


def stored_names(settings: Settings) -> list[str]:
    """Of its lineages. Unlike `open_database`, this creates and migrates nothing."""
    if not (settings.database_url or (settings.home / _DATABASE_FILE).is_file()):
        return []
    with closing(connect_database(settings)) as database:
        if database.is_sqlite and not Path(str(database.url.database)).is_file():
            return []
        with database.read() as connection:
            check_known(stored := format_of(connection), database.label)
            return sorted(connection.execute(select(tables.lineages.c.name)).scalars()) if stored else []


def _back_up_first(settings: Settings, database: Database) -> None:
    from golem.store.backups import back_up  # it loads every event, and few starts migrate

    back_up(database, backup_path(settings, "before-migration"))
