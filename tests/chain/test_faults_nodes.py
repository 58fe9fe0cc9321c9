"""A node that limits, stalls, lags or lies, as a whole Golem meets it."""

from random import Random

import pytest

from golem.core.calendar import HOUR_S
from golem.core.chain.news import Turn
from golem.venues.chain import calls
from tests.chain.weathered import CAPITAL, FIXTURES, SEND, either_key, on_sqlite
from tests.chained import ETH, USDC
from tests.rpc_proxies import ALWAYS, ANY

custody, golem = FIXTURES
pytestmark = on_sqlite
slow = pytest.mark.slow

BALANCE_OF, SCALED_BALANCE_OF, QUOTE = "0x70a08231", "0x1da24f3e", "0xc6a5026a"
RECEIPT = "eth_getTransactionReceipt"


def scale_answers(golem, contract, selector, factor, times=ALWAYS):
    """Of the first number that a call returns."""
    left = [times]

    def act(_, params, forward):
        reply, asked = forward(params), params[0]
        if asked["to"] != contract or not asked["data"].startswith(selector) or left[0] <= 0 or "error" in reply:
            return reply
        left[0] -= 1
        return {"result": f"0x{int(int(reply['result'][:66], 16) * factor):064x}{reply['result'][66:]}"}

    golem.rpc.intercept("eth_call", act)


def doubled(receipt):
    def twice(log):
        return log | {"data": f"0x{2 * int(log['data'], 16):064x}"} if len(log["data"]) == 66 else log

    return receipt | {"logs": [twice(log) for log in receipt["logs"]]}


def lie_about_receipts(golem, change, times):
    left = [times]

    def lie(receipt):
        left[0] -= bool(receipt)
        return change(receipt) if receipt and left[0] >= 0 else receipt

    golem.rpc.lie(RECEIPT, lie)


TROUBLES = {
    "429s": lambda golem: golem.rpc.rate_limit(ANY, retry_after_s=5, times=4),
    "429s on sending": lambda golem: golem.rpc.rate_limit(SEND, retry_after_s=5, times=3),
    "lost requests": lambda golem: golem.rpc.lose_request(SEND, times=3),
    "lost replies": lambda golem: golem.rpc.lose_reply(SEND, times=3),
    "a head that lags": lambda golem: golem.rpc.lag(4, times=40),
    "a frozen head": lambda golem: golem.rpc.freeze("eth_getBlockByNumber", times=25),
    "a stale nonce": lambda golem: golem.rpc.lie("eth_getTransactionCount", lambda _: "0x0", times=5),
    "a nonce too high": lambda golem: golem.rpc.lie("eth_getTransactionCount", lambda n: hex(int(n, 16) + 1), times=1),
    "no receipts": lambda golem: lie_about_receipts(golem, lambda _: None, 8),
    "a false revert": lambda golem: lie_about_receipts(golem, lambda r: r | {"status": "0x0", "logs": []}, 1),
    "false amounts": lambda golem: lie_about_receipts(golem, doubled, 1),
    "nonsense": lambda golem: golem.rpc.lie(ANY, lambda _: "nonsense", times=6),
    "a false gas balance": lambda golem: golem.rpc.lie("eth_getBalance", lambda n: hex(2 * int(n, 16)), times=3),
}


@slow
@pytest.mark.parametrize("trouble", TROUBLES)
def test_a_buy_and_its_stop_are_each_made_once_through_a_nodes_trouble(golem, trouble):
    TROUBLES[trouble](golem)
    assert golem.did("buy").sides == ["buy"]
    golem.rpc.heal()
    golem.move(1800)
    TROUBLES[trouble](golem)
    golem.settle()
    assert golem.reconciled().sides == ["buy", "sell"]
    assert golem.alerts("key_in_use") == []


@slow
@pytest.mark.parametrize("method", [SEND, RECEIPT])
def test_a_request_that_times_out_after_the_node_has_acted_is_not_made_twice(golem, method):
    golem.timeout_s = 1
    golem.restart()
    golem.rpc.time_out(method, times=2)
    assert golem.did("buy").reconciled().sides == ["buy"]


@slow
def test_an_outage_of_ten_minutes_is_told_of_once_and_the_stop_fills_after_it(golem):
    golem.did("buy").rpc.rate_limit(ANY, retry_after_s=30, times=ALWAYS)
    golem.move(1800)
    golem.run(40, 15)
    assert len(golem.alerts("venue_down")) == 1
    assert golem.reconciled().sides == ["buy", "sell"]


@slow
def test_a_node_that_fails_only_one_kind_of_request_is_told_of_once(golem):
    golem.did("buy").rpc.refuse("eth_estimateGas", "upstream is down", times=ALWAYS)
    golem.move(1800)
    golem.run(20, 15)
    assert len(golem.alerts("venue_down")) == 1
    assert golem.reconciled().sides == ["buy", "sell"]


@either_key
def test_a_node_that_hides_the_coins_for_hours_writes_nothing_off_and_the_stop_fills(golem):
    scale_answers(golem.did("buy"), golem.devnet.contracts.weth, BALANCE_OF, 0)
    golem.run(4, HOUR_S)
    assert len(golem.alerts("balance_mismatch")) == 1
    golem.move(1800)
    golem.until(lambda: not golem.book.positions, most=20)
    assert golem.reconciled().sides == ["buy", "sell"]


@slow
@either_key
@pytest.mark.parametrize(("factor", "times"), [(0, 1), (0, ALWAYS), (2, 1), (2, ALWAYS)])
def test_a_false_cash_balance_is_neither_a_result_nor_the_owners_move(golem, factor, times):
    scale_answers(golem, golem.devnet.contracts.usdc, BALANCE_OF, factor, times)
    golem.run(6, 60)
    assert (golem.book.cash_micros, golem.profit_micros) == (CAPITAL, 0)
    golem.move(2000)
    assert golem.reconciled().did("buy").reconciled().sides == ["buy"]


@slow
@pytest.mark.parametrize("factor", [0.5, 1.01, 2])
def test_a_false_quote_signs_no_buy(golem, factor):
    scale_answers(golem, golem.devnet.contracts.quoter, QUOTE, factor)
    order_id = "alice-g0/1"
    assert golem.did("buy").endings()[0][0] == "rejected"
    assert (golem.reconciled().sides, golem.turns(order_id)) == ([], [])


@slow
def test_a_fill_is_booked_at_once_on_a_machine_whose_clock_is_slow(golem):
    golem.pass_time(900)
    golem.skew_s = -600
    golem.move(2000)
    golem.signed("buy")
    assert golem.run(5).book.open_positions
    golem.reconciled()


def mishaps(golem, dice):
    def reorg():
        head = golem.devnet.node.number("eth_blockNumber")
        recent = [
            tx.id for tx in golem.desk.history() if tx.note and tx.landing and tx.landing.receipt.block > head - 20
        ]
        if recent:
            golem.reorg(dice.choice(recent))
            golem.move(golem.price)

    return [
        *(lambda trouble=trouble: trouble(golem) for trouble in TROUBLES.values()),
        *[golem.drop, golem.restart, reorg] * 3,
        lambda: golem.move(golem.price * dice.uniform(0.99, 1.01)),
        lambda: golem.devnet.node.ask("anvil_setNextBlockBaseFeePerGas", hex(10**9)),
    ]


@slow
@either_key
@pytest.mark.parametrize("seed", range(2))
def test_a_campaign_of_mixed_faults_ends_with_the_ledger_equal_to_the_chain(golem, seed):
    dice = Random(seed)
    faults = mishaps(golem, dice)
    for name in ("buy", "supply", "sell", "open", "withdraw", "buy", "close", "sell", "buy"):
        golem.signal(name)
        for _ in range(12):
            if dice.random() < 0.3:
                golem.rpc.heal()  # two lies at once could bear each other out
                dice.choice(faults)()
            golem.step(dice.choice([2, 2, 2, 16]))
    golem.rpc.heal()
    golem.settle().killed()

    report, contracts = golem.audit(), golem.devnet.contracts
    assert (golem.book.held_assets, golem.alerts("outside_move")) == ([], [])
    orders = [tx for tx in golem.desk.history() if '"side":"buy"' in tx.note or '"side":"sell"' in tx.note]
    assert len(golem.swaps) == sum(golem.turns(tx.id)[-1:] == [Turn.CONFIRMED] for tx in orders) > 0
    cash, coins = (golem.devnet.balance(token, golem.owner.address) for token in (contracts.usdc, contracts.weth))
    made = cash - 50_000 * USDC + (coins - 5 * ETH) * golem.price * USDC / ETH
    assert golem.profit_micros == pytest.approx(made, abs=USDC // 2)
    assert report.transactions == golem.devnet.node.number("eth_getTransactionCount", golem.key.address, "latest")


@slow
def test_a_node_that_under_reports_the_deposit_never_has_the_owners_own_withdrawn(golem):
    contracts, a_usdc = golem.devnet.contracts, golem.devnet.deployment.a_usdc
    golem.send_by_hand(golem.owner, calls.approve(contracts.usdc, contracts.aave_pool, 12_000 * USDC))
    golem.send_by_hand(golem.owner, calls.supply(contracts, golem.account, 10_000 * USDC))
    scale_answers(golem.did("supply"), a_usdc, SCALED_BALANCE_OF, 0.1)
    golem.signal("withdraw").until(lambda: not golem.book.stakes, most=60)
    assert golem.devnet.balance(a_usdc, golem.account) == pytest.approx(10_000 * USDC, abs=USDC)
    assert golem.book.cash_micros == pytest.approx(CAPITAL, abs=USDC)
