"""Transactions that are dropped, underpriced, reverted or usurped, as a whole Golem meets them."""

from dataclasses import replace

import pytest

from golem.control.chain import granting
from golem.core.chain.news import Turn
from golem.core.payloads import Stage
from golem.venues.chain import calls, delegation
from golem.venues.chain.abi import Call
from tests.chain.weathered import CAPITAL, FIXTURES, SEND, either_key, on_sqlite
from tests.chained import ETH, USDC

custody, golem = FIXTURES
pytestmark = on_sqlite
slow = pytest.mark.slow


def swallow(golem):
    """The node says that it has each transaction, and passes none on. Returns the list that they collect in."""
    golem.drop()
    swallowed = []
    golem.rpc.intercept(SEND, lambda _, params, __: swallowed.append(params[0]) or {"result": "0x" + "00" * 32})
    return swallowed


@slow
@pytest.mark.parametrize("custody", ["delegation", "embedded", "local_key"])
def test_a_kill_with_a_swap_in_flight_a_range_and_a_deposit_ends_in_cash_with_the_owner(golem):
    golem.did("supply", "open").signed("buy")
    golem.killed().reconciled()
    assert golem.book.balances().keys() == {"USDC"}
    assert golem.state.death.settlement.leftovers == []
    assert golem.devnet.balance(golem.devnet.contracts.usdc, golem.owner.address) > 49_990 * USDC


@slow
@either_key
def test_a_dropped_swap_is_sent_again_as_it_was_signed(golem):
    order_id = golem.signed("buy")
    golem.drop()
    golem.reconciled()
    assert golem.sides == ["buy"]
    assert golem.turns(order_id) == [Turn.SIGNED, Turn.MINED, Turn.CONFIRMED]


@slow
@either_key
def test_a_swap_that_a_fee_spike_leaves_behind_is_replaced_and_made_once(golem):
    order_id = golem.signed("buy")
    golem.devnet.node.ask("anvil_setNextBlockBaseFeePerGas", hex(2 * 10**9))
    golem.run(3, 16).reconciled()
    assert golem.sides == ["buy"]
    assert Turn.REPLACED in golem.turns(order_id)


@slow
@either_key
@pytest.mark.parametrize("rival", [Turn.REPLACED, Turn.CANCELLING])
def test_an_original_that_beats_its_replacement_or_its_cancel_is_booked_once(golem, rival):
    order_id = golem.signed("buy")
    swallowed = swallow(golem)
    while rival not in golem.turns(order_id):
        golem.step(16)
    golem.devnet.node.ask(SEND, swallowed[0])
    golem.devnet.mine()
    golem.reconciled()
    assert golem.sides == ["buy"]
    assert golem.endings() == [("filled", "")]


@slow
@either_key
def test_a_swap_that_is_never_mined_is_cancelled_and_the_next_one_goes_through(golem):
    order_id = golem.signed("buy")
    swallow(golem)
    while Turn.CANCELLING not in golem.turns(order_id):
        golem.step(16)
    golem.reconciled()
    assert (golem.sides, golem.turns(order_id)[-1], golem.profit_micros) == ([], Turn.CANCELLED, 0)
    assert golem.did("buy").reconciled().sides == ["buy"]


@slow
@either_key
def test_a_buy_that_reverts_on_slippage_costs_its_gas_and_nothing_else(golem):
    order_id = golem.signed("buy")
    before = golem.devnet.balance(None, golem.key.address)
    golem.move(2020)
    golem.reconciled()
    assert golem.endings() == [("rejected", "Too little received")]
    assert (golem.sides, golem.book.cash_micros) == ([], CAPITAL)
    (paid,) = [entry for entry in golem.entries("gas") if entry.order_id == order_id]
    assert paid.lines[1].amount == before - golem.devnet.balance(None, golem.key.address) > 0


@either_key
def test_a_stop_that_keeps_reverting_widens_its_slippage_until_it_fills(golem):
    golem.did("buy").move(1890)

    def sales():
        return [tx for tx in golem.desk.history() if '"side":"sell"' in tx.note]

    for tries, fall in enumerate((0.006, 0.011, 0.025), 1):  # just past 0.5% and 1%, and within 3%
        golem.until(lambda tries=tries: len(sales()) == tries, most=30)
        golem.move(golem.price * (1 - fall))
    golem.reconciled()
    assert [status for status, _ in golem.endings()] == ["filled", "rejected", "rejected", "filled"]
    assert (golem.sides, golem.book.positions) == (["buy", "sell"], {})


@slow
@either_key
def test_a_foreign_use_of_its_nonce_pauses_it_and_its_stop_still_fills(golem):
    order_id = golem.did("buy").signed("buy")
    golem.drop()
    golem.send_by_hand(golem.key, Call(golem.owner.address), golem.desk.sender.find(order_id).nonce)
    golem.settle()
    assert golem.state.stage is Stage.PAUSED
    assert "the key has leaked" in golem.alerts("key_in_use")[0]

    golem.did("buy").move(1800)
    golem.settle()
    assert (golem.sides, golem.book.positions, golem.state.stage) == (["buy", "sell"], {}, Stage.PAUSED)
    assert golem.book.cash_micros == CAPITAL + sum(cash for cash, _ in golem.swaps)


@slow
@either_key
def test_with_no_gas_money_it_says_so_and_its_stop_fills_once_it_has_some(golem):
    golem.did("buy").devnet.node.ask("anvil_setBalance", golem.key.address, "0x0")
    golem.look().did("buy").move(1800)
    golem.run(8)
    assert golem.key.address in golem.alerts("chain_barred")[0]
    assert golem.key.address in golem.alerts("stuck_exit")[0]
    assert golem.sides == ["buy"]
    golem.devnet.node.ask("anvil_setBalance", golem.key.address, hex(ETH))
    assert golem.reconciled().sides == ["buy", "sell"]


@slow
def test_with_no_allowance_nothing_is_signed_and_a_stop_fills_once_it_is_back(golem):
    contracts = golem.did("buy").devnet.contracts
    for token in (contracts.usdc, contracts.weth):
        golem.send_by_hand(golem.owner, calls.approve(token, contracts.router, 0))
    paid = golem.gas_wei
    golem.did("buy").move(1800)
    golem.run(8)
    assert (golem.sides, golem.gas_wei) == (["buy"], paid)
    assert golem.alerts("stuck_exit")
    golem.send_by_hand(golem.owner, calls.approve(contracts.weth, contracts.router, ETH))
    assert golem.reconciled().sides == ["buy", "sell"]


@slow
@pytest.mark.parametrize("reverts", [False, True])
def test_an_l1_fee_is_in_the_ledger_for_a_revert_too(golem, reverts):
    fee_wei, key = 7 * 10**12, golem.key.address
    golem.rpc.charge_l1_fee(fee_wei)
    booked, held = golem.gas_wei, golem.devnet.balance(None, key)
    golem.signed("buy")
    golem.move(2020 if reverts else 2000)
    golem.settle()
    assert golem.sides == ([] if reverts else ["buy"])
    assert golem.gas_wei - booked == held - golem.devnet.balance(None, key) + fee_wei


@slow
@pytest.mark.parametrize(
    ("trouble", "why"),
    [
        (lambda devnet: devnet.sequencer(up=False, for_s=60), "sequencer is down"),
        (lambda devnet: devnet.sequencer(up=True, for_s=60), "less than an hour ago"),
        (lambda devnet: devnet.stale_oracle(1_800), "stale"),
    ],
)
def test_sequencer_downtime_or_a_stale_oracle_bars_a_buy_and_not_a_stop(golem, trouble, why):
    trouble(golem.did("buy").devnet)
    status, detail = golem.did("buy").endings()[-1]
    assert status == "rejected" and why in detail
    golem.price = 1850
    golem.devnet.tide.move(1850, oracle=False)
    assert golem.reconciled().sides == ["buy", "sell"]


@slow
@either_key
def test_a_deposit_in_an_illiquid_reserve_is_asked_for_until_it_comes_back(golem):
    golem.did("supply").devnet.drain_aave()
    golem.signal("withdraw").run(12)
    assert "lent out" in golem.alerts("stuck_exit")[0]
    assert golem.book.cash_micros == CAPITAL - 2000 * USDC
    golem.devnet.refill_aave()
    golem.step(900)
    assert golem.reconciled().book.stakes == {}
    assert golem.profit_micros > 0


@slow
def test_a_revocation_that_overtakes_a_swap_ends_the_golem_with_nothing_traded(golem):
    golem.signed("buy")
    golem.drop()
    for _, revocation in delegation.revocations(golem.devnet.node, golem.desk.network, golem.desk.granted()):
        golem.send_by_hand(golem.owner, revocation)
    assert golem.to_end(200).reconciled().sides == []
    assert golem.alerts("revoked")


@slow
@pytest.mark.parametrize(("days", "sides"), [(89.5, ["buy", "sell"]), (91, ["buy"])])
def test_a_delegation_in_its_last_day_only_exits_and_one_that_has_lapsed_says_that_it_cannot(golem, days, sides):
    golem.did("buy").pass_time(int(days * 86_400))
    golem.move(2000)
    golem.look().signal("buy").move(1800)
    golem.run(10)
    assert golem.sides == sides
    assert golem.alerts("chain_barred")
    assert bool(golem.alerts("stuck_exit")) == (sides == ["buy"])
    golem.killed().reconciled()


@pytest.fixture
def _few_calls(monkeypatch):
    usual = granting.bounds_for
    monkeypatch.setattr(granting, "bounds_for", lambda *given: replace(usual(*given), calls=21))


@slow
@pytest.mark.usefixtures("_few_calls")
def test_a_delegation_that_is_down_to_its_last_calls_keeps_them_for_exits(golem):
    golem.did("buy", "supply", "sell", "buy", "withdraw").reconciled()
    assert (golem.sides, golem.book.held_assets) == (["buy", "sell"], [])
    assert "20 calls or fewer left for selling. Renew it with golem grant" in golem.alerts("chain_barred")[0]
