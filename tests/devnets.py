"""A real anvil with the real contracts on it, and ways to stage trouble there."""

import os
import secrets
from contextlib import contextmanager

import pytest

from golem.control.settings import load_settings
from golem.venues.chain.abi import call
from golem.venues.devnet import blocks as mining
from golem.venues.devnet import deploying, lending
from golem.venues.devnet.anvil import Anvil
from golem.venues.devnet.fetching import fetch_all
from golem.venues.devnet.npm import NotFetched
from golem.venues.devnet.stagehand import ADDRESS, Stagehand
from golem.venues.devnet.tide import Tide

ROUND_DATA = ("uint80", "int256", "uint256", "uint256", "uint80")


def filled_cache():
    cache = load_settings().cache
    try:
        fetch_all(cache)
    except NotFetched as failure:
        assert not os.environ.get("CI"), f"CI must test against a real anvil. {failure}"
        pytest.skip(str(failure))
    return cache


@contextmanager
def started_devnet(cache, price=2000, usdc_first=False):
    with Anvil(cache) as anvil:
        yield StagedDevnet(anvil, deploying.deploy(anvil.node, cache, price, usdc_first))


class StagedDevnet:
    """With automine off, funding and staging mine a block, and whatever is pending goes into it."""

    def __init__(self, anvil, deployment):
        self.url, self.node = anvil.url, anvil.node
        self.deployment, self.network, self.contracts = deployment, deployment.network, deployment.network.contracts
        self.tide = Tide(self.node, deployment)
        self._hand = Stagehand(self.node)
        self._snapshot = self.node.ask("evm_snapshot")
        self._drained_micros = 0

    def reset(self):
        """Back to the deployment, and to its time of day, so the feed is fresh however long the tests have run."""
        self.node.ask("anvil_dropAllTransactions")
        self.node.ask("anvil_removeBlockTimestampInterval")
        assert self.node.ask("evm_revert", self._snapshot), "a test reverted to before the deployment"
        self._snapshot = self.node.ask("evm_snapshot")
        self._drained_micros = 0
        self.node.ask("evm_setAutomine", True)
        mining.restore_base_fee(self.node)
        # anvil keeps states by block hash, and would drop a new block's with that of its twin from an earlier test.
        self.node.ask("anvil_setCoinbase", "0x" + secrets.token_hex(20))
        self.mine(self.network.final_blocks + 1)  # a long test has pushed the earlier blocks' states out

    def fund(self, address, usdc_micros=0, weth_units=0, gas_wei=0):
        deploying.fund(self.node, self.deployment, address, usdc_micros, weth_units, gas_wei)

    def new_account(self):
        from eth_account import Account  # after golem.venues.chain, which keeps the recursion limit

        return Account.create()

    def mine(self, blocks=1):
        mining.mine(self.node, blocks)

    def balance(self, token, address):
        """Of a token, by its address. None is the coin that pays for gas."""
        if token is None:
            return self.node.number("eth_getBalance", address, "latest")
        return self.node.read(call(token, "balanceOf(address)", address), ["uint256"])[0]

    @property
    def time_s(self):
        return int(self.node.ask("eth_getBlockByNumber", "latest", False)["timestamp"], 16)

    def stale_oracle(self, age_s):
        """Until the tide next refreshes it."""
        feed = self.contracts.eth_usd_feed
        self.backdate(feed, self.node.read(call(feed, "latestRoundData()"), ROUND_DATA)[1], age_s)

    def sequencer(self, up, for_s):
        self.backdate(self.contracts.sequencer_feed, 0 if up else 1, for_s)

    def drain_aave(self):
        available = self.balance(self.contracts.usdc, self.deployment.a_usdc)
        lending.borrow(self._hand, self.contracts.aave_pool, self.contracts.usdc, available)
        self._drained_micros += available

    def refill_aave(self):
        repaid = (self.contracts.usdc, self._drained_micros, lending.VARIABLE_RATE, ADDRESS)
        self._hand.do(self.contracts.aave_pool, "repay(address,uint256,uint256,address)", *repaid)
        self._drained_micros = 0

    def backdate(self, feed, answer, age_s):
        then_s = self.time_s - age_s
        self._hand.do(feed, "updateRoundData(uint80,int256,uint256,uint256)", 1, answer, then_s, then_s)
