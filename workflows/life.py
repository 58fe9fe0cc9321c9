"""The Life workflow: provisioning, then ticks and guard pulses, then Thanatopsis."""

import asyncio
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from typing import Any

from temporalio import workflow
from temporalio.exceptions import ChildWorkflowError, WorkflowAlreadyStartedError

from golem.core import payloads
from golem.core.payloads import CommandKind, LifeInput, Outcome, Stage, Step
from workflows.brood import Brood
from workflows.mailbox import Mailbox
from workflows.stepping import run_step, show, start_child, uncancellable, woken_early


@workflow.defn(name=payloads.LIFE_WORKFLOW)
class Life:
    @workflow.init
    def __init__(self, given: LifeInput) -> None:
        self._given = given
        self._outcome = given.outcome
        self._due = workflow.now() + timedelta(seconds=given.outcome.rest_s)
        self._steps = 0
        self._mailbox = Mailbox(given.golem_id, given.unposted)
        self._brood = Brood(given)

    @workflow.run
    async def run(self, given: LifeInput) -> Outcome:
        await uncancellable(self._story(), on_cancel=lambda: self._mailbox.record(CommandKind.KILL))
        if self._outcome.lifecycle is not Stage.DEAD:
            rest_s = 0.0 if self._mailbox.has_mail else max(0.0, (self._due - workflow.now()).total_seconds())
            outcome = replace(self._outcome, rest_s=rest_s)
            workflow.continue_as_new(replace(given, outcome=outcome, unposted=self._mailbox.unposted))
        while self._mailbox.unposted:
            await self._mailbox.post()
        return self._outcome

    async def _story(self) -> None:
        postman = asyncio.create_task(self._mailbox.post_until_closed())
        while self._outcome.next_step and not self._history_is_long():
            if self._outcome.lifecycle is Stage.TERMINAL:
                await self._die()
            elif await self._woken_by_mail():
                await self._read_mail()
            else:
                await self._take(self._outcome.next_step)
        self._mailbox.closed = True
        await postman

    async def _take(self, step: Step) -> None:
        self._mailbox.has_mail = False  # every step begins by reading the inbox
        self._outcome = await run_step(self._given.golem_id, step, self._outcome)
        self._due = workflow.now() + timedelta(seconds=self._outcome.rest_s)
        self._steps += 1
        self._brood.follow(self._outcome)

    async def _woken_by_mail(self) -> bool:
        """Rest until the next step is due. Returns True if mail came first."""
        if self._due <= workflow.now():
            return False
        summary = f"until the next {self._outcome.next_step}"
        return await woken_early(self._due - workflow.now(), lambda: self._mailbox.has_mail, summary)

    async def _read_mail(self) -> None:
        due = self._due
        await self._take(Step.READ_INBOX)
        self._due = min(self._due, due)  # mail may bring a step forward, and never puts one off

    async def _die(self) -> None:
        """Wait for Thanatopsis, so that a kill sent here during it is still heard."""
        golem_id = self._given.golem_id
        given = LifeInput(golem_id, self._given.steps_per_run, self._outcome)
        child_id = f"{payloads.life_workflow_id(golem_id)}/thanatopsis"
        with suppress(WorkflowAlreadyStartedError, ChildWorkflowError):
            child = await start_child(payloads.THANATOPSIS_WORKFLOW, child_id, given, f"The death of {golem_id}")
            self._outcome = await child
            show(golem_id, self._outcome)
            return
        # It was terminated, or an earlier run of this life started it. SQL knows how far it has got.
        await workflow.sleep(1)
        await self._take(Step.READ_INBOX)

    def _history_is_long(self) -> bool:
        return self._steps >= self._given.steps_per_run or workflow.info().is_continue_as_new_suggested()

    @workflow.signal
    def steer(self, *instruction: Any) -> None:
        self._mailbox.record(CommandKind.STEER, instruction)

    @workflow.signal
    def pause(self, *_: Any) -> None:
        self._mailbox.record(CommandKind.PAUSE)

    @workflow.signal
    def resume(self, *_: Any) -> None:
        self._mailbox.record(CommandKind.RESUME)

    @workflow.signal
    def top_up(self, *usd: Any) -> None:
        self._mailbox.record(CommandKind.TOP_UP, usd)

    @workflow.signal
    def dream(self, *_: Any) -> None:
        self._mailbox.record(CommandKind.DREAM)

    @workflow.signal
    def wake(self, *_: Any) -> None:
        self._mailbox.record(CommandKind.WAKE)

    @workflow.signal
    def kill(self, *_: Any) -> None:
        self._mailbox.record(CommandKind.KILL)

    @workflow.signal(name=payloads.MAIL_SIGNAL)
    def mail(self, *_: Any) -> None:
        self._mailbox.has_mail = True

    @workflow.query
    def status(self) -> Outcome:
        return self._outcome
