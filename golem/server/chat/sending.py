"""Draining one channel's outbox: at least once, and in order for each recipient."""

import asyncio
import logging
import secrets
from dataclasses import replace
from typing import Final

from golem.control.chat.channels import WEBHOOK
from golem.core.calendar import DAY_S, duration_text
from golem.server.chat.calling import Carrier, Failed, Rejected, Throttled
from golem.server.site import Site
from golem.store import bindings, chat_marks, deliveries
from golem.store.deliveries import REPLY, Delivery, Message

log = logging.getLogger(__name__)
LEASE_S: Final = 30
LONGEST_BACKOFF_S: Final = 300
GIVE_UP_S: Final = 7 * DAY_S
REPLY_LIFE_S: Final = 600
LATE_S: Final = 300
RECIPIENTS_AT_ONCE: Final = 20
MESSAGES_AT_ONCE: Final = 30


def backoff_s(failures: int) -> float:
    return float(min(2 ** min(failures - 1, 10), LONGEST_BACKOFF_S))


class Sender:
    """Of the servers on one database, only the one that holds a channel's lease uses it."""

    def __init__(self, site: Site, channel: str, carrier: Carrier) -> None:
        self.channel, self.carrier = channel, carrier
        self._database, self._clock, self._me = site.database, site.clock, secrets.token_hex(8)
        self._leased_until = 0.0

    @property
    def holds_lease(self) -> bool:
        return self._clock() < self._leased_until

    def lease(self) -> None:
        """Take it or renew it, if that is due."""
        now, database = self._clock(), self._database
        if self._leased_until - now > 2 * LEASE_S / 3:
            return
        with database.read() as connection:
            seen = chat_marks.channel(connection, self.channel)
        if seen.holder != self._me and seen.leased_until > now:
            return
        with database.write() as connection, chat_marks.amend_channel(database, connection, self.channel) as state:
            if state.holder != self._me:
                if state.leased_until > now:
                    return
                deliveries.hasten(connection, self.channel)  # a restart is how a wrong setting is put right
            state.holder, state.leased_until = self._me, now + LEASE_S
        self._leased_until = now + LEASE_S

    def release(self) -> None:
        database, self._leased_until = self._database, 0.0
        with database.write() as connection, chat_marks.amend_channel(database, connection, self.channel) as state:
            if state.holder == self._me:
                state.holder, state.leased_until = "", 0.0

    def note(self, job: str, trouble: str | None) -> None:
        """For golem chat list."""
        database = self._database
        with database.read() as connection:
            if chat_marks.channel(connection, self.channel).troubles.get(job) == trouble:
                return
        with database.write() as connection, chat_marks.amend_channel(database, connection, self.channel) as state:
            self._set(state.troubles, job, trouble)

    async def send_due(self) -> bool:
        """One send to each recipient that has something due. Returns whether there was any."""
        tried = False
        for recipient in await asyncio.to_thread(self._due):
            if not (self.holds_lease and (batch := await asyncio.to_thread(self._batch, recipient))):
                continue
            tried, failure = True, None
            try:
                await self.carrier.send(recipient, [self._as_sent(each) for each in batch], batch[0].posted_at)
            except Failed as caught:
                failure = caught
            await asyncio.to_thread(self._settle, recipient, batch, failure)
            if isinstance(failure, Throttled):
                break
        return tried

    def _due(self) -> list[str]:
        now = self._clock()
        with self._database.read() as connection:
            due = deliveries.due(connection, self.channel, now)
            if not due or chat_marks.channel(connection, self.channel).quiet_until > now:
                return []
            bound = {each.user_id for each in bindings.every(connection)}
        return sorted(due, key=lambda recipient: recipient not in bound)[:RECIPIENTS_AT_ONCE]

    def _batch(self, recipient: str) -> list[Delivery]:
        with self._database.read() as connection:
            waiting = deliveries.queue(connection, self.channel, recipient, MESSAGES_AT_ONCE)
        batch: list[Delivery] = []
        room = self.carrier.room
        for each in waiting:
            room -= len(self._as_sent(each).text) + 2
            # A retry is the same message again, so that Discord knows it for a repeat.
            if batch and (room < 0 or bool(each.tries) != bool(batch[0].tries)):
                break
            batch.append(each)
        return batch

    def _as_sent(self, delivery: Delivery) -> Message:
        message, late_s = delivery.message, self._clock() - delivery.posted_at
        if late_s < LATE_S or self.channel == WEBHOOK:
            return message
        return replace(message, text=f"({duration_text(late_s)} ago) {message.text}")

    def _settle(self, recipient: str, batch: list[Delivery], failure: Failed | None) -> None:
        database, now, tries = self._database, self._clock(), batch[0].tries + 1
        with database.write() as connection, chat_marks.amend_channel(database, connection, self.channel) as state:
            if failure is None:
                state.last_sent_at, done = now, batch
            elif isinstance(failure, Rejected):
                done = batch
            else:
                done = [each for each in batch if now - each.posted_at > _life_s(each)]
            deliveries.remove(connection, done)
            if isinstance(failure, Throttled):
                state.quiet_until = now + failure.delay_s
            elif failure and not isinstance(failure, Rejected):
                deliveries.postpone(connection, batch, now + backoff_s(tries), tries)
            if self.channel == WEBHOOK or bindings.find(connection, self.channel, recipient):
                state.dropped += len(done) if failure else 0
                whose = f"User {recipient}: " if recipient else ""
                self._set(state.troubles, recipient, f"{whose}{failure}" if failure else None)

    def _set(self, troubles: dict[str, str], about: str, trouble: str | None) -> None:
        if trouble is None:
            troubles.pop(about, None)
        elif troubles.get(about) != trouble:
            log.warning("%s", trouble, extra={"channel": self.channel})
            troubles[about] = trouble


def _life_s(delivery: Delivery) -> int:
    return REPLY_LIFE_S if delivery.message.rule == REPLY else GIVE_UP_S
