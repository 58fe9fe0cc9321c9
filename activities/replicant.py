"""The one activity of a live replicant."""

from collections.abc import Callable

from temporalio import activity

from golem.assembly.replicating import take_stride
from golem.core.payloads import STRIDE_ACTIVITY, ReplicantInput, ReplicantOutcome
from golem.store.database import Database


def stride_activity(database: Database) -> Callable[[ReplicantInput], ReplicantOutcome]:
    @activity.defn(name=STRIDE_ACTIVITY, no_thread_cancel_exception=True)
    def stride(given: ReplicantInput) -> ReplicantOutcome:
        return take_stride(database, given, activity.heartbeat)

    return stride
