"""A Golem's entry in the ERC-8004 identity registry. It is public for good, so it names neither owner nor lineage."""

import base64
import hashlib
import json
from contextlib import suppress
from typing import Final

from golem.venues.chain.abi import call
from golem.venues.chain.desk import Desk, ErrandFailed
from golem.venues.chain.node import malformed_as_outage
from golem.venues.chain.transactions.records import Receipt

_REGISTERED: Final = "Registered(uint256,string,address)"


def register(desk: Desk, golem_id: str) -> int | None:
    if (registry := desk.contracts.identity) is None:
        return None
    entry = call(registry, "register(string)", _uri(desk, golem_id, active=True))
    receipt = desk.errands.run(f"{golem_id}/register", lambda: entry)
    assert receipt is not None
    return _agent_id(receipt, registry)


def deregister(desk: Desk, golem_id: str) -> None:
    """A key with no gas left must not hold up a death, so a refusal ends it."""
    if (registry := desk.contracts.identity) is None:
        return
    with suppress(ErrandFailed):
        if receipt := desk.errands.run(f"{golem_id}/register", lambda: None):
            uri = _uri(desk, golem_id, active=False)
            farewell = call(registry, "setAgentURI(uint256,string)", _agent_id(receipt, registry), uri)
            desk.errands.run(f"{golem_id}/deregister", lambda: farewell)


def _agent_id(receipt: Receipt, registry: str) -> int:
    with malformed_as_outage():
        (registered,) = [log for log in receipt.logs if log.is_a(_REGISTERED, registry)]
        return registered.indexed(1)


def _uri(desk: Desk, golem_id: str, active: bool) -> str:
    entry = {
        "type": "https://eips.ethereum.org/EIPS/eip-8004#registration-v1",
        "name": f"Golem {hashlib.sha256(f'{desk.key} {golem_id}'.encode()).hexdigest()[:8]}",
        "description": "A mortal trading agent.",
        "services": [],
        "active": active,
    }
    return "data:application/json;base64," + base64.b64encode(json.dumps(entry).encode()).decode()
