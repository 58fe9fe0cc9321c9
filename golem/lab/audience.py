"""What subscribers cost a Golem's ticks. Temporal, the worker, the server and the subscribers are a process each."""

import json
import socket
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, Final, NamedTuple

import psutil

from golem.assembly.planning import Plan, make_plan
from golem.control import tokens
from golem.control.births.founding import found
from golem.control.settings import Settings
from golem.control.stack import launch
from golem.control.stack.processes import API_MODULE, LOOPBACK, is_alive
from golem.control.tokens import Role
from golem.core import bounds
from golem.core.calendar import iso
from golem.core.errors import GolemError
from golem.core.events.catalogue import CATALOGUE
from golem.core.payloads import Stage
from golem.core.visibility import Visibility
from golem.lab.bench import Row
from golem.lab.crashtest.rig import Rig, wait_for
from golem.markets.synthetic import START_S
from golem.store import lineages
from golem.store.lineages import StoredGolem

TICKS: Final = 3_000
TURNS: Final = (False, True, True, False, False, True)  # whether it is watched; a drift then falls on both alike
_CANDLE_S: Final = 300


class _Turn(NamedTuple):
    ticks: int
    events: int
    took_s: float
    worker_cores: float
    server_cores: float


@contextmanager
def served(settings: Settings, listener: socket.socket) -> Iterator[psutil.Process]:
    """The server as the stack starts it. It ends by kill -9."""
    command = [sys.executable, "-P", "-m", API_MODULE, str(settings.home), str(listener.fileno())]
    log = launch.log_path(settings, "audience")
    log.unlink(missing_ok=True)
    process = launch.spawn(settings, "audience", command, only={}, sockets=[listener.fileno()])
    try:
        wait_for(lambda: "Serving at" in log.read_text() or not is_alive(process), "the server to start")
        if not is_alive(process):
            raise GolemError(f"The server stopped. {launch.last_words(settings, 'audience')}")
        yield process
    finally:
        with suppress(psutil.NoSuchProcess):
            process.kill()
            process.wait()


def measure_audience(
    count: int, say: Callable[[str], None], ticks: int = TICKS, turns: tuple[bool, ...] = TURNS
) -> list[Row]:
    """The same life is lived in turns, with and without them, at a pace that no machine reaches."""
    fields = {"market": "synthetic:night", "to": iso(START_S + ticks * _CANDLE_S), "immortal": True}
    plan = make_plan(fields)
    taken: dict[bool, list[_Turn]] = {False: [], True: []}
    with (
        Rig(False, say) as rig,
        socket.create_server((LOOPBACK, 0)) as listener,
        served(rig.settings, listener) as server,
    ):
        secrets = [tokens.issue(rig.database, role)[1] for role in (Role.OWNER, Role.OPERATOR)]
        order = {"port": listener.getsockname()[1], "count": count, "token": secrets[0], "witness_token": secrets[1]}
        for number, is_watched in enumerate(turns):
            turn = _live(rig, server, plan.renamed(f"turn{number}"), order if is_watched else None)
            taken[is_watched].append(turn)
            say(
                f"With {count if is_watched else 'no'} subscribers: {turn.ticks / turn.took_s:,.0f} ticks and "
                f"{turn.events / turn.took_s:,.0f} events a second. "
                f"The worker used {turn.worker_cores:.0%} of a core, and the server {turn.server_cores:.0%}."
            )
    alone, watched = (sum(t.ticks for t in taken[key]) / sum(t.took_s for t in taken[key]) for key in (False, True))
    return [Row(f"ticks with {count} subscribers", f"{watched:,.0f}/s", "none", f"{alone:,.0f}/s", watched / alone)]


def check_heard(report: dict[str, Any], latest: int) -> None:
    """Old events are pruned as it runs, so a witness who may see all of them stands in for the log."""
    if [sequence for sequence, _ in report["witnessed"]] != list(range(1, latest + 1)):
        raise GolemError(f"The operator's stream did not carry events 1 to {latest:,}, once each and in order.")
    owed = [sequence for sequence, kind in report["witnessed"] if CATALOGUE[kind].visibility <= Visibility.OWNER]
    if report["heard"] != [owed]:
        raise GolemError("A subscriber did not get each of the owner's events once and in order.")


def _live(rig: Rig, server: psutil.Process, plan: Plan, order: dict[str, Any] | None) -> _Turn:
    golem_id = found(rig.database, plan, bounds.PACE_HIGH).newest_id  # with a pace, ticks keep their routine events
    if order is None:
        return _time(rig, server, plan, golem_id)
    command, pipe = [sys.executable, "-P", "-m", "golem.lab.listeners"], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, text=True) as audience:
        try:
            assert audience.stdin and audience.stdout and audience.stderr
            with rig.frozen():  # or the reconciler may start the life before all have subscribed
                print(json.dumps(order | {"golem_id": golem_id}), file=audience.stdin, flush=True)
                audience.stdout.readline()
            turn = _time(rig, server, plan, golem_id)
            if not (report := audience.stdout.readline()):
                raise GolemError(f"The subscribers failed. {audience.stderr.read().strip()}")
        finally:
            audience.kill()
    check_heard(json.loads(report), _stored(rig, golem_id).state.seq)
    return turn


def _time(rig: Rig, server: psutil.Process, plan: Plan, golem_id: str) -> _Turn:
    """By the worker's own commits, from its first tick to its last: birth and death are left out."""
    rig.start_life(golem_id, plan.charter.name)
    seen: dict[int, tuple[StoredGolem, list[float]]] = {}

    def has_ended() -> bool:
        golem = _stored(rig, golem_id)
        if golem.state.heartbeat.tick:
            cpu_s = [sum(process.cpu_times()[:2]) for process in (rig.workers[0], server)]
            seen.setdefault(golem.state.heartbeat.tick, (golem, cpu_s))
        return golem.state.stage is Stage.DEAD

    wait_for(has_ended, "the Golem to live its life", 0.1)
    if len(seen) < 2:
        raise GolemError("The life was too short to time.")
    (first, cpu_before_s), (last, cpu_after_s) = seen[min(seen)], seen[max(seen)]
    events, took_s = last.state.seq - first.state.seq, last.committed_at - first.committed_at
    cores = [(after - before) / took_s for before, after in zip(cpu_before_s, cpu_after_s, strict=True)]
    return _Turn(max(seen) - min(seen), events, took_s, *cores)


def _stored(rig: Rig, golem_id: str) -> StoredGolem:
    with rig.database.read() as connection:
        return lineages.golem(connection, golem_id)
