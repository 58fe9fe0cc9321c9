"""A hosted node's hiccups cost a wait, and not the whole sequence of requests."""

import pytest

from golem.core.errors import VenueUnavailable
from golem.venues.chain.networks import check_network
from golem.venues.chain.patience import PatientNode
from tests.rpc_proxies import ANY, FaultyRpc, Http


class Clock:
    now_s = 0.0

    def read(self):
        return self.now_s

    def sleep(self, seconds):
        self.now_s += seconds


@pytest.fixture
def rig(devnet):
    clock = Clock()
    with FaultyRpc(devnet.url) as rpc:
        yield rpc, PatientNode(rpc.url, clock.read, clock.sleep), clock


def test_more_requests_in_a_row_than_a_second_allows_get_through(devnet, rig):
    rpc, node, clock = rig
    served = []

    def five_a_second(_, params, forward):
        if sum(time_s > clock.now_s - 1 for time_s in served) >= 5:
            return Http(429)
        served.append(clock.now_s)
        return forward(params)

    rpc.intercept(ANY, five_a_second)

    check_network(node, devnet.network)

    assert len(served) > 20
    assert clock.now_s == (len(served) - 1) // 5


def test_a_block_that_one_machine_has_yet_to_see_is_asked_for_again(rig):
    rpc, node, _ = rig
    rpc.refuse("eth_chainId", "header not found", times=4)

    assert node.number("eth_chainId") == 31337


@pytest.mark.parametrize(
    ("stage", "asked"),
    [
        (lambda rpc: rpc.rate_limit(retry_after_s=30), 1),
        (lambda rpc: rpc.refuse(ANY, "nonce too low"), 1),
        (lambda rpc: rpc.lose_reply(), 1),
        (lambda rpc: rpc.refuse(ANY, "header not found", times=9), 5),
    ],
    ids=["a long respite", "a refusal", "a lost reply", "a lag that lasts"],
)
def test_anything_else_is_left_to_the_caller(rig, stage, asked):
    rpc, node, _ = rig
    stage(rpc)

    with pytest.raises(VenueUnavailable):
        node.ask("eth_chainId")

    assert len(rpc.calls) == asked
