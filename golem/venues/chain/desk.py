"""One lineage's place on a chain: the account that holds its money, and the key that acts for it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import count
from typing import Final

from golem.core.chain.terms import ChainTerms, Contracts, Custody, Network
from golem.core.errors import BadInput, StillPending, VenueUnavailable
from golem.venues.chain import calls
from golem.venues.chain.abi import Call, call
from golem.venues.chain.delegation import Action, Grant, redeem
from golem.venues.chain.node import Node, Reverted
from golem.venues.chain.transactions.records import Receipt, Tx, TxState
from golem.venues.chain.transactions.sender import Sender

BEHIND: Final = "the node has not seen the last transaction yet"


class Refusal(Exception):
    """An order will not be sent. The message is a clause that says why."""


@dataclass(slots=True)
class Errands:
    """Transactions that are no order's. One that fails is tried again under the next number."""

    sender: Sender
    node: Node
    _reached: dict[str, int] = field(default_factory=dict)  # only a shortcut past earlier failures

    def run(
        self, label: str, made: Callable[[], Call | None], again: bool = False, authorize: str | None = None
    ) -> Receipt | None:
        """Returns once it is confirmed, or `made` has nothing to send. With `again`, only the latter ends it."""
        for number in count(self._reached.get(label, 1)):
            self._reached[label], tx_id = number, f"{label}/{number}"
            known = self.sender.find(tx_id)
            if known and known.state.is_final and (again or known.state is not TxState.CONFIRMED):
                continue
            if known:
                self.sender.advance()
            elif self.node.number("eth_blockNumber") < self.sender.newest_block():
                raise VenueUnavailable(BEHIND)
            elif (wanted := made()) is None:
                break
            else:
                self.sender.send(tx_id, wanted, authorize=authorize)
            receipt = confirmed(self.sender.find(tx_id), label)
            if not again:
                return receipt
        return None


class ErrandFailed(VenueUnavailable):
    """The chain answered, and the errand did not go through."""


def confirmed(tx: Tx | None, label: str) -> Receipt:
    if tx is None or not tx.state.is_final:
        raise StillPending(f"{label} is not confirmed yet")
    if tx.state is not TxState.CONFIRMED or tx.landing is None:
        raise ErrandFailed(f"{label} was {tx.state}: {tx.detail}")
    return tx.landing.receipt


@dataclass(frozen=True, slots=True)
class Desk:
    node: Node
    terms: ChainTerms
    asset: str  # the ledger's name for WETH
    key: str  # the address that signs, and pays for gas
    sender: Sender
    errands: Errands
    grant: Callable[[], Grant | None]  # read afresh, since the owner may renew it
    history: Callable[[], list[Tx]]

    @property
    def network(self) -> Network:
        return self.terms.network

    @property
    def contracts(self) -> Contracts:
        return self.terms.network.contracts

    @property
    def is_delegated(self) -> bool:
        return self.terms.custody is Custody.DELEGATION

    @property
    def account(self) -> str:
        return self.terms.owner if self.is_delegated else self.key

    def granted(self) -> Grant:
        if (grant := self.grant()) is None:
            raise VenueUnavailable("no delegation is stored for it. Run golem grant")
        return grant

    def as_account(self, action: Action, wanted: Call) -> Call:
        """What the key sends so that the account makes this call."""
        try:
            return redeem(self.granted(), self.network, action, wanted) if self.is_delegated else wanted
        except BadInput:
            raise Refusal(f"the delegation does not allow it to {action}. Run golem grant") from None

    def number(self, contract: str, signature: str, *arguments: object, block: int | str = "latest") -> int:
        return int(self.node.read(call(contract, signature, *arguments), ["uint256"], block=block)[0])

    def balance(self, token: str, block: int | str = "latest") -> int:
        return self.number(token, "balanceOf(address)", self.account, block=block)

    def allowance(self, token: str, spender: str) -> int:
        return int(self.node.read(calls.allowance(token, self.account, spender), ["uint256"])[0])

    def spendable(self, token: str, wanted: int) -> int:
        """As much of it as the account holds, and as one call of a delegation may spend."""
        held = self.balance(token)
        most = wanted if held >= wanted or self._can_move(token, wanted) else held
        if not self.is_delegated:
            return most
        bounds = self.granted().bounds
        return min(most, bounds.cap_micros if token == self.contracts.usdc else bounds.cap_units)

    def _can_move(self, token: str, amount: int) -> bool:
        """A second opinion, so that one false balance does not hold up a stop."""
        try:
            return bool(self.node.read(calls.transfer(token, self.account, amount), ["bool"], self.account)[0])
        except Reverted:
            return False
