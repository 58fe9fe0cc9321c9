"""The local stack: starting it, losing parts of it, and stopping it."""

import asyncio
import socket
import sys
import time

import httpx
import pytest

from golem.control.cluster import Cluster
from golem.control.stack import launch, supervisor, temporal_cli
from golem.control.stack.processes import is_alive
from golem.core.errors import ClusterUnavailable, GolemError
from tests.stacks import PATIENCE_S, THREE_LIVES, Home, assert_killed, eventually, kill_9


@pytest.fixture
def home(tmp_path):
    with Home(tmp_path) as empty:
        yield empty


@pytest.fixture
def closed_address():
    """A port that is ours, and that nothing listens on."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{held.getsockname()[1]}"


def put_on_path(home, script):
    (program := home.folder / "temporal").write_text(f"#!/bin/sh\n{script}\n")
    program.chmod(0o755)
    home.env["PATH"] = str(home.folder)


class TestARunningStack:
    @pytest.fixture(scope="class")
    @staticmethod
    def stack(tmp_path_factory):
        with Home(tmp_path_factory.mktemp("stack")) as home:
            home.up()
            home.create_holding("alice")
            yield home

    def test_up_again_starts_nothing_and_gives_addresses_that_answer(self, stack):
        processes, addresses = set(stack.processes()), stack.up()
        assert set(addresses) >= {"api", "temporal", "temporal_ui", "owner_token"}
        assert addresses["temporal"].startswith("127.0.0.1:")
        assert httpx.get(addresses["temporal_ui"], trust_env=False, timeout=PATIENCE_S).status_code == 200
        again = stack.golem("up")
        assert ("up already" in again.err, addresses["temporal_ui"] in again.out) == (True, True)
        assert set(stack.processes()) == processes

    def test_another_homes_worker_does_not_take_this_temporal_for_its_own(self, stack, home):
        """Two homes that start together choose the same port, and only one of them gets it."""
        with pytest.raises(ClusterUnavailable):
            asyncio.run(Cluster.connect(home.settings, stack.server.address))

    @pytest.mark.parametrize("part", ["worker", "temporal"])
    def test_up_restarts_a_process_that_is_killed_and_the_golem_goes_on(self, stack, part):
        kill_9(stack.worker if part == "worker" else stack.server.process)
        eventually(lambda: f"The {part} process has stopped" in stack.log("up"), "the restart")
        stack.up()
        tick = stack.snapshot("alice").tick
        eventually(lambda: stack.snapshot("alice").tick > tick + 1, "more ticks")
        assert len(stack.golem("trades", "alice", "--fills", "--json").json) == 1

    def test_a_kill_with_the_worker_down_says_so_and_completes_when_it_is_back(self, stack):
        stack.create_holding("bob")
        keeper = supervisor.Role(stack.settings, "up").holder()
        keeper.suspend()  # or it would start the worker again at once
        try:
            kill_9(stack.worker)
            out = stack.golem("kill", "bob", code=3).out
            assert "no worker is running" in stack.golem("doctor", code=1).out
        finally:
            keeper.resume()
        assert "No worker is running. The kill is recorded" in out
        assert "STILL HOLDS" in out
        assert_killed(stack, "bob")


def test_commands_given_with_the_stack_down_are_recorded_and_apply_at_the_next_up(home):
    home.hold_without_a_stack("killed")
    home.hold_without_a_stack("paused")
    ending = home.golem("kill", "killed", "--json", code=3).json
    assert (ending["lifecycle"], ending["flat"]) == ("active", False)
    assert "Temporal is not running. The kill is recorded" in ending["message"]
    assert "A kill is recorded" in home.golem("status", "killed").out
    assert home.golem("pause", "paused", "--json").json["status"] == "queued"

    home.up()
    assert_killed(home, "killed")
    home.await_lifecycle("paused", "paused")

    stopped = home.golem("down", "--json").json
    assert (stopped["stopped"], home.processes()) == (True, [])
    (warning,) = stopped["warnings"]
    assert warning.startswith("paused-g0 still holds")
    assert home.golem("down").out == f"Nothing was running.\n{warning}\n"


def test_deleting_temporals_database_loses_no_position_and_no_ledger_row(home):
    home.up()
    home.create_holding("alice", *THREE_LIVES, pace=0.5)
    home.crash()
    ledger, files = home.ledger("alice"), list(home.path.glob("temporal.db*"))
    assert files
    for file in files:
        file.unlink()
    resumed = home.golem("run", "--name", "alice", "--pace", 0, "--json").json
    assert resumed["digest"] == home.golem("backtest", "--strategy", home.holder, *THREE_LIVES, "--json").json["digest"]
    assert home.ledger("alice")[: len(ledger)] == ledger


def test_a_temporal_that_will_not_start_is_reported_in_its_own_words(home, monkeypatch):
    monkeypatch.setattr(supervisor, "RESTART_GAP_S", 0)
    put_on_path(home, "echo 'the disk is on fire'; exit 1")
    err = home.golem("run", "--to", "2024-01-02", code=1).err
    assert "The temporal process keeps stopping" in err
    assert "the disk is on fire" in err
    assert home.processes() == []


def test_doctor_names_a_temporal_program_that_does_not_run(home):
    put_on_path(home, "exit 1")
    assert "does not run" in home.golem("doctor", code=1).out


def test_doctor_reports_a_damaged_database_and_goes_on(home):
    home.path.mkdir()
    (home.path / "golem.db").write_bytes(b"not a database" * 100)
    levels = {each["check"]: each["level"] for each in home.golem("doctor", "--json", code=1).json}
    assert (levels["home"], levels["database"], levels["stack"]) == ("ok", "problem", "note")


def test_with_a_cluster_out_of_reach_a_lineage_and_its_kill_are_still_recorded(home, closed_address):
    home.env["GOLEM_TEMPORAL_ADDRESS"] = closed_address
    assert "alice is recorded" in home.golem("create", "--name", "alice").err
    assert f"does not answer at {closed_address}" in home.golem("kill", "alice", code=3).out
    assert f"does not answer at {closed_address}" in home.golem("doctor", code=1).out
    assert home.sql("SELECT name, killed FROM lineages") == [("alice", True)]


def test_a_tls_file_that_is_missing_is_named(home, closed_address):
    home.env |= {"GOLEM_TEMPORAL_ADDRESS": closed_address, "GOLEM_TEMPORAL_TLS_CA": str(home.folder / "ca.pem")}
    assert "Cannot read the TLS file" in home.golem("doctor", code=1).out


def test_a_kill_says_that_it_is_recorded_even_if_the_cluster_settings_are_wrong(home, closed_address):
    home.hold_without_a_stack("alice")
    home.env |= {"GOLEM_TEMPORAL_ADDRESS": closed_address, "GOLEM_TEMPORAL_TLS_CA": str(home.folder / "ca.pem")}
    out = home.golem("kill", "alice", code=3).out
    assert ("Cannot read the TLS file" in out, "The kill is recorded" in out) == (True, True)


def test_a_golem_that_has_gone_silent_on_another_cluster_is_pointed_out(home, closed_address):
    home.hold_without_a_stack("alice")
    home.env["GOLEM_TEMPORAL_ADDRESS"] = closed_address
    with home.database.write() as connection:
        connection.exec_driver_sql("UPDATE golems SET committed_at = ?", (time.time() - 7200,))
    assert "It has taken no step for 2" in home.golem("status", "alice").out
    assert "alice-g0 has taken no step" in home.golem("doctor", code=1).out


def test_a_process_that_ignores_sigterm_is_killed(home):
    script = "import signal; signal.signal(signal.SIGTERM, signal.SIG_IGN); print('ready', flush=True); signal.pause()"
    stubborn = home.start(sys.executable, "-c", script)
    eventually(lambda: home.output, "it to ignore the signal")
    launch.stop(stubborn, patience_s=0.1)
    assert not is_alive(stubborn)


class TestInstallingTheTemporalCli:
    @pytest.fixture(autouse=True)
    def _nothing_on_path(self, monkeypatch, tmp_path):
        monkeypatch.setenv("PATH", str(tmp_path / "empty"))
        monkeypatch.setattr(temporal_cli, "_from_conda_forge", self.unreachable)
        monkeypatch.setattr(temporal_cli, "_from_sdk", self.unreachable)

    @staticmethod
    async def unreachable(staging):
        (staging / "temporal").write_text("half a program")
        raise OSError("the network is down")

    def test_the_second_source_is_tried_and_what_it_gives_is_kept(self, monkeypatch, tmp_path):
        async def reachable(staging):
            (staging / "temporal").touch(mode=0o755, exist_ok=False)
            return staging / "temporal"

        monkeypatch.setattr(temporal_cli, "_from_sdk", reachable)
        said = []
        installed = temporal_cli.ensure_cli(tmp_path, said.append)
        assert temporal_cli.ensure_cli(tmp_path, said.append) == installed
        assert (list(installed.parent.iterdir()), len(said)) == ([installed], 1)

    def test_a_failure_gives_each_cause_and_the_ways_out(self, tmp_path):
        with pytest.raises(GolemError, match=r"(?s)conda-forge: the network is down.*GOLEM_TEMPORAL_ADDRESS"):
            temporal_cli.ensure_cli(tmp_path, print)
        assert temporal_cli.find_cli(tmp_path) is None
