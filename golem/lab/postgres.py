"""A throwaway PostgreSQL server on loopback, for crash tests."""

import os
import pwd
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, Final, Self

import psutil
import psycopg

from golem.core.errors import GolemError

START_WAIT_S: Final = 60


def find_programs() -> Path | None:
    """The folder that holds initdb and postgres. Debian keeps it off PATH."""
    on_path = shutil.which("initdb")
    found = [Path(on_path)] if on_path else sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    return found[-1].resolve().parent if found else None


class ScratchPostgres:
    def __init__(self) -> None:
        if (programs := find_programs()) is None:
            raise GolemError("PostgreSQL's server programs are not installed: initdb is not on PATH.")
        self._programs = programs
        self._folder = Path(tempfile.mkdtemp(prefix="golem-postgres-"))
        self._as_user: dict[str, Any] = {"cwd": self._folder}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root
            nobody = pwd.getpwnam("nobody")
            os.chown(self._folder, nobody.pw_uid, nobody.pw_gid)
            self._as_user |= {"user": nobody.pw_uid, "group": nobody.pw_gid}
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self._port = probe.getsockname()[1]
        self._process: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> Self:
        initdb = [str(self._programs / "initdb"), "-D", "data", "-U", "golem", "-A", "trust", "-E", "UTF8", "--no-sync"]
        subprocess.run(initdb, check=True, capture_output=True, **self._as_user)
        self.start()
        return self

    def __exit__(self, *failure: object) -> None:
        self.kill()
        shutil.rmtree(self._folder, ignore_errors=True)

    def new_database(self, name: str) -> str:
        """Returns its URL."""
        with psycopg.connect(self._url("postgres"), autocommit=True) as connection:
            connection.execute(psycopg.sql.SQL("CREATE DATABASE {}").format(psycopg.sql.Identifier(name)))
        return self._url(name)

    def start(self) -> None:
        """Returns once it takes connections, after any crash recovery."""
        command = [str(self._programs / "postgres"), "-D", "data", "-p", str(self._port), "-h", "127.0.0.1", "-k", ""]
        deadline = time.monotonic() + START_WAIT_S
        while time.monotonic() < deadline:
            if self._process is None or self._process.poll() is not None:  # it exits while old backends linger
                with (self._folder / "server.log").open("ab") as log:
                    self._process = subprocess.Popen(command, stdout=log, stderr=log, **self._as_user)
            with suppress(psycopg.OperationalError):
                psycopg.connect(self._url("postgres"), connect_timeout=2).close()
                return
            time.sleep(0.1)
        raise GolemError(f"PostgreSQL did not start: {(self._folder / 'server.log').read_text()[-300:]}")

    def kill(self) -> None:
        """As a crash would: SIGKILL to the server and every backend."""
        if self._process and self._process.poll() is None:
            server = psutil.Process(self._process.pid)
            server.suspend()  # or it would replace the backends as they die
            for process in (*server.children(), server):
                with suppress(psutil.NoSuchProcess):
                    process.kill()
            self._process.wait()

    def _url(self, database: str) -> str:
        return f"postgresql://golem@127.0.0.1:{self._port}/{database}"
