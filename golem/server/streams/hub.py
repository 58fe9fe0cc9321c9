"""Who is subscribed to which Golem. Each watched Golem has one reader, and with no subscribers nothing runs."""

import asyncio
import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Final

from starlette.requests import HTTPConnection

from golem.control.tokens import Role
from golem.server.replies import Code, Refusal
from golem.server.site import Site
from golem.server.streams.places import Place
from golem.server.streams.rounds import Owed, look
from golem.server.streams.subscriber import Ending, Subscriber
from golem.store.database import StoreUnavailable

log = logging.getLogger(__name__)
LOOK_EVERY_S: Final = 0.2  # as often as a replay commits
GATHER_S: Final = 0.02  # a newcomer hurries the next look, but a crowd of them shares it
CLOSING_LOOK_S: Final = 0.1
# Each kind of caller has its own seats, so that no kind can crowd out another.
SEATS: Final = {None: 200, Role.READ: 250, Role.OWNER: 250, Role.OPERATOR: 50}
SEATS_AN_ADDRESS: Final = 20  # of the anonymous


class Hub:
    def __init__(self, site: Site) -> None:
        self.site = site
        self.subscribers: set[Subscriber] = set()
        self.readers: dict[str, asyncio.Event] = {}  # by Golem; setting one hurries it
        self._tasks: set[asyncio.Task[None]] = set()
        self._lookout: asyncio.Task[None] | None = None

    @contextmanager
    def seated(self, subscriber: Subscriber) -> Iterator[None]:
        self._check_room(subscriber)
        self.subscribers.add(subscriber)
        self._hurry(subscriber.place.golem_id)
        if self._lookout is None or self._lookout.done():
            self._lookout = asyncio.create_task(self._await_closing())
        try:
            yield
        finally:
            self.subscribers.remove(subscriber)

    def close(self) -> None:
        for task in filter(None, (*self._tasks, self._lookout)):
            task.cancel()

    def _check_room(self, newcomer: Subscriber) -> None:
        role = _role(newcomer)
        alike = [each for each in self.subscribers if _role(each) is role]
        if len(alike) >= SEATS[role]:
            who = f"with {role} tokens" if role else "without a token"
            raise Refusal(Code.RATE_LIMITED, f"{SEATS[role]} streams are open {who}, which is the most. Try later.")
        if role is None and self.site.rationed and sum(e.host == newcomer.host for e in alike) >= SEATS_AN_ADDRESS:
            raise Refusal(Code.RATE_LIMITED, f"Your address has {SEATS_AN_ADDRESS} streams open. Close one first.")

    def _hurry(self, golem_id: str) -> None:
        if golem_id not in self.readers:
            self.readers[golem_id] = asyncio.Event()
            self._tasks.add(task := asyncio.create_task(self._read(golem_id)))
            task.add_done_callback(self._tasks.discard)
        self.readers[golem_id].set()

    def _watching(self, golem_id: str) -> list[Subscriber]:
        return [each for each in self.subscribers if each.place.golem_id == golem_id and not each.ending]

    async def _read(self, golem_id: str) -> None:
        hurried, was_down = self.readers[golem_id], False
        try:
            while watching := self._watching(golem_id):
                hurried.clear()
                try:
                    outcomes = await asyncio.to_thread(look, self.site, golem_id, watching)
                except StoreUnavailable as failure:  # nothing was given out, so the next look loses nothing
                    if not was_down:
                        log.warning("Streams are waiting: %s", failure, extra={"golem_id": golem_id})
                    was_down = True
                else:
                    was_down = False
                    for subscriber, outcome in zip(watching, outcomes, strict=True):
                        self._hand(subscriber, outcome)
                await asyncio.sleep(GATHER_S)
                with suppress(TimeoutError):
                    await asyncio.wait_for(hurried.wait(), LOOK_EVERY_S - GATHER_S)
        except Exception:  # or its subscribers would wait for ever
            log.exception("A stream's reader failed", extra={"golem_id": golem_id})
            for subscriber in self._watching(golem_id):
                subscriber.end(Ending.FAILURE)
        finally:
            del self.readers[golem_id]

    def _hand(self, subscriber: Subscriber, outcome: Owed | Ending) -> None:
        if isinstance(outcome, Ending):
            subscriber.end(outcome)
            return
        if not subscriber.token and subscriber.has_unsent and subscriber.privacy != outcome.privacy:
            subscriber.end(Ending.PRIVACY)  # what waits for it was projected under the old settings
            return
        subscriber.served, subscriber.privacy = outcome.served, outcome.privacy
        if outcome.parcel.writes:
            subscriber.told_at = self.site.clock()
            subscriber.give(outcome.parcel)
        # Not before it has caught up, or one replay would queue behind another and count as slowness.
        if outcome.successor_id and subscriber.place.follows and not subscriber.has_unsent:
            subscriber.place, subscriber.served = Place(outcome.successor_id, follows=True, after=0), None
            self._hurry(outcome.successor_id)

    async def _await_closing(self) -> None:
        """Apart from the readers, which a slow database can hold up."""
        while self.subscribers:
            if self.site.closing.is_set():
                for subscriber in self.subscribers:
                    subscriber.end(Ending.SHUTDOWN)
            await asyncio.sleep(CLOSING_LOOK_S)


def hub_of(connection: HTTPConnection) -> Hub:
    hub: Hub = connection.app.state.hub
    return hub


def host_of(connection: HTTPConnection) -> str:
    return connection.client.host if connection.client else ""


def _role(subscriber: Subscriber) -> Role | None:
    return subscriber.token.role if subscriber.token else None
