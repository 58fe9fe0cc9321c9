"""Pinging an outside monitor while all is well. A dead machine cannot send an alarm, so silence is the alarm."""

import asyncio
import logging
from typing import Final

import httpx

from golem.control import inspection
from golem.control.cluster import Cluster
from golem.control.stack.vigil import silence_s
from golem.core.errors import GolemError
from golem.store.database import Database

log = logging.getLogger("golem.monitor")
PING_TIMEOUT_S: Final = 10


async def keep_pinging(url: str, every_s: float, database: Database, cluster: Cluster) -> None:
    """The URL is often its own password, so neither it nor an error that might quote it is logged."""
    logging.getLogger("httpx").setLevel(logging.WARNING)
    async with httpx.AsyncClient(timeout=PING_TIMEOUT_S) as client:
        while True:
            if ailment := await _ailment(database, cluster):
                log.warning("Not pinging the monitor: %s", ailment)
            else:
                try:
                    async with client.stream("GET", url) as reply:
                        if reply.is_error:
                            log.warning("The monitor answered %d", reply.status_code)
                except (httpx.HTTPError, httpx.InvalidURL) as failure:
                    log.warning("Could not ping the monitor: %s", type(failure).__name__)
            await asyncio.sleep(every_s)


async def _ailment(database: Database, cluster: Cluster) -> str | None:
    try:
        await cluster.pollers()
        living = await asyncio.to_thread(inspection.statuses, database, living_only=True)
    except GolemError as failure:
        return str(failure)
    except ValueError as failure:  # left to rise, it would stop the worker, and with it every other Golem
        return f"A stored record cannot be read: {failure}"
    return next((f"{status.golem.head.golem_id} has gone silent." for status in living if silence_s(status)), None)
