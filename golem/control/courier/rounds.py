"""The courier's rounds: drain each outbox in order, then see what has come for the living."""

import asyncio
import hashlib
import logging
import threading
import time
import uuid
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Final

from pydantic import ValidationError

from golem.control.courier import delivery
from golem.control.courier.gathering import Gatherer
from golem.control.home import folder
from golem.control.settings import Settings
from golem.control.styx_access import client_for
from golem.core import bounds
from golem.core.clade.mail import Backup, Beat, Claim, Legacy, Reach
from golem.core.errors import BadInput
from golem.store import lineages, links, outbox, privacy, quarantine
from golem.store.database import Database, StoreUnavailable
from golem.store.lineages import Lineage
from golem.store.outbox import Posted
from golem.styx import wire
from golem.styx.client import StyxClient, StyxRefused, StyxUnavailable

log = logging.getLogger("golem.courier")
EVERY_S: Final = 1
RETRY_S: Final = 5
ALERTS_EVERY_S: Final = 10
LOOK_EVERY_S: Final = 60
LOOK_GAP_S: Final = 3  # a large clade's routine looks are this far apart, so that they cost no more than a small one's
LOOKS_A_ROUND: Final = 5
LEASE_S: Final = 30
LETTERS_A_ROUND: Final = 100  # of one lineage, so that a backlog holds up no other

Clients = Callable[[str], StyxClient | None]


class Courier:
    def __init__(
        self,
        settings: Settings,
        database: Database,
        clients: Clients | None = None,
        clock: Callable[[], float] = time.time,
    ) -> None:
        self._settings, self._database, self._clock = settings, database, clock
        self._clients = clients or partial(client_for, settings, database)
        self._name, self._busy = uuid.uuid4().hex, threading.Lock()
        self._due: dict[tuple[str, str], float] = {}
        self._heard: dict[str, int] = {}  # each lineage's cursor after a look that went well
        self._looked_at: dict[str, float] = {}
        self._look_every_s = LOOK_EVERY_S
        url = settings.styx_url.get_secret_value() if settings.styx_url else ""
        self._place = hashlib.sha256(url.encode()).hexdigest()[:16] if url else ""

    def round(self) -> None:
        self.send()
        with self._database.read() as connection:
            living = [name for _, name in lineages.living(connection)]
        self._look_round(living)
        now = self._clock()
        self._heard = {name: self._heard[name] for name in living if name in self._heard}
        self._due = {key: due for key, due in self._due.items() if due > now}

    def send(self, in_time: Callable[[], bool] = lambda: True) -> None:
        with self._busy:
            with self._database.read() as connection:
                senders = outbox.senders(connection)
            for name in senders:
                if in_time() and self._clock() >= self._due.get((name, "retry"), 0):
                    self._attempt(name, partial(self._drain, in_time=in_time))

    def last_round(self, in_time: Callable[[], bool]) -> str:
        self._due = {}
        self.send(in_time)
        with self._database.read() as connection:
            left = sum(outbox.count(connection, name) for name in outbox.senders(connection))
        return f"{left:,} left in the outbox for the next start" if left else "the outbox is empty"

    def _look_round(self, living: list[str]) -> None:
        """One cursor counts all of an owner's news, so one look can show that the others would find nothing."""
        newest, looks, now = None, 0, self._clock()
        self._look_every_s = max(LOOK_EVERY_S, len(living) * LOOK_GAP_S)
        for name in sorted(living, key=lambda name: self._looked_at.get(name, 0)):
            if looks == LOOKS_A_ROUND:
                break
            if not self._is_due(name, "alerts", ALERTS_EVERY_S):
                continue
            if newest is None or self._heard.get(name) != newest or now >= self._due.get((name, "look"), 0):
                self._heard.pop(name, None)
                self._looked_at[name] = now
                self._attempt(name, self._look)
                if name in self._heard:
                    newest, looks = self._heard[name], looks + 1
        self._looked_at = {name: self._looked_at.get(name, 0) for name in living}

    def _is_due(self, name: str, task: str, every_s: float) -> bool:
        if (now := self._clock()) < self._due.get((name, task), 0):
            return False
        self._due[name, task] = now + every_s
        return True

    def _attempt(self, name: str, work: Callable[[Lineage], bool]) -> None:
        """`work` returns whether it spoke to Styx."""
        with self._database.read() as connection:
            lineage, before = lineages.find(connection, name), links.find(connection, name)
        if lineage is None or not lineage.charter.joins_clade:
            return
        if before.place != self._place:
            with links.amend(self._database, name) as (_, link):
                link.place, link.entries_after, link.alerts_after = self._place, 0, 0
        trouble = None
        try:
            if not work(lineage):
                return
        except (StyxUnavailable, StyxRefused, BadInput) as failure:
            trouble, self._due[name, "retry"] = str(failure), self._clock() + RETRY_S
            self._heard.pop(name, None)
        if (trouble and before.status != "offline") or (not trouble and before.failures):
            with links.amend(self._database, name) as (connection, link):
                was = link.status or "online"
                link.failures, link.trouble = link.failures + 1 if trouble else 0, trouble
                if (status := link.status or "online") != was and not lineage.ended:
                    quarantine.put(connection, name, link, [Reach(status)])

    def _look(self, lineage: Lineage) -> bool:
        if (client := self._clients(lineage.newest_id)) is None:
            return False
        gatherer = Gatherer(self._database, client, lineage)
        if gatherer.alerts() | self._is_due(lineage.name, "look", self._look_every_s):
            gatherer.entries()
            gatherer.peers()
        self._heard[lineage.name] = gatherer.heard
        return True

    def _drain(self, lineage: Lineage, in_time: Callable[[], bool]) -> bool:
        database, name, spoke = self._database, lineage.name, False
        self._save_bundles(name)
        try:
            for _ in range(LETTERS_A_ROUND):
                if not (in_time() and links.lease(database, name, self._name, self._clock(), self._clock() + LEASE_S)):
                    break
                with database.read() as connection:
                    first = outbox.waiting(connection, name, 1)
                    lineage = replace(lineage, charter=privacy.in_force(connection, lineage.charter))
                if first and delivery.is_withheld(first[0].letter, lineage.charter.clade):
                    with database.write() as connection:
                        outbox.remove(connection, name, first[0].number)
                    continue
                if not first or (client := self._clients(first[0].golem_id)) is None:
                    break
                if isinstance(first[0].letter, Legacy):  # it may have been posted since this round began
                    self._save_bundles(name)
                self._sign_off(name, first[0], self._deliver(client, lineage, first[0]))
                spoke = True
        finally:
            links.lease(database, name, self._name, self._clock(), 0)
        return spoke

    def _save_bundles(self, name: str) -> None:
        """Before any call, so that the file is there when Styx is not."""
        with self._database.read() as connection:
            legacies = outbox.waiting(connection, name, only=Legacy)
        for posted in legacies:
            assert isinstance(posted.letter, Legacy)
            try:
                file = bundle_path(self._settings, posted.golem_id)
                delivery.save_bundle(self._database, file, posted.golem_id, posted.letter)
            except (OSError, BadInput) as failure:
                log.warning("Could not save the death bundle of %s: %s", posted.golem_id, failure)

    def _deliver(self, client: StyxClient, lineage: Lineage, posted: Posted) -> str | None:
        """Returns why Styx will never take it, or a part of it. Such a letter must not block those behind it."""
        letter, refusal, calls = posted.letter, None, list[delivery.Call]()
        if isinstance(letter, Beat):
            if posted.golem_id == lineage.newest_id and not lineage.ended:
                calls.append(partial(Gatherer(self._database, client, lineage).sync, letter))
                self._due[lineage.name, "look"] = self._clock() + self._look_every_s  # a sync does all that one does
        elif not delivery.is_stale(letter, self._clock() - posted.posted_at):
            calls += delivery.calls_for(self._database, client, lineage, letter)
        if isinstance(letter, Legacy) and lineage.charter.clade.shares:
            calls.append(partial(client.heartbeat, wire.Heartbeat(status="dead")))
        for call in calls:
            try:
                call()
            except (StyxRefused, ValidationError) as failure:
                refusal = f"{posted.golem_id}'s {type(letter).__name__.lower()}: {failure}"[: bounds.CONTENT_CHARS]
                log.warning("Styx refused %s", refusal)
        return refusal

    def _sign_off(self, name: str, posted: Posted, refusal: str | None) -> None:
        letter, now_s = posted.letter, int(self._clock())
        with links.amend(self._database, name) as (connection, link):
            if not outbox.remove(connection, name, posted.number):
                return
            if refusal:
                link.refusal = refusal
            elif isinstance(letter, Claim):
                link.pushed += 1
            elif isinstance(letter, Backup | Legacy):
                link.uploaded_at, link.refusal = now_s, None
                if isinstance(letter, Legacy):
                    arrived = [*link.legacies.items(), (posted.golem_id, now_s)]
                    link.legacies = dict(arrived[-bounds.CLADE_IDS_KEPT :])


def bundle_path(settings: Settings, golem_id: str) -> Path:
    return folder(settings, "legacies") / f"{golem_id}.json"


async def keep_carrying(courier: Courier) -> None:
    """Whatever goes wrong here, the worker goes on: it has stops to watch."""
    logging.getLogger("httpx").setLevel(logging.WARNING)  # or the log gets a line for each look
    while True:
        try:
            with suppress(StoreUnavailable):  # the reconciler says so
                await asyncio.to_thread(courier.round)
        except Exception:
            log.exception("The courier's round failed")
            await asyncio.sleep(LOOK_EVERY_S)
        await asyncio.sleep(EVERY_S)
