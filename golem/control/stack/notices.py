"""Where a home's servers are. A notice counts only while whoever posted it lives."""

import os
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

import psutil

from golem.control.home import folder
from golem.control.settings import Settings
from golem.control.stack.processes import is_alive

Kind = Literal["door", "serving"]  # the supervisor holds the port; the server itself answers there


@dataclass(frozen=True, slots=True)
class Notice:
    url: str
    poster: psutil.Process


@dataclass(frozen=True, slots=True)
class Board:
    server: str

    def post(self, settings: Settings, kind: Kind, url: str) -> None:
        file = folder(settings, "run") / f"{self.server}.{kind}"
        draft = file.with_name(f"{file.name}.draft")
        draft.write_text(f"{url} {os.getpid()} {psutil.Process().create_time()}")
        draft.replace(file)

    def take_down(self, settings: Settings, kind: Kind) -> None:
        (folder(settings, "run") / f"{self.server}.{kind}").unlink(missing_ok=True)

    def read(self, settings: Settings, kind: Kind) -> Notice | None:
        """Once its poster has gone the port may be anyone's, and no token must go there."""
        with suppress(OSError, ValueError, psutil.Error):
            url, pid, created = (settings.home / "run" / f"{self.server}.{kind}").read_text().split()
            process = psutil.Process(int(pid))
            if is_alive(process) and abs(process.create_time() - float(created)) < 2:
                return Notice(url, process)
        return None

    def url(self, settings: Settings) -> str | None:
        notice = self.read(settings, "serving") or self.read(settings, "door")
        return notice.url if notice else None
