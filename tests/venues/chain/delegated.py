"""An owner who has delegated on a devnet, and a way to send anything at all with the Golem's key."""

import time
from contextlib import contextmanager
from dataclasses import replace

from golem.core.trading.stakes import range_around
from golem.venues.chain import calls, delegation
from golem.venues.chain.abi import Call, call
from golem.venues.chain.delegation import Action, Bounds
from golem.venues.chain.node import Reverted

USD, ETH = 10**6, 10**18
BOUNDS = Bounds(tuple(Action), cap_micros=1_000 * USD, cap_units=ETH // 2, swap_fee_ppm=500)
RANGE = range_around(2_000, 0.1, 3_000)
NEVER_S = 2**40
POSITION = ["uint96", "address", "address", "address", "uint24", "int24", "int24", "uint128"]


class Delegated:
    def __init__(self, devnet, usdc_micros=5_000 * USD, weth_units=2 * ETH):
        self.devnet, self.node, self.network, self.contracts = devnet, devnet.node, devnet.network, devnet.contracts
        self.owner, self.golem, self.stranger = (devnet.new_account() for _ in range(3))
        devnet.fund(self.owner.address, usdc_micros, weth_units, ETH)
        devnet.fund(self.golem.address, gas_wei=ETH)

    def sign(self, salt=1, **bounds):
        parties = (self.owner, self.golem.address)
        self.grant = delegation.sign_grant(*parties, self.network, replace(BOUNDS, **bounds), self.devnet.time_s, salt)
        return self

    def delegate(self, **bounds):
        self.sign(**bounds)
        if delegation.needs_authorisation(self.node, self.network, self.owner.address):
            self.authorise(self.contracts.delegator)
        for _, needed in delegation.owner_calls(self.node, self.network, self.grant):
            self.as_owner(needed)
        return self

    def authorise(self, code_address):
        nonce = self._nonce(self.owner) + 1  # the transaction that carries it comes first
        signed = self.owner.sign_authorization({"chainId": 31337, "address": code_address, "nonce": nonce})
        assert self.send(self.owner, Call(self.stranger.address), authorizationList=[signed])["status"] == "0x1"

    def as_owner(self, sent):
        receipt = self.send(self.owner, sent)
        assert receipt["status"] == "0x1", self.refusal_of(sent, self.owner)
        return receipt

    def do(self, action, sent):
        receipt = self.send(self.golem, self.redeeming(action, sent))
        assert receipt["status"] == "0x1", self.refusal(action, sent)
        return receipt

    def redeeming(self, action, sent):
        return delegation.redeem(self.grant, self.network, action, sent)

    def refusal(self, action, sent):
        """The contract's reason, or None if the call would go through."""
        return self.refusal_of(self.redeeming(action, sent), self.golem)

    def refusal_of(self, sent, account):
        try:
            self.node.read(sent, sender=account.address)
        except Reverted as refused:
            return str(refused)
        return None

    def send(self, account, sent, **more):
        """With no simulation first, so that a refusal is mined too."""
        fees = {"gas": 3_000_000, "maxFeePerGas": 10**10, "maxPriorityFeePerGas": 1, "chainId": 31337}
        body = {"to": sent.to, "data": sent.data, "value": sent.value, "nonce": self._nonce(account)}
        raw = bytes(account.sign_transaction(body | fees | more).raw_transaction)
        tx_hash = self.node.ask("eth_sendRawTransaction", "0x" + raw.hex())
        while not (receipt := self.node.ask("eth_getTransactionReceipt", tx_hash)):
            time.sleep(0.002)
        return receipt

    def held(self, account=None):
        address = (account or self.owner).address
        return self.devnet.balance(self.contracts.usdc, address), self.devnet.balance(self.contracts.weth, address)

    def buy(self, micros=100 * USD):
        return calls.swap(self.contracts, self.owner.address, False, 500, micros, 0)

    def sell(self, units=ETH // 20):
        return calls.swap(self.contracts, self.owner.address, True, 500, units, 0)

    def mint(self, micros=400 * USD, units=ETH // 5, to=None):
        return calls.mint(self.contracts, (to or self.owner).address, RANGE, micros, units, 0, 0, NEVER_S)

    def decrease(self, token_id, liquidity=None):
        return calls.decrease(self.contracts, token_id, liquidity or self.position(token_id)[-1], 0, 0, NEVER_S)

    def open_own_position(self):
        for token, amount in ((self.contracts.usdc, 400 * USD), (self.contracts.weth, ETH // 5)):
            self.as_owner(calls.approve(token, self.contracts.position_manager, amount))
        self.as_owner(self.mint())
        return self.newest_position()

    def newest_position(self):
        positions, owner = self.contracts.position_manager, self.owner.address
        last = self.devnet.balance(positions, owner) - 1
        return self.node.read(call(positions, "tokenOfOwnerByIndex(address,uint256)", owner, last), ["uint256"])[0]

    def position(self, token_id):
        return self.node.read(call(self.contracts.position_manager, "positions(uint256)", token_id), POSITION)

    @contextmanager
    def undone_afterwards(self):
        snapshot, grant = self.node.ask("evm_snapshot"), self.grant
        yield self
        self.grant = grant
        assert self.node.ask("evm_revert", snapshot)

    def _nonce(self, account):
        return self.node.number("eth_getTransactionCount", account.address, "latest")
