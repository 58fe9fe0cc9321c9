"""Backing a home up, by hand and on a schedule, and restoring it."""

import asyncio
import logging
import time
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Final

from golem.control.home import backup_path, connect_database, folder, open_database
from golem.control.settings import Settings
from golem.control.stack.processes import find_worker
from golem.core.calendar import HOUR_S
from golem.core.errors import BadInput, GolemError
from golem.store import backups
from golem.store.database import Database, StoreDamaged

log = logging.getLogger("golem.backups")
SCHEDULED_KEPT: Final = 8
LOOK_EVERY_S: Final = 60


@dataclass(frozen=True, slots=True)
class Restored:
    previous: Path  # what the home held before
    killed_again: list[str]


def back_up(settings: Settings, target: Path | None = None) -> Path:
    if target and target.exists():
        raise BadInput(f"{target} exists. Give a new file's name.")
    target = target or backup_path(settings, "manual")
    backups.back_up(open_database(settings), target)
    return target


def restore(settings: Settings, backup: Path) -> Restored:
    if find_worker(settings.home):
        raise BadInput("A worker is running. Stop it with golem down, and then restore.")
    with backups.opened(backup) as source:
        previous = backup_path(settings, "before-restore")
        try:
            with closing(open_database(settings)) as current:
                backups.back_up(current, previous)
        except StoreDamaged:
            previous = _set_aside(connect_database(settings), backup_path(settings, "damaged"))
        with closing(open_database(settings)) as database:
            return Restored(previous, backups.replace_contents(database, source))


def back_up_if_due(settings: Settings, database: Database) -> Path | None:
    """The newest file's age is the schedule, so restarts neither skip a backup nor repeat one."""
    earlier = sorted(folder(settings, "backups").glob("scheduled-*.db"))
    if earlier and time.time() - earlier[-1].stat().st_mtime < settings.backup_hours * HOUR_S:
        return None
    backups.back_up(database, target := backup_path(settings, "scheduled"))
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


def _set_aside(damaged: Database, target: Path) -> Path:
    for suffix in ("", "-wal", "-shm"):
        if (part := Path(f"{damaged.url.database}{suffix}")).exists():
            part.replace(f"{target}{suffix}")
    return target
