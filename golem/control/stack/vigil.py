"""Whether anything is watching over a Golem."""

import time
from typing import Final

from golem.control.settings import Settings
from golem.control.stack.processes import find_server, find_worker
from golem.control.status import Status

SILENCE_S: Final = 90  # several guard pulses


def is_stack_down(settings: Settings) -> bool:
    """Known for the local stack only: another cluster's workers may be anywhere."""
    return not settings.temporal_address and not (find_server(settings.home) and find_worker(settings.home))


def silence_s(status: Status) -> float | None:
    """How long a living Golem has committed nothing, if that is longer than its steps are apart."""
    quiet_s, pace = time.time() - status.golem.committed_at, status.lineage.pace
    alive = status.snapshot.lifecycle != "dead"
    return quiet_s if alive and quiet_s > SILENCE_S + (1 / pace if pace else 0) else None
