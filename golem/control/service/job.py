"""What a home's service runs, and what Golem asks of the init system that runs it."""

import hashlib
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Final, Protocol, Self

import platformdirs

from golem.core.errors import BadInput, GolemError

STOP_S: Final = 60  # the supervisor stops the worker, the server, Styx and Temporal in turn
RESTART_GAP_S: Final = 5
OPEN_FILES: Final = 8_192
ANSWER_S: Final = STOP_S + 30


@dataclass(frozen=True, slots=True)
class Job:
    name: str
    home: Path
    command: tuple[str, ...]

    @classmethod
    def of(cls, home: Path, python: str = sys.executable) -> Self:
        """Each home has a service of its own."""
        for path in (str(home), python):
            if not path.isprintable():
                raise BadInput(f"{path!r} holds a character that a service's file cannot. Move it to a plainer path.")
        is_usual = home == platformdirs.user_data_path("golem", appauthor=False).resolve()
        name = "golem" if is_usual else f"golem-{hashlib.sha256(os.fsencode(home)).hexdigest()[:8]}"
        return cls(name, home, (python, "-P", "-m", "golem.control.service", str(home)))


class InitSystem(Protocol):
    job: Job

    @property
    def file(self) -> Path: ...

    @property
    def log(self) -> str:
        """Where the supervisor's words are, as a path or a command."""

    def text(self) -> str: ...

    def check(self) -> None:
        """Raises BadInput unless it is there, and takes this user's services."""

    def pid(self) -> int | None: ...

    def enable(self) -> None:
        """Have it start at login, as its file now stands."""

    def start(self) -> None: ...

    def stop(self) -> None:
        """Returns once it has stopped."""

    def remove(self) -> None:
        """Its file, and what the init system remembers of it."""

    def advice(self) -> str | None:
        """What keeps it from running while its owner is logged out."""


def ask(*command: str) -> subprocess.CompletedProcess[str]:
    try:
        return subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace", timeout=ANSWER_S
        )
    except subprocess.TimeoutExpired:
        raise GolemError(f"{' '.join(command)} gave no answer in {ANSWER_S} s.") from None


def order(*command: str) -> str:
    if (answer := ask(*command)).returncode:
        raise GolemError(f"{' '.join(command)} failed: {complaint(answer)}.")
    return answer.stdout


def complaint(answer: subprocess.CompletedProcess[str]) -> str:
    return " ".join(answer.stderr.split())[:300].rstrip(".") or f"exit code {answer.returncode}"
