"""Reaching workflows on Temporal, by name."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import Final

from temporalio.api.enums.v1 import TaskQueueType
from temporalio.api.namespace.v1 import NamespaceConfig
from temporalio.api.taskqueue.v1 import TaskQueue
from temporalio.api.workflowservice.v1 import DescribeTaskQueueRequest, UpdateNamespaceRequest
from temporalio.client import Client, WorkflowExecutionStatus
from temporalio.common import SearchAttributeKey, SearchAttributePair, TypedSearchAttributes
from temporalio.exceptions import WorkflowAlreadyStartedError
from temporalio.service import RPCError, RPCStatusCode, TLSConfig

from golem.control.settings import Settings
from golem.control.stack.launch import is_listening
from golem.control.stack.processes import find_server
from golem.core import payloads
from golem.core.errors import BadInput, ClusterUnavailable
from golem.core.payloads import LifeInput, ReplicantInput, life_workflow_id, replicant_workflow_id

CALL_TIMEOUT_S: Final = 4
HISTORY_KEPT: Final = timedelta(days=Settings.model_fields["history_days"].default)  # unless that is set


class Cluster:
    def __init__(self, settings: Settings, client: Client) -> None:
        self.client = client
        self._settings = settings

    @classmethod
    async def connect(cls, settings: Settings, local_address: str | None = None) -> "Cluster":
        server = None if settings.temporal_address else find_server(settings.home)
        if settings.temporal_address:
            key = settings.temporal_api_key.get_secret_value() if settings.temporal_api_key else None
            address, tls = settings.temporal_address, _tls(settings)
        elif server and local_address in (None, server.address) and is_listening(server):
            # Two homes that start together choose the same port. The loser must not work for the winner.
            address, key, tls = server.address, None, False
        else:
            raise ClusterUnavailable("Temporal is not running.")
        try:
            connecting = Client.connect(address, namespace=settings.temporal_namespace, api_key=key, tls=tls)
            return cls(settings, await asyncio.wait_for(connecting, CALL_TIMEOUT_S))
        except (RuntimeError, TimeoutError, ValueError) as failure:
            raise ClusterUnavailable(f"Temporal does not answer at {address} ({_brief(failure)}).") from None

    async def start_life(self, golem_id: str, lineage: str) -> bool:
        """Returns False if it was running already."""
        given = LifeInput(golem_id, self._settings.steps_per_run)
        return await self._ensure(
            payloads.LIFE_WORKFLOW, life_workflow_id(golem_id), given, f"The life of {golem_id}", lineage
        )

    async def start_replicant(self, golem_id: str, number: int, lineage: str) -> bool:
        """Returns False if it was running already."""
        given, summary = (
            ReplicantInput(golem_id, number, self._settings.steps_per_run),
            f"Replicant {number} of {golem_id}",
        )
        child_id = replicant_workflow_id(golem_id, number)
        return await self._ensure(payloads.REPLICANT_WORKFLOW, child_id, given, summary, lineage)

    async def _ensure(self, name: str, workflow_id: str, given: object, summary: str, lineage: str) -> bool:
        start = partial(
            self.client.start_workflow,
            name,
            given,
            id=workflow_id,
            task_queue=self._settings.task_queue,
            task_timeout=timedelta(seconds=payloads.WORKFLOW_TASK_TIMEOUT_S),
            static_summary=summary,
        )
        named = SearchAttributePair(SearchAttributeKey.for_keyword(payloads.LINEAGE_ATTRIBUTE), lineage)
        async with _calling():
            try:
                try:
                    await start(search_attributes=TypedSearchAttributes([named]))
                except RPCError as refusal:
                    if refusal.status is not RPCStatusCode.INVALID_ARGUMENT:
                        raise
                    await start()  # the cluster lacks the attributes
            except WorkflowAlreadyStartedError:
                return False
        return True

    async def is_running(self, golem_id: str) -> bool:
        async with _calling(missing_ok=True):
            described = await self.client.get_workflow_handle(life_workflow_id(golem_id)).describe()
            return described.status in (WorkflowExecutionStatus.RUNNING, WorkflowExecutionStatus.CONTINUED_AS_NEW)
        return False

    async def wake(self, golem_id: str, lineage: str) -> None:
        """Tell a Golem that its inbox has mail. If its workflow is gone, a new one reads it first thing."""
        async with _calling(missing_ok=True):
            await self.client.get_workflow_handle(life_workflow_id(golem_id)).signal(payloads.MAIL_SIGNAL)
            return
        await self.start_life(golem_id, lineage)

    async def pollers(self) -> list[str]:
        """The identities (pid@host) of the workers that have polled in the last few minutes."""
        request = DescribeTaskQueueRequest(
            namespace=self.client.namespace,
            task_queue=TaskQueue(name=self._settings.task_queue),
            task_queue_type=TaskQueueType.TASK_QUEUE_TYPE_ACTIVITY,
        )
        async with _calling():
            described = await self.client.workflow_service.describe_task_queue(request)
        return [poller.identity for poller in described.pollers]

    async def keep_histories(self) -> None:
        """The dev server forgets a finished workflow after a day."""
        config = NamespaceConfig()
        config.workflow_execution_retention_ttl.FromTimedelta(timedelta(days=self._settings.history_days))
        async with _calling():
            request = UpdateNamespaceRequest(namespace=self.client.namespace, config=config)
            await self.client.workflow_service.update_namespace(request)


@asynccontextmanager
async def _calling(missing_ok: bool = False) -> AsyncIterator[None]:
    try:
        async with asyncio.timeout(CALL_TIMEOUT_S):
            yield
    except (RPCError, TimeoutError) as failure:
        if not (missing_ok and isinstance(failure, RPCError) and failure.status is RPCStatusCode.NOT_FOUND):
            raise ClusterUnavailable(f"Temporal does not answer ({_brief(failure)}).") from None


def _brief(failure: Exception) -> str:
    return "connection refused" if "refused" in str(failure) else str(failure)[:200] or "timed out"


def _tls(settings: Settings) -> TLSConfig | bool:
    ca, cert, key = map(_read, (settings.temporal_tls_ca, settings.temporal_tls_cert, settings.temporal_tls_key))
    if ca or cert or key:
        return TLSConfig(server_root_ca_cert=ca, client_cert=cert, client_private_key=key)
    return settings.temporal_tls or settings.temporal_api_key is not None


def _read(path: Path | None) -> bytes | None:
    try:
        return path.read_bytes() if path else None
    except OSError as failure:
        raise BadInput(f"Cannot read the TLS file {path}: {failure.strerror}.") from None
