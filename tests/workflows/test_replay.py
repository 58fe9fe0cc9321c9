"""Histories recorded from released code replay on today's, so an upgrade strands no running Golem."""

import asyncio
import gzip
import json
from pathlib import Path

import pytest
from temporalio import workflow
from temporalio.api.enums.v1 import EventType
from temporalio.client import WorkflowHistory
from temporalio.worker import Replayer, UnsandboxedWorkflowRunner

from worker.wiring import SANDBOX, WORKFLOWS
from workflows import life, stepping, thanatopsis

RECORDED = sorted((Path(__file__).parents[1] / "released").glob("*/histories/*.json.gz"))


def read(path):
    recorded = json.loads(gzip.decompress(path.read_bytes()))
    return WorkflowHistory.from_json(recorded["workflow_id"], recorded["history"])


def replay(path, runner):
    asyncio.run(Replayer(workflows=WORKFLOWS, workflow_runner=runner).replay_workflow(read(path)))


@pytest.mark.parametrize("path", RECORDED, ids=lambda path: f"{path.parts[-3]}/{path.name}")
def test_a_recorded_history_replays(path):
    replay(path, SANDBOX)  # raises if today's code would do anything else


def test_the_recordings_hold_everything_that_a_workflow_does():
    kinds = {EventType.Name(event.event_type) for path in RECORDED for event in read(path).events}
    assert {kind.removeprefix("EVENT_TYPE_") for kind in kinds} >= {
        "TIMER_FIRED",
        "TIMER_CANCELED",
        "UPSERT_WORKFLOW_SEARCH_ATTRIBUTES",
        "WORKFLOW_EXECUTION_SIGNALED",
        "WORKFLOW_EXECUTION_CANCEL_REQUESTED",
        "WORKFLOW_EXECUTION_CONTINUED_AS_NEW",
        "CHILD_WORKFLOW_EXECUTION_COMPLETED",
        "CHILD_WORKFLOW_EXECUTION_TERMINATED",
        "WORKFLOW_EXECUTION_COMPLETED",
    }


@pytest.mark.parametrize(("module", "name"), [(life, "life"), (thanatopsis, "thanatopsis")])
def test_a_changed_workflow_fails_the_replay(monkeypatch, module, name):
    async def rest_then_step(*step):
        await workflow.sleep(1)
        return await stepping.run_step(*step)

    path = next(path for path in RECORDED if path.name.startswith(name))
    replay(path, UnsandboxedWorkflowRunner())
    monkeypatch.setattr(module, "run_step", rest_then_step)
    with pytest.raises(workflow.NondeterminismError):
        replay(path, UnsandboxedWorkflowRunner())
