"""One activity for each step of a life, and one that posts signalled commands to the inbox."""

import threading
from collections.abc import Callable
from typing import Any

from temporalio import activity
from temporalio.exceptions import ApplicationError

from golem.assembly.runner import Runner, UnknownGolem
from golem.core.payloads import POST_ACTIVITY, Outcome, Posting, Step
from golem.store import inbox, lineages
from golem.store.database import Database


def life_activities(database: Database, runner: Runner, draining: threading.Event) -> list[Callable[..., Any]]:
    def for_step(step: Step) -> Callable[[str], Outcome]:
        # A cancellation is never thrown into the thread: a step stops only where it has committed.
        @activity.defn(name=step.value, no_thread_cancel_exception=True)
        def run(golem_id: str) -> Outcome:
            stop = threading.Event()

            def each_poll() -> None:
                activity.heartbeat()
                if activity.is_cancelled():
                    stop.set()

            try:
                return runner.run(golem_id, step, each_poll, lambda: stop.is_set() or draining.is_set())
            except UnknownGolem as unknown:
                raise ApplicationError(str(unknown), non_retryable=True) from None

        return run

    @activity.defn(name=POST_ACTIVITY, no_thread_cancel_exception=True)
    def post_commands(posting: Posting) -> str:
        """Returns the id of the Golem that will answer."""
        with database.write() as connection:
            name = lineages.name_of(connection, posting.golem_id)
            return inbox.post(connection, name, posting.commands) if name else posting.golem_id

    return [*map(for_step, Step), post_commands]
