"""Connections and transactions, on SQLite or PostgreSQL."""

import threading
import weakref
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cache
from pathlib import Path
from typing import Any, Final

from sqlalchemy import URL, Connection, Engine, Insert, Table, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError, DBAPIError, IntegrityError, ProgrammingError

from golem.core.errors import BadInput, GolemError

LOCK_WAIT_S: Final = 15
CONNECT_WAIT_S: Final = 5
# PostgreSQL ends a transaction left idle this long, so a frozen worker cannot hold a Golem's row for ever.
IDLE_TRANSACTION_S: Final = 4
# A reader holds no row, and may take its time over what it has read.
_BEGIN_READ: Final = (
    "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ; SET LOCAL idle_in_transaction_session_timeout = '120s'"
)


class StoreUnavailable(GolemError):
    """The database is locked, full or out of reach. The transaction may or may not have committed."""


class StoreDamaged(StoreUnavailable):
    """The SQLite file is not, or is no longer, a database."""


def sqlite_url(path: Path) -> str:
    return URL.create("sqlite", database=str(path)).render_as_string()


class Database:
    def __init__(self, url: str) -> None:
        try:
            self.url = make_url(url)
        except (ArgumentError, ValueError):
            raise BadInput("GOLEM_DATABASE_URL is not a URL like postgresql://user:password@host/golem.") from None
        backend = self.url.get_backend_name()
        if backend not in ("sqlite", "postgresql", "postgres"):
            raise BadInput(f"GOLEM_DATABASE_URL names {backend}. Golem runs on postgresql or sqlite.")
        self.is_sqlite = backend == "sqlite"
        if self.is_sqlite and self.url.database in (None, "", ":memory:"):
            raise BadInput("GOLEM_DATABASE_URL must name a file: Golem's processes cannot share memory.")
        if not self.is_sqlite and "@" in f"{self.url.host}{self.url.database}":  # errors would quote the password's end
            raise BadInput("GOLEM_DATABASE_URL has more than one @. In a password, write it as %40.")
        self.engine = _sqlite_engine(self.url) if self.is_sqlite else _postgres_engine(self.url)
        weakref.finalize(self, self.engine.dispose).atexit = False  # most commands never close theirs
        # SQLite's writers wait by sleeping and polling. Threads of one process queue here instead.
        self._turn: AbstractContextManager[object] = threading.Lock() if self.is_sqlite else nullcontext()

    @property
    def label(self) -> str:
        """Where it is, without a password."""
        return str(self.url.database) if self.is_sqlite else f"PostgreSQL database {self.url.database}"

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """A transaction that commits as the block ends."""
        with self._turn, self._connection() as connection:
            if self.is_sqlite:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection
            connection.commit()

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """One consistent view, which holds up no writer."""
        with self._connection() as connection:
            connection.exec_driver_sql("BEGIN" if self.is_sqlite else _BEGIN_READ)
            yield connection

    def upsert(self, table: Table, *updated: str) -> Insert:
        """An insert that, where the key exists, sets only the named columns."""
        return _upsert(self.is_sqlite, table, updated)

    def checkpoint(self) -> None:
        """Move SQLite's log into its main file, so that a copy of that file alone is whole."""
        if self.is_sqlite:
            with self._connection() as connection:
                connection.exec_driver_sql("PRAGMA wal_checkpoint(PASSIVE)")

    def close(self) -> None:
        self.engine.dispose()

    @contextmanager
    def _connection(self) -> Iterator[Connection]:
        try:
            with self.engine.connect() as connection:
                yield connection
        except (IntegrityError, ProgrammingError):
            raise
        except DBAPIError as failure:
            cause = f"{self.label}: {str(failure.orig).strip().splitlines()[0]}"
            if getattr(failure.orig, "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
                raise StoreDamaged(f"{cause}. golem restore goes back to a backup.") from None
            raise StoreUnavailable(cause) from None


@cache
def _upsert(is_sqlite: bool, table: Table, updated: tuple[str, ...]) -> Insert:
    from sqlalchemy.dialects import postgresql, sqlite  # slow to import, and a reader needs only its own

    insert = sqlite.insert(table) if is_sqlite else postgresql.insert(table)
    if not updated:
        return insert.on_conflict_do_nothing()
    changes = {name: insert.excluded[name] for name in updated}
    return insert.on_conflict_do_update(index_elements=list(table.primary_key), set_=changes)


def _sqlite_engine(url: URL) -> Engine:
    options = {"timeout": LOCK_WAIT_S, "isolation_level": None, "check_same_thread": False}
    # Parameters hold secrets, and errors end up in logs and in Temporal's history.
    engine = create_engine(url, connect_args=options, hide_parameters=True, pool_size=8, max_overflow=-1)

    @event.listens_for(engine, "connect")
    def _sync_every_commit(connection: Any, _: object) -> None:
        connection.execute("PRAGMA synchronous=FULL")  # an order that was sent must survive a power cut

    return engine


def _postgres_engine(url: URL) -> Engine:
    timeouts = f"-c idle_in_transaction_session_timeout={IDLE_TRANSACTION_S}s -c lock_timeout={LOCK_WAIT_S}s"
    return create_engine(
        url.set(drivername="postgresql+psycopg"),
        connect_args={"connect_timeout": CONNECT_WAIT_S, "options": timeouts},
        hide_parameters=True,
        pool_pre_ping=True,
        pool_size=5,
        max_overflow=15,
    )
