"""Running trials on several cores, in processes that end with the search however it ends."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from multiprocessing.connection import Connection
from typing import TypeAlias

from golem.core.candles import Candle
from golem.core.errors import GolemError
from golem.lab.tuning.trial import Job, Outcome, run_trial

Crew: TypeAlias = Callable[[Sequence[Job]], list[Outcome]]

_candles: list[Candle] = []  # in a worker: sent once, and not with every job


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def hire(candles: Sequence[Candle], processes: int, finished_one: Callable[[], None]) -> Iterator[Crew]:
    """Outcomes come in the order of their jobs, so the number of processes changes no result."""

    def alone(jobs: Sequence[Job]) -> list[Outcome]:
        outcomes = []
        for job in jobs:
            outcomes.append(run_trial(job, candles))
            finished_one()
        return outcomes

    def together(jobs: Sequence[Job]) -> list[Outcome]:
        # Workers start here and inherit the mask, so Ctrl-C never makes one print a traceback.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        try:
            futures = [pool.submit(_work, job) for job in jobs]
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        for future in as_completed(futures):
            future.result()
            finished_one()
        return [future.result() for future in futures]

    if processes == 1:
        yield alone
        return
    context = multiprocessing.get_context("spawn")
    lifeline, held_end = context.Pipe(duplex=False)
    pool = ProcessPoolExecutor(processes, context, _begin, (candles, lifeline))
    try:
        yield together
    except BrokenProcessPool:
        raise GolemError(
            "A tuning process died: it ran out of memory, or the strategy crashed Python. Try fewer --processes."
        ) from None
    finally:
        held_end.close()
        pool.shutdown()
        lifeline.close()


def _begin(candles: Sequence[Candle], lifeline: Connection) -> None:
    _candles[:] = candles
    os.dup2(2, 1)  # a strategy may print, and stdout belongs to the result
    threading.Thread(target=_leave_when_cut, args=(lifeline,), daemon=True).start()


def _leave_when_cut(lifeline: Connection) -> None:
    """The pipe closes when the search ends, even by kill -9. A trial stores nothing, so it can stop anywhere."""
    lifeline.poll(None)
    os._exit(0)


def _work(job: Job) -> Outcome:
    return run_trial(job, _candles)
