"""Running a call on the node without sending it."""

from contextlib import suppress
from typing import Final

from golem.core.errors import VenueUnavailable
from golem.venues.chain.abi import Call, checksummed
from golem.venues.chain.node import Node, NodeRefused, Reverted, malformed_as_outage, request_of
from golem.venues.chain.transactions.fees import with_headroom
from golem.venues.chain.transactions.keys import Key, Unfunded
from golem.venues.chain.transactions.reading import quantity
from golem.venues.chain.transactions.records import Request

AUTHORIZATION_GAS: Final = 25_000
USUAL_COST_WEI: Final = 10**15
# How geth, reth and anvil word a call that ends badly without a revert.
_HALTS: Final = ("out of gas", "gas required exceeds", "invalid opcode", "invalid jump", "evm error")


def simulated(key: Key, call: Call, authorize: str | None, block: int, held_wei: int) -> Request:
    """The call with a gas limit under which it ran. Raises Reverted or Unfunded if it does not run."""
    asked = request_of(call, key.address)
    try:
        estimate = _run(key.node, "eth_estimateGas", asked, block, authorize)
        with malformed_as_outage():
            gas = with_headroom(quantity(estimate, 2**256) + (AUTHORIZATION_GAS if authorize else 0))
        _run(key.node, "eth_call", asked | {"gas": hex(gas)}, block, authorize)
    except NodeRefused as refusal:
        # Some nodes will not even simulate for a key that cannot pay, so there is no estimate to go by.
        if held_wei < call.value or (type(refusal) is NodeRefused and "insufficient funds" in str(refusal).lower()):
            raise Unfunded(key.address, held_wei, max(held_wei, call.value) + USUAL_COST_WEI) from None
        raise
    return Request(checksummed(call.to), "0x" + call.data.hex(), call.value, gas, authorize and checksummed(authorize))


def revert_reason(node: Node, address: str, request: Request, block: int) -> str:
    """A receipt holds no reason, so the call is run again as its block left things."""
    asked = request_of(request.call, address) | {"gas": hex(request.gas)}
    with suppress(VenueUnavailable):
        try:
            _run(node, "eth_call", asked, block, request.authorize)
        except Reverted as revert:
            return str(revert)
    return "it reverted, and a replay gives no reason"


def _run(node: Node, method: str, asked: dict[str, str], block: int, authorize: str | None) -> str:
    # The code is overridden: a signed authorisation would be the node's to use before anything was saved.
    overrides = [{asked["from"]: {"code": "0xef0100" + authorize[2:].lower()}}] if authorize else []
    try:
        return str(node.ask(method, asked, hex(block), *overrides))
    except NodeRefused as refusal:
        if any(words in str(refusal).lower() for words in _HALTS):
            raise Reverted(str(refusal)) from None
        raise
