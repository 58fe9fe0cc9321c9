"""python -m worker, against a cluster that is not Golem's own and lacks its search attributes."""

import asyncio
import re
import socket
import subprocess
import sys
import threading
import uuid

import pytest

from golem.control.cluster import Cluster
from golem.core.errors import ClusterUnavailable
from tests.control.test_monitor import Monitor
from tests.stacks import PATIENCE_S, THREE_LIVES, Home, eventually, kill_9

WORKER = (sys.executable, "-P", "-m", "worker")


def pollers(home):
    """Their process ids, or None while the cluster does not answer."""

    async def ask():
        return await (await Cluster.connect(home.settings)).pollers()

    try:
        return {int(identity.partition("@")[0]) for identity in asyncio.run(ask())}
    except ClusterUnavailable:
        return None


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    with Home(tmp_path_factory.mktemp("cluster"), temporal_address=f"127.0.0.1:{port}") as host:
        host.start(host.temporal_cli, "server", "start-dev", "--headless", "--ip", "127.0.0.1", "--port", port)
        eventually(lambda: pollers(host) is not None, "the cluster to answer")
        yield f"127.0.0.1:{port}"


@pytest.fixture
def home(tmp_path, address):
    with Home(tmp_path, temporal_address=address, task_queue=uuid.uuid4().hex) as client:
        yield client


def test_sigterm_runs_the_ten_phases_and_sells_nothing(home):
    worker = home.start(*WORKER)
    home.create_holding("alice")
    worker.terminate()
    assert worker.wait(PATIENCE_S) == 0
    assert re.findall(r"Shutdown (\d+) of 10", home.output) == [str(number) for number in range(1, 11)]
    assert "alice-g0 still holds SYN" in home.output
    assert "Traceback" not in home.output
    assert [fill["side"] for fill in home.golem("trades", "alice", "--fills", "--json").json] == ["buy"]
    assert home.snapshot("alice").lifecycle == "active"
    assert home.golem("audit", "alice", code=None).code == 0


def test_two_workers_on_postgresql_outlive_the_loss_of_one_and_give_the_backtests_digest(home, postgres):
    url = postgres.new_database(f"test_{uuid.uuid4().hex}")
    home.env["GOLEM_DATABASE_URL"] = url.replace("golem@", "golem:hunter2@")
    second = home.start(*WORKER)
    assert home.up()["temporal"] == home.env["GOLEM_TEMPORAL_ADDRESS"]
    eventually(lambda: (pollers(home) or set()) >= {second.pid, home.worker.pid}, "both workers to poll")
    flags = ("--set", "hold=20", *THREE_LIVES)
    for name in ("bob", "carol"):
        home.create_holding(name, *flags)
    kill_9(second)
    for name in ("bob", "carol"):
        home.hurry(name)

    digest = home.golem("backtest", "--strategy", home.holder, *flags, "--json").json["digest"]
    assert [home.await_end(name).digest for name in ("bob", "carol")] == [digest, digest]
    assert (home.server, (home.path / "golem.db").exists()) == (None, False)
    (history,) = home.histories("bob-g0")
    assert not history.events[0].workflow_execution_started_event_attributes.search_attributes.indexed_fields
    assert not any(b"hunter2" in event.SerializeToString() for event in history.events)


def test_a_worker_waits_for_temporal_and_can_be_stopped_while_it_does(tmp_path):
    with Home(tmp_path) as home:
        worker = home.start(*WORKER)
        eventually((home.path / "golem.db").exists, "the worker to start")
        worker.terminate()
        assert (worker.wait(PATIENCE_S), "Traceback" in home.output) == (0, False)


def test_a_worker_with_a_bad_setting_exits_2_and_names_it(tmp_path):
    with Home(tmp_path, steps_per_run="many") as home:
        assert home.start(*WORKER).wait(PATIENCE_S) == 2
        assert home.output.startswith("GOLEM_STEPS_PER_RUN")


@pytest.mark.parametrize("backup_hours", [0, 0.0001])
def test_a_worker_pings_the_monitor_and_backs_up_unless_told_not_to(tmp_path, address, monkeypatch, backup_hours):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with Monitor() as monitor:
        threading.Thread(target=monitor.serve_forever, daemon=True).start()
        chores = {"heartbeat_url": monitor.url, "heartbeat_seconds": 0.2, "backup_hours": backup_hours}
        with Home(tmp_path, temporal_address=address, task_queue=uuid.uuid4().hex, **chores) as home:
            worker = home.start(*WORKER)
            eventually(lambda: len(monitor.pings) >= 5, "five pings")
            if backup_hours:
                eventually(lambda: list(home.path.glob("backups/scheduled-*.db")), "a backup")
            worker.terminate()
            assert worker.wait(PATIENCE_S) == 0
            assert bool(list(home.path.glob("backups/scheduled-*.db"))) == bool(backup_hours)
        monitor.shutdown()


def test_the_health_check_passes_only_once_a_worker_on_this_host_polls(home):
    def checked():
        return home.start(sys.executable, "-P", "-m", "worker.probe").wait(PATIENCE_S)

    assert checked() == 1 and "is polling Temporal" in home.output
    home.start(*WORKER)
    eventually(lambda: pollers(home), "the worker to poll")
    assert checked() == 0


def test_the_benchmarks_baseline_counts_the_activities_of_workflows_that_go_round(home, address):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    baseline = home.start(sys.executable, "-P", "-m", "worker.baseline", address, 3, **pipes)

    def activities():
        print(file=baseline.stdin, flush=True)
        return int(baseline.stdout.readline())

    eventually(lambda: activities() > 3, "a workflow to come round again")
    assert home.temporal(lambda client: client.count_workflows("WorkflowType = 'Baseline'")).count == 3
    baseline.stdin.close()
    assert baseline.wait(PATIENCE_S) == 0
