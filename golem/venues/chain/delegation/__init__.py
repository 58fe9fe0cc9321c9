"""Trading from the owner's own account, under caveats that MetaMask's delegation contracts enforce on chain."""

from golem.venues.chain.delegation.grant import Action, Bounds, Grant
from golem.venues.chain.delegation.owner import needs_authorisation, open_positions, owner_calls, revocations
from golem.venues.chain.delegation.signing import redeem, sign_grant
from golem.venues.chain.delegation.watch import standing

__all__ = [
    "Action",
    "Bounds",
    "Grant",
    "needs_authorisation",
    "open_positions",
    "owner_calls",
    "redeem",
    "revocations",
    "sign_grant",
    "standing",
]
