import os
import subprocess
import sys

import psutil
import pytest

from golem.control.stack.processes import is_alive
from golem.core.errors import GolemError, VenueUnavailable
from golem.venues.devnet.anvil import Anvil, genesis_of
from golem.venues.devnet.fetching import anvil_program
from tests.stacks import eventually

HOLDER = """
import sys, pathlib
from golem.venues.devnet.anvil import Anvil
with Anvil(pathlib.Path(sys.argv[1])) as anvil:
    print(anvil.process.pid, flush=True)
    input()
"""


def put_on_path(folder, monkeypatch, content):
    (folder / "anvil").write_text(content)
    (folder / "anvil").chmod(0o755)
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")


def test_it_is_a_prague_chain_that_listens_on_loopback_alone(anvil):
    started = psutil.Process(anvil.process.pid)
    sockets = [each for process in (started, *started.children(recursive=True)) for each in process.net_connections()]
    assert (anvil.node.number("eth_chainId"), anvil.node.ask("anvil_nodeInfo")["hardFork"]) == (31337, "Prague")
    assert {each.laddr.ip for each in sockets} == {"127.0.0.1"}


def test_two_that_start_together_are_different_chains_with_no_keys_and_print_nothing(devnet_cache, capfd):
    with Anvil(devnet_cache) as one, Anvil(devnet_cache) as other:
        assert genesis_of(one.node) != genesis_of(other.node)
        assert one.node.ask("eth_accounts") == []
    with pytest.raises(VenueUnavailable):
        one.node.ask("eth_chainId")
    assert capfd.readouterr() == ("", "")


def test_gas_stays_at_a_hundredth_of_a_gwei_and_a_spike_passes(devnet):
    devnet.mine(100)
    assert devnet.node.number("eth_gasPrice") == 10**7
    devnet.node.ask("anvil_setNextBlockBaseFeePerGas", hex(8 * 10**9))
    devnet.mine()
    assert devnet.node.number("eth_gasPrice") == 7 * 10**9
    devnet.mine(60)
    assert devnet.node.number("eth_gasPrice") == 10**7


def test_it_ends_and_leaves_no_file_when_whoever_started_it_is_killed(devnet_cache, tmp_path):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "env": os.environ | {"TMPDIR": str(tmp_path)}}
    with subprocess.Popen([sys.executable, "-c", HOLDER, devnet_cache], **pipes) as holder:
        process = psutil.Process(int(holder.stdout.readline()))
        assert list(tmp_path.iterdir())
        holder.kill()
    eventually(lambda: not is_alive(process), "anvil to end")
    assert list(tmp_path.iterdir()) == []


def test_an_anvil_behind_a_wrapper_is_found_and_ended_too(devnet_cache, tmp_path, monkeypatch):
    put_on_path(tmp_path, monkeypatch, f"#!/bin/sh\n'{anvil_program(devnet_cache)}' \"$@\"\nexit $?\n")
    with Anvil(tmp_path) as wrapped:
        assert wrapped.node.number("eth_chainId") == 31337
        inner = psutil.Process(wrapped.process.pid).children()[0]
    eventually(lambda: not is_alive(inner), "the wrapped anvil to end")


@pytest.mark.parametrize(
    ("program", "told"),
    [("#!/bin/sh\necho 'unknown hardfork' >&2; exit 2", r"did not start \(unknown hardfork\)"), ("\0", "Cannot run")],
)
def test_an_anvil_that_cannot_start_is_named_with_its_complaint(tmp_path, monkeypatch, program, told):
    put_on_path(tmp_path, monkeypatch, program)
    with pytest.raises(GolemError, match=told) as failure, Anvil(tmp_path):
        pass
    assert str(tmp_path / "anvil") in str(failure.value)
