"""SQL says who is alive. Whatever it calls alive or dying, and Temporal does not know, is started again."""

import asyncio
import logging
import time
from typing import Final

from sqlalchemy import select

from golem.control.cluster import Cluster
from golem.core.errors import ClusterUnavailable
from golem.core.payloads import Stage
from golem.store import nursery
from golem.store.database import Database, StoreUnavailable
from golem.store.tables import golems

log = logging.getLogger("golem.reconciler")
EVERY_S: Final = 5
RUNNING_A_ROUND: Final = 10  # a round ends once it has found this many in good order
_LIVING: Final = select(golems.c.id, golems.c.lineage, golems.c.version, golems.c.committed_at).where(
    golems.c.lifecycle.in_([stage.value for stage in Stage if stage is not Stage.DEAD])
)


async def reconcile(database: Database, cluster: Cluster, seen_at: dict[str, float] | None = None) -> list[str]:
    """Returns the ids that it started. A successor is recorded with its predecessor's death, so it counts too.

    A commit shows that a workflow runs, so the longest silent are asked after first. With `seen_at`, which remembers
    the answers between rounds, only a few are: a large fleet then costs Temporal no more than a small one.
    """
    started, running = [], 0
    for golem_id, name in await asyncio.to_thread(_longest_silent_first, database, {} if seen_at is None else seen_at):
        if await cluster.is_running(golem_id):
            running += 1
        elif await cluster.start_life(golem_id, name):
            started.append(golem_id)
        if seen_at is not None:
            seen_at[golem_id] = time.time()
            if running == RUNNING_A_ROUND:
                break
    for golem_id, number, name in await asyncio.to_thread(_replicants, database):
        if await cluster.start_replicant(golem_id, number, name):
            started.append(f"{golem_id}/replicant-{number}")
    return started


async def keep_reconciling(database: Database, cluster: Cluster) -> None:
    seen_at: dict[str, float] = {}
    while True:
        try:
            for golem_id in await reconcile(database, cluster, seen_at):
                log.info("Started the workflow of %s", golem_id)
        except (ClusterUnavailable, StoreUnavailable) as failure:
            log.warning("Could not reconcile: %s", failure)
        await asyncio.sleep(EVERY_S)


def _longest_silent_first(database: Database, seen_at: dict[str, float]) -> list[tuple[str, str]]:
    """The dead are dropped from `seen_at`."""
    with database.read() as connection:
        rows = connection.execute(_LIVING).all()
    for golem_id in seen_at.keys() - {row.id for row in rows}:
        del seen_at[golem_id]
    by_silence = sorted(rows, key=lambda row: max(row.committed_at if row.version else 0, seen_at.get(row.id, 0)))
    return [(row.id, row.lineage) for row in by_silence]


def _replicants(database: Database) -> list[tuple[str, int, str]]:
    """A newborn is left to its parent, which starts it as a child."""
    with database.read() as connection:
        return nursery.running(connection, made_before=time.time() - EVERY_S)
