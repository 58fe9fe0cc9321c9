"""Starting and stopping the stack's processes."""

import os
import socket
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Final

import psutil
from filelock import FileLock

from golem.control.home import folder
from golem.control.settings import Settings
from golem.control.stack.processes import LOOPBACK, Server, claimed_ports, is_alive, temporal_file
from golem.core import payloads

PORT: Final = 7233
UI_PORT: Final = 8233
PORTS_WAIT_S: Final = 10
LOG_BYTES: Final = 10 * 2**20  # a log past this size is set aside at the next start


def log_path(settings: Settings, name: str) -> Path:
    return folder(settings, "logs") / f"{name}.log"


def last_words(settings: Settings, name: str) -> str:
    log = log_path(settings, name)
    lines = log.read_text(errors="replace").strip().splitlines()
    return f"{log} ends: {lines[-1][:300] if lines else 'nothing'}"


def spawn(
    settings: Settings,
    name: str,
    command: Sequence[str],
    detached: bool = False,
    only: Mapping[str, str] | None = None,
    sockets: Sequence[int] = (),
) -> psutil.Process:
    """`only` replaces the GOLEM_ variables that the process would inherit."""
    inherited = {name: value for name, value in os.environ.items() if only is None or not name.startswith("GOLEM_")}
    # The owner's key is for the command that they typed. Only a worker signs, and golem up starts it.
    for secret in ("OWNER_PASSWORD", *(() if name in ("worker", "up") else ("KEY_PASSWORD", "RPC_URL"))):
        inherited.pop(f"GOLEM_{secret}", None)
    log = log_path(settings, name)
    if log.exists() and log.stat().st_size > LOG_BYTES:
        log.replace(log.with_suffix(".log.1"))
    with log.open("ab") as output:
        return psutil.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            pass_fds=sockets,
            env={**inherited, **(only or {}), "GOLEM_HOME": str(settings.home)},
            # A terminal sends Ctrl-C to its whole group, which would stop Temporal under the worker's feet.
            start_new_session=detached or os.isatty(0),
        )


def start_server(settings: Settings, cli: Path, earlier: Server | None) -> Server:
    """It takes its earlier ports if it can, so that a running worker and an open browser tab find it again."""
    with ExitStack() as turn:
        # Two homes that start together would choose alike, and the loser would live on without ever listening.
        with suppress(OSError):  # a cache that cannot be written, or a holder that is stuck
            settings.cache.mkdir(parents=True, exist_ok=True)
            turn.enter_context(FileLock(settings.cache / "ports.lock", timeout=PORTS_WAIT_S))
        claimed = claimed_ports()
        port = _free_port(int(earlier.address.rpartition(":")[2]) if earlier else PORT, claimed)
        ui_port = _free_port(int(earlier.ui_url.rpartition(":")[2]) if earlier else UI_PORT, claimed | {port})
        return _spawn_server(settings, cli, port, ui_port)


def _spawn_server(settings: Settings, cli: Path, port: int, ui_port: int) -> Server:
    attributes = (payloads.LINEAGE_ATTRIBUTE, payloads.LIFECYCLE_ATTRIBUTE, payloads.PHASE_ATTRIBUTE)
    command = [
        *(str(cli), "server", "start-dev", "--db-filename", str(temporal_file(settings.home))),
        *("--ip", LOOPBACK, "--port", str(port), "--ui-port", str(ui_port), "--log-level", "error"),
        *("--namespace", settings.temporal_namespace),
        *("--sqlite-pragma", "journal_mode=WAL", "--sqlite-pragma", "synchronous=NORMAL"),
        *("--dynamic-config-value", "frontend.enableServerVersionCheck=false"),
        # Its one shard hands out tasks 20 times a second at most. When busy, that adds half a second to a kill.
        *("--dynamic-config-value", "history.transferProcessorMaxPollRPS=200"),
        *(word for name in attributes for word in ("--search-attribute", f"{name}=Keyword")),
    ]
    return Server(spawn(settings, "temporal", command), f"{LOOPBACK}:{port}", f"http://{LOOPBACK}:{ui_port}")


def start_worker(settings: Settings, address: str) -> psutil.Process:
    # -P keeps the current folder off the import path, where a user's worker.py would be run instead.
    return spawn(settings, "worker", [sys.executable, "-P", "-m", "worker", "--stack", str(settings.home), address])


def is_listening(server: Server) -> bool:
    """Whether this very process has its port. Another home may have taken it a moment earlier."""
    with suppress(psutil.Error):
        ports = {each.laddr.port for each in server.process.net_connections("tcp") if each.status == psutil.CONN_LISTEN}
        return all(int(url.rpartition(":")[2]) in ports for url in (server.address, server.ui_url))
    return False


def stop(process: psutil.Process, patience_s: float) -> None:
    with suppress(psutil.NoSuchProcess):
        process.terminate()
        if not _ends_within(process, patience_s):
            process.kill()
            _ends_within(process, 5)


def _ends_within(process: psutil.Process, patience_s: float) -> bool:
    deadline = time.monotonic() + patience_s
    while is_alive(process) and time.monotonic() < deadline:
        time.sleep(0.03)
    return not is_alive(process)


def _free_port(wanted: int, claimed: set[int]) -> int:
    with socket.socket() as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind((LOOPBACK, wanted))
        except OSError:
            probe.bind((LOOPBACK, 0))
        port = int(probe.getsockname()[1])
        return _free_port(0, claimed) if port in claimed else port  # with this one held, so it is not offered again
