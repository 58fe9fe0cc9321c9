"""A launch agent, on macOS."""

import os
import plistlib
import re
import shutil
import time
from dataclasses import dataclass
from pathlib import Path

from golem.control.service.job import ANSWER_S, OPEN_FILES, RESTART_GAP_S, STOP_S, Job, ask, complaint, order
from golem.core.errors import BadInput, GolemError


@dataclass(slots=True)
class Launchd:
    job: Job

    @property
    def file(self) -> Path:
        return Path.home() / "Library" / "LaunchAgents" / f"{self._label}.plist"

    @property
    def log(self) -> str:
        return str(self.job.home / "logs" / "service.log")

    @property
    def _label(self) -> str:
        return f"local.{self.job.name}"

    @property
    def _domain(self) -> str:
        return f"gui/{os.getuid()}"

    @property
    def _target(self) -> str:
        return f"{self._domain}/{self._label}"

    def text(self) -> str:
        agent = {
            "Label": self._label,
            "ProgramArguments": list(self.job.command),
            "RunAtLoad": True,
            "KeepAlive": {"SuccessfulExit": False},
            "ThrottleInterval": RESTART_GAP_S,
            "ExitTimeOut": STOP_S,
            "ProcessType": "Interactive",  # any other kind has its CPU and disk throttled
            "SoftResourceLimits": {"NumberOfFiles": OPEN_FILES},
            "Umask": 0o077,
            "StandardOutPath": self.log,
            "StandardErrorPath": self.log,
        }
        return plistlib.dumps(agent).decode()

    def check(self) -> None:
        otherwise = "golem up --detach runs the stack without it."
        if shutil.which("launchctl") is None:
            raise BadInput(f"There is no launchd here: launchctl is not on PATH. {otherwise}")
        if (answer := ask("launchctl", "print", self._domain)).returncode:
            raise BadInput(f"launchd has no session for you ({complaint(answer)}). Log in at the Mac. {otherwise}")

    def pid(self) -> int | None:
        found = re.search(r"^\s*pid = (\d+)$", ask("launchctl", "print", self._target).stdout, re.MULTILINE)
        return int(found[1]) if found else None

    def enable(self) -> None:
        order("launchctl", "enable", self._target)

    def start(self) -> None:
        self.stop()  # launchd reads the file only as it loads it
        order("launchctl", "bootstrap", self._domain, str(self.file))

    def stop(self) -> None:
        answer, deadline = ask("launchctl", "bootout", self._target), time.monotonic() + ANSWER_S
        while ask("launchctl", "print", self._target).returncode == 0:  # bootout may return before it has stopped
            if time.monotonic() > deadline:
                raise GolemError(f"launchd has not stopped {self._label}: {complaint(answer)}. Try golem down.")
            time.sleep(0.2)

    def remove(self) -> None:
        self.file.unlink(missing_ok=True)

    def advice(self) -> str | None:
        return "It runs only while you are logged in and the Mac is awake. No stop is watched while it sleeps."
