"""Who holds the money through a life and at its end: the registry, a delegation, and a wallet of the lineage's own."""

import base64
import json
from dataclasses import replace

import pytest

from golem.control.chain import granting
from golem.core.calendar import DAY_S
from golem.core.death.record import Cause
from golem.core.events.trading import CommandAnswered
from golem.core.payloads import Stage
from golem.core.steps import next_step, run_step
from golem.strategies.watchdog import Watch
from golem.venues.chain import delegation
from golem.venues.chain.abi import call
from tests import real_money
from tests.chained import ETH, USDC
from tests.real_money import RICH

home, hurried = real_money.home, real_money.hurried
slow = pytest.mark.slow
BUYER = {2: "Buy(usd=100)"}
KEEN = dict.fromkeys(range(2, 60), "Buy(usd=10, scheduled=True)")


def holding_coins(home, **fields):
    golem = home.chained("delegation", BUYER, **fields)
    return golem.until(lambda: golem.book.positions and not golem.book.orders)


def is_active(home, agent_id):
    (uri,) = home.devnet.node.read(call(home.devnet.contracts.identity, "tokenURI(uint256)", agent_id), ["string"])
    return json.loads(base64.b64decode(uri.partition(",")[2]))["active"]


def as_owner(home, command, **options):
    return home.golem(command, "alice", "--keystore", home.keystore, **options)


def pass_days(home, golem, until_left_s):
    home.devnet.tide.move(2000, golem.desk.granted().expires_s - until_left_s - home.devnet.time_s)
    return golem.to_tick(golem.state.heartbeat.tick + 2)


@slow
def test_each_golem_is_registered_once_though_every_step_is_run_twice(home):
    golem, ids = home.chained("embedded", BUYER, credit=0.5), []
    while not golem.lineage.ended:
        if golem.state.stage in (Stage.PROVISIONING, Stage.TERMINAL):
            life = golem.runner.load(golem.lineage.newest_id, Watch()).life
            run_step(life, next_step(life))  # and it crashes before the commit
            golem.restart()
        elif (agent_id := golem.state.identity.registry_id) not in ids:
            ids.append(agent_id)
            assert [is_active(home, each) for each in ids] == [False] * (len(ids) - 1) + [True]
            assert home.usdc() == RICH - 1000 * USDC  # a succession sweeps nothing
            if len(ids) == 2:
                golem.tell("kill")
        golem.step()
    assert ids == [0, 1]
    assert home.devnet.balance(home.devnet.contracts.identity, golem.desk.key) == 2
    assert not is_active(home, 1)
    assert home.usdc(golem.desk.key) == 0
    golem.audit()


@slow
def test_a_successor_that_cannot_register_keeps_what_it_inherited(home):
    golem = holding_coins(home, credit=0.5)
    home.devnet.node.ask("anvil_setCode", home.devnet.contracts.identity, "0x60006000fd")
    golem.until(lambda: golem.state.identity.generation == 1 and golem.state.stage is not Stage.PROVISIONING)
    assert (golem.state.stage, golem.state.identity.registry_id) == (Stage.ACTIVE, None)
    assert golem.book.positions
    assert golem.alerts("unregistered")


@slow
@pytest.mark.parametrize("custody", ["delegation", "embedded", "local_key"])
def test_provisioning_that_fails_leaves_the_money_with_the_owner(home, custody):
    golem = home.chained(custody)
    home.devnet.node.ask("anvil_setCode", home.devnet.contracts.identity, "0x60006000fd")
    assert golem.to_end().state.death.cause is Cause.PROVISIONING_FAILED
    assert home.usdc() == RICH
    assert home.devnet.balance(None, home.owner.address) > ETH - ETH // 100
    golem.audit()


@pytest.mark.parametrize("bare", [False, pytest.param(True, marks=slow)])
def test_a_revoked_golem_dies_and_lists_its_coins_as_the_owners(home, bare):
    golem = holding_coins(home)
    held = home.held_by(home.owner.address)
    if bare:
        what, one = delegation.revocations(home.devnet.node, home.network, golem.desk.granted())[0]
        golem.as_owner.send(what, what, one)
    else:
        assert "What it holds (ETH) stays in your account" in as_owner(home, "revoke").out
    death = golem.to_end(most=20).state.death
    (left,) = death.settlement.leftovers
    assert (death.cause, left.asset, left.requires_manual_close) == (Cause.OWNER_KILL, "ETH", False)
    assert "in your account" in left.why
    assert home.held_by(home.owner.address) == held
    assert "needs no delegation" in as_owner(home, "grant", code=2).err
    golem.audit()


@slow
def test_a_renewal_revokes_the_old_grant_and_the_golem_can_close_all_it_held(home):
    golem = home.holding_everything("delegation")
    old = golem.desk.granted()
    home.rpc.after("eth_sendRawTransaction", lambda *_: golem.step())  # it looks between any two transactions
    assert "may trade from your account until" in as_owner(home, "grant").out
    home.rpc.heal()
    assert delegation.revocations(home.devnet.node, home.network, old) == []
    assert golem.to_tick(golem.state.heartbeat.tick + 2).state.stage is Stage.ACTIVE
    assert home.golem("recover", "alice", "--json").json["flat"]
    assert home.held_by(home.owner.address) == (0, 0, 0)


@slow
def test_a_delegation_warns_bars_entries_and_lapses_and_a_new_one_lets_recover_sell(home):
    golem = home.chained("delegation", KEEN).to_tick(4)
    assert not pass_days(home, golem, 8 * DAY_S).alerts("chain_warning")
    assert "lapses at" in pass_days(home, golem, 7 * DAY_S - 60).alerts("chain_warning")[0]
    buys = len(golem.entries("buy"))
    assert len(pass_days(home, golem, 2 * DAY_S).entries("buy")) > buys
    assert "last day" in pass_days(home, golem, DAY_S - 60).alerts("chain_barred")[0]
    buys = len(golem.entries("buy"))
    assert len(golem.to_tick(golem.state.heartbeat.tick + 4).entries("buy")) == buys

    pass_days(home, golem, -60)
    said = home.golem("recover", "alice", code=1).out
    assert "NOT CLOSED" in said
    assert "golem grant alice" in said
    assert "golem recover alice" in as_owner(home, "grant").out
    assert "dead and flat" in home.golem("recover", "alice").out
    assert home.held_by(home.owner.address) == (0, 0, 0)
    golem.audit()


@slow
def test_used_up_calls_bar_entries_and_leave_the_exit_open(home, monkeypatch):
    usual = granting.bounds_for
    monkeypatch.setattr(granting, "bounds_for", lambda *given: replace(usual(*given), calls=22))
    golem = home.chained("delegation", KEEN, limits={"max_rebalances_per_day": 100}).to_tick(40)
    assert len(golem.entries("buy")) == 22
    assert "calls for buying are used up" in golem.alerts("chain_barred")[0]
    assert home.golem("recover", "alice", "--json").json["flat"]


@slow
def test_keeping_positions_sends_coins_deposit_and_range_to_the_owner(home):
    golem = home.holding_everything("embedded")
    wallet, cash = golem.desk.key, golem.book.cash_micros
    coins, lent, liquidity = home.held_by(wallet)
    assert min(coins, lent, liquidity) > 0
    home.golem("destroy", "alice", "--confirm", "alice", "--keep-positions", code=3)
    golem.to_end()
    assert home.held_by(home.owner.address) == (coins, pytest.approx(lent, abs=100), liquidity)
    assert (home.usdc(), home.held_by(wallet)) == (RICH - 1000 * USDC + cash, (0, pytest.approx(0, abs=10), 0))
    assert home.golem("recover", "alice").out.count("sent to your address as it is") == 3
    golem.audit()


@slow
def test_a_withdrawal_is_paid_once_and_what_is_sent_in_is_a_deposit(home):
    golem = home.chained("embedded", {}).to_tick(2)
    home.golem("withdraw", "alice", "250")
    for _ in range(4):
        golem.step()
        golem.restart()
        golem.desk.sender.advance()
    assert (home.usdc(), golem.book.cash_micros) == (RICH - 750 * USDC, 750 * USDC)

    home.golem("deposit", "alice", "40")
    golem.step()
    assert f"Send the USDC to {golem.desk.key}" in golem.events(CommandAnswered.type)[-1].answer
    home.devnet.fund(golem.desk.key, usdc_micros=40 * USDC)
    golem.until(lambda: golem.book.cash_micros == 790 * USDC, most=10)
    assert golem.book.net_deposits_micros == 790 * USDC
    golem.audit()


@slow
@pytest.mark.parametrize("custody", ["delegation", "local_key"])
def test_in_the_owners_account_a_deposit_and_a_withdrawal_move_nothing(home, custody):
    golem = home.chained(custody, {}).to_tick(2)
    for command, usd in (("deposit", "49001"), ("deposit", "500"), ("withdraw", "200")):
        home.golem(command, "alice", usd)
        golem.step()
    assert [accepted for *_, accepted in home.answers("alice")] == [False, True, True]
    assert (home.usdc(), golem.book.cash_micros) == (RICH, 1300 * USDC)
    golem.audit()
