"""Waking Golems without waiting for Temporal. A ring that is lost only delays a command: it is in SQL already."""

import logging
import threading
from typing import Final

from golem.control.commanding import commands
from golem.control.settings import Settings
from golem.core.errors import BadInput, ClusterUnavailable

log = logging.getLogger(__name__)
_LOCK: Final = threading.Lock()
_due: dict[int, dict[str, str]] = {}  # for each Settings that has a thread at work, lineages by Golem


def ring(settings: Settings, golem_id: str, name: str) -> None:
    """However many ring while Temporal is slow, there is one thread, and one call for each Golem."""
    with _LOCK:
        if id(settings) not in _due:
            threading.Thread(target=_wake_all, args=[settings], name="doorbell", daemon=True).start()
        _due.setdefault(id(settings), {})[golem_id] = name


def _wake_all(settings: Settings) -> None:
    try:
        while golems := _take(settings):
            try:
                commands.wake(settings, golems)
            except (ClusterUnavailable, BadInput) as failure:
                log.warning("Could not wake %s: %s", ", ".join(golem_id for golem_id, _ in golems), failure)
    except BaseException:
        with _LOCK:
            del _due[id(settings)]  # so that the next ring starts a new thread
        raise


def _take(settings: Settings) -> list[tuple[str, str]]:
    with _LOCK:
        if golems := list(_due.pop(id(settings)).items()):
            _due[id(settings)] = {}
        return golems
