"""Making a lineage's key, and putting its money and its gas in place, before it is founded.

The key is stored before anything is sent to it, and the same command takes an interrupted set-up further.
"""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Final

from golem.assembly.chain_access import Access
from golem.assembly.chain_wiring import find_node, stored_account
from golem.control.chain import granting
from golem.control.chain.access import access_to
from golem.control.chain.owner import POLL_S, Owner, owner_at, patiently, unlock_owner
from golem.control.settings import Settings
from golem.core.chain.terms import ChainTerms, Custody
from golem.core.charter import Charter
from golem.core.errors import BadInput
from golem.core.money import dollars, exact, to_usd
from golem.core.state import nav_micros
from golem.store import chain_accounts, lineages
from golem.store.chain_accounts import ChainAccount
from golem.store.database import Database
from golem.venues.chain import calls, keys
from golem.venues.chain.abi import Call, call
from golem.venues.chain.node import Node
from golem.venues.chain.oracle import feed_price
from golem.venues.chain.transactions.fees import in_eth

if TYPE_CHECKING:
    from eth_account.signers.local import LocalAccount

GAS_ETH: Final = 0.002  # some 500 delegated swaps on Base
DEVNET_GAS_ETH: Final = 0.2
SHORTEST_PASSWORD: Final = 12
FUNDING_PATIENCE_S: Final = 3_600


@dataclass(frozen=True, slots=True)
class Keystore:
    path: Path
    password: str = field(repr=False)


@dataclass(frozen=True, slots=True)
class Outfitter:
    """Making one checks all that can be checked without sending anything."""

    database: Database
    charter: Charter
    terms: ChainTerms
    access: Access
    node: Node
    owners_key: "LocalAccount | None"
    gas_wei: int

    def outfit(self, say: Callable[[str], None]) -> None:
        terms, name = self.terms, self.charter.name
        account = self._account()
        owner = owner_at(self.database, self.node, name, terms, self.owners_key, say) if self.owners_key else None
        if terms.custody is Custody.DELEGATION:
            assert owner is not None
            self._delegate(owner, account)
        if terms.custody is Custody.LOCAL_KEY:
            return
        if owner is None:
            self._await_funds(account.address, say)
            return
        if (lacking := self.gas_wei - self._ether(account.address)) > 0:
            owner.send(
                "gas",
                f"{in_eth(lacking)} of gas to the Golem's key, {account.address}",
                Call(account.address, value=lacking),
            )
        if (
            terms.custody is Custody.EMBEDDED
            and (lacking := self.charter.capital_micros - self._cash(account.address)) > 0
        ):
            payment = calls.transfer(terms.network.contracts.usdc, account.address, lacking)
            owner.send(f"capital/{self.charter.capital_micros}", f"{dollars(to_usd(lacking))} to its wallet", payment)

    def check_funds(self) -> None:
        terms, capital = self.terms, self.charter.capital_micros
        with self.database.read() as connection:
            account = chain_accounts.find(connection, self.charter.name)
        if terms.custody is Custody.EMBEDDED and self.owners_key is None:
            return
        there = self._cash(account.address) if account and terms.custody is Custody.EMBEDDED else 0
        claimed = claimed_micros(self.database, terms)
        if (spare := self._cash(terms.owner) - claimed) < capital - there:
            besides = f", besides the {dollars(to_usd(claimed))} that your other Golems trade with" if claimed else ""
            raise BadInput(
                f"{terms.owner} holds {dollars(to_usd(max(0, spare)))} of USDC on {terms.network.name}{besides}, and "
                f"the capital is {dollars(to_usd(capital))}. Send it more, or lower --capital."
            )
        if not self._ether(terms.owner):
            raise BadInput(f"{terms.owner} has no ETH on {terms.network.name} to pay for gas. Send it some.")

    def _account(self) -> ChainAccount:
        password, cheap = self.access.password or "", self.terms.network.genesis is not None
        own = self.owners_key if self.terms.custody is Custody.LOCAL_KEY else None
        made = ChainAccount(self.charter.name, *keys.new_keystore(password, cheap, own))
        account = chain_accounts.create(self.database, made)
        earlier = f"An earlier set-up of {self.charter.name} left a key, {account.address},"
        if (account.address == self.terms.owner) != (own is not None):
            raise BadInput(f"{earlier} for another custody or owner. Repeat that command, or choose another --name.")
        try:
            keys.unlock(account.keystore, password)
        except BadInput:
            raise BadInput(f"{earlier} under another password. Use that one, or choose another --name.") from None
        return account

    def _delegate(self, owner: Owner, account: ChainAccount) -> None:
        charter = self.charter
        price = patiently(lambda: feed_price(self.node, self.terms.network.contracts))
        bounds = granting.bounds_for(charter, charter.capital_micros, charter.limits.max_trade_usd, price)
        if account.grant and account.grant.owner != self.terms.owner:
            raise BadInput(f"An earlier set-up of {charter.name} was another owner's. Choose another --name.")
        granting.put_in_force(self.database, self.node, charter, owner, account, bounds)

    def _await_funds(self, wallet: str, say: Callable[[str], None]) -> None:
        capital, deadline, asked = self.charter.capital_micros, time.monotonic() + FUNDING_PATIENCE_S, False
        while self._cash(wallet) < capital or self._ether(wallet) < self.gas_wei:
            if not asked:
                asked = True
                say(
                    f"Send {to_usd(capital):,.2f} USDC and {in_eth(self.gas_wei)} to {wallet} on "
                    f"{self.terms.network.name}. Waiting for it; after Ctrl-C, the same command waits again."
                )
            if time.monotonic() > deadline:
                raise BadInput(f"{wallet} has not been funded in an hour. The same command waits again.")
            time.sleep(2 * POLL_S)

    def _cash(self, address: str) -> int:
        asked = call(self.terms.network.contracts.usdc, "balanceOf(address)", address)
        return int(patiently(lambda: self.node.read(asked, ["uint256"]))[0])

    def _ether(self, address: str) -> int:
        return patiently(lambda: self.node.number("eth_getBalance", address, "latest"))


def outfitter_for(
    settings: Settings, database: Database, charter: Charter, keystore: Keystore | None, gas_eth: float | None
) -> Outfitter:
    terms = charter.chain
    assert terms is not None
    access = checked_access(settings, terms)
    key = unlock_owner(terms, keystore.path, keystore.password) if keystore else None
    gas_wei = exact(gas_eth or (DEVNET_GAS_ETH if terms.network.genesis else GAS_ETH))
    outfitter = Outfitter(database, charter, terms, access, find_node(access, terms.network), key, gas_wei)
    outfitter.check_funds()
    return outfitter


def checked_access(settings: Settings, terms: ChainTerms) -> Access:
    access = access_to(settings, terms.network)
    if len(access.password or "") < SHORTEST_PASSWORD:
        raise BadInput(
            f"Set GOLEM_KEY_PASSWORD to a password of {SHORTEST_PASSWORD} characters or more. The Golem's key is "
            "encrypted with it, and every worker needs it, so keep it safe."
        )
    return access


def check_can_sign(settings: Settings, database: Database, name: str, terms: ChainTerms) -> None:
    """So that a wrong setting is named at once, and is not sat out as an outage."""
    access = checked_access(settings, terms)
    try:
        keys.unlock(stored_account(database, name).keystore, access.password or "")
    except BadInput:
        raise BadInput(f"GOLEM_KEY_PASSWORD does not open the key of {name}.") from None
    patiently(lambda: find_node(access, terms.network))


def claimed_micros(database: Database, terms: ChainTerms) -> int:
    """The cash in the owner's account that living lineages count as theirs."""
    claimed = 0
    with database.read() as connection:
        for lineage in lineages.every(connection):
            other = lineage.charter.chain
            if lineage.ended or not other or other.custody is Custody.EMBEDDED:
                continue
            if (other.network.key, other.owner) == (terms.network.key, terms.owner):
                estate = lineages.golem(connection, lineage.newest_id).state.estate
                claimed += estate.book.cash_micros if nav_micros(estate) else lineage.charter.capital_micros
    return claimed
