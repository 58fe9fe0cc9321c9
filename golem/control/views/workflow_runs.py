"""Which run of its workflow a Golem is in. It changes at each continue-as-new, and only Temporal knows it."""

import asyncio
from typing import Final

from temporalio.service import RPCError

from golem.control.cluster import Cluster
from golem.control.settings import Settings
from golem.core.errors import BadInput, ClusterUnavailable
from golem.core.payloads import life_workflow_id

PATIENCE_S: Final = 1


def run_id_of(settings: Settings, golem_id: str) -> str | None:
    """None if Temporal has no such workflow, or does not say in time: a status must not depend on it."""

    async def ask() -> str:
        async with asyncio.timeout(PATIENCE_S):
            cluster = await Cluster.connect(settings)
            return (await cluster.client.get_workflow_handle(life_workflow_id(golem_id)).describe()).run_id

    try:
        return asyncio.run(ask())
    except (ClusterUnavailable, BadInput, RPCError, TimeoutError):
        return None
