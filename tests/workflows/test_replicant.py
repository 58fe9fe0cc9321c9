"""A live replicant on a real Temporal server."""

import asyncio
import json

from temporalio.client import WorkflowExecutionStatus
from temporalio.worker import Replayer

from tests.broods import clockwork
from tests.stacks import Home, eventually, kill_9
from worker.wiring import SANDBOX, WORKFLOWS

CHILD = "alice-g0/replicant-1"
SETTINGS = ("allow_replication=true", "replication_budget_usd=1", "base_interval_seconds=15")


def test_a_replicant_is_a_child_that_survives_kill_9_and_termination_and_ends_with_its_parent(tmp_path):
    with Home(tmp_path) as home:

        def described():
            return home.workflow(CHILD, lambda handle: handle.describe())

        def ticks():
            return json.loads(home.sql("SELECT progress FROM replicants")[0][0])["ticks"]

        home.up()
        flags = (word for setting in SETTINGS for word in ("--set", setting))
        source = clockwork(tmp_path, timeframe="2s")
        home.golem("create", "--name", "alice", "--market", "synthetic:live", "--strategy", source, *flags)
        eventually(lambda: home.sql("SELECT 1 FROM replicants WHERE version > 0"), "the first stride")
        first = described()
        assert (first.workflow_type, first.parent_id) == ("Replicant", "golem/alice-g0")

        kill_9(home.worker)
        home.up()
        eventually(ticks, "the replicant to go on")
        assert described().run_id == first.run_id
        recorded = home.histories(CHILD)

        home.workflow(CHILD, lambda handle: handle.terminate())
        eventually(lambda: described().run_id != first.run_id, "the reconciler to start it again")

        home.golem("kill", "alice")
        eventually(lambda: described().status is WorkflowExecutionStatus.COMPLETED, "it to end")
        (replicant,) = home.golem("replicants", "alice", "--json").json["replicants"]
        assert (replicant["ending"], replicant["ticks"] > 0) == ("parent_died", True)
        assert home.sql("SELECT 1 FROM replicants") == []
        home.golem("audit", "alice")
        recorded += home.histories("alice-g0")
    for history in recorded:
        asyncio.run(Replayer(workflows=WORKFLOWS, workflow_runner=SANDBOX).replay_workflow(history))
