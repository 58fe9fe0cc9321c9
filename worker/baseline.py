"""python -m worker.baseline ADDRESS COUNT: the benchmark's baseline, on a worker with Temporal's defaults.

It answers each line on its input with the number of activities that it has run, and stops when its input ends.
"""

import asyncio
import os
import sys

from temporalio import activity
from temporalio.client import Client
from temporalio.runtime import Runtime, TelemetryConfig
from temporalio.worker import Worker

from workflows.baseline import Baseline

_QUEUE = f"baseline-{os.getpid()}"  # an earlier run's workflows stay where no worker polls


async def serve(address: str, count: int) -> None:
    done = 0

    @activity.defn
    async def nothing() -> None:
        nonlocal done
        done += 1

    silent = Runtime(telemetry=TelemetryConfig(logging=None))  # or its warnings would come among the answers
    client = await Client.connect(address, runtime=silent)
    async with Worker(client, task_queue=_QUEUE, workflows=[Baseline], activities=[nothing]):
        for number in range(count):
            await client.start_workflow(Baseline.run, id=f"{_QUEUE}/{number}", task_queue=_QUEUE)
        while await asyncio.to_thread(sys.stdin.readline):
            print(done, flush=True)
        os._exit(0)


if __name__ == "__main__":
    asyncio.run(serve(sys.argv[1], int(sys.argv[2])))
