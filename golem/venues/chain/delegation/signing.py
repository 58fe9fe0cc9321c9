"""Signing a grant, and presenting one of its delegations to the DelegationManager."""

from typing import Final

from eth_abi.abi import encode
from eth_abi.packed import encode_packed
from eth_account.messages import encode_typed_data
from eth_account.signers.local import LocalAccount

from golem.core.chain.terms import Network
from golem.core.errors import BadInput
from golem.venues.chain import abi
from golem.venues.chain.abi import Call
from golem.venues.chain.delegation.caveats import caveats_of, delegation_manager, scope_of
from golem.venues.chain.delegation.grant import Action, Bounds, Caveat, Delegation, Grant

DELEGATION: Final = "(address,address,bytes32,(address,bytes,bytes)[],uint256,bytes)"
_ROOT_AUTHORITY: Final = b"\xff" * 32
_ONE_CALL: Final = bytes(32)  # the execution mode: a single call, whose failure reverts
_ANY_DELEGATE: Final = 0xA11
_TYPES: Final = {
    "Delegation": [
        {"name": "delegate", "type": "address"},
        {"name": "delegator", "type": "address"},
        {"name": "authority", "type": "bytes32"},
        {"name": "caveats", "type": "Caveat[]"},
        {"name": "salt", "type": "uint256"},
    ],
    "Caveat": [{"name": "enforcer", "type": "address"}, {"name": "terms", "type": "bytes"}],
}


def sign_grant(owner: LocalAccount, delegate: str, network: Network, bounds: Bounds, now_s: int, salt: int) -> Grant:
    """`now_s` is the chain's time. The salt tells this grant's call counts and revocation from any other's."""
    if int(delegate, 16) == _ANY_DELEGATE:
        raise BadInput("That delegate's address stands for anyone. Delegate to the Golem's own key.")
    contracts, expires_s = network.contracts, now_s + bounds.lasts_s
    domain = {
        "name": "DelegationManager",
        "version": "1",
        "chainId": network.chain_id,
        "verifyingContract": delegation_manager(contracts),
    }

    def signed(caveats: tuple[Caveat, ...]) -> Delegation:
        listed = [{"enforcer": caveat.enforcer, "terms": bytes.fromhex(caveat.terms)} for caveat in caveats]
        parties = {"delegate": delegate, "delegator": owner.address, "authority": _ROOT_AUTHORITY}
        message = encode_typed_data(domain, _TYPES, {**parties, "caveats": listed, "salt": salt})
        return Delegation(caveats, bytes(message.body).hex(), bytes(owner.sign_message(message).signature).hex())

    delegations = {
        action: signed(
            caveats_of(scope_of(action, contracts, bounds), contracts, owner.address, bounds.calls, expires_s)
        )
        for action in bounds.actions
    }
    return Grant(owner.address, delegate, bounds, expires_s, salt, delegations)


def redeem(grant: Grant, network: Network, action: Action, call: Call) -> Call:
    """What the delegate sends so that the owner's account makes `call`. Only the chain checks the caveats."""
    if action not in grant.delegations:
        raise BadInput(f"The delegation does not allow the action {action}. The owner must sign one that does.")
    context = encode([f"{DELEGATION}[]"], [[as_struct(grant, action)]])
    execution = encode_packed(["address", "uint256", "bytes"], [call.to, call.value, call.data])
    manager = delegation_manager(network.contracts)
    return abi.call(manager, "redeemDelegations(bytes[],bytes32[],bytes[])", [context], [_ONE_CALL], [execution])


def as_struct(grant: Grant, action: Action) -> tuple[object, ...]:
    delegation = grant.delegations[action]
    caveats = [(caveat.enforcer, bytes.fromhex(caveat.terms), b"") for caveat in delegation.caveats]
    return grant.delegate, grant.owner, _ROOT_AUTHORITY, caveats, grant.salt, bytes.fromhex(delegation.signature)


def is_disabled(grant: Grant, network: Network, action: Action) -> Call:
    hashed = bytes.fromhex(grant.delegations[action].hash)
    return abi.call(delegation_manager(network.contracts), "disabledDelegations(bytes32)", hashed)
