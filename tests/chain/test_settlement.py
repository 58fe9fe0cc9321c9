"""A kill brings everything back to the owner in USDC, and touches nothing that was theirs before."""

import pytest

from golem.control import inspection
from golem.core.trading.stakes import LENT, POOLED, range_around
from golem.strategies.watchdog import Watch
from golem.venues.chain import calls
from golem.venues.chain.abi import MAX_UINT128, call
from golem.venues.chain.transactions.records import TxState
from tests.chained import ETH, USDC, Chained, candle_file, script_file

pytestmark = pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
STAKES = "[Supply(usd=2000), OpenRange(usd=3000)]"


def owner_with_holdings(devnet):
    """WETH, an Aave deposit, and a range over the same prices as the Golem's."""
    owner, contracts = devnet.new_account(), devnet.contracts
    devnet.fund(owner.address, 60_000 * USDC, 7 * ETH, ETH)
    for nonce, wanted in enumerate(
        (
            calls.approve(contracts.usdc, contracts.aave_pool, 4_000 * USDC),
            calls.supply(contracts, owner.address, 4_000 * USDC),
            calls.approve(contracts.usdc, contracts.position_manager, 2_000 * USDC),
            calls.approve(contracts.weth, contracts.position_manager, ETH),
            calls.mint(contracts, owner.address, range_around(2000, 0.1, 500), 2_000 * USDC, ETH, 0, 0, 2**40),
        )
    ):
        fields = {
            "chainId": 31337,
            "nonce": nonce,
            "to": wanted.to,
            "data": wanted.data,
            "gas": 10**6,
            "gasPrice": 10**8,
        }
        devnet.node.ask("eth_sendRawTransaction", "0x" + owner.sign_transaction(fields).raw_transaction.hex())
        devnet.mine()
    return owner


def number(devnet, contract, signature, *arguments):
    return devnet.node.read(call(contract, signature, *arguments), ["uint256"])[0]


def holdings(devnet, address):
    """WETH, Aave shares, and each position that holds anything, as the contracts have them."""
    positions = devnet.contracts.position_manager
    ids = [
        number(devnet, positions, "tokenOfOwnerByIndex(address,uint256)", address, index)
        for index in range(devnet.balance(positions, address))
    ]
    words = {each: devnet.node.read(call(positions, "positions(uint256)", each), ["bytes32"] * 12) for each in ids}
    ranges = {each: held for each, held in words.items() if any(int.from_bytes(held[at]) for at in (7, 10, 11))}
    shares = number(devnet, devnet.deployment.a_usdc, "scaledBalanceOf(address)", address)
    return devnet.balance(devnet.contracts.weth, address), shares, ranges


def with_a_swap_in_flight(devnet, database, tmp_path, custody, owner):
    data = candle_file(tmp_path, [2000, 2000, 2020, 1990, 2010, 2010, 2010, 2010])
    script = script_file(tmp_path, {1: STAKES, 2: "Buy(usd=500)", 5: "Buy(usd=1500)"})
    golem = Chained(devnet, database, custody, owner, data=data, strategy=script).to_tick(4)
    devnet.node.ask("evm_setAutomine", False)
    golem.to_tick(5)
    order = golem.book.orders[0].order
    if golem.desk.sender.find(order.id) is None:  # an own key's approval goes first
        devnet.mine()
        golem.runner.load("alice-g0", Watch()).life.ports.venue.submit(order)
    assert golem.desk.sender.find(order.id).state is TxState.SENT
    assert golem.book.held_assets == ["ETH", LENT, POOLED]
    return golem, order


@pytest.mark.parametrize("custody", ["delegation", "local_key", "embedded"])
@pytest.mark.parametrize("swap_wins", [True, False], ids=["the swap wins", "its cancellation wins"])
def test_a_kill_brings_all_back_in_usdc_and_leaves_what_the_owner_held(devnet, database, tmp_path, custody, swap_wins):
    owner = owner_with_holdings(devnet)
    weth, shares, ranges = holdings(devnet, owner.address)
    cash = devnet.balance(devnet.contracts.usdc, owner.address)
    assert weth and shares and len(ranges) == 1
    golem, order = with_a_swap_in_flight(devnet, database, tmp_path, custody, owner)

    golem.tell("kill")
    if swap_wins:
        devnet.mine()
    while golem.step():
        devnet.mine()

    result = inspection.result(database, "alice")
    assert golem.desk.sender.find(order.id).state is (TxState.CONFIRMED if swap_wins else TxState.CANCELLED)
    assert (result.generations[0].cause, result.still_held) == ("owner_kill", [])
    assert [entry.kind for entry in golem.entries("redeem", "close_range", "sell")] == ["redeem", "close_range", "sell"]
    assert result.final_equity == pytest.approx(10_000, rel=0.002)
    assert devnet.balance(devnet.contracts.usdc, owner.address) == cash + round((result.final_equity - 10_000) * USDC)
    weth_after, shares_after, ranges_after = holdings(devnet, owner.address)
    assert (weth_after, ranges_after) == (weth, ranges)
    assert 0 <= shares_after - shares <= 100  # the interest of its last seconds: a hundredth of a cent
    if custody == "embedded":
        assert holdings(devnet, golem.desk.key) == (0, 0, {})
        assert devnet.balance(devnet.contracts.usdc, golem.desk.key) == 0
    golem.audit()


def test_a_reserve_that_is_lent_out_holds_up_neither_the_range_nor_the_coins(devnet, database, tmp_path):
    fields = {"data": candle_file(tmp_path, [2000] * 6), "strategy": script_file(tmp_path, {1: STAKES})}
    golem = Chained(devnet, database, **fields).to_tick(3)
    devnet.drain_aave()
    golem.tell("kill")

    (left,) = golem.to_end().state.death.settlement.leftovers

    assert (left.asset, left.requires_manual_close, left.value_usd) == (LENT, True, pytest.approx(2000, rel=0.001))
    assert "lent out" in left.why
    assert golem.book.cash_micros == pytest.approx(8_000 * USDC, rel=0.001)
    golem.audit()


def test_a_ranges_worth_in_the_books_is_what_closing_it_brings(devnet, database, tmp_path):
    data = candle_file(tmp_path, [2000, 2000, 2150, 1950, 1900, 1900])
    golem = Chained(devnet, database, data=data, strategy=script_file(tmp_path, {1: "OpenRange(fee_tier=3000)"}))
    pool = golem.to_tick(6).book.pool
    asked = call(
        devnet.contracts.position_manager, calls.COLLECT, (pool.token_id, golem.owner.address, *[MAX_UINT128] * 2)
    )
    assert (pool.fee_units, pool.fee_micros) == devnet.node.read(asked, ["uint256"] * 2, golem.owner.address)
    assert pool.fee_units and pool.fee_micros

    closed = golem.to_end().events("performance.stake")[-1]

    assert closed.usd + closed.coins * 1900 == pytest.approx(pool.value_micros(1900) / USDC, abs=0.01)
    assert [trade.stake for trade in inspection.trades(database, "alice")] == [POOLED, None]
