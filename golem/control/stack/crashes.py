"""The stack's processes that stopped unasked. They go in a file, since the database may be the cause."""

import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Final

import psutil

from golem.control.settings import Settings
from golem.store.codec import decode, encode

KEPT: Final = 100


@dataclass(frozen=True, slots=True)
class Crash:
    process: str
    noticed_at: int  # Unix milliseconds
    exit_code: int | None  # negative for a signal; None if another supervisor had started it
    log: str


def record(settings: Settings, name: str, process: psutil.Process) -> None:
    code = None
    with suppress(psutil.TimeoutExpired):  # it looks dead a moment before its last thread has gone
        code = process.wait(1) if isinstance(process, psutil.Popen) else None
    crash = Crash(name, int(time.time() * 1000), code, str(settings.home / "logs" / f"{name}.log"))
    with suppress(OSError):  # a full disk must not stand in the way of the restart
        draft = _file(settings).with_suffix(".draft")
        draft.write_text("".join(f"{encode(each)}\n" for each in [*recorded(settings), crash][-KEPT:]))
        draft.replace(_file(settings))


def recorded(settings: Settings) -> list[Crash]:
    """Oldest first."""
    with suppress(OSError, ValueError):
        return [decode(Crash, line) for line in _file(settings).read_text().splitlines()]
    return []


def _file(settings: Settings) -> Path:
    return settings.home / "run" / "crashes.jsonl"
