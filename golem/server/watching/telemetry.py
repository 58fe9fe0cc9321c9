"""Sending telemetry beside the server. No Golem waits for it, and no failure of it stops the server."""

import asyncio
import logging
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from typing import Final

import httpx
from fastapi import FastAPI

from golem.control.telemetry import gathering
from golem.control.telemetry.pseudonyms import pseudonyms_of
from golem.control.telemetry.sink import Sink, sink_of
from golem.core.errors import GolemError
from golem.server.site import Site

EVERY_S: Final = 60
LAST_ROUND_S: Final = 2
BATCH: Final = 100
log = logging.getLogger(__name__)


@asynccontextmanager
async def running(app: FastAPI) -> AsyncIterator[None]:
    site: Site = app.state.site
    sink = None
    with _logged():
        sink = sink_of(site.settings)
    if sink is None:
        with _logged():
            await asyncio.to_thread(gathering.forget, site.database)
        yield
        return
    logging.getLogger("httpx").setLevel(logging.WARNING)  # it would log the URL
    with _logged():  # before the first request, so that a Golem made by one counts as new
        await asyncio.to_thread(gathering.gather, site.database, pseudonyms_of(site.settings), site.clock())
    task = asyncio.create_task(_keep_reporting(site, sink))
    try:
        yield
    finally:
        task.cancel()
        await asyncio.wait([task])
        with suppress(TimeoutError):  # golem run ends within moments of a death
            await asyncio.wait_for(report(site, sink), LAST_ROUND_S)


async def report(site: Site, sink: Sink) -> None:
    """One round. What is not sent waits for the next."""
    with _logged():
        waiting = await asyncio.to_thread(gathering.gather, site.database, pseudonyms_of(site.settings), site.clock())
        if waiting:
            async with httpx.AsyncClient() as client:
                for start in range(0, len(waiting), BATCH):
                    await sink.send(client, batch := waiting[start : start + BATCH])
                    await asyncio.to_thread(gathering.mark_sent, site.database, batch)


async def _keep_reporting(site: Site, sink: Sink) -> None:
    while True:
        await asyncio.sleep(EVERY_S)
        await report(site, sink)


@contextmanager
def _logged() -> Iterator[None]:
    try:
        yield
    except GolemError as failure:
        log.warning("Telemetry is not sent: %s", failure)
    except Exception:  # logged whole. Left to rise, it would keep the server, and its kill button, from starting
        log.exception("Telemetry failed.")
