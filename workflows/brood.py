"""Starting and waking a life's replicants, in tasks beside it: the next guard pulse waits for none of this."""

import asyncio
from contextlib import suppress

from temporalio import workflow
from temporalio.exceptions import FailureError

from golem.core import payloads
from golem.core.payloads import LifeInput, Outcome, ReplicantInput, ReplicantOutcome, Stage, replicant_workflow_id
from workflows.stepping import start_child


class Brood:
    """It issues no command until an outcome names a replicant, so histories without any replay as they were."""

    def __init__(self, given: LifeInput) -> None:
        self._given = given
        self._running = given.outcome.replicants
        self._errands: list[asyncio.Task[None]] = []

    def follow(self, outcome: Outcome) -> None:
        before, self._running = self._running, [] if outcome.lifecycle is Stage.TERMINAL else outcome.replicants
        errands = [self._start(number) for number in self._running if number not in before]
        errands += [self._wake(number) for number in before if number not in self._running]
        self._errands = [*(task for task in self._errands if not task.done()), *map(asyncio.create_task, errands)]

    async def _start(self, number: int) -> None:
        golem_id = self._given.golem_id
        given, summary = (
            ReplicantInput(golem_id, number, self._given.steps_per_run),
            f"Replicant {number} of {golem_id}",
        )
        with suppress(FailureError):  # it runs already, or the reconciler will see to it
            child_id = replicant_workflow_id(golem_id, number)
            await start_child(payloads.REPLICANT_WORKFLOW, child_id, given, summary, ReplicantOutcome)

    async def _wake(self, number: int) -> None:
        """It reads in SQL that it has been stopped."""
        handle = workflow.get_external_workflow_handle(replicant_workflow_id(self._given.golem_id, number))
        with suppress(FailureError):
            await handle.signal(payloads.MAIL_SIGNAL)
