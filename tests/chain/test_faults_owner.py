"""What the owner moves by hand is never a result."""

import pytest

from golem.core.calendar import HOUR_S
from golem.core.payloads import Stage
from golem.venues.chain import calls
from golem.venues.chain.abi import MAX_UINT256, call
from tests.chain.weathered import CAPITAL, FIXTURES, OWNERS_CASH, on_sqlite
from tests.chained import ETH, USDC
from tests.rpc_proxies import ALWAYS

custody, golem = FIXTURES
pytestmark = on_sqlite
slow = pytest.mark.slow

ELSEWHERE = "0x" + "12" * 20


def sending_all(golem, token):
    return calls.transfer(token, ELSEWHERE, golem.devnet.balance(token, golem.account))


def closing_range(golem):
    contracts, pool = golem.devnet.contracts, golem.book.pool
    decrease = calls.decrease(contracts, pool.token_id, pool.shares, 0, 0, 2**40)
    collect = calls.collect(contracts, ELSEWHERE, pool.token_id)
    return call(collect.to, "multicall(bytes[])", [decrease.data, collect.data])


def giving_range_away(golem):
    move = "transferFrom(address,address,uint256)"
    return call(golem.devnet.contracts.position_manager, move, golem.account, ELSEWHERE, golem.book.token_id)


TAKINGS = {
    "cash": ("buy", "USDC", lambda golem: sending_all(golem, golem.devnet.contracts.usdc)),
    "coins": ("buy", "ETH", lambda golem: sending_all(golem, golem.devnet.contracts.weth)),
    "deposit": ("supply", "aUSDC", lambda golem: calls.withdraw(golem.devnet.contracts, ELSEWHERE, MAX_UINT256)),
    "deposit token": ("supply", "aUSDC", lambda golem: sending_all(golem, golem.devnet.deployment.a_usdc)),
    "range": ("open", "LP", closing_range),
    "range token": ("open", "LP", giving_range_away),
}


@slow
@pytest.mark.parametrize(("custody", "capital"), [("delegation", CAPITAL), ("embedded", CAPITAL + 500 * USDC)])
def test_a_deposit_is_not_profit(golem, capital):
    golem.devnet.fund(golem.account, usdc_micros=500 * USDC, weth_units=ETH, gas_wei=ETH)
    golem.look().audit()
    assert (golem.book.balances(), golem.profit_micros) == ({"USDC": capital}, 0)
    assert golem.state.estate.performance.growth == pytest.approx(1)
    golem.killed().audit()
    assert golem.devnet.balance(golem.devnet.contracts.usdc, golem.owner.address) == OWNERS_CASH + 500 * USDC
    assert golem.devnet.balance(golem.devnet.contracts.weth, golem.owner.address) == 6 * ETH


def test_coins_a_deposit_and_a_range_that_the_owner_takes_out_together_are_no_loss(golem):
    profit = golem.did("supply", "open", "buy").profit_micros
    for what in ("coins", "deposit", "range"):
        golem.send_by_hand(golem.owner, TAKINGS[what][2](golem))
    golem.look().audit()
    assert golem.book.balances().keys() == {"USDC"}
    assert golem.profit_micros == pytest.approx(profit, abs=USDC // 100)


@slow
@pytest.mark.parametrize("what", TAKINGS)
def test_what_the_owner_takes_out_is_no_loss_and_it_trades_on_and_dies_cleanly(golem, what):
    signal, asset, taking = TAKINGS[what]
    profit, growth = golem.did(signal).profit_micros, golem.state.estate.performance.growth
    golem.send_by_hand(golem.owner, taking(golem))
    golem.look()
    assert golem.book.balances().get(asset, 0) < 10  # a deposit earns while it is sent
    assert golem.profit_micros == pytest.approx(profit, abs=USDC // 100)
    assert golem.state.estate.performance.growth == pytest.approx(growth, abs=1e-5)
    assert (golem.state.stage, golem.book.mismatch, len(golem.alerts("outside_move"))) == (Stage.ACTIVE, None, 1)
    golem.audit()
    golem.killed().audit()
    assert golem.state.death.settlement.failed == []


@slow
@pytest.mark.parametrize("what", ["coins", "deposit", "range"])
def test_a_kill_just_after_the_owner_took_something_out_does_not_call_it_stuck(golem, what):
    signal, _, taking = TAKINGS[what]
    profit = golem.did(signal).profit_micros
    golem.send_by_hand(golem.owner, taking(golem))
    golem.killed().audit()
    assert (golem.state.death.settlement.failed, golem.alerts("settlement_failed")) == ([], [])
    assert golem.profit_micros == pytest.approx(profit, abs=USDC // 100)


@slow
def test_a_stop_sells_what_the_owner_has_left_and_the_rest_is_no_loss(golem):
    golem.did("buy").send_by_hand(golem.owner, calls.transfer(golem.devnet.contracts.weth, ELSEWHERE, 11 * ETH // 2))
    golem.move(1800)
    golem.settle().audit()
    assert (golem.sides, golem.book.positions) == (["buy", "sell"], {})
    assert golem.profit_micros == pytest.approx(-201 * USDC, abs=USDC)  # a coin's fall of 200, and the fees


@slow
def test_a_range_that_the_owner_emptied_and_did_not_collect_is_collected_at_death(golem):
    pool = golem.did("open").book.pool
    golem.send_by_hand(golem.owner, calls.decrease(golem.devnet.contracts, pool.token_id, pool.shares, 0, 0, 2**40))
    golem.look().killed().reconciled()
    assert -2 * USDC < golem.profit_micros < 0


@slow
def test_half_a_range_that_the_owner_freed_and_did_not_collect_is_not_profit(golem):
    pool = golem.did("open").book.pool
    half = calls.decrease(golem.devnet.contracts, pool.token_id, pool.shares // 2, 0, 0, 2**40)
    golem.send_by_hand(golem.owner, half)
    assert -2 * USDC < golem.look().run(2, 15).profit_micros < 0
    golem.killed().audit()
    assert -2 * USDC < golem.profit_micros < 0


@slow
def test_with_a_node_that_serves_no_logs_a_withdrawal_is_believed_after_an_hour(golem):
    profit = golem.did("buy").profit_micros
    golem.rpc.refuse("eth_getLogs", "the method is not available", times=ALWAYS)
    golem.send_by_hand(golem.owner, sending_all(golem, golem.devnet.contracts.weth))
    assert golem.look().run(3, 60).book.positions
    assert golem.run(1, HOUR_S).book.positions == {}
    assert golem.profit_micros == profit


@slow
@pytest.mark.parametrize("custody", ["embedded"])
def test_a_withdrawal_that_the_chain_keeps_refusing_does_not_hold_up_a_stop(golem):
    def blocked(_, params, forward):
        is_payment = params[0]["to"] == golem.devnet.contracts.usdc
        return {"error": {"code": 3, "message": "execution reverted"}} if is_payment else forward(params)

    golem.did("buy").rpc.intercept("eth_estimateGas", blocked)
    golem.tell("withdraw", "100")
    golem.run(2).move(1800)
    golem.until(lambda: not golem.book.positions, most=30)
    assert (golem.sides, len(golem.book.transfers), len(golem.alerts("venue_down"))) == (["buy", "sell"], 1, 1)
    golem.rpc.heal()
    golem.settle().audit()
    assert golem.devnet.balance(golem.devnet.contracts.usdc, golem.owner.address) == OWNERS_CASH - CAPITAL + 100 * USDC
