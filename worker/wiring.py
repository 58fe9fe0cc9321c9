"""Building the Temporal worker."""

import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from typing import Final

from temporalio.client import Client
from temporalio.worker import PollerBehaviorSimpleMaximum, UnsandboxedWorkflowRunner, Worker
from temporalio.worker.workflow_sandbox import SandboxedWorkflowRunner, SandboxRestrictions

from activities.life import life_activities
from activities.replicant import stride_activity
from golem.assembly.runner import Runner
from golem.store.database import Database
from workflows.life import Life
from workflows.replicant import Replicant
from workflows.thanatopsis import Thanatopsis

WORKFLOWS: Final = (Life, Thanatopsis, Replicant)
# The tests replay histories in this. A worker does without: it would import the workflows afresh for every run.
SANDBOX: Final = SandboxedWorkflowRunner(restrictions=SandboxRestrictions.default.with_passthrough_modules("golem"))
CONCURRENT_STEPS: Final = 256  # a paced replay holds one nearly all the time
# A new worker replays every workflow's history. Begun all at once, each replay would outlast its task and start over.
CONCURRENT_WORKFLOW_TASKS: Final = 8
USUAL_POLLS: Final = 5  # the SDK's own figure


def build_worker(
    client: Client, queue: str, database: Database, runner: Runner, draining: threading.Event, *, local: bool = False
) -> Worker:
    """A `local` worker shares its machine with Temporal. Over a network, one poll at a time would cap its speed."""
    return Worker(
        client,
        task_queue=queue,
        workflows=WORKFLOWS,
        workflow_runner=UnsandboxedWorkflowRunner(),
        activities=[*life_activities(database, runner, draining), stride_activity(database)],
        activity_executor=ThreadPoolExecutor(CONCURRENT_STEPS),
        max_concurrent_activities=CONCURRENT_STEPS,
        max_concurrent_workflow_tasks=CONCURRENT_WORKFLOW_TASKS,
        # So that a backlog waits as activities. A workflow task that waits 1 s costs a replay of its whole history.
        workflow_task_poller_behavior=PollerBehaviorSimpleMaximum(CONCURRENT_WORKFLOW_TASKS if local else USUAL_POLLS),
        activity_task_poller_behavior=PollerBehaviorSimpleMaximum(1 if local else USUAL_POLLS),
        # These two set how soon another worker takes over from one that has died.
        sticky_queue_schedule_to_start_timeout=timedelta(seconds=1),
        max_heartbeat_throttle_interval=timedelta(seconds=0.5),
        graceful_shutdown_timeout=timedelta(seconds=1),
    )
