"""What a long outage, a fee spike and a fitful node do to a Golem that has to get out, or to stay out."""

from itertools import cycle

import pytest

from tests.chain.weathered import FIXTURES, SEND, on_sqlite
from tests.chained import ETH
from tests.rpc_proxies import ALWAYS

custody, golem = FIXTURES
pytestmark = on_sqlite


def test_a_buy_that_an_outage_held_back_for_hours_is_cancelled_and_never_sent(golem):
    golem.rpc.lose_request(SEND, ALWAYS)
    (buy,) = golem.desk.sender.find(golem.signed("buy")).attempts
    golem.pass_time(6 * 3_600)
    golem.move(1500.0)
    golem.rpc.heal()
    golem.rpc.calls.clear()

    golem.restart()
    golem.reconciled()

    assert [buy.raw] not in golem.rpc.params_of(SEND)
    assert (golem.sides, golem.endings()[0][0]) == ([], "cancelled")


def test_a_stop_goes_out_in_a_fee_spike_that_the_key_can_pay_once_and_not_twice(golem):
    golem.did("buy")
    node, base_wei = golem.devnet.node, 2 * 10**9
    node.ask("anvil_setBalance", golem.key.address, hex(ETH // 500))
    golem.move(1800.0)

    for _ in range(15):
        node.ask("anvil_setNextBlockBaseFeePerGas", hex(base_wei))
        golem.step()

    assert golem.sides == ["buy", "sell"]


@pytest.mark.parametrize("custody", ["embedded"])
def test_a_sweep_that_is_getting_on_is_not_given_up_however_often_the_node_fails_it(golem):
    golem.tell("kill")
    golem.until(lambda: golem.state.death and golem.state.death.phase == "legacy")

    for failures in cycle((*[ALWAYS] * 3, 0)):
        golem.rpc.heal()
        golem.rpc.lose_request(times=failures)
        if not golem.step():
            break

    assert golem.state.death.settlement.leftovers == []
    assert golem.alerts("revoke_failed") == []
    golem.reconciled()
