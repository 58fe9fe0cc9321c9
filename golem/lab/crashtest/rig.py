"""A throwaway installation whose every process can be frozen, killed and started again."""

import asyncio
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Final, Self

import psutil
from pydantic import SecretStr
from temporalio.service import RPCError

from golem.control.cluster import Cluster
from golem.control.home import open_database
from golem.control.settings import Settings, load_settings
from golem.control.stack import launch
from golem.control.stack.processes import Server, is_alive
from golem.control.stack.temporal_cli import ensure_cli
from golem.core.errors import ClusterUnavailable, GolemError
from golem.core.payloads import life_workflow_id
from golem.lab.postgres import ScratchPostgres

PATIENCE_S: Final = 120
_READY_LINE: Final = "Working on queue"


def wait_for(condition: Callable[[], object], what: str, pause_s: float = 0.02) -> None:
    deadline = time.monotonic() + PATIENCE_S
    while not condition():
        if time.monotonic() > deadline:
            raise GolemError(f"Waited {PATIENCE_S} seconds for {what}.")
        time.sleep(pause_s)


class Rig:
    """With `postgres`, two workers share a PostgreSQL. Without, it is the embedded stack: one worker on SQLite."""

    def __init__(self, postgres: bool, say: Callable[[str], None]) -> None:
        self._wants_postgres = postgres
        self._cli = ensure_cli(load_settings().cache, say)
        self._cleanup = ExitStack()
        self._server: Server | None = None
        self.postgres: ScratchPostgres | None = None
        self.workers: dict[int, psutil.Process] = {}
        self.stalled: psutil.Process | None = None

    def __enter__(self) -> Self:
        with self._cleanup:
            home = Path(self._cleanup.enter_context(tempfile.TemporaryDirectory(prefix="golem-crashtest-")))
            url = None
            if self._wants_postgres:
                self.postgres = self._cleanup.enter_context(ScratchPostgres())
                url = SecretStr(self.postgres.new_database("golem"))
            # Built without the environment, which may point at the owner's own database or cluster.
            self.settings = Settings.model_construct(home=home, database_url=url)
            self.database = open_database(self.settings)
            self._cleanup.callback(self.database.close)
            self._cleanup.callback(self._kill_everything)
            self._loop = self._cleanup.enter_context(asyncio.Runner())
            self.start_server()
            for slot in range(2 if self._wants_postgres else 1):
                self.start_worker(slot)
            self._cleanup = self._cleanup.pop_all()
        return self

    def __exit__(self, *failure: object) -> None:
        self._cleanup.close()

    def start_server(self) -> None:
        self._server = server = launch.start_server(self.settings, self._cli, self._server)

        def answers() -> bool:
            if not is_alive(server.process):
                raise GolemError(f"Temporal stopped. {launch.last_words(self.settings, 'temporal')}")
            with suppress(ClusterUnavailable):
                self._cluster = self._loop.run(Cluster.connect(self.settings, server.address))
                return True
            return False

        wait_for(lambda: launch.is_listening(server) and answers(), "Temporal to start", 0.1)

    def start_worker(self, slot: int) -> None:
        """Returns once it is about to poll."""
        assert self._server is not None
        log = launch.log_path(self.settings, f"worker-{slot}")
        log.unlink(missing_ok=True)
        variables = {"GOLEM_TEMPORAL_ADDRESS": self._server.address}
        if url := self.settings.database_url:
            variables["GOLEM_DATABASE_URL"] = url.get_secret_value()
        command = [sys.executable, "-P", "-m", "worker"]
        self.workers[slot] = launch.spawn(self.settings, f"worker-{slot}", command, only=variables)
        wait_for(lambda: _READY_LINE in log.read_text(), "a worker to start")

    def start_life(self, golem_id: str, name: str) -> None:
        with suppress(ClusterUnavailable):  # the reconciler starts it in any case
            self._loop.run(self._cluster.start_life(golem_id, name))

    def busy_slot(self, golem_id: str) -> int | None:
        """The worker that has, or last had, a step of this Golem in hand."""

        async def identities() -> list[str]:
            ids = (f"{life_workflow_id(golem_id)}/thanatopsis", life_workflow_id(golem_id))
            for workflow_id in ids:
                with suppress(RPCError, TimeoutError):
                    handle = self._cluster.client.get_workflow_handle(workflow_id)
                    described = await asyncio.wait_for(handle.describe(), 0.5)
                    return [each.last_worker_identity for each in described.raw_description.pending_activities]
            return []

        busy = {identity.partition("@")[0] for identity in self._loop.run(identities())}
        return next((slot for slot, worker in self.workers.items() if str(worker.pid) in busy), None)

    @contextmanager
    def frozen(self) -> Iterator[None]:
        """Hold every worker still, so that what is read meanwhile is exactly where a kill lands."""
        for worker in self.workers.values():
            worker.suspend()
        try:
            yield
        finally:
            for worker in self.workers.values():
                with suppress(psutil.NoSuchProcess):
                    worker.resume()

    def wake_stalled(self, slot: int) -> None:
        assert self.stalled is not None
        self.workers[slot], self.stalled = self.stalled, None
        self.workers[slot].resume()

    def kill_worker(self, slot: int) -> None:
        _kill(self.workers.pop(slot))

    def kill_server(self) -> None:
        assert self._server is not None
        _kill(self._server.process)

    def _kill_everything(self) -> None:
        server = self._server.process if self._server else None
        for process in filter(None, (*self.workers.values(), self.stalled, server)):
            _kill(process)


def _kill(process: psutil.Process) -> None:
    with suppress(psutil.NoSuchProcess):
        process.kill()
        process.wait(PATIENCE_S)
