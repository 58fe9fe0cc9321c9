"""What the benchmark holds a life against: the least that a ticking workflow can do."""

from datetime import timedelta

from temporalio import workflow


@workflow.defn
class Baseline:
    @workflow.run
    async def run(self) -> None:
        while True:  # the benchmark's server is thrown away long before a history fills
            await workflow.execute_activity("nothing", start_to_close_timeout=timedelta(minutes=15))
            await workflow.sleep(1)
