import json
import os
import signal
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import psutil
import pytest

from golem.cli.flags import LifeFlags
from golem.control import devnet
from golem.control.births import founding
from golem.control.stack.processes import is_alive
from golem.core.chain.terms import ChainTerms, Custody
from golem.core.errors import GolemError
from golem.venues.chain.abi import call
from golem.venues.chain.keys import unlock
from golem.venues.chain.node import Node
from tests.stacks import GOLEM, PATIENCE_S, Home, eventually, kill_9

pytestmark = pytest.mark.usefixtures("devnet_cache")
HEADER = "time,open,high,low,close,volume\n"
CANDLES = HEADER + "2023-01-01T00:00:00Z,1196.5,1200,1190,1195,9\n2023-01-01T01:00:00Z,1195,1199,1191,1198,9\n"
ASK = """
import sys
from golem.control import devnet, settings
print(devnet.running(settings.load_settings()).url, {"web3", "eth_account", "temporalio"} & set(sys.modules))
"""


def candle_file(home, text=CANDLES):
    (home.folder / "my candles.csv").write_text(text)
    return home.folder / "my candles.csv"


def anvil_of(pid):
    return next(child for child in psutil.Process(pid).children() if "--hardfork" in child.cmdline())


def found_on(home, name, network):
    plan = LifeFlags(name=name).plan()
    terms = network and ChainTerms(network, Custody.LOCAL_KEY, "0x" + "11" * 20)
    founding.found(home.database, replace(plan, charter=replace(plan.charter, chain=terms)), 0, outfit=lambda _: None)


@pytest.fixture(scope="module")
def detached(tmp_path_factory, devnet_cache):
    """A home with a devnet, and what the command printed. Reading to the end shows that no pipe is held open."""
    with Home(tmp_path_factory.mktemp("detached")) as home:
        words = ("devnet", "--detach", "--json", "--data", candle_file(home))
        out, _ = home.start(GOLEM, *words, stdout=subprocess.PIPE, stderr=subprocess.PIPE).communicate(None, PATIENCE_S)
        yield home, json.loads(out)
        devnet.stop(home.settings)


def test_a_detached_devnet_stands_at_the_files_first_price_with_a_funded_owner(detached):
    _, told = detached
    node, contracts, owner = Node(told["rpc_url"]), told["contracts"], told["owner"]
    assert set(told) == {"rpc_url", "chain_id", "pid", "owner", "keystore", "password_file", "price", "contracts"}
    assert (told["price"], told["chain_id"], node.number("eth_chainId")) == (1196.5, 31337, 31337)
    assert node.read(call(contracts["eth_usd_feed"], "latestAnswer()"), ["int256"]) == (119_650_000_000,)
    tokens = [
        node.read(call(contracts[name], "balanceOf(address)", owner), ["uint256"])[0] for name in ("usdc", "weth")
    ]
    assert [*tokens, node.number("eth_getBalance", owner, "latest")] == [10**12, 10**19, 10**19]


def test_the_owners_key_opens_from_private_files_and_is_shown_nowhere(detached):
    home, told = detached
    keystore, password_file = Path(told["keystore"]), Path(told["password_file"])
    account, found = unlock(keystore.read_text(), password_file.read_text()), devnet.running(home.settings)
    assert (account.address, found.password) == (told["owner"], password_file.read_text())
    assert [path.stat().st_mode & 0o777 for path in (keystore, password_file)] == [0o600, 0o600]
    shown = json.dumps(told) + repr(found) + home.log("devnet") + home.golem("devnet").out
    assert (account.key.hex() in shown, found.password in shown) == (False, False)


def test_a_second_start_reports_the_running_one_and_what_to_run_next(detached):
    home, told = detached
    assert home.golem("devnet", "--detach", "--json").json == told
    again = home.golem("devnet", "--data", candle_file(home), "--skip-bad-rows")
    assert "running already" in again.err
    assert f"golem run --data '{candle_file(home)}' --skip-bad-rows --venue chain --network anvil" in again.out
    assert "starts at $1,196.5, and follows the candles" in again.out


def test_finding_the_devnet_imports_neither_web3_nor_temporal(detached):
    home, told = detached
    out, _ = home.start(sys.executable, "-c", ASK, stdout=subprocess.PIPE, text=True).communicate(None, PATIENCE_S)
    assert out == f"{told['rpc_url']} set()\n"


def test_gas_is_brought_back_after_blocks_that_others_mined(detached):
    node = Node(detached[1]["rpc_url"])
    node.ask("anvil_mine", 150)
    eventually(lambda: node.number("eth_gasPrice") == 10**7, "the base fee to return")


def test_stopping_ends_only_this_homes_and_names_the_living_who_were_on_it(detached, home):
    neighbour, mine = devnet.running(detached[0].settings), devnet.start(home.settings, 0.5)
    for name, network in (("here", mine.network), ("elsewhere", neighbour.network), ("paper", None)):
        found_on(home, name, network)
    found_on(home, "ended", mine.network)
    with home.database.write() as connection:
        connection.exec_driver_sql("UPDATE lineages SET ended = 1 WHERE name = 'ended'")
    mine.password_file.unlink()
    assert "damaged. Run golem devnet --stop" in home.golem("devnet", code=1).err

    assert home.golem("devnet", "--stop", "--json").json == {"stopped": True, "stranded": ["here"]}
    assert (home.processes(), mine.keystore.exists(), devnet.running(home.settings)) == ([], False, None)
    assert Node(neighbour.url).number("eth_chainId") == 31337
    assert home.golem("devnet", "--stop").out == "No devnet was running.\n"


@pytest.mark.slow
def test_a_killed_devnet_is_not_taken_for_running_and_ctrl_c_ends_the_next_in_the_foreground(home):
    killed = devnet.start(home.settings)
    anvil = anvil_of(killed.pid)
    kill_9(psutil.Process(killed.pid))
    eventually(lambda: not is_alive(anvil), "anvil to follow its host")
    assert devnet.running(home.settings) is None

    foreground = home.start(GOLEM, "devnet")
    eventually(lambda: "Stop: Ctrl-C" in home.output, "the devnet to be announced")
    new = devnet.running(home.settings)
    assert (new.pid, new.deployment.price) == (foreground.pid, 2000)
    assert new.network.genesis != killed.network.genesis
    assert unlock(new.keystore.read_text(), new.password).address == new.owner != killed.owner
    found_on(home, "alice", new.network)
    foreground.send_signal(signal.SIGINT)
    assert foreground.wait(PATIENCE_S) == 0
    assert "alice lives on that chain, which is gone for good" in home.output
    assert (home.processes(), new.keystore.exists()) == ([], False)


@pytest.mark.slow
def test_starts_that_race_agree_on_one_devnet_whose_host_ends_when_anvil_does(home):
    racers = [home.start(GOLEM, "devnet", "-d", "--json", stdout=subprocess.PIPE) for _ in range(3)]
    first, *others = (json.loads(racer.communicate(None, PATIENCE_S)[0]) for racer in racers)
    assert others == [first, first]
    kill_9(anvil_of(first["pid"]))
    eventually(lambda: not home.processes(), "the host to end")
    assert ("anvil ended" in home.log("devnet"), devnet.running(home.settings)) == (True, None)


@pytest.mark.slow
def test_a_host_that_cannot_start_is_reported_with_its_cause(home, monkeypatch):
    (home.folder / "anvil").write_text("#!/bin/sh\necho 'unknown hardfork' >&2\n")
    (home.folder / "anvil").chmod(0o755)
    monkeypatch.setenv("PATH", f"{home.folder}{os.pathsep}{os.environ['PATH']}")
    with pytest.raises(GolemError, match=r"The devnet did not start.*unknown hardfork"):
        devnet.start(home.settings)


@pytest.mark.parametrize(
    ("text", "flags", "told"),
    [
        (CANDLES.replace("1195,9", "0,9"), (), "my candles.csv, line 2"),
        (HEADER + "1672531200,1e-9,1e-9,1e-9,1e-9,9\n1672534800,1e-9,1e-9,1e-9,1e-9,9\n", (), "lowest price is 1e-09"),
        (CANDLES, ("--date-order", "myd"), "Write dmy, mdy or ymd"),
        (CANDLES, ("--decimal", "dot"), "Write point or comma"),
        (CANDLES, ("--stop",), "takes no --data"),
        (None, ("--data", "missing.csv"), "missing.csv"),
        (None, ("--columns", "time,open"), "Give it with --data"),
    ],
    ids=["row", "price", "date order", "decimal", "stop", "missing", "no file"],
)
def test_bad_input_exits_2_before_anything_starts(home, text, flags, told):
    data = ("--data", candle_file(home, text)) if text else ()
    refused = home.golem("devnet", "--detach", "--json", *data, *flags, code=2)
    assert told in refused.err
    assert (refused.out, home.path.exists()) == ("", False)
