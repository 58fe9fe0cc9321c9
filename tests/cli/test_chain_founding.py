"""From the command line to a funded lineage on a chain, and every way of being refused."""

import os
import pty
import select
import threading

import pytest

from golem.venues.chain.transactions.sender import Sender
from tests import real_money
from tests.chained import ETH, USDC, candle_file
from tests.real_money import API_KEY, OWNERS_PASSWORD, PHRASE, RICH, OwnersHome
from tests.stacks import GOLEM, PATIENCE_S, eventually

home, hurried = real_money.home, real_money.hurried
GAS_WEI = ETH // 20
slow = pytest.mark.slow


def test_nothing_is_signed_or_stored_without_the_phrase(home):
    asked = home.golem("create", *home.flags(), "--yes", code=2).err
    assert "$1,000.00 of REAL MONEY on stand-in" in asked
    assert "EIP-7702" in asked
    assert f'--confirm "{PHRASE}"' in asked
    assert "That is not" in home.golem("create", *home.flags("embedded"), typed="yes\n", code=2).err
    assert "That is not" in home.golem("run", *home.flags("local_key"), "--confirm", "alice", code=2).err
    assert "REAL MONEY on stand-in" in home.golem("run", *home.flags(), "--dry-run").out
    home.assert_untouched()

    home.golem("create", *home.flags("local_key"), typed=f"{PHRASE}\n")
    assert home.account().address == home.owner.address
    assert "already a lineage" in home.create(code=2).err


def test_each_wrong_setting_is_named_and_nothing_is_signed(home):
    for changed, cause in [
        ({"rpc_url": ""}, "GOLEM_RPC_URL is not set"),
        ({"rpc_url": API_KEY}, "GOLEM_RPC_URL is not an address"),
        ({"rpc_url": f"http://{home.nowhere}/{API_KEY}"}, "cannot be reached. Check GOLEM_RPC_URL"),
        ({"key_password": ""}, "Set GOLEM_KEY_PASSWORD"),
        ({"key_password": "short"}, "12 characters or more"),
        ({"owner_password": ""}, "Set GOLEM_OWNER_PASSWORD"),
        ({"owner_password": "wrong"}, "owner.json: The password does not open"),
    ]:
        with home.setting(**changed):
            said = home.create(code=2).err
        assert cause in said
        assert API_KEY not in said
    home.assert_untouched()


def test_each_wrong_flag_or_empty_account_is_named_and_nothing_is_signed(home):
    for more, cause in [
        (("--network", "base"), "Network base is chain 8453, but the node serves chain 31337"),
        (("--network", f"https://node.invalid/{API_KEY}"), "goes in GOLEM_RPC_URL"),
        (("--keystore", home.folder / "none.json"), "Cannot read"),
        (("--owner", home.devnet.new_account().address), "owner.json holds the key of"),
        (("--capital", 50_001), "holds $50,000.00 of USDC on stand-in, and this needs $50,001.00"),
        (("--set", "gas_eth=2"), "too little ETH"),
        (("--set", "gas_eth=0.000001"), "too little to trade with"),
        (("--data", candle_file(home.folder, [2000] * 60)), "cannot follow a file"),
    ]:
        said = home.create(*more, code=2).err
        assert cause in said
        assert API_KEY not in said
    assert "Give --keystore" in home.create(keystore=False, code=2).err
    lost = home.create("--owner", home.devnet.contracts.usdc, custody="embedded", keystore=False, code=2)
    assert "where money would be lost" in lost.err
    home.devnet.node.ask("anvil_setCode", home.owner.address, "0x6000")
    assert "is a contract" in home.create(code=2).err
    home.assert_untouched()


def test_only_run_and_create_take_a_chain(home):
    data = candle_file(home.folder, [2000] * 60)
    for command in (
        ("backtest",),
        ("tune", "--data", data, "--param", "fast=2,3"),
        ("run", "--prompt", "buy $50 of ETH every Monday", "--yes"),
    ):
        assert "Only golem run and golem create" in home.golem(*command, *home.flags(), code=2).err
    home.assert_untouched()


@slow
def test_a_manifest_finds_its_files_from_its_own_folder_and_cannot_confirm(home):
    manifest = home.folder / "alice.toml"
    fields = 'name = "alice"\nvenue = "chain"\nnetwork = "stand-in.toml"\nkeystore = "owner.json"\ngas_eth = 0.05\n'
    manifest.write_text(f'{fields}confirm = "{PHRASE}"')
    assert "no field named confirm" in home.golem("create", "--manifest", manifest, code=2).err
    manifest.write_text(fields)
    assert "Nothing was typed" in home.golem("create", "--manifest", manifest, code=2).err
    home.assert_untouched()
    home.golem("create", "--manifest", manifest, "--confirm", PHRASE)
    assert home.account().grant.owner == home.owner.address


@slow
def test_on_a_terminal_the_password_is_hidden_and_the_phrase_is_typed(home):
    ours, theirs = pty.openpty()
    with home.setting(owner_password=""):
        terminal = {"stdin": theirs, "stdout": theirs, "stderr": theirs, "start_new_session": True}
        process = home.start(GOLEM, "create", *home.flags("local_key"), **terminal)
    screen = ""
    for prompt, answer in (("Password of owner.json: ", OWNERS_PASSWORD), ("to go on: ", PHRASE), ("Created", "")):
        while prompt not in screen:
            assert select.select([ours], [], [], PATIENCE_S)[0], screen
            screen += os.read(ours, 4096).decode(errors="replace")
        os.write(ours, f"{answer}\n".encode())
    assert process.wait(PATIENCE_S) == 0
    assert OWNERS_PASSWORD not in screen
    os.close(ours), os.close(theirs)


class Killed(BaseException):
    pass


def interrupted(home, monkeypatch, at, **options):
    """Dies at the `at`th of the moments just before and just after each transaction. Returns whether it did."""
    ask, moments = Sender.send, iter(range(100))

    def send(*arguments, **named):
        if next(moments) == at:
            home.rpc.lose_request("eth_sendRawTransaction", times=99)  # signed and stored, and never sent
            ask(*arguments, **named)
            raise Killed
        sent = ask(*arguments, **named)
        if next(moments) == at:
            raise Killed
        return sent

    with monkeypatch.context() as patched:
        patched.setattr(Sender, "send", send)
        try:
            home.create(**options)
        except Killed:
            return True
        finally:
            home.rpc.heal()
    return False


@slow
@pytest.mark.parametrize(("custody", "nonces"), [("embedded", 2), ("delegation", 7)])
def test_a_set_up_killed_at_any_point_is_finished_without_paying_twice(
    tmp_path, devnet, hurried, monkeypatch, custody, nonces
):
    """A delegation takes two nonces to authorise, two gauges, two approvals and the gas."""
    for at in range(100):
        (folder := tmp_path / str(at)).mkdir()
        with OwnersHome(folder, devnet, confirmations=2) as home:
            if not interrupted(home, monkeypatch, at, custody=custody):
                break
            assert home.lineage() is None
            home.create(custody=custody)
            key, paid = home.account().address, 1000 * USDC * (custody == "embedded")
            assert (home.usdc(), home.usdc(key), devnet.balance(None, key)) == (RICH - paid, paid, GAS_WEI)
            assert home.sent_by_owner() == nonces
    assert at == (4 if custody == "embedded" else 12)


@slow
@pytest.mark.parametrize("at", [2, 3])
def test_money_paid_for_a_lineage_that_was_never_founded_comes_back(home, monkeypatch, at):
    assert interrupted(home, monkeypatch, at, custody="embedded")
    assert "golem recover alice" in home.golem("create", "--name", "alice", code=2).err
    assert "golem recover alice" in home.create(custody="delegation", code=2).err

    assert "never founded. Its wallet's $1,000.00" in home.golem("recover", "alice").out
    assert home.usdc() == RICH
    assert home.devnet.balance(None, home.account().address) < GAS_WEI // 50
    assert home.golem("recover", "alice", "--json").json["cash_usdc"] == 0

    assert "has given up" in home.create(custody="embedded", code=2).err
    home.golem("create", "--name", "alice")


@slow
def test_a_delegation_that_no_lineage_came_of_can_be_revoked_and_is_then_not_used(home, monkeypatch):
    assert interrupted(home, monkeypatch, 11)
    assert home.golem("revoke", "alice", "--keystore", home.keystore, "--json").json["transactions"] == 2
    revoked = home.account().grant
    home.create()
    assert home.account().grant != revoked


@slow
def test_with_only_an_address_it_waits_for_the_money(home, monkeypatch):
    def pay():
        eventually(home.account, "the wallet")
        eventually(lambda: len(home.rpc.params_of("eth_getBalance")) > 1, "it to look")
        home.devnet.fund(home.account().address, usdc_micros=1000 * USDC, gas_wei=GAS_WEI)

    assert home.account() is None  # opens the database before the command changes the environment
    (payer := threading.Thread(target=pay)).start()
    said = home.create(custody="embedded", keystore=False).err
    payer.join()
    assert f"Send 1000 USDC and 0.05 ETH to {home.account().address}, on stand-in (chain 31337) only." in said
    home.golem("recover", "alice")
    assert (home.usdc(), home.sent_by_owner()) == (RICH + 1000 * USDC, 0)


@slow
def test_usdc_in_a_wallet_with_no_gas_comes_back_once_it_has_some(home, monkeypatch):
    monkeypatch.setattr("golem.control.chain.outfitting.FUNDING_PATIENCE_S", 0)
    assert "not been funded" in home.create(custody="embedded", keystore=False, code=2).err
    wallet = home.account().address
    home.devnet.fund(wallet, usdc_micros=7 * USDC)
    refused = home.golem("recover", "alice", code=2).err
    assert wallet in refused
    assert "ETH" in refused
    home.devnet.fund(wallet, gas_wei=GAS_WEI)
    home.golem("recover", "alice")
    assert home.usdc() == RICH + 7 * USDC


@slow
@pytest.mark.parametrize("custody", ["delegation", "local_key"])
def test_two_golems_on_one_account_never_count_the_same_dollar(home, custody):
    home.create(custody=custody, capital=30_000)
    said = home.create(name="bob", custody=custody, capital=30_000, code=2).err
    assert "holds $20,000.00 of USDC on stand-in, besides the $30,000.00 that is the cash of alice" in said
    home.create(name="bob", custody=custody, capital=15_000)
    assert "holds $5,000.00" in home.golem("deposit", "bob", "5001", code=2).err
    home.golem("deposit", "bob", "5000")
    home.golem("recover", "alice")
    home.create(name="carol", custody=custody, capital=30_000)


@slow
def test_on_a_running_stack_it_is_founded_resumed_without_questions_and_started_afresh(tmp_path, devnet, hurried):
    with OwnersHome(tmp_path, devnet, confirmations=2, temporal=True) as home:
        with home.setting(key_password=""):
            home.up()
        assert "started without this GOLEM_KEY_PASSWORD" in home.create(code=2).err
        home.assert_untouched()
        home.golem("down")
        home.up()
        home.create(custody="embedded")
        home.await_lifecycle("alice", "active")
        home.golem("down")

        with home.setting(key_password="not the same password"):
            assert "does not open the key of alice" in home.golem("run", "--name", "alice", code=2).err
        for number, flags in enumerate((home.flags("embedded"), ("--name", "alice")), 1):
            with home.setting(owner_password=""):
                run = home.start(GOLEM, "run", *flags)
            eventually(lambda: home.output.count("REAL MONEY") >= number and home.worker, "it to resume")  # noqa: B023
            if number == 1:
                run.terminate()
                assert run.wait(PATIENCE_S) == 130
        assert home.output.count("Resuming alice") == 2
        assert home.sent_by_owner() == 2

        assert "owner killed it" in home.golem("recover", "alice").out  # beside a worker
        assert run.wait(PATIENCE_S) == 0
        assert home.usdc() == RICH
        home.golem("audit", "alice")
        assert "already finished" in home.golem("run", *home.flags("embedded")).err
        assert '"alice-2 on stand-in"' in home.golem("run", *home.flags("embedded"), "--fresh", code=2).err
        home.start(GOLEM, "run", *home.flags("embedded"), "--fresh", "--confirm", "alice-2 on stand-in")
        eventually(lambda: home.lineage("alice-2"), "the new lineage")
        assert home.usdc(home.account("alice-2").address) == 1000 * USDC
