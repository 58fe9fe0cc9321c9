"""Keeping a home's stack running. One process at a time looks after it, and adopts what a dead one left."""

import asyncio
import os
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Final
from urllib.parse import quote

import psutil
from filelock import FileLock, Timeout

from golem.control.home import folder
from golem.control.settings import Settings
from golem.control.stack import api_home, crashes, launch
from golem.control.stack.api_door import ApiDoor
from golem.control.stack.processes import LocalWorker, Server, find_api, find_server, find_styx, find_worker, is_alive
from golem.control.stack.styx_door import StyxDoor
from golem.control.stack.temporal_cli import ensure_cli
from golem.core.errors import ClusterUnavailable, GolemError
from golem.core.payloads import life_workflow_id

_KEEPER: Final = "keeper-"
READY_WAIT_S: Final = 90
WORKER_STOP_S: Final = 32  # it has 30 for a graceful shutdown
SERVER_STOP_S: Final = 3
API_STOP_S: Final = 8  # it sends the alerts that are waiting
RESTART_GAP_S: Final = 1.0  # between two starts of the same process
STARTS_BEFORE_GIVING_UP: Final = 5  # only while waiting for a first start; a stack that has run is retried for ever


@dataclass(frozen=True, slots=True)
class Addresses:
    temporal: str
    temporal_ui: str | None


def addresses_of(settings: Settings) -> Addresses | None:
    if settings.temporal_address:
        return Addresses(settings.temporal_address, settings.temporal_ui_url)
    server = find_server(settings.home)
    return Addresses(server.address, server.ui_url) if server else None


def workflow_url(settings: Settings, golem_id: str) -> str | None:
    addresses = addresses_of(settings)
    path = f"namespaces/{settings.temporal_namespace}/workflows/{quote(life_workflow_id(golem_id), safe='')}"
    return f"{addresses.temporal_ui.rstrip('/')}/{path}" if addresses and addresses.temporal_ui else None


class Role:
    """A job that one process at a time holds. The lock goes with the process, however that ends."""

    def __init__(self, settings: Settings, name: str) -> None:
        self._lock = FileLock(folder(settings, "run") / f"{name}.lock")
        self._pid_file = folder(settings, "run") / f"{name}.pid"

    def take(self) -> bool:
        if not self._lock.is_locked:
            try:
                self._lock.acquire(blocking=False)
            except Timeout:
                return False
            self._pid_file.write_text(f"{os.getpid()} {psutil.Process().create_time()}")
        return True

    def give_up(self) -> None:
        if self._lock.is_locked:
            self._pid_file.unlink(missing_ok=True)
            self._lock.release()

    def abolish(self) -> None:
        self.give_up()
        for file in (self._pid_file, Path(self._lock.lock_file)):
            file.unlink(missing_ok=True)

    @property
    def is_mine(self) -> bool:
        return self._lock.is_locked

    def holder(self) -> psutil.Process | None:
        with suppress(OSError, ValueError, psutil.Error):
            pid, created = self._pid_file.read_text().split()
            process = psutil.Process(int(pid))
            if is_alive(process) and abs(process.create_time() - float(created)) < 2:  # pids are used again
                return process
        return None


class Supervisor:
    def __init__(self, settings: Settings, say: Callable[[str], None], serve_at_once: bool = False) -> None:
        self._settings = settings
        self._say = say
        self._role = Role(settings, "supervisor")
        self._presence = Role(settings, f"{_KEEPER}{os.getpid()}")  # golem down stops whoever could take over
        self._presence.take()
        self._server: Server | None = None
        self._worker: LocalWorker | None = None
        self._doors = (ApiDoor(settings, say, serve_at_once or settings.sends_news), StyxDoor(settings, say))
        self._starts: dict[str, list[float]] = {"temporal": [], "worker": []}

    @property
    def is_in_charge(self) -> bool:
        return self._role.is_mine

    def tend(self) -> None:
        """Start whatever is missing, unless another process is in charge. Call it every so often."""
        if not self._role.take():
            return
        settings = self._settings
        for door in self._doors:
            door.tend()
        if not settings.temporal_address and not (self._server and is_alive(self._server.process)):
            if found := find_server(settings.home):
                self._server = found
            elif self._may_start("temporal"):
                if self._server:
                    crashes.record(settings, "temporal", self._server.process)
                self._server = launch.start_server(settings, ensure_cli(settings.cache, self._say), self._server)
        address = settings.temporal_address or (self._server.address if self._server else "")
        if not (self._worker and is_alive(self._worker.process)):
            if self._worker:
                crashes.record(settings, "worker", self._worker.process)
            self._worker = find_worker(settings.home)
        if self._worker and self._worker.address != address:
            launch.stop(self._worker.process, WORKER_STOP_S)
            self._worker = None
        if self._worker is None and self._may_start("worker"):
            self._worker = LocalWorker(launch.start_worker(settings, address), address)

    def wait_until_ready(self, stop: Callable[[], bool] = bool) -> None:
        deadline = time.monotonic() + READY_WAIT_S
        while not stop():
            self.tend()
            if (obstacle := obstacle_to_work(self._settings)) is None:
                return
            for name, starts in self._starts.items():
                if len(starts) >= STARTS_BEFORE_GIVING_UP:
                    raise GolemError(f"The {name} process keeps stopping. {launch.last_words(self._settings, name)}")
            if time.monotonic() > deadline:
                raise GolemError(f"{obstacle} The logs are in {folder(self._settings, 'logs')}.")
            time.sleep(0.2)

    def close(self) -> bool:
        """Stop the stack, if it is this process's and no `golem up` wants it. Returns whether it was stopped."""
        heir = Role(self._settings, "up").holder()
        stopping = self._role.is_mine and (heir is None or heir.pid == os.getpid())
        if stopping:
            _stop_processes(self._settings)
        for door in self._doors:
            door.close()
        self._role.give_up()
        self._presence.abolish()
        return stopping

    def _may_start(self, name: str) -> bool:
        starts, now = self._starts[name], time.monotonic()
        if starts and now - starts[-1] < RESTART_GAP_S:
            return False
        if starts:
            self._say(f"The {name} process has stopped. Starting it again.")
        starts[:] = [*starts[-STARTS_BEFORE_GIVING_UP:], now]
        return True


def obstacle_to_work(settings: Settings) -> str | None:
    """Why the local stack cannot run a Golem yet, if it cannot."""
    server, worker = find_server(settings.home), find_worker(settings.home)
    if not settings.temporal_address and not (server and launch.is_listening(server)):
        return "Temporal has not started."

    async def ask() -> str | None:
        from golem.control.cluster import Cluster  # slow to import, so the processes are started first

        cluster = await Cluster.connect(settings)
        if not (worker and any(name.startswith(f"{worker.process.pid}@") for name in await cluster.pollers())):
            return "No worker has started."
        if not settings.temporal_address:
            await cluster.keep_histories()
        return None

    try:
        return asyncio.run(ask())
    except ClusterUnavailable as failure:
        return str(failure)


def bring_down(settings: Settings) -> bool:
    """Returns whether anything was running."""
    keepers = [Role(settings, file.stem) for file in folder(settings, "run").glob(f"{_KEEPER}*.pid")]
    roles = [*keepers, Role(settings, "up")]
    in_charge = Role(settings, "supervisor").holder()
    # The one in charge goes last, or another would take over and start everything again.
    holders = sorted({holder for role in roles if (holder := role.holder())}, key=lambda holder: holder == in_charge)
    finders = (find_worker, find_server, find_styx, find_api)
    running = bool(holders or api_home.BOARD.url(settings) or any(find(settings.home) for find in finders))
    for holder in holders:
        launch.stop(holder, WORKER_STOP_S + API_STOP_S + SERVER_STOP_S + 10)
    for keeper in keepers:
        keeper.abolish()
    _stop_processes(settings)
    if by_hand := api_home.BOARD.read(settings, "serving"):  # golem serve
        launch.stop(by_hand.poster, API_STOP_S)
    return running


def _stop_processes(settings: Settings) -> None:
    if worker := find_worker(settings.home):
        launch.stop(worker.process, WORKER_STOP_S)
    if api := find_api(settings.home):  # after the worker, whose last steps may raise alerts
        launch.stop(api, API_STOP_S)
    if styx := find_styx(settings.home):
        launch.stop(styx, SERVER_STOP_S)
    if server := find_server(settings.home):
        launch.stop(server.process, SERVER_STOP_S)
