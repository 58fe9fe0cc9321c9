"""One key on one chain: pricing an attempt, signing it and handing it to the node. Nothing here is stored."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Final, Protocol

from eth_utils.crypto import keccak

from golem.core.chain.terms import Network
from golem.core.errors import VenueUnavailable
from golem.venues.chain.abi import call
from golem.venues.chain.node import Node, NodeRefused
from golem.venues.chain.transactions.fees import (
    CANCEL_GAS,
    MOST_COST_WEI,
    USUAL_TIP_WEI,
    first_fees,
    in_eth,
    raised_fees,
)
from golem.venues.chain.transactions.reading import Block
from golem.venues.chain.transactions.records import Attempt, Fees, Request
from golem.venues.chain.transactions.signatures import unsigned_bytes

GAS_PRICE_ORACLE: Final = "0x420000000000000000000000000000000000000F"
L1_FEE_MARGIN: Final = 2  # it moves with the price of blobs, and no field of a transaction caps it
_KNOWN: Final = ("already known", "already imported", "known transaction", "alreadyknown")


class Signer(Protocol):
    """An eth_account LocalAccount fits."""

    @property
    def address(self) -> str: ...

    def sign_transaction(self, transaction_dict: Any, /) -> Any: ...

    def sign_authorization(self, authorization: Any, /) -> Any: ...


class Unfunded(VenueUnavailable):
    """The key cannot pay for a transaction."""

    def __init__(self, address: str, held_wei: int, needed_wei: int) -> None:
        super().__init__(
            f"too little ETH for gas: this may cost {in_eth(needed_wei)}. "
            f"Send at least {in_eth(needed_wei - held_wei)} to {address}."
        )


@dataclass(frozen=True, slots=True)
class Key:
    node: Node
    network: Network
    address: str
    unlock: Callable[[], Signer]

    @property
    def name(self) -> str:
        return f"{self.network.key}/{self.address.lower()}"

    def balance_wei(self, head: Block) -> int:
        return self.node.number("eth_getBalance", self.address, hex(head.number))

    def first_attempt(self, request: Request | None, nonce: int, head: Block, held_wei: int) -> Attempt:
        """With no request, a transfer of nothing to itself. Raises Unfunded."""
        signed = request or self._nothing()
        fees = first_fees(head.base_fee_wei, self.node.number("eth_maxPriorityFeePerGas"), signed.gas)
        if fees is None:
            raise VenueUnavailable(
                f"at the base fee that the node quotes, gas would cost over {in_eth(MOST_COST_WEI)}. Nothing is signed "
                "until it falls"
            )
        besides_wei = signed.value + self._l1_fee_wei(signed, nonce, fees)
        # Fees spike when prices crash, so a key that can pay today's fee is not held to twice that.
        most_wei = min(fees.max_wei, (held_wei - besides_wei) // signed.gas)
        if most_wei < head.base_fee_wei + min(fees.tip_wei, USUAL_TIP_WEI):
            raise Unfunded(self.address, held_wei, signed.gas * fees.max_wei + besides_wei)
        return self._sign(signed, nonce, Fees(most_wei, min(fees.tip_wei, most_wei)), cancels=request is None)

    def next_attempt(self, request: Request | None, nonce: int, head: Block, last: Attempt) -> Attempt | None:
        """One that outbids the last. None if the key's ETH or the limit on fees does not allow it."""
        signed = request or self._nothing(min(CANCEL_GAS, last.gas))
        funds_wei = self.balance_wei(head) - signed.value - self._l1_fee_wei(signed, nonce, last.fees)
        fees = raised_fees(last.fees, head.base_fee_wei, signed.gas, funds_wei)
        return self._sign(signed, nonce, fees, cancels=request is None) if fees else None

    def broadcast(self, attempt: Attempt) -> bool:
        """Whether the node says that it has it. What it says decides nothing: only a block does."""
        try:
            self.node.ask("eth_sendRawTransaction", attempt.raw)
        except NodeRefused as refusal:
            return any(words in str(refusal).lower() for words in _KNOWN)
        except VenueUnavailable:
            return False
        return True

    def _nothing(self, gas: int = CANCEL_GAS) -> Request:
        return Request(self.address, "0x", 0, gas)

    def _l1_fee_wei(self, request: Request, nonce: int, fees: Fees) -> int:
        if not self.network.l1_fees:
            return 0
        unsigned = unsigned_bytes(self.network.chain_id, nonce, fees, request)
        (fee_wei,) = self.node.read(call(GAS_PRICE_ORACLE, "getL1Fee(bytes)", unsigned), ["uint256"])
        return L1_FEE_MARGIN * int(fee_wei)

    def _sign(self, request: Request, nonce: int, fees: Fees, cancels: bool) -> Attempt:
        signer, chain_id = self.unlock(), self.network.chain_id
        if signer.address.lower() != self.address.lower():
            raise VenueUnavailable(f"the keystore holds the key of {signer.address}, not that of {self.address}")
        fields: dict[str, object] = {
            "chainId": chain_id,
            "nonce": nonce,
            "to": request.to,
            "data": request.data,
            "value": request.value,
            "gas": request.gas,
            "maxFeePerGas": fees.max_wei,
            "maxPriorityFeePerGas": fees.tip_wei,
        }
        if request.authorize:
            # The transaction's own nonce has been counted by the time that its authorisation is checked.
            authorization = {"chainId": chain_id, "address": request.authorize, "nonce": nonce + 1}
            fields["authorizationList"] = [signer.sign_authorization(authorization)]
        raw = bytes(signer.sign_transaction(fields).raw_transaction)
        return Attempt("0x" + raw.hex(), "0x" + keccak(raw).hex(), fees, request.gas, cancels)
