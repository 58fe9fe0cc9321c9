"""What the owner's own key has to send, to put a grant in force and to end it. Each looks at the chain first."""

from typing import Final

from golem.core.chain.terms import Network
from golem.core.errors import BadInput
from golem.venues.chain.abi import Call, call, checksummed
from golem.venues.chain.calls import allowance, approve
from golem.venues.chain.delegation.caveats import delegated_code, delegation_manager, scope_of
from golem.venues.chain.delegation.gauges import DEPLOYER
from golem.venues.chain.delegation.grant import MOST_SPARED, Grant
from golem.venues.chain.delegation.signing import DELEGATION, as_struct, is_disabled
from golem.venues.chain.networks import code_at
from golem.venues.chain.node import Node

CAPS_APPROVED: Final = 100
MOST_POSITIONS: Final = 500  # that are looked through, empty ones included
_OTHER_WAY: Final = "Use another account, or another custody"


def needs_authorisation(node: Node, network: Network, owner: str) -> bool:
    """Whether the account has yet to take on the delegator's code, by EIP-7702."""
    wanted, code = delegated_code(network.contracts), code_at(node, owner)
    if code in (b"", wanted):
        return not code
    if code[:3] == wanted[:3]:
        other = checksummed(code[3:].hex())
        raise BadInput(f"{owner} already runs the code of {other}, which Golem will not replace. {_OTHER_WAY}.")
    raise BadInput(f"{owner} is a contract, and only an account with a key can sign a delegation. {_OTHER_WAY}.")


def open_positions(node: Node, network: Network, owner: str) -> tuple[int, ...]:
    """The token ids of the account's Uniswap V3 positions that hold liquidity, in any pool: those to spare."""
    positions = network.contracts.position_manager
    too_many = BadInput(f"{owner} has more liquidity positions than a delegation can protect. {_OTHER_WAY}.")
    (count,) = node.read(call(positions, "balanceOf(address)", owner), ["uint256"])
    if count > MOST_POSITIONS:
        raise too_many
    found = []
    for index in range(count):
        (token_id,) = node.read(call(positions, "tokenOfOwnerByIndex(address,uint256)", owner, index), ["uint256"])
        *_, liquidity = node.read(call(positions, "positions(uint256)", token_id), ["uint256"] * 8)
        if liquidity:
            found.append(token_id)
    if len(found) > MOST_SPARED:
        raise too_many
    return tuple(sorted(found))


def owner_calls(node: Node, network: Network, grant: Grant) -> list[tuple[str, Call]]:
    """The gauges that are not deployed, then the allowances that are short. A label names one call for good."""
    contracts = network.contracts
    scopes = [scope_of(action, contracts, grant.bounds) for action in grant.delegations]
    gauges = dict.fromkeys(gauge for scope in scopes for gauge, _ in scope.caps(grant.owner))
    wanted = [(f"deploy a gauge of {g.subject}", g.deployment) for g in gauges if not code_at(node, g.address)]
    if wanted and not code_at(node, DEPLOYER):
        raise BadInput(f"Network {network.name} lacks the deployment proxy {DEPLOYER}. Choose another custody.")
    names = {contracts.router: "Uniswap's router", contracts.position_manager: "Uniswap's position manager"}
    for scope in scopes:
        for spend in scope.spends:
            (allowed,) = node.read(allowance(spend.token, grant.owner, scope.target), ["uint256"])
            if allowed < (amount := spend.cap * CAPS_APPROVED):
                label = f"approve {spend.symbol} for {names.get(scope.target, 'Aave')}"
                wanted.append((label, approve(spend.token, scope.target, amount)))
    return wanted


def revocations(node: Node, network: Network, grant: Grant) -> list[tuple[str, Call]]:
    """Entries come first, so that if only some get through, it is the way out that stays open."""
    manager = delegation_manager(network.contracts)
    return [
        (f"revoke {action}", call(manager, f"disableDelegation({DELEGATION})", as_struct(grant, action)))
        for action in sorted(grant.delegations, key=lambda action: not action.is_entry)
        if not node.read(is_disabled(grant, network, action), ["bool"])[0]
    ]
