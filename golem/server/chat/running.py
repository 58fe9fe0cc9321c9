"""Chat's background work. Each channel has tasks of its own, so a dead one holds up no other."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from functools import partial
from typing import Final

from fastapi import FastAPI

from golem.control.chat.channels import DISCORD, channels_of
from golem.control.chat.conversation import Conversation
from golem.control.chat.lookout import Lookout
from golem.core.errors import GolemError
from golem.server.chat.calling import Failed, Throttled
from golem.server.chat.carriers import carriers_of
from golem.server.chat.discord import Discord
from golem.server.chat.polling import Poller
from golem.server.chat.sending import Sender, backoff_s
from golem.server.chat.telegram import Telegram
from golem.server.site import Site

log = logging.getLogger(__name__)
SCAN_S: Final = 1.0
IDLE_S: Final = 0.3
PARTING_S: Final = 4
LONGEST_REST_S: Final = 30  # after a failure; a kill may be waiting to be heard


@dataclass(frozen=True, slots=True)
class Desk:
    """What Discord's endpoint works with."""

    conversation: Conversation
    discord: Discord


@asynccontextmanager
async def running(app: FastAPI) -> AsyncIterator[None]:
    site: Site = app.state.site
    channels = channels_of(site.settings)
    for name, mistake in channels.mistakes.items():
        log.error("No alerts will go by %s: %s", name, mistake)
    if not channels.usable:
        yield
        return
    carriers, conversation = carriers_of(channels, site.clock), Conversation(site.settings, site.database, site.clock)
    if isinstance(discord := carriers.get(DISCORD), Discord):
        app.state.chat_desk = Desk(conversation, discord)
    senders = [Sender(site, name, carrier) for name, carrier in carriers.items()]
    lookout, closing = Lookout(site.database, channels, site.clock()), asyncio.Event()
    with suppress(GolemError, ValueError):  # before any request can found a Golem. The scans log a failure
        await asyncio.to_thread(lookout.mind_the_audience, site.clock())

    async def scan() -> float:
        await asyncio.to_thread(lookout.scan, site.clock())
        return SCAN_S

    jobs = [scan, *(job for sender in senders for job in _jobs(site, sender, conversation))]
    watching = [asyncio.create_task(_repeat(job)) for job in jobs]
    sending = [asyncio.create_task(_repeat(partial(_send, sender, closing))) for sender in senders]
    try:
        yield
    finally:
        await _cancel(watching)
        with suppress(TimeoutError, GolemError, ValueError):  # what is left goes out at the next start
            async with asyncio.timeout(PARTING_S):
                await asyncio.to_thread(lookout.scan, site.clock(), closing=True)
                closing.set()
                await asyncio.wait(sending)
        await _cancel(sending)
        for sender in senders:
            await sender.carrier.close()
            with suppress(GolemError):  # it runs out by itself
                await asyncio.to_thread(sender.release)


_Job = Callable[[], Awaitable[float | None]]  # it returns how long to rest, or None once it is done


def _jobs(site: Site, sender: Sender, conversation: Conversation) -> list[_Job]:
    async def lease() -> float:
        await asyncio.to_thread(sender.lease)
        return SCAN_S

    if isinstance(sender.carrier, Telegram):
        return [lease, _watched(sender, partial(_listen, Poller(site, sender.carrier, conversation)))]
    return [lease, _watched(sender, sender.carrier.register)] if isinstance(sender.carrier, Discord) else [lease]


async def _listen(poller: Poller) -> float:
    return 0 if await poller.poll() else IDLE_S


def _watched(sender: Sender, job: _Job) -> _Job:
    """Run only with the lease, and with its failures on show."""

    async def run() -> float | None:
        if not sender.holds_lease:
            return IDLE_S
        try:
            rest_s = await job()
        except Failed as failure:
            await asyncio.to_thread(sender.note, "commands", f"Commands: {failure}")
            raise
        await asyncio.to_thread(sender.note, "commands", None)
        return rest_s

    return run


async def _send(sender: Sender, closing: asyncio.Event) -> float | None:
    is_last = closing.is_set()
    if is_last:
        await asyncio.to_thread(sender.lease)
    if sender.holds_lease and await sender.send_due():
        return sender.carrier.gap_s
    return None if is_last else IDLE_S


async def _repeat(job: _Job) -> None:
    failures = 0
    while True:
        try:
            rest_s, failures = await job(), 0
        except Throttled as throttled:
            rest_s = max(throttled.delay_s, IDLE_S)
        except Exception as failure:  # alerts must outlive a locked database, and even a bug
            failures += 1
            rest_s = min(backoff_s(failures), LONGEST_REST_S)
            if not isinstance(failure, Failed):  # which is logged where it is noted
                log.exception("Chat will try again in %g s", rest_s)
        if rest_s is None:
            return
        await asyncio.sleep(rest_s)


async def _cancel(tasks: list[asyncio.Task[None]]) -> None:
    for task in tasks:
        task.cancel()
    await asyncio.wait(tasks)
