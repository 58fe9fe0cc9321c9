"""What both workflows do: run a step as an activity, show where things stand, and refuse to be cancelled."""

import asyncio
from collections.abc import Callable, Coroutine
from datetime import timedelta
from typing import Any, Final

from temporalio import workflow
from temporalio.common import RetryPolicy, SearchAttributeKey, SearchAttributePair, TypedSearchAttributes

from golem.core import payloads
from golem.core.payloads import LifeInput, Outcome, ReplicantInput, Step

# Steps are retried for ever: whatever stops one (a crash, a locked database) is no reason to stop a life.
RETRY: Final = RetryPolicy(initial_interval=timedelta(seconds=0.2), maximum_interval=timedelta(seconds=2))
_HEARTBEAT_TIMEOUT: Final = timedelta(seconds=2)
_STEP_TIMEOUT: Final = timedelta(minutes=15)  # past the longest time that a strategy can be given to answer

_LINEAGE: Final = SearchAttributeKey.for_keyword(payloads.LINEAGE_ATTRIBUTE)
_LIFECYCLE: Final = SearchAttributeKey.for_keyword(payloads.LIFECYCLE_ATTRIBUTE)
_PHASE: Final = SearchAttributeKey.for_keyword(payloads.PHASE_ATTRIBUTE)


async def run_step(golem_id: str, step: Step, before: Outcome) -> Outcome:
    outcome: Outcome = await workflow.execute_activity(
        step.value,
        golem_id,
        result_type=Outcome,
        start_to_close_timeout=_STEP_TIMEOUT,
        heartbeat_timeout=_HEARTBEAT_TIMEOUT,
        retry_policy=RETRY,
        summary=f"from tick {before.tick}" if before.tick else None,
    )
    show(golem_id, outcome)
    return outcome


def show(golem_id: str, outcome: Outcome) -> None:
    workflow.set_current_details(
        f"**{golem_id}** is {outcome.lifecycle} at tick {outcome.tick} ({outcome.phase}). {outcome.summary}"
    )
    known = workflow.info().typed_search_attributes
    if known.get(_LINEAGE):  # a cluster that does not have Golem's attributes starts its workflows without them
        wanted = ((_LIFECYCLE, outcome.lifecycle.value), (_PHASE, outcome.phase))
        if updates := [key.value_set(value) for key, value in wanted if known.get(key) != value]:
            workflow.upsert_search_attributes(updates)


async def woken_early(rest: timedelta, woken: Callable[[], bool], summary: str) -> bool:
    """Not wait_condition's own timeout: it orders commands differently from Python 3.12 on, which breaks a replay."""
    timer = asyncio.create_task(workflow.sleep(rest, summary=summary))
    await workflow.wait_condition(lambda: woken() or timer.done())
    early = timer.cancel()
    await workflow.wait_condition(timer.done)
    return early


async def start_child(
    name: str, workflow_id: str, given: LifeInput | ReplicantInput, summary: str, result_type: type = Outcome
) -> workflow.ChildWorkflowHandle[Any, Any]:
    """Start a workflow that outlives this one."""
    lineage = workflow.info().typed_search_attributes.get(_LINEAGE)
    return await workflow.start_child_workflow(
        name,
        given,
        id=workflow_id,
        result_type=result_type,
        parent_close_policy=workflow.ParentClosePolicy.ABANDON,
        task_timeout=timedelta(seconds=payloads.WORKFLOW_TASK_TIMEOUT_S),
        search_attributes=TypedSearchAttributes([SearchAttributePair(_LINEAGE, lineage)] if lineage else []),
        static_summary=summary,
    )


async def uncancellable(story: Coroutine[Any, Any, None], on_cancel: Callable[[], None]) -> None:
    """Stopping halfway would leave positions unwatched, so a cancellation is only reported."""
    task = asyncio.create_task(story)
    while not task.done():
        try:
            await workflow.wait_condition(task.done)
        except asyncio.CancelledError:
            on_cancel()
    task.result()
