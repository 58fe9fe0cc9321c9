"""Noticing a strategy that hangs. Python cannot stop a thread, so the work is abandoned and done again without it."""

import ctypes
import sys
import threading
import traceback
from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import dataclass, field
from typing import Final, TypeVar

from golem.strategies.tracebacks import owners_frames

POLL_S: Final = 0.25
_HURRIED_POLLS: Final = 4
_T = TypeVar("_T")


class Abandoned(BaseException):
    """Ends a thread whose work has been taken from it. A strategy's `except Exception` does not catch it."""


class Hung(Exception):
    """The owner's code gave no answer. The message shows where it had got to."""


@dataclass(slots=True)
class Watch:
    """What one attempt's host and the watchdog tell each other."""

    hung: dict[object, str] = field(default_factory=dict)  # calls not to make again, and where each stuck
    call: object = None  # the call into the owner's code that is under way
    calls: int = 0
    timeout_s: float = 10.0
    abandoned: bool = False


def supervise(
    work: Callable[[Watch], _T], each_poll: Callable[[], None] = lambda: None, hurried: Callable[[], bool] = bool
) -> _T:
    """Run `work`, which must be safe to start over. A call that hangs is a StrategyFault the next time round.

    While `hurried` is true, a call gets one second instead of its whole timeout.
    """
    hung: dict[object, str] = {}
    while True:
        watch = Watch(dict(hung))
        result: Future[_T] = Future()
        thread = threading.Thread(target=_attempt, args=(work, watch, result), daemon=True)
        thread.start()
        polls, last_call = 0, -1
        while not wait([result], POLL_S).done:
            each_poll()
            # Polls are counted, not seconds, so a suspended machine does not look like a hung strategy.
            call, count = watch.call, watch.calls
            polls, last_call = polls + 1 if call is not None and count == last_call else 0, count
            if polls * POLL_S >= watch.timeout_s or (polls >= _HURRIED_POLLS and hurried()):
                hung[call] = f"{_stack_of(thread)}It gave no answer in {polls * POLL_S:g} seconds."
                _abandon(thread, watch)
                break
        else:
            return result.result()


def in_time(work: Callable[[Callable[[], None]], _T], timeout_s: float) -> _T:
    """Run the owner's code once, or raise Hung. `work` is given a function that starts its time afresh."""

    def attempt(watch: Watch) -> _T:
        def alive() -> None:
            watch.calls += 1

        if watch.hung:
            raise Hung(watch.hung[work])
        watch.timeout_s, watch.call = timeout_s, work
        return work(alive)

    return supervise(attempt)


def _attempt(work: Callable[[Watch], _T], watch: Watch, result: Future[_T]) -> None:
    try:
        result.set_result(work(watch))
    except BaseException as failure:  # noqa: BLE001 - handed to the waiting thread, which raises it
        result.set_exception(failure)


def _stack_of(thread: threading.Thread) -> str:
    frame = sys._current_frames().get(thread.ident or 0)
    return owners_frames(traceback.extract_stack(frame)) if frame else ""


def _abandon(thread: threading.Thread, watch: Watch) -> None:
    watch.abandoned = True  # ends a blocked call, if it ever returns; the exception below ends a spinning one
    ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread.ident or 0), ctypes.py_object(Abandoned))
