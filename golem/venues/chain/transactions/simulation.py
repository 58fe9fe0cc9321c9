"""Running a call on the node without sending it."""

from contextlib import suppress
from typing import Final

from golem.core.errors import VenueUnavailable
from golem.venues.chain.abi import Call, checksummed
from golem.venues.chain.node import Node, NodeRefused, Reverted, malformed_as_outage, request_of
from golem.venues.chain.transactions.fees import with_headroom
from golem.venues.chain.transactions.reading import quantity
from golem.venues.chain.transactions.records import Request

AUTHORIZATION_GAS: Final = 25_000
# How geth, reth and anvil word a call that ends badly without a revert.
_HALTS: Final = ("out of gas", "gas required exceeds", "invalid opcode", "invalid jump", "evm error")


def simulated(node: Node, address: str, call: Call, authorize: str | None, block: int) -> Request:
    """The call with a gas limit under which it ran. Raises Reverted if it does not run."""
    gas = _run(node, "eth_estimateGas", request_of(call, address), block, authorize)
    with malformed_as_outage():
        limit = with_headroom(quantity(gas, 2**256) + (AUTHORIZATION_GAS if authorize else 0))
    _run(node, "eth_call", request_of(call, address) | {"gas": hex(limit)}, block, authorize)
    return Request(
        checksummed(call.to), "0x" + call.data.hex(), call.value, limit, authorize and checksummed(authorize)
    )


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
