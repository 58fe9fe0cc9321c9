"""What Styx does between requests: forgetting, embedding and publishing."""

import logging
import threading
from typing import Final

from sqlalchemy import delete, select

from golem.store.database import StoreUnavailable
from golem.styx import limits
from golem.styx.service import lethe, tables
from golem.styx.service.river import River
from golem.styx.service.vectors import Meanings

EVERY_S: Final = 2
FORGET_EVERY_S: Final = 600

log = logging.getLogger("golem.styx")


class Upkeep:
    def __init__(self, river: River, meanings: Meanings) -> None:
        self._river, self._meanings, self._forget_at_s = river, meanings, 0

    def run(self, stop: threading.Event) -> None:
        while not stop.is_set():
            try:
                self.once()
            except StoreUnavailable as failure:
                log.warning("%s", failure)
            except Exception:  # whatever went wrong, the next round must come
                log.exception("Styx's upkeep failed.")
            stop.wait(EVERY_S)

    def once(self) -> None:
        river, meanings = self._river, self._meanings
        if river.now_s >= self._forget_at_s:
            forget(river)
            self._forget_at_s = river.now_s + FORGET_EVERY_S
        if meanings.wanted.is_set() or any("claim" in waiting.copy for waiting in lethe.due(river)):
            meanings.load(river.now_s)
        for table in (tables.lethe_entries, tables.entries):
            while meanings.catch_up(river, table):
                pass
        while due := lethe.due(river):
            for waiting in due:
                lethe.publish(river, meanings, waiting)


def holds_entries(river: River) -> bool:
    with river.database.read() as connection:
        tried = (tables.entries, tables.lethe_entries)
        return any(connection.scalar(select(table.c.key).limit(1)) for table in tried)


def forget(river: River) -> None:
    now_s, entries, published = river.now_s, tables.entries, tables.lethe_entries
    newest = select(published.c.key).order_by(published.c.created_s.desc()).limit(limits.LETHE_ENTRIES)
    for table, is_over in (
        (entries, ~entries.c.for_good & (entries.c.created_s <= now_s - limits.KEPT_S)),
        (tables.snapshots, tables.snapshots.c.created_s <= now_s - limits.KEPT_S),
        (tables.alerts, tables.alerts.c.created_s <= now_s - limits.ALERTS_KEPT_S),
        (published, (published.c.created_s <= now_s - limits.KEPT_S) | published.c.key.not_in(newest)),
        (tables.pheromones, tables.pheromones.c.gone_s <= now_s),
        (tables.lethe_pheromones, tables.lethe_pheromones.c.gone_s <= now_s),
    ):
        with river.database.write() as connection:
            connection.execute(delete(table).where(is_over))
