"""Running trials on several cores, in processes that end with the search however it ends."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from multiprocessing.connection import Connection
from typing import Any, TypeAlias, TypeVar

from golem.core.candles import Candle
from golem.core.errors import GolemError
from golem.lab.tuning.trial import Job, Outcome, run_trial
from golem.markets.chain_history import ChainHistory

Crew: TypeAlias = Callable[[Sequence[Job]], list[Outcome]]
_J = TypeVar("_J")
_O = TypeVar("_O")

# In a worker: what runs a job, with any data bound to it, and the candles. Each is sent once, and not with every job.
_run: list[Callable[[Any, Sequence[Candle]], Any]] = []
_candles: list[Candle] = []


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def hire(
    candles: Sequence[Candle], processes: int, finished_one: Callable[[], None], history: ChainHistory | None = None
) -> AbstractContextManager[Crew]:
    return hire_for(partial(run_trial, history=history), candles, processes, finished_one)


@contextmanager
def hire_for(
    run: Callable[[_J, Sequence[Candle]], _O],
    candles: Sequence[Candle],
    processes: int,
    finished_one: Callable[[], None],
) -> Iterator[Callable[[Sequence[_J]], list[_O]]]:
    """Outcomes come in the order of their jobs, so the number of processes changes no result."""

    def alone(jobs: Sequence[_J]) -> list[_O]:
        outcomes = []
        for job in jobs:
            outcomes.append(run(job, candles))
            finished_one()
        return outcomes

    def together(jobs: Sequence[_J]) -> list[_O]:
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
    pool = ProcessPoolExecutor(processes, context, _begin, (run, candles, lifeline))
    try:
        yield together
    except BrokenProcessPool:
        raise GolemError(
            "A backtest's process died: it ran out of memory, or the strategy crashed Python. Try fewer --processes."
        ) from None
    finally:
        held_end.close()
        pool.shutdown()
        lifeline.close()


def _begin(run: Callable[[_J, Sequence[Candle]], _O], candles: Sequence[Candle], lifeline: Connection) -> None:
    _run[:], _candles[:] = [run], candles
    os.dup2(2, 1)  # a strategy may print, and stdout belongs to the result
    threading.Thread(target=_leave_when_cut, args=(lifeline,), daemon=True).start()


def _leave_when_cut(lifeline: Connection) -> None:
    """The pipe closes when the search ends, even by kill -9. A trial stores nothing, so it can stop anywhere."""
    lifeline.poll(None)
    os._exit(0)


def _work(job: object) -> Any:
    return _run[0](job, _candles)
