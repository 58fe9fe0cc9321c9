"""golem recover, with no Temporal to be had."""

import pytest

from golem.assembly.runner import Runner
from golem.control import inspection
from golem.control.births import founding
from golem.strategies.watchdog import Watch
from golem.venues.chain.abi import call
from tests import real_money
from tests.chained import ETH, USDC, Chained, candle_file, script_file
from tests.real_money import RICH, OwnersHome
from tests.stacks import Home, eventually

home, hurried = real_money.home, real_money.hurried
slow = pytest.mark.slow


def assert_all_is_back(home, golem):
    result = inspection.result(home.database, "alice")
    assert (home.held_by(home.owner.address), result.still_held) == ((0, 0, 0), [])
    assert home.usdc() == RICH + round((result.final_equity - result.capital) * USDC)
    assert home.usdc() > RICH - 2 * USDC  # the pool's fees
    golem.audit()


@pytest.mark.parametrize(
    "custody", ["embedded", *(pytest.param(each, marks=slow) for each in ("delegation", "local_key"))]
)
def test_coins_a_deposit_and_a_range_come_back_as_usdc_and_a_second_try_sends_nothing(home, custody):
    golem, contracts = home.holding_everything(custody), home.devnet.contracts
    assert "golem recover alice" in home.golem("kill", "alice", code=3).out
    with home.setting(key_password="not the same password"):
        assert "does not open the key" in home.golem("recover", "alice", code=2).err
    with home.setting(owner_password=""):
        assert f"Your money is in {home.owner.address}" in home.golem("recover", "alice").out
    assert_all_is_back(home, golem)
    if custody != "delegation":
        for token in (contracts.usdc, contracts.weth):
            for spender in (contracts.router, contracts.position_manager, contracts.aave_pool):
                asked = call(token, "allowance(address,address)", golem.desk.account, spender)
                assert home.devnet.node.read(asked, ["uint256"]) == (0,)

    sent = len(home.rpc.params_of("eth_sendRawTransaction"))
    assert home.golem("recover", "alice-g0", "--json").json["flat"]
    assert len(home.rpc.params_of("eth_sendRawTransaction")) == sent
    golem.audit()


@slow
@pytest.mark.parametrize("custody", ["delegation", "embedded", "local_key"])
def test_what_a_death_without_gas_left_undone_is_done_once_there_is_gas(home, custody):
    golem = home.holding_everything(custody)
    home.devnet.node.ask("anvil_setBalance", golem.desk.key, "0x0")
    home.devnet.mine()
    said = home.golem("recover", "alice", code=1).out
    assert said.count("NOT CLOSED") == 3
    assert ("NOT RETURNED" in said) == (custody == "embedded")
    assert golem.desk.key in said

    home.devnet.fund(golem.desk.key, gas_wei=ETH // 10)
    assert "dead and flat" in home.golem("recover", "alice").out
    assert_all_is_back(home, golem)


@slow
def test_a_deposit_that_aave_could_not_pay_out_is_withdrawn_later(home):
    golem = home.holding_everything("delegation")
    home.devnet.drain_aave()
    home.devnet.mine()
    (left,) = home.golem("recover", "alice", "--json", code=1).json["still_held"]
    assert left["value_usd"] == pytest.approx(200, abs=0.01)
    home.devnet.refill_aave()
    home.devnet.mine()
    home.golem("recover", "alice")
    assert_all_is_back(home, golem)


@slow
def test_a_wallet_that_could_not_be_set_up_is_emptied_and_so_is_a_late_payment(home):
    golem = home.chained("embedded")
    golem.access = type(golem.access)(golem.access.urls, None)  # its worker lacks the password
    golem.restart()
    golem.to_end()
    assert "NOT RETURNED: up to 1000 USDC" in golem.alerts("settlement_failed")[-1]
    assert home.golem("recover", "alice", "--json").json["still_held"] == []
    assert home.usdc() == RICH
    home.devnet.fund(golem.desk.key, usdc_micros=5 * USDC, gas_wei=ETH // 100)
    home.golem("recover", "alice")
    assert home.usdc() == RICH + 5 * USDC


@slow
def test_beside_a_running_worker_everything_is_closed_once(tmp_path, devnet, hurried):
    with OwnersHome(tmp_path, devnet, temporal=True) as home:
        golem = home.holding_everything("embedded")
        founding.set_pace(home.database, golem.lineage, 1)
        tick = golem.state.heartbeat.tick
        home.up()
        eventually(lambda: golem.state.heartbeat.tick > tick, "the worker to take it up")
        assert home.golem("recover", "alice", "--json").json["flat"]
        assert [len(golem.entries(kind)) for kind in ("redeem", "close_range", "sell")] == [1, 1, 1]
        eventually(golem.desk.sender.is_idle, "the last transaction")
        assert_all_is_back(home, golem)


@slow
@pytest.mark.parametrize("custody", ["delegation", "local_key"])
def test_it_leaves_alone_what_another_golem_holds_in_the_same_account(home, custody):
    alice = home.holding_everything(custody)
    coins, lent, liquidity = home.held_by(home.owner.address)
    home.holding_everything(custody, name="bob")
    assert home.golem("recover", "bob", "--json").json["flat"]
    assert home.held_by(home.owner.address) == (coins, pytest.approx(lent, abs=1_000), liquidity)
    assert alice.to_tick(alice.state.heartbeat.tick + 4).alerts("outside_move") == []
    assert home.golem("recover", "alice", "--json").json["flat"]
    assert home.held_by(home.owner.address) == (0, pytest.approx(0, abs=10), 0)  # Aave rounds each part down
    for name in ("alice", "bob"):
        home.golem("audit", name)


def test_a_paper_sale_that_was_refused_at_death_is_made(tmp_path, hurried):
    with Home(tmp_path) as paper:
        paper.hold_without_a_stack("alice")
        Runner(paper.database).load("alice-g0", Watch()).life.ports.venue.set_approval(False)
        assert "NOT CLOSED" in paper.golem("recover", "alice", code=1).out
        assert "dead and flat" in paper.golem("recover", "alice").out
        assert inspection.audit(paper.database, "alice").problems == []


def test_a_paper_lineage_is_sold_and_ended(tmp_path):
    with Home(tmp_path) as paper:
        paper.hold_without_a_stack("alice")
        first, again = (paper.golem("recover", "alice", "--json").json for _ in range(2))
        assert (first["cause"], first["flat"]) == ("owner_kill", True)
        assert again == first
        assert inspection.audit(paper.database, "alice").problems == []
        assert "no Golem named" in paper.golem("recover", "bob", code=2).err


@slow
@pytest.mark.parametrize("custody", ["delegation", "embedded"])
@pytest.mark.parametrize("command", ["kill", "recover"])
def test_a_lineage_whose_devnet_is_gone_is_ended_without_waiting_for_it(tmp_path, devnet, custody, command):
    files = {"data": candle_file(tmp_path, [2000] * 99), "strategy": script_file(tmp_path, {2: "Buy(usd=100)"})}
    with Home(tmp_path) as gone:  # no devnet runs in this home
        golem = Chained(devnet, gone.database, custody, **files)
        golem.until(lambda: golem.book.positions)
        assert "golem recover alice" in gone.golem("run", "--name", "alice", code=2).err
        if command == "kill":
            gone.up()
        said = gone.golem(command, "alice", code=1).out
        assert "refused 3 sales: its devnet has stopped" in said
        assert "play money went with it" in said
        assert golem.alerts("revoke_failed") == []
