"""Backups. Each is one SQLite file, whichever database it came from, and restores into either."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Final

from sqlalchemy import Connection, MetaData, delete, func, insert, select, text, update

from golem.core.errors import BadInput
from golem.store import enclosures, event_log, inbox, tables
from golem.store.access_kept import AccessKept
from golem.store.database import Database, StoreUnavailable, sqlite_url
from golem.store.schema import bring_up_to_date, check_known, format_of, migrate

_ROWS_AT_ONCE: Final = 2_000


def back_up(database: Database, target: Path, enclosed: Database | None = None) -> None:
    """One consistent moment, taken while Golems go on. The file appears whole or not at all."""
    try:
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".backup-") as scratch:
            partial = Path(scratch) / "golem.db"
            partial.touch(mode=0o600)  # it holds each Golem's secret
            with database.read() as source:
                _copy_sqlite(source, partial) if database.is_sqlite else _copy_postgres(source, partial)
            if enclosed:
                with enclosed.read() as source:
                    _copy_sqlite(source, Path(scratch) / "enclosed.db")
                enclosures.enclose(partial, Path(scratch) / "enclosed.db")
            with partial.open("rb") as written:
                os.fsync(written.fileno())
            partial.replace(target)
    except OSError as failure:
        raise BadInput(f"Cannot write {target}: {failure.strerror}.") from None


@contextmanager
def opened(backup: Path) -> Iterator[Database]:
    """A checked copy of a backup, in today's format. The file itself is only read."""
    with tempfile.TemporaryDirectory(prefix="golem-restore-") as scratch:
        try:
            copy = shutil.copyfile(backup, Path(scratch) / "golem.db")
        except OSError as failure:
            raise BadInput(f"Cannot read {backup}: {failure.strerror or failure}.") from None
        with closing(Database(sqlite_url(copy))) as database:
            try:
                with database.read() as connection:
                    intact = connection.exec_driver_sql("PRAGMA integrity_check(1)").scalar() == "ok"
                    stored = format_of(connection)
            except StoreUnavailable:
                intact, stored = False, None
            if not intact or stored is None:
                raise BadInput(f"{backup.name} is not a Golem backup, or is damaged. Nothing was changed.")
            check_known(stored, backup.name)
            bring_up_to_date(database)
            yield database


def replace_contents(database: Database, backup: Database) -> list[str]:
    """In one transaction. Returns the lineages that were killed after the backup, and so are killed again."""
    golems, lineages = tables.golems, tables.lineages
    with backup.read() as source, database.write() as target:
        endings, access = inbox.endings(target), AccessKept.read(target)
        heads = event_log.reached(target)
        paid = [dict(row) for row in target.execute(select(tables.model_calls)).mappings()]
        highest = target.execute(select(func.max(golems.c.version))).scalar() or 0
        for table in tables.METADATA.sorted_tables:
            target.execute(delete(table))
        _copy_rows(source, target, tables.METADATA)
        access.put_back(target)
        event_log.note_restore(database, target, heads)
        if paid:  # going back refunds nothing, so the daily cap must not forget it
            columns = [column.name for column in tables.model_calls.c if not column.primary_key]
            target.execute(database.upsert(tables.model_calls, *columns), paid)
        # No version is used twice, so an attempt that began before the restore cannot commit after it.
        target.execute(update(golems).values(version=golems.c.version + highest + 1))
        if not database.is_sqlite:
            for table in tables.METADATA.sorted_tables:
                if table.autoincrement_column is not None:
                    sequence = func.pg_get_serial_sequence(table.name, "id")
                    target.execute(select(func.setval(sequence, func.coalesce(func.max(table.c.id), 1))))
        alive = select(lineages.c.name).where(~lineages.c.killed, ~lineages.c.ended)
        revived = sorted(endings.keys() & set(target.execute(alive).scalars()))
        for name in revived:  # in the owner's own words: a plain kill would sell positions that were to be kept
            inbox.post(target, name, endings[name])
    return revived


def _copy_sqlite(source: Connection, target: Path) -> None:
    source.exec_driver_sql("ROLLBACK")  # VACUUM takes its own snapshot, and refuses to run inside one
    source.exec_driver_sql("VACUUM INTO ?", (str(target),))


def _copy_postgres(source: Connection, target: Path) -> None:
    source.execute(text("SET LOCAL idle_in_transaction_session_timeout = 0"))
    with closing(Database(sqlite_url(target))) as copy, copy.write() as connection:
        # In the format that the source has, which before a migration is not today's.
        migrate(connection, format_of(source) or "head")
        layout = MetaData()
        layout.reflect(connection, only=lambda name, _: name != "alembic_version")
        _copy_rows(source, connection, layout)


def _copy_rows(source: Connection, target: Connection, layout: MetaData) -> None:
    for table in layout.sorted_tables:
        rows = source.execute(select(table).execution_options(yield_per=_ROWS_AT_ONCE)).mappings()
        for batch in rows.partitions():
            target.execute(insert(table), [dict(row) for row in batch])
