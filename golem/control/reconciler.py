"""SQL says who is alive. Whatever it calls alive or dying, and Temporal does not know, is started again."""

import asyncio
import logging
import time
from typing import Final

from golem.control.cluster import Cluster
from golem.core.errors import ClusterUnavailable
from golem.store import lineages, nursery
from golem.store.database import Database, StoreUnavailable

log = logging.getLogger("golem.reconciler")
EVERY_S: Final = 5


async def reconcile(database: Database, cluster: Cluster) -> list[str]:
    """Returns the ids that it started. A successor is recorded with its predecessor's death, so it counts too."""
    started = []
    for golem_id, name in await asyncio.to_thread(_living, database):
        if not await cluster.is_running(golem_id) and await cluster.start_life(golem_id, name):
            started.append(golem_id)
    for golem_id, number, name in await asyncio.to_thread(_replicants, database):
        if await cluster.start_replicant(golem_id, number, name):
            started.append(f"{golem_id}/replicant-{number}")
    return started


async def keep_reconciling(database: Database, cluster: Cluster) -> None:
    while True:
        try:
            for golem_id in await reconcile(database, cluster):
                log.info("Started the workflow of %s", golem_id)
        except (ClusterUnavailable, StoreUnavailable) as failure:
            log.warning("Could not reconcile: %s", failure)
        await asyncio.sleep(EVERY_S)


def _living(database: Database) -> list[tuple[str, str]]:
    with database.read() as connection:
        return lineages.living(connection)


def _replicants(database: Database) -> list[tuple[str, int, str]]:
    """A newborn is left to its parent, which starts it as a child."""
    with database.read() as connection:
        return nursery.running(connection, made_before=time.time() - EVERY_S)
