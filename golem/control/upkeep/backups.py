"""Backing a home up, by hand and on a schedule, and restoring it."""

import asyncio
import logging
import time
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Final

from filelock import FileLock, Timeout
from sqlalchemy import select

from golem.control import tokens
from golem.control.home import backup_path, connect_database, folder, open_database
from golem.control.settings import Settings
from golem.control.stack import api_home
from golem.control.stack.processes import find_worker
from golem.control.upkeep.irreversible import Spared, carry_over
from golem.core.calendar import HOUR_S
from golem.core.errors import BadInput, GolemError
from golem.store import backups, enclosures, tables
from golem.store.database import Database, StoreDamaged, StoreUnavailable, sqlite_url

log = logging.getLogger("golem.backups")
SCHEDULED_KEPT: Final = 8
LOOK_EVERY_S: Final = 60


@dataclass(frozen=True, slots=True)
class Restored:
    previous: Path  # what the home held before
    killed_again: list[str]
    shut_out: int = 0  # tokens and chat bindings that the backup held, and the home does not
    styx: bool = False  # whether the home's own Styx was put back
    on_chain: Spared = field(default_factory=Spared)

    @property
    def chain_notes(self) -> list[str]:
        """A sentence for each lineage on a chain that did not simply go back."""
        kept = "{0} has used its key since that backup. A chain cannot go back, so {0} stays as it is now."
        paused = (
            "{0} is on a chain, and this home cannot tell what it has done there since that backup, so it pauses. "
            "Check it with golem audit {0}; then golem resume {0}, or end it with golem recover {0}."
        )
        return [*map(kept.format, self.on_chain.kept), *map(paused.format, self.on_chain.paused)]


def back_up(settings: Settings, target: Path | None = None) -> Path:
    if target and target.exists():
        raise BadInput(f"{target} exists. Give a new file's name.")
    target = target or backup_path(settings, "manual")
    _back_up_with_styx(settings, open_database(settings), target)
    return target


def restore(settings: Settings, backup: Path) -> Restored:
    if find_worker(settings.home):
        raise BadInput("A worker is running. Stop it with golem down, and then restore.")
    if api_home.BOARD.url(settings):
        raise BadInput("The server is running. Stop it with golem down, and then restore.")
    with backups.opened(backup) as source:
        previous = backup_path(settings, "before-restore")
        try:
            with closing(open_database(settings)) as current:
                backups.back_up(current, previous)
        except StoreDamaged:
            previous = _set_aside(connect_database(settings), backup_path(settings, "damaged"))
        with closing(open_database(settings)) as database:
            on_chain = carry_over(database, source)
            killed_again = backups.replace_contents(database, source)
            tokens.readmit_local_owner(settings, database)
            shut_out = len(_admitted(source) - _admitted(database))
        return Restored(previous, killed_again, shut_out, _restore_styx(settings, source), on_chain)


def back_up_if_due(settings: Settings, database: Database) -> Path | None:
    """Of the workers that share a home, one does it. They start together, and would each fill a place of the eight."""
    with suppress(Timeout), FileLock(folder(settings, "run") / "backup.lock", timeout=0):
        return _back_up_on_schedule(settings, database)
    return None


def _back_up_on_schedule(settings: Settings, database: Database) -> Path | None:
    """The newest file's age is the schedule, so restarts neither skip a backup nor repeat one."""
    earlier = sorted(folder(settings, "backups").glob("scheduled-*.db"))
    if earlier and time.time() - earlier[-1].stat().st_mtime < settings.backup_hours * HOUR_S:
        return None
    _back_up_with_styx(settings, database, target := backup_path(settings, "scheduled"))
    for old in earlier[: 1 - SCHEDULED_KEPT]:
        old.unlink(missing_ok=True)
    return target


async def keep_backing_up(settings: Settings, database: Database) -> None:
    while True:
        await asyncio.sleep(min(LOOK_EVERY_S, settings.backup_hours * HOUR_S))
        try:
            if made := await asyncio.to_thread(back_up_if_due, settings, database):
                log.info("Backed up to %s", made)
        except (GolemError, OSError) as failure:
            log.warning("Could not back up: %s", failure)


def _styx_file(settings: Settings) -> Path:
    return settings.home / "styx" / "styx.db"


def _back_up_with_styx(settings: Settings, database: Database, target: Path) -> None:
    if _styx_file(settings).exists():
        try:
            with closing(Database(sqlite_url(_styx_file(settings)))) as styx:
                return backups.back_up(database, target, styx)
        except StoreUnavailable as failure:  # if it is the Golems' database that fails, it fails again below
            log.warning("Backing up without Styx: %s", failure)
    return backups.back_up(database, target)


def _restore_styx(settings: Settings, backup: Database) -> bool:
    """Only where there is none: other homes may have written to it since, and its owners been revoked."""
    if _styx_file(settings).exists() or not enclosures.has_one(backup):
        return False
    folder(settings, "styx")
    try:
        enclosures.take_out(backup, _styx_file(settings))
    except OSError as failure:
        raise BadInput(f"The Golems are restored, but {_styx_file(settings)} is not: {failure.strerror}.") from None
    return True


def _admitted(database: Database) -> set[tuple[str, ...]]:
    queries = (select(tables.tokens.c.sha256), select(tables.bindings.c.platform, tables.bindings.c.user_id))
    with database.read() as connection:
        return {tuple(row) for query in queries for row in connection.execute(query)}


def _set_aside(damaged: Database, target: Path) -> Path:
    for suffix in ("", "-wal", "-shm"):
        if (part := Path(f"{damaged.url.database}{suffix}")).exists():
            part.replace(f"{target}{suffix}")
    return target
