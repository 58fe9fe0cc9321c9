"""The account that sets the devnet's scene. It has no key: anvil lets it send unsigned."""

import secrets
import time
from collections.abc import Sequence
from typing import Any, Final

from eth_abi.abi import encode

from golem.core.errors import VenueUnavailable
from golem.venues.chain.abi import Call, call, checksummed
from golem.venues.chain.node import Node, NodeRefused, Reverted, malformed_as_outage
from golem.venues.devnet.blocks import BASE_FEE_WEI, TIP_WEI, restore_base_fee

ADDRESS: Final = checksummed("0x" + "57a6e" * 8)
WEALTH_WEI: Final = 10**36
GAS: Final = 15_000_000
FEE_CAP_WEI: Final = 10**18  # above any spike that is staged, and first in its block
PATIENCE_S: Final = 30
POLL_S: Final = 0.001
_NONCE_TAKEN: Final = ("nonce too low", "underpriced", "already imported")


class Stagehand:
    """Each transaction is mined before it returns. With automine off, that takes one block."""

    def __init__(self, node: Node) -> None:
        self.node = node

    def take_up_post(self) -> None:
        self.node.ask("anvil_impersonateAccount", ADDRESS)
        self.node.ask("anvil_setBalance", ADDRESS, hex(WEALTH_WEI))

    def do(self, to: str, signature: str, *arguments: object) -> None:
        self.send(call(to, signature, *arguments))

    def send(self, sent: Call) -> None:
        self._transact({"to": sent.to, "data": "0x" + sent.data.hex(), "value": hex(sent.value)})

    def create(self, code: bytes, types: Sequence[str] = (), *arguments: object) -> str:
        return checksummed(self._transact({"data": "0x" + (code + encode(types, arguments)).hex()})["contractAddress"])

    def address_from(self, to: str, signature: str, *arguments: object) -> str:
        return checksummed(self.node.read(call(to, signature, *arguments), ["address"])[0])

    def _transact(self, request: dict[str, str]) -> Any:
        gas = GAS + secrets.randbelow(GAS)  # or two processes' like transactions could share a hash, and count as one
        fees = {"gas": hex(gas), "maxFeePerGas": hex(FEE_CAP_WEI), "maxPriorityFeePerGas": hex(TIP_WEI)}
        request, deadline = request | fees | {"from": ADDRESS}, time.monotonic() + PATIENCE_S
        with malformed_as_outage():
            while not (receipt := self._attempt(request, deadline)):
                if time.monotonic() > deadline:
                    raise VenueUnavailable(f"the devnet mined nothing for {PATIENCE_S} s")
            if (int(receipt["effectiveGasPrice"], 16) - TIP_WEI) * 7 // 8 < BASE_FEE_WEI:
                restore_base_fee(self.node)
            if not int(receipt["status"], 16):
                self.node.ask("eth_call", request, "latest")  # for the contract's reason
                raise Reverted("the devnet's own transaction was reverted")
        return receipt

    def _attempt(self, request: dict[str, str], deadline: float) -> Any:
        """None if another process took the nonce. anvil then refuses the transaction, or takes it and drops it."""
        try:
            sent = self.node.ask("eth_sendTransaction", request)
        except NodeRefused as refusal:
            if any(words in str(refusal) for words in _NONCE_TAKEN):
                return None
            raise
        if not self.node.ask("anvil_getAutomine"):
            self.node.ask("evm_mine")
        # Automine does its work after the send has been answered.
        while not (receipt := self.node.ask("eth_getTransactionReceipt", sent)) and time.monotonic() < deadline:
            if not self.node.ask("eth_getTransactionByHash", sent):
                return self.node.ask("eth_getTransactionReceipt", sent)
            time.sleep(POLL_S)
        return receipt
