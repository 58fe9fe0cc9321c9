"""Another SQLite database, carried inside a backup so that a backup stays one file."""

import os
import tempfile
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Final

from sqlalchemy import inspect

from golem.store.database import Database, sqlite_url

_PART_BYTES: Final = 4 * 2**20


def enclose(backup: Path, file: Path) -> None:
    with closing(Database(sqlite_url(backup))) as database, database.write() as connection, file.open("rb") as source:
        connection.exec_driver_sql("CREATE TABLE enclosure (part INTEGER PRIMARY KEY, bytes BLOB NOT NULL)")
        for part in iter(partial(source.read, _PART_BYTES), b""):
            connection.exec_driver_sql("INSERT INTO enclosure (bytes) VALUES (?)", (part,))


def has_one(backup: Database) -> bool:
    with backup.read() as connection:
        return inspect(connection).has_table("enclosure")


def take_out(backup: Database, target: Path) -> None:
    """The file appears whole or not at all."""
    with backup.read() as connection, tempfile.TemporaryDirectory(dir=target.parent, prefix=".restore-") as scratch:
        (draft := Path(scratch) / target.name).touch(mode=0o600)
        with draft.open("wb") as written:
            written.writelines(connection.exec_driver_sql("SELECT bytes FROM enclosure ORDER BY part").scalars())
            written.flush()
            os.fsync(written)
        for suffix in ("-wal", "-shm"):  # of a file that was deleted
            Path(f"{target}{suffix}").unlink(missing_ok=True)
        draft.replace(target)
