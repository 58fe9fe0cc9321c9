"""The Thanatopsis workflow: acceptance, settlement, reflection and legacy, then the successor."""

from contextlib import suppress

from temporalio import workflow
from temporalio.exceptions import WorkflowAlreadyStartedError

from golem.core import payloads
from golem.core.payloads import LifeInput, Outcome, Stage
from workflows.stepping import run_step, start_child, uncancellable


@workflow.defn(name=payloads.THANATOPSIS_WORKFLOW)
class Thanatopsis:
    @workflow.init
    def __init__(self, given: LifeInput) -> None:
        self._given = given
        self._outcome = given.outcome

    @workflow.run
    async def run(self, given: LifeInput) -> Outcome:
        await uncancellable(self._story(), on_cancel=lambda: None)
        return self._outcome

    async def _story(self) -> None:
        # A phase comes round again while the venue is out, and settlement does if a kill cancels a hand-over.
        while self._outcome.lifecycle is Stage.TERMINAL and (phase := self._outcome.next_step):
            if self._outcome.rest_s:
                await workflow.sleep(self._outcome.rest_s, summary=f"before trying {phase} again")
            self._outcome = await run_step(self._given.golem_id, phase, self._outcome)
        if heir := self._outcome.successor_id:
            given = LifeInput(heir, self._given.steps_per_run)
            with suppress(WorkflowAlreadyStartedError):  # the reconciler saw it first
                await start_child(payloads.LIFE_WORKFLOW, payloads.life_workflow_id(heir), given, f"The life of {heir}")

    @workflow.query
    def status(self) -> Outcome:
        return self._outcome
