"""infra/compose.yaml, run as plain processes on loopback: its commands, settings, order and health checks.

Two images have no program outside Docker. Temporal's dev server stands in for its server and UI, so temporal-schema
does not run, and FakeQdrant stands in for Qdrant.
"""

import json
import os
import pwd
import re
import shutil
import socket
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from graphlib import TopologicalSorter
from pathlib import Path

import psutil
import yaml

from golem.control.settings import load_settings
from golem.control.stack.temporal_cli import ensure_cli
from golem.lab.postgres import find_programs
from tests.qdrants import FakeQdrant
from tests.stacks import PATIENCE_S, Ran, eventually, kill_9

INFRA = Path(__file__).resolve().parents[1] / "infra"
PORTS = {"postgres": 5432, "temporal": 7233, "qdrant": 6333, "styx": 7400, "server": 8402, "temporal-ui": 8233}


def copy_of_infra(folder):
    """With a .env of its own, and none of the developer's."""
    copy = shutil.copytree(INFRA, folder / "infra", ignore=shutil.ignore_patterns("*.env"))
    subprocess.run([copy / "make-env.sh"], check=True, capture_output=True)
    return copy


def variables_in(file):
    return dict(line.split("=", 1) for line in file.read_text().splitlines())


def services_of(infra, change=str):
    """As Compose reads them: ${NAME:-default} and ${NAME:?error} filled in, and env_file under environment."""
    given = variables_in(infra / ".env")

    def value(found):
        return given[found[1]] if found[2] == "?" else given.get(found[1], found[3])

    text = re.sub(r"\$\{(\w+):([-?])([^}]*)\}", value, (infra / "compose.yaml").read_text())
    services = yaml.safe_load(change(text))["services"]
    for service in services.values():
        filed = [variables_in(infra / each["path"]) for each in service.get("env_file", ())]
        own = {name: str(value) for name, value in service["environment"].items()}
        service["environment"] = {name: value for each in (*filed, own) for name, value in each.items()}
    return services


def seconds(duration):
    return int(duration.removesuffix("s"))


class Composed:
    def __init__(self, folder, **own_settings):
        self.folder, self.infra, self.running = folder, copy_of_infra(folder), {}
        (self.infra / "golem.env").write_text("".join(f"GOLEM_{k.upper()}={v}\n" for k, v in own_settings.items()))
        self._cleanup = ExitStack()
        self.qdrant = self._cleanup.enter_context(FakeQdrant(variables_in(self.infra / ".env")["QDRANT_KEY"]))
        with ExitStack() as held:
            sockets = {name: held.enter_context(socket.create_server(("127.0.0.1", 0))) for name in PORTS}
            self.ports = {name: each.getsockname()[1] for name, each in sockets.items()}
        self.ports["qdrant"] = int(self.qdrant.url.rpartition(":")[2])
        self.services = services_of(self.infra, self._on_loopback)
        cache = load_settings().cache
        programs = (Path(sys.executable).parent, ensure_cli(cache, print).parent, find_programs(), os.environ["PATH"])
        home = {"HOME": folder, "GOLEM_HOME": folder / "home", "GOLEM_CACHE": cache}
        self._image = {"PATH": os.pathsep.join(map(str, programs)), **home}
        self._data = Path(self._cleanup.enter_context(tempfile.TemporaryDirectory(prefix="golem-postgres-")))
        self._as_postgres = {"cwd": self._data}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root
            nobody = pwd.getpwnam("nobody")
            os.chown(self._data, nobody.pw_uid, nobody.pw_gid)
            self._as_postgres |= {"user": nobody.pw_uid, "group": nobody.pw_gid}

    def __enter__(self):
        return self

    def __exit__(self, *failure):
        with self._cleanup:
            alive = [process for each in self.running.values() for process in each if process.poll() is None]
            kill_9(*alive, *(child for process in alive for child in process.children(recursive=True)))

    def up(self):
        for name in self._order():
            for needed, how in self.services[name].get("depends_on", {}).items():
                self._await(needed, how["condition"])
            self.running[name] = self._start(name)
        for name in self._order():  # as with --wait
            self._await(name, "service_healthy" if "healthcheck" in self.services[name] else "service_started")

    def restart(self, name, number):
        """A worker, once it polls."""
        process = self.running[name][number] = self._spawn(name, number, self.services[name]["command"])
        describe = ["temporal", "task-queue", "describe", "--task-queue", "golem"]
        eventually(lambda: f" {process.pid}@" in self.run("temporal-namespace", describe).out, f"{name} to poll")

    def stop(self, only=None):
        """Each must end within its grace period. Returns their exit codes."""
        codes = {}
        for name in only or reversed(self._order()):
            for process in self.running[name]:
                if process.poll() is None:
                    process.terminate()
            grace_s = seconds(self.services[name].get("stop_grace_period", "10s"))
            codes[name] = [process.wait(grace_s) for process in self.running[name]]
        return codes

    def golem(self, *words, inside="cli", code=0):
        ran = self.run(inside, ["golem", *words])
        assert ran.code == code, ran
        return ran

    def run(self, name, command):
        options = {"env": self._environment(name), "cwd": self.folder, "stdin": subprocess.DEVNULL}
        ran = subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=PATIENCE_S, **options)
        return Ran(ran.returncode, ran.stdout, ran.stderr)

    def check_health(self, name):
        kind, *command = self.services[name]["healthcheck"]["test"]
        assert kind == "CMD"
        if command[0] == "nc":  # which is in Temporal's image, and not on every machine
            command = ["bash", "-c", f"exec 3<>/dev/tcp/{command[-2]}/{command[-1]}"]
        return self.run(name, command)

    def log(self, name, number=0):
        return (self.folder / f"{name}-{number}.log").read_text()

    def _on_loopback(self, text):
        text = text.replace("0.0.0.0", "127.0.0.1").replace("sh, /golem/", f"sh, {self.infra}/temporal/")
        text = re.sub(rf"\b({'|'.join(PORTS)}):(?=\d{{4}}\b)", "127.0.0.1:", text)
        chosen = {str(port): str(self.ports[name]) for name, port in PORTS.items()}
        return re.sub(rf"\b({'|'.join(chosen)})\b", lambda found: chosen[found[0]], text)

    def _order(self):
        started = {name: each for name, each in self.services.items() if "profiles" not in each}
        return list(TopologicalSorter({n: each.get("depends_on", ()) for n, each in started.items()}).static_order())

    def _environment(self, name):
        return {key: str(value) for key, value in (self._image | self.services[name]["environment"]).items()}

    def _await(self, name, condition):
        def is_healthy():
            assert all(process.poll() is None for process in self.running[name]), self.log(name)
            return self.check_health(name).code == 0

        if condition == "service_healthy":
            eventually(is_healthy, f"{name} to be healthy")
        elif condition == "service_completed_successfully":
            assert all(process.wait(PATIENCE_S) == 0 for process in self.running[name]), self.log(name)

    def _start(self, name):
        service = self.services[name]
        if name in ("qdrant", "temporal-schema", "temporal-ui"):
            return []
        if name == "postgres":
            return [self._start_postgres(service)]
        if name == "temporal":
            ports = ("--ip", "127.0.0.1", "--port", self.ports["temporal"], "--ui-port", self.ports["temporal-ui"])
            dynamic = yaml.safe_load((self.infra / "temporal" / "dynamic.yaml").read_text())
            values = [f"--dynamic-config-value={key}={json.dumps(each[0]['value'])}" for key, each in dynamic.items()]
            return [self._spawn(name, 0, ["temporal", "server", "start-dev", "-f", "temporal.db", *ports, *values])]
        return [self._spawn(name, n, service["command"]) for n in range(service.get("deploy", {}).get("replicas", 1))]

    def _start_postgres(self, service):
        """What the image's entry point does: a new volume gets a password for TCP, and the scripts."""
        options = {"env": self._environment("postgres"), "check": True, "capture_output": True, **self._as_postgres}
        if is_new := not (self._data / "data").exists():
            (self._data / "password").write_text(service["environment"]["POSTGRES_PASSWORD"])
            logins = ("-U", "postgres", "--pwfile=password", "--auth-local=trust", "--auth-host=scram-sha-256")
            subprocess.run(["initdb", "-D", "data", "-E", "UTF8", "--no-sync", *logins], **options)
        port = str(self.ports["postgres"])
        command = [*service["command"], "-D", "data", "-h", "127.0.0.1", "-p", port, "-k", self._data]
        self.running["postgres"] = [process := self._spawn("postgres", 0, command, **self._as_postgres)]
        self._await("postgres", "service_healthy")
        for script in sorted((self.infra / "postgres").glob("*.sql")) if is_new else ():
            psql = ["psql", "-v", "ON_ERROR_STOP=1", "-h", self._data, "-p", port, "-U", "postgres"]
            subprocess.run(psql, input=script.read_bytes(), **options)
        return process

    def _spawn(self, name, number, command, **options):
        with (self.folder / f"{name}-{number}.log").open("ab") as log:
            usual = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log, "cwd": self.folder}
            return psutil.Popen(list(map(str, command)), env=self._environment(name), **usual | options)
