"""What the public routes know of each lineage, kept so that no caller can make the server do much."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import count
from typing import Annotated, Final

from fastapi import Depends
from sqlalchemy import Connection, select

from golem.control.inspection import DAMAGE
from golem.control.privacy import privacy_of, pseudonym_of
from golem.control.views.curves import Course, Point
from golem.core.errors import GolemError
from golem.core.privacy import Privacy
from golem.core.reputation.standing import Reputation
from golem.core.snapshot.outline import Mode, mode_of
from golem.core.state import GolemState
from golem.server.public.figures import Period, Results, TradeTally, change_over, results_of, tallied
from golem.server.public.finding import discreetly
from golem.server.replies import Code, Refusal
from golem.server.site import AtSite, Site
from golem.store import lineages, reputation, tables
from golem.store.database import Database, StoreUnavailable
from golem.store.lineages import Lineage

log = logging.getLogger(__name__)
REFRESHED_A_LIST: Final = 20  # lineages that have only ticked since; the longest unread go first
CALLERS_AT_ONCE: Final = 8  # of the server's 40 threads, so that an owner's kill always finds one


@dataclass(frozen=True, slots=True)
class Dossier:
    """It has no tags, so it can never be served itself."""

    lineage: Lineage
    state: GolemState
    privacy: Privacy
    pseudonym: str | None
    reputation: Reputation
    now: Point
    change_24h: float
    results: dict[Period, Results]
    trades: TradeTally
    stamp: tuple[object, ...] = ()
    turn: int = 0

    @property
    def mode(self) -> Mode:
        return mode_of(self.lineage.charter)

    @property
    def address(self) -> str | None:
        """A chain's own would give away every trade and balance, and the owner's account, so this only names it."""
        charter, wallet = self.lineage.charter, self.state.estate.wallet
        return f"{charter.network}:{charter.name}" if wallet and charter.chain else wallet


class Census:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._kept: dict[tuple[str, float], Dossier] = {}
        self._turns = count(1)
        self._callers, self._working = threading.BoundedSemaphore(CALLERS_AT_ONCE), threading.Lock()

    @contextmanager
    def turn(self) -> Iterator[None]:
        """Public work is done for one caller at a time, and only a few may wait."""
        if not self._callers.acquire(blocking=False):
            raise Refusal(Code.RATE_LIMITED, "The public routes are busy. Try again in a second.")
        try:
            with self._working, discreetly():
                yield
        finally:
            self._callers.release()

    def of(self, connection: Connection, lineage: Lineage) -> tuple[Dossier, Course]:
        """As of now."""
        name, state = lineage.name, lineages.golem(connection, lineage.newest_id).state
        course, before = Course(self._database, connection, lineage, state), self._kept.get((name, lineage.founded_at))
        dossier = Dossier(
            lineage=lineage,
            state=state,
            privacy=privacy_of(connection, name),
            pseudonym=pseudonym_of(connection, name),
            reputation=reputation.reputation(connection, name, state),
            now=course.now,
            change_24h=change_over(course, 1),
            results={period: results_of(course, period) for period in Period},
            trades=tallied(connection, name, before.trades if before else TradeTally()),
            turn=next(self._turns),
        )
        self._kept[name, lineage.founded_at] = replace(dossier, stamp=before.stamp if before else ())
        return dossier, course

    def every(self, connection: Connection, refreshed: int | None = REFRESHED_A_LIST) -> list[Dossier]:
        """By name. A figure may lag in a large home. A privacy setting, a birth or a death never does."""
        stamps = _stamps(connection)
        kept = self._kept = {key: each for key, each in self._kept.items() if key in stamps}
        due = [key for key, stamp in stamps.items() if key not in kept or kept[key].stamp[1:] != stamp[1:]]
        ticked = [key for key in kept.keys() - due if kept[key].stamp != stamps[key]]
        for key in (*sorted(due), *sorted(ticked, key=lambda key: kept[key].turn)[:refreshed]):
            try:
                if lineage := lineages.find(connection, key[0]):
                    kept[key] = replace(self.of(connection, lineage)[0], stamp=stamps[key])
            except StoreUnavailable:
                raise
            except (*DAMAGE, GolemError) as damage:
                kept.pop(key, None)
                log.warning("%s is left out of the public lists, since it cannot be read: %s", key[0], damage)
        return [kept[key] for key in sorted(kept)]


def _stamps(connection: Connection) -> dict[tuple[str, float], tuple[object, ...]]:
    """The version comes first."""
    founded, golems, privacy = tables.lineages, tables.golems, tables.privacy
    query = (
        select(founded.c.name, founded.c.founded_at, golems.c.version, golems.c.id, golems.c.lifecycle, privacy.c.body)
        .join(golems, golems.c.id == founded.c.newest_id)
        .outerjoin(privacy, privacy.c.lineage == founded.c.name)
    )
    return {
        (name, founded_at): (version, golem_id, lifecycle == "dead", settings)
        for name, founded_at, version, golem_id, lifecycle, settings in connection.execute(query)
    }


@lru_cache(4)
def census_at(site: Site) -> Census:
    return Census(site.database)


async def _census_of(site: AtSite) -> Census:
    return census_at(site)


Counted = Annotated[Census, Depends(_census_of)]
