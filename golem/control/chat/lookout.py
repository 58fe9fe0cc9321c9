"""Watching the Golems from outside their ticks, and filling the outbox with the alerts that are due."""

import logging
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Final

from sqlalchemy import Connection, select

from golem.control import inspection
from golem.control.births.plan_words import money_words
from golem.control.chat import conditions, news, reports, rules
from golem.control.chat.binding import PACE
from golem.control.chat.channels import WEBHOOK, Channels, Hook
from golem.control.chat.news import Mark
from golem.control.chat.pacing import Pace
from golem.control.chat.rules import Alert
from golem.core.calendar import DAY_S
from golem.core.events.event import CATALOGUE
from golem.core.state import golem_id_of
from golem.store import bindings, bookmarks, chat_marks, deliveries, lineages, links, tables
from golem.store.codec import decode
from golem.store.database import Database
from golem.store.deliveries import Message
from golem.store.lineages import Lineage, StoredGolem

log = logging.getLogger(__name__)
SETTLING_S: Final = 30
LOOK_AGAIN_S: Final = 10  # at a Golem that has committed nothing
JUST_BORN_S: Final = 60  # golem run may found its lineage before the server is up
EVENTS_AT_ONCE: Final = 5_000
CURSOR_SLACK: Final = 500  # events with no alert among them, that are not worth a write
_MARK: Final = "chat.lookout"
_WATCH: Final = "chat.watch"
_UNREADABLE: Final = "unreadable"
_HEADS: Final = select(*tables.lineages.c["name", "ended", "newest_id"], tables.golems.c.version).join(
    tables.golems, tables.golems.c.id == tables.lineages.c.newest_id
)


@dataclass(slots=True)
class Watch:
    """Its row is also the lock that lets one lookout write at a time."""

    since: float | None = None  # when there came to be anybody to tell


@dataclass(frozen=True, slots=True)
class Recipient:
    channel: str
    id: str
    muted: tuple[str, ...]
    opted_in: tuple[str, ...]
    since: float

    @property
    def key(self) -> str:
        return f"{self.channel}:{self.id}"


class Lookout:
    """It reads outside any lock, and writes only if its bookmark has not moved, so several may run at once."""

    def __init__(self, database: Database, channels: Channels, now: float) -> None:
        self._database, self._channels, self._started_at = database, channels, now
        self._seen: dict[str, tuple[tuple[object, ...], float]] = {}

    def mind_the_audience(self, now: float) -> float | None:
        """Returns since when there has been anybody to tell."""
        with self._database.read() as connection:
            recipients = self._recipients(connection)
            since = (bookmarks.find(connection, _WATCH, "", Watch) or Watch()).since
        if bool(recipients) == (since is not None):
            return since
        return self._begin_or_end(min((each.since or now for each in recipients), default=None))

    def scan(self, now: float, closing: bool = False) -> None:
        """As the server closes, no digest waits for its turn."""
        if (since := self.mind_the_audience(now)) is None:
            return
        with self._database.read() as connection:
            heads = connection.execute(_HEADS).all()
        for head in heads:
            seen, seen_at = self._seen.get(head.name, ((), 0.0))
            if seen == tuple(head) and (head.ended or now < seen_at + LOOK_AGAIN_S):
                continue
            try:
                while not self._look_at(head.name, since, now):
                    pass
            except ValueError as failure:  # one damaged record must not silence the other lineages
                log.error("No alerts for %s: a stored record cannot be read: %s", head.name, failure)
                self._tell_unreadable(head.name, head.newest_id, now)
            self._seen[head.name] = tuple(head), now
        self._send_digests(now, closing)

    def _recipients(self, connection: Connection, locked: bool = False) -> list[Recipient]:
        """The lock orders a post against an unbinding, so that nothing is queued for one who has left."""
        usable = self._channels.usable
        found = [
            Recipient(each.platform, each.user_id, each.muted, each.opted_in, each.bound_at)
            for each in bindings.every(connection, locked)
            if each.platform in usable
        ]
        hook = usable.get(WEBHOOK)
        return [*found, Recipient(WEBHOOK, "", (), hook.opted_in, 0.0)] if isinstance(hook, Hook) else found

    def _begin_or_end(self, since: float | None) -> float | None:
        """With nobody to tell, the bookmarks go, and whoever comes next starts from the present."""
        database = self._database
        with database.write() as connection, bookmarks.amend(database, connection, _WATCH, "", Watch) as watch:
            if since is None:
                bookmarks.forget(connection, _MARK)
            watch.since = None if since is None else watch.since or since
        self._seen.clear()
        return watch.since

    def _look_at(self, name: str, since: float, now: float) -> bool:
        """Returns whether it has caught up."""
        database = self._database
        with database.read() as connection:
            lineage, newest_id = inspection.locate(connection, name)
            golem = lineages.golem(connection, newest_id)
            stored = bookmarks.find(connection, _MARK, name, Mark)
            mark = deepcopy(stored) or _first_mark(lineage, golem, since, now)
            mark.raised = [key for key in mark.raised if key != _UNREADABLE]
            weighed = _read_events(connection, mark, name, golem, now)
            alerts = [*_greeting(mark, lineage, golem), *filter(None, weighed)]
            lost = lineage.charter.joins_clade and links.find(connection, name).failures > 0
        caught_up = (mark.generation, mark.after) == (golem.state.identity.generation, golem.state.seq)
        if caught_up:
            settled = now >= self._started_at + SETTLING_S
            alerts += conditions.alerts_of(mark, conditions.Sight(lineage, golem, lost, now, settled))
            if mark.day < now // DAY_S and not lineage.ended:
                mark.day = int(now // DAY_S)
                alerts.append(Alert("daily", newest_id, reports.summary(database, name), routine=True))
        idle = stored and replace(stored, after=mark.after) == mark and abs(mark.after - stored.after) < CURSOR_SLACK
        if alerts or weighed or not idle:  # an event that was passed over must not be weighed again later
            return self._commit(name, lineage.charter.market.is_replay, stored, mark, alerts, now) and caught_up
        return caught_up

    def _tell_unreadable(self, name: str, golem_id: str, now: float) -> None:
        """Its worker cannot read it either, and no other alert would come."""
        with suppress(ValueError):  # the bookmark may be what is damaged, and the log has that
            with self._database.read() as connection:
                stored = bookmarks.find(connection, _MARK, name, Mark)
            if stored and _UNREADABLE not in stored.raised:
                words = "Its stored records cannot be read, so its stops may not be watched. Run golem doctor."
                mark = replace(stored, raised=[*stored.raised, _UNREADABLE])
                self._commit(name, False, stored, mark, [Alert("fault", golem_id, words)], now)

    def _commit(
        self, name: str, is_replay: bool, stored: Mark | None, mark: Mark, alerts: list[Alert], now: float
    ) -> bool:
        database = self._database
        with database.write() as connection, bookmarks.amend(database, connection, _WATCH, "", Watch):
            if bookmarks.find(connection, _MARK, name, Mark) != stored:
                return False
            bookmarks.keep(database, connection, _MARK, name, mark)
            for recipient in self._recipients(connection, locked=True):
                if wanted := [
                    each for each in alerts if rules.is_wanted(each.rule, recipient.muted, recipient.opted_in)
                ]:
                    with bookmarks.amend(database, connection, PACE, recipient.key, Pace) as pace:
                        messages = pace.admit(name, is_replay, wanted, now)
                    self._post(connection, recipient, messages, now)
        return True

    def _send_digests(self, now: float, at_once: bool) -> None:
        database = self._database
        with database.read() as connection:
            paces = {each: bookmarks.find(connection, PACE, each.key, Pace) for each in self._recipients(connection)}
        for recipient in [each for each, pace in paces.items() if pace and pace.has_digest(now, at_once)]:
            with database.write() as connection, bookmarks.amend(database, connection, _WATCH, "", Watch):
                if recipient not in self._recipients(connection, locked=True):
                    continue
                with bookmarks.amend(database, connection, PACE, recipient.key, Pace) as pace:
                    messages = pace.digests(now, at_once)
                self._post(connection, recipient, messages, now)

    def _post(self, connection: Connection, recipient: Recipient, messages: list[Message], now: float) -> None:
        with chat_marks.amend_channel(self._database, connection, recipient.channel) as channel:
            channel.dropped += deliveries.post(connection, recipient.channel, recipient.id, messages, now)


def _first_mark(lineage: Lineage, golem: StoredGolem, since: float, now: float) -> Mark:
    """What happened before anybody listened is history, and is not told."""
    state, mark = golem.state, Mark(day=int(now // DAY_S))
    if lineage.founded_at < since - (0 if lineage.ended and golem.committed_at < since else JUST_BORN_S):
        mark.generation, mark.after, mark.greeted = state.identity.generation, state.seq, _has_ticked(golem)
    return mark


def _has_ticked(golem: StoredGolem) -> bool:
    return bool(golem.state.heartbeat.tick or golem.state.identity.generation)


def _greeting(mark: Mark, lineage: Lineage, golem: StoredGolem) -> list[Alert]:
    if mark.greeted or not _has_ticked(golem):
        return []
    mark.greeted, charter = True, lineage.charter
    money = money_words(charter) if charter.chain else charter.network
    words = f"Its first tick is done. It trades {charter.strategy.name} on {charter.market.label} ({money})."
    return [Alert("first_tick", golem_id_of(lineage.name, 0), words, routine=True)]


def _read_events(connection: Connection, mark: Mark, name: str, newest: StoredGolem, now: float) -> list[Alert | None]:
    """An alert or None for each event weighed in one stretch. The mark moves to its end, or on to the successor."""
    generation = newest.state.identity.generation
    if mark.generation > generation:  # a restore has taken the lineage back
        mark.generation, mark.after = generation, newest.state.seq
    golem_id = golem_id_of(name, mark.generation)
    last = (newest if mark.generation == generation else lineages.golem(connection, golem_id)).state.seq
    until, events = min(last, mark.after + EVENTS_AT_ONCE), tables.events.c
    stretch = select(tables.events).where(
        events.golem_id == golem_id, events.sequence.between(mark.after + 1, until), events.type.in_(news.TYPES)
    )
    rows = connection.execute(stretch.order_by(events.sequence)).all()
    alerts: list[Alert | None] = []
    for row in rows:
        try:
            alerts.append(news.alert_of(mark, golem_id, decode(CATALOGUE[row.type], row.payload), now))
        except ValueError:  # left to rise, it would hold back every later alert
            alerts.append(Alert("fault", golem_id, f"Its event {row.sequence} ({row.type}) cannot be read."))
    mark.after = until
    if until == last and mark.generation < generation:
        mark.generation, mark.after = mark.generation + 1, 0
        mark.raised = [key for key in mark.raised if not key.startswith("life")]  # a successor has its own credit
    return alerts
