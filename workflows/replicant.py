"""The Replicant workflow: a stride, then a rest, until it ends or its parent stops it."""

from datetime import timedelta
from typing import Any, Final

from temporalio import workflow
from temporalio.common import RetryPolicy

from golem.core import payloads
from golem.core.payloads import ReplicantInput, ReplicantOutcome
from workflows.stepping import woken_early

# Slower than a step's: nothing is at stake here, and a failing replicant must not crowd the workers.
_RETRY: Final = RetryPolicy(maximum_interval=timedelta(seconds=30))


@workflow.defn(name=payloads.REPLICANT_WORKFLOW)
class Replicant:
    def __init__(self) -> None:
        self._woken = False

    @workflow.run
    async def run(self, given: ReplicantInput) -> ReplicantOutcome:
        strides = 0
        while True:
            if strides >= given.steps_per_run:
                workflow.continue_as_new(given)  # the next run reads SQL first, so no mail is lost
            self._woken, strides = False, strides + 1
            outcome: ReplicantOutcome = await workflow.execute_activity(
                payloads.STRIDE_ACTIVITY,
                given,
                result_type=ReplicantOutcome,
                start_to_close_timeout=timedelta(minutes=15),
                heartbeat_timeout=timedelta(seconds=2),
                retry_policy=_RETRY,
            )
            workflow.set_current_details(f"Replicant {given.number} of **{given.golem_id}**. {outcome.summary}")
            if outcome.rest_s is None:
                return outcome
            if outcome.rest_s:
                await woken_early(timedelta(seconds=outcome.rest_s), lambda: self._woken, "until the next candle")

    @workflow.signal(name=payloads.MAIL_SIGNAL)
    def mail(self, *_: Any) -> None:
        self._woken = True
