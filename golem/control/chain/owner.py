"""The owner's own key, for the length of one command. Its transactions are as safe from a crash as a Golem's."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Final, TypeVar

from golem.core import bounds
from golem.core.chain.terms import ChainTerms
from golem.core.errors import BadInput, GolemError, StillPending, VenueUnavailable
from golem.store.database import Database
from golem.store.transactions import SqlTransactions
from golem.venues.chain import keys
from golem.venues.chain.abi import Call
from golem.venues.chain.desk import BEHIND, ErrandFailed, Errands
from golem.venues.chain.node import Node
from golem.venues.chain.transactions.sender import Sender

if TYPE_CHECKING:
    from eth_account.signers.local import LocalAccount

OUTAGE_TRIES: Final = 10
POLL_S: Final = 1.0
_T = TypeVar("_T")


@dataclass(frozen=True, slots=True)
class Owner:
    key: "LocalAccount"
    errands: Errands
    chain: str
    say: Callable[[str], None]

    def send(self, label: str, what: str, wanted: Call, authorize: str | None = None) -> None:
        """Once for each label, however often the command is run. Returns when it is confirmed."""
        self.say(f"From your account: {what}.")
        patiently(lambda: self.errands.run(f"{self.chain}/{label}", lambda: wanted, authorize=authorize))

    def catch_up(self) -> None:
        see_through(self.errands.sender, self.errands.node)


def see_through(sender: Sender, node: Node) -> None:
    """Whatever an interrupted command left on its way, so that the chain can be asked what is lacking."""

    def look() -> None:
        sender.advance()
        if not sender.is_idle():
            raise StillPending("an earlier transaction from your account is not confirmed yet")
        if node.number("eth_blockNumber") < sender.newest_block():
            raise VenueUnavailable(BEHIND)

    patiently(look)


def unlock_owner(terms: ChainTerms, keystore: Path, password: str) -> "LocalAccount":
    encrypted = keys.read_keystore(keystore)[1]
    try:
        key = keys.unlock(encrypted, password)
    except BadInput as flaw:
        raise BadInput(f"{keystore.name}: {flaw}") from None
    if key.address != terms.owner:
        raise BadInput(f"{keystore.name} holds the key of {key.address}, but the owner is {terms.owner}.")
    return key


def owner_at(
    database: Database, node: Node, name: str, terms: ChainTerms, key: "LocalAccount", say: Callable[[str], None]
) -> Owner:
    # Kept apart from the lineage's own transactions, whose gas is in its ledger.
    sender = Sender(node, SqlTransactions(database), terms.network, key.address, lambda: key, f"{name}/owner")
    return Owner(key, Errands(sender, node), terms.network.key, say)


def patiently(attempt: Callable[[], _T], payer: str = "your account") -> _T:
    """Sit out confirmations, and a short outage."""
    deadline, outages = time.monotonic() + bounds.PENDING_PATIENCE_S, 0
    while True:
        try:
            return attempt()
        except ErrandFailed as failure:
            raise BadInput(f"A transaction from {payer} did not go through: {failure}") from None
        except VenueUnavailable as failure:
            outages = 0 if isinstance(failure, StillPending) else outages + 1
            if outages >= OUTAGE_TRIES or time.monotonic() > deadline:
                raise GolemError(f"Gave up waiting: {failure}. The same command goes on from here.") from None
        time.sleep(POLL_S)
