"""The graceful shutdown: ten phases in 30 seconds. A phase that overruns is cut, and the next begins."""

import asyncio
import logging
import threading
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from dataclasses import dataclass

from temporalio.worker import Worker

from golem.assembly.parting import Parting
from golem.assembly.runner import Runner
from golem.control.courier.rounds import Courier
from golem.core.errors import GolemError
from golem.store.database import Database

log = logging.getLogger("golem.shutdown")

InTime = Callable[[], bool]


@dataclass(frozen=True, slots=True)
class Phase:
    name: str
    budget_s: float
    act: Callable[[InTime], Awaitable[str]]


def phases_of(
    worker: Worker, draining: threading.Event, database: Database, runner: Runner, courier: Courier | None = None
) -> list[Phase]:
    """The budgets before the sixth add up to 24 seconds, so no sale starts later than that."""
    parting = Parting(database, runner)

    def stop_new_work(_: InTime) -> str:
        draining.set()
        return "batches end at their next commit"

    async def cancel_calls(_: InTime) -> str:
        await worker.shutdown()
        return "none is left"

    def flush(_: InTime) -> str:
        database.checkpoint()
        return "every step is on disk"

    def wipe(_: InTime) -> str:
        runner.forget()
        return "no Golem is held in memory"

    return [
        Phase("stop new work", 1, in_thread(stop_new_work)),
        Phase("cancel calls in flight", 2, cancel_calls),
        Phase("flush memory", 3, in_thread(flush)),
        Phase("triage positions", 10, in_thread(parting.triage)),
        Phase("close critical positions", 8, in_thread(parting.close_critical)),
        Phase("write the manifests", 2, in_thread(parting.write_manifests)),
        Phase("seal the audit chains", 1, in_thread(parting.confirm_seals)),
        Phase("sync shared knowledge", 2, in_thread(courier.last_round if courier else lambda _: "Styx is off")),
        Phase("wipe secrets", 0.25, in_thread(wipe)),
        Phase("exit", 0.25, in_thread(lambda _: "stopped")),
    ]


async def shut_down(phases: list[Phase]) -> None:
    for number, phase in enumerate(phases, start=1):
        try:
            told = await asyncio.wait_for(phase.act(_until(time.monotonic() + phase.budget_s)), phase.budget_s)
        except TimeoutError:
            told = f"cut after {phase.budget_s:g} s"
        except GolemError as failure:
            told = f"failed: {failure}"
        except Exception as failure:  # a later phase may still have a position to sell
            log.exception("Could not %s", phase.name)
            told = f"failed: {failure}"
        log.info("Shutdown %d of %d, %s: %s", number, len(phases), phase.name, told)


def in_thread(act: Callable[[InTime], str]) -> Callable[[InTime], Awaitable[str]]:
    """A daemon thread, since one that is stuck must hold up neither the next phase nor the exit."""

    def start(in_time: InTime) -> Awaitable[str]:
        result: Future[str] = Future()
        result.set_running_or_notify_cancel()

        def run() -> None:
            try:
                result.set_result(act(in_time))
            except Exception as failure:  # noqa: BLE001 - handed to the waiting task, which raises it
                result.set_exception(failure)

        threading.Thread(target=run, daemon=True).start()
        return asyncio.wrap_future(result)

    return start


def _until(deadline: float) -> InTime:
    return lambda: time.monotonic() < deadline
