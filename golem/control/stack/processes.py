"""Finding a home's processes by their command lines. A pid file could be stale, or missing after a crash."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import ip_address
from itertools import pairwise
from pathlib import Path
from typing import Final

import psutil

LOOPBACK: Final = "127.0.0.1"
STYX_MODULE: Final = "golem.control.styx_hosting"
API_MODULE: Final = "golem.server"


@dataclass(frozen=True, slots=True)
class Server:
    process: psutil.Process
    address: str
    ui_url: str


@dataclass(frozen=True, slots=True)
class LocalWorker:
    process: psutil.Process
    address: str  # of the Temporal that it was told to use


def temporal_file(home: Path) -> Path:
    return home / "temporal.db"


def find_server(home: Path) -> Server | None:
    for process, words in _command_lines():
        if words[1:3] == ["server", "start-dev"] and str(temporal_file(home)) in words and "--ui-port" in words:
            port, ui_port = (words[words.index(flag) + 1] for flag in ("--port", "--ui-port"))
            return Server(process, f"{LOOPBACK}:{port}", f"http://{LOOPBACK}:{ui_port}")
    return None


def claimed_ports() -> set[int]:
    """Of every home's dev server. One that has only just started is not listening yet."""
    lines = (words for _, words in _command_lines() if words[1:3] == ["server", "start-dev"])
    pairs = (pair for words in lines for pair in pairwise(words))
    return {int(port) for flag, port in pairs if flag in ("--port", "--ui-port") and port.isdecimal()}


def find_worker(home: Path) -> LocalWorker | None:
    for process, words in _command_lines():
        if words[-5:-1] == ["-m", "worker", "--stack", str(home)]:
            return LocalWorker(process, words[-1])
    return None


def find_styx(home: Path) -> psutil.Process | None:
    return next((process for process, words in _command_lines() if words[-3:-1] == [STYX_MODULE, str(home)]), None)


def find_api(home: Path) -> psutil.Process | None:
    return next((process for process, words in _command_lines() if words[-3:-1] == [API_MODULE, str(home)]), None)


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ip_address(host).is_loopback
    return host.lower() == "localhost"


def is_alive(process: psutil.Process) -> bool:
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def _command_lines() -> Iterator[tuple[psutil.Process, list[str]]]:
    for pid in psutil.pids():
        with suppress(psutil.Error):
            process = psutil.Process(pid)
            yield process, process.cmdline()
