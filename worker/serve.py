"""A worker's run, from connecting to stopping."""

import asyncio
import logging
import signal
import threading
from contextlib import suppress

from golem.assembly.runner import Runner
from golem.control.cluster import Cluster
from golem.control.home import open_database
from golem.control.reconciler import keep_reconciling
from golem.control.settings import Settings
from golem.core.errors import ClusterUnavailable
from worker.wiring import build_worker

log = logging.getLogger("golem.worker")
DRAIN_S = 3


async def serve(settings: Settings, address: str | None) -> None:
    stopping, draining = asyncio.Event(), threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, stopping.set)
    database = open_database(settings)
    if (cluster := await _connect(settings, address, stopping)) is None:
        return
    worker = build_worker(cluster.client, settings.task_queue, database, Runner(database, settings.cold_load), draining)
    working = asyncio.create_task(worker.run())
    reconciling = asyncio.create_task(keep_reconciling(database, cluster))
    log.info("Working on queue %s", settings.task_queue)
    await asyncio.wait([working, reconciling, asyncio.create_task(stopping.wait())], return_when="FIRST_COMPLETED")
    draining.set()
    with suppress(TimeoutError):
        await asyncio.wait_for(worker.shutdown(), DRAIN_S)


async def _connect(settings: Settings, address: str | None, stopping: asyncio.Event) -> Cluster | None:
    attempts = 0
    while not stopping.is_set():
        try:
            return await Cluster.connect(settings, address)
        except ClusterUnavailable as failure:
            attempts += 1
            if attempts % 100 == 25:
                log.warning("%s Still trying.", failure)
            await asyncio.sleep(0.2)
    return None
