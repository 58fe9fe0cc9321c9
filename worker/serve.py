"""A worker's run, from connecting to stopping."""

import asyncio
import logging
import signal
import threading
from functools import partial

from golem.assembly.runner import Runner
from golem.control.chain.access import reach_of
from golem.control.cluster import Cluster
from golem.control.courier.rounds import Courier, keep_carrying
from golem.control.home import open_database
from golem.control.settings import Settings
from golem.control.upkeep.backups import keep_backing_up
from golem.control.upkeep.monitor import keep_pinging
from golem.control.upkeep.reconciler import keep_reconciling
from golem.core.errors import BadInput, ClusterUnavailable
from golem.store.database import Database
from worker.shutdown import phases_of, shut_down
from worker.wiring import build_worker

log = logging.getLogger("golem.worker")


async def serve(settings: Settings, address: str | None) -> None:
    stopping, draining = asyncio.Event(), threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, stopping.set)
    database = open_database(settings)
    if (cluster := await _connect(settings, address, stopping)) is None:
        return
    runner = _runner(settings, database)
    worker = build_worker(cluster.client, settings.task_queue, database, runner, draining, local=address is not None)
    chores = [keep_reconciling(database, cluster)]
    if courier := Courier(settings, database) if settings.styx == "on" else None:
        chores.append(keep_carrying(courier))
    if settings.backup_hours:
        chores.append(keep_backing_up(settings, database))
    if url := settings.heartbeat_url:
        chores.append(keep_pinging(url.get_secret_value(), settings.heartbeat_seconds, database, cluster))
    working, *background = map(asyncio.create_task, [worker.run(), *chores])
    log.info("Working on queue %s", settings.task_queue)
    await asyncio.wait([working, *background, asyncio.create_task(stopping.wait())], return_when="FIRST_COMPLETED")
    failed = [task for task in (working, *background) if task.done()]
    for task in background:
        task.cancel()
    await shut_down(phases_of(worker, draining, database, runner, courier))
    for task in failed:  # none of them ends by itself, so a supervisor should start this worker again
        task.result()


def _runner(settings: Settings, database: Database) -> Runner:
    """Stops must be watched whatever is wrong with the model's settings, or the index's."""
    try:
        qdrant = settings.qdrant
    except BadInput as flaw:
        log.warning("%s Searching in memory.", flaw)
        qdrant = None
    styx, reach, tick_s = settings.styx == "on", reach_of(settings), settings.tick_seconds
    runner = partial(Runner, database, settings.cold_load, qdrant=qdrant, styx=styx, reach=reach, tick_s=tick_s)
    try:
        return runner(model=settings.llm)
    except BadInput as flaw:
        log.warning("%s Golems reason offline.", flaw)
        return runner(model_flaw=str(flaw))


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
