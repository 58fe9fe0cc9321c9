"""Making a lineage's key, and putting its money and its gas in place, before it is founded.

The key is stored before anything is sent to it, and the same command takes an interrupted set-up further.
"""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Final

from golem.assembly.chain_access import Access
from golem.control.chain import granting, setups
from golem.control.chain.claims import cash_of, check_unclaimed
from golem.control.chain.owner import POLL_S, Owner, owner_at, patiently, unlock_owner
from golem.control.chain.readiness import answering_node, check_worker, checked_access
from golem.control.chain.setups import SetUp
from golem.control.settings import Settings
from golem.core.chain.terms import ChainTerms, Custody
from golem.core.charter import Charter
from golem.core.errors import BadInput
from golem.core.money import MICROS, decimal_text, dollars, exact, to_usd
from golem.store import chain_accounts
from golem.store.chain_accounts import ChainAccount
from golem.store.database import Database
from golem.venues.chain import calls, delegation, keys
from golem.venues.chain.abi import Call
from golem.venues.chain.lookout import DELEGATED_SWAP_GAS, EXITS_KEPT, SWAP_GAS
from golem.venues.chain.node import Node
from golem.venues.chain.oracle import feed_price
from golem.venues.chain.transactions.fees import in_eth
from golem.venues.chain.transactions.reading import confirmed_block

if TYPE_CHECKING:
    from eth_account.signers.local import LocalAccount

GAS_ETH: Final = 0.002  # some 500 delegated swaps on Base
DEVNET_GAS_ETH: Final = 0.2
FUNDING_PATIENCE_S: Final = 3_600
_SET_UP_GAS: Final = {Custody.DELEGATION: 2_000_000, Custody.EMBEDDED: 400_000, Custody.LOCAL_KEY: 0}


@dataclass(frozen=True, slots=True)
class Keystore:
    path: Path
    password: str = field(repr=False)


@dataclass(frozen=True, slots=True)
class Outfitter:
    database: Database
    charter: Charter
    terms: ChainTerms
    access: Access
    node: Node
    owners_key: "LocalAccount | None"
    gas_wei: int
    lowest_price: float | None = None  # of a replay. The devnet's own is wherever the last one left it

    def check(self) -> None:
        """All that can be checked without signing or storing anything."""
        terms = self.terms
        if account := self._stored():
            self._check_earlier(account)
        if terms.custody is Custody.DELEGATION:
            patiently(lambda: delegation.needs_authorisation(self.node, terms.network, terms.owner))
        swap_gas = DELEGATED_SWAP_GAS if terms.custody is Custody.DELEGATION else SWAP_GAS
        if self.gas_wei < (least_wei := 2 * EXITS_KEPT * swap_gas * self._gas_price_wei()):
            raise BadInput(
                f"At today's gas price on {terms.network.name}, {in_eth(self.gas_wei)} would leave it too little to "
                f"trade with. Add --set gas_eth={in_eth(least_wei).removesuffix(' ETH')}, or more."
            )
        self.check_funds()

    def check_funds(self) -> None:
        terms, account = self.terms, self._stored()
        if self.owners_key is None:
            return
        micros, wei = self.charter.capital_micros, self.gas_wei
        if account and terms.custody is not Custody.LOCAL_KEY:
            wei = max(0, wei - self._ether(account.address))
            micros -= self._cash(account.address) if terms.custody is Custody.EMBEDDED else 0
        check_unclaimed(self.database, terms, self._cash(terms.owner), micros, "lower --capital")
        wei += _SET_UP_GAS[terms.custody] * self._gas_price_wei()
        if (held_wei := self._ether(terms.owner)) < wei:
            raise BadInput(
                f"{terms.owner} has too little ETH on {terms.network.name} to pay for gas: this needs {in_eth(wei)}. "
                f"Send it {in_eth(wei - held_wei)} more."
            )

    def outfit(self, say: Callable[[str], None]) -> None:
        terms, account = self.terms, self._account()
        setups.keep(self.database, SetUp(self.charter))
        if terms.custody is Custody.LOCAL_KEY:
            return
        if self.owners_key:
            owner = owner_at(self.database, self.node, self.charter.name, terms, self.owners_key, say)
            owner.catch_up()
            if terms.custody is Custody.DELEGATION:
                self._delegate(owner, account)
            self._pay(owner, account.address)
        else:
            self._await_funds(account.address, say)

    def _pay(self, owner: Owner, key: str) -> None:
        """The labels keep a node that denies a payment from getting a second."""
        if (lacking := self.gas_wei - self._ether(key)) > 0:
            what = f"{in_eth(lacking)} of gas to the Golem's key, {key}"
            owner.send(f"gas/{self.gas_wei}", what, Call(key, value=lacking))
        capital = self.charter.capital_micros
        if self.terms.custody is Custody.EMBEDDED and (lacking := capital - self._cash(key)) > 0:
            payment = calls.transfer(self.terms.network.contracts.usdc, key, lacking)
            owner.send(f"capital/{capital}", f"{dollars(to_usd(lacking))} of USDC to its wallet", payment)

    def _stored(self) -> ChainAccount | None:
        with self.database.read() as connection:
            return chain_accounts.find(connection, self.charter.name)

    def _account(self) -> ChainAccount:
        if (account := self._stored()) is None:
            own = self.owners_key if self.terms.custody is Custody.LOCAL_KEY else None
            made = keys.new_keystore(self.access.password or "", self.terms.network.genesis is not None, own)
            account = chain_accounts.create(self.database, ChainAccount(self.charter.name, *made))
        self._check_earlier(account)
        return account

    def _check_earlier(self, account: ChainAccount) -> None:
        name, terms = self.charter.name, self.terms
        left = f"An earlier set-up of {name} left a key, {account.address},"
        was = set_up.terms if (set_up := setups.unfinished(self.database, name)) else terms
        if set_up and set_up.abandoned:
            raise BadInput(f"{left} which golem recover has given up. Choose another --name.")
        differs = (was.network.key, was.custody, was.owner) != (terms.network.key, terms.custody, terms.owner)
        if differs or (account.address == terms.owner) != (terms.custody is Custody.LOCAL_KEY):
            raise BadInput(
                f"{left} for another network, custody or owner. Repeat that command, or choose another --name. "
                f"golem recover {name} sends back whatever that key holds."
            )
        try:
            keys.unlock(account.keystore, self.access.password or "")
        except BadInput:
            raise BadInput(f"{left} under another GOLEM_KEY_PASSWORD. Use that one, or another --name.") from None

    def _delegate(self, owner: Owner, account: ChainAccount) -> None:
        charter, grant = self.charter, account.grant
        price = self.lowest_price or patiently(lambda: feed_price(self.node, self.terms.network.contracts))
        bounds = granting.bounds_for(charter, charter.capital_micros, charter.limits.max_trade_usd, price)
        if grant and patiently(lambda: granting.serves(self.node, charter, grant, bounds)):
            granting.revoke(self.database, self.node, charter, owner, None)
        else:
            granting.put_in_force(self.database, self.node, charter, owner, account, bounds)

    def _await_funds(self, wallet: str, say: Callable[[str], None]) -> None:
        network, deadline, asked = self.terms.network, time.monotonic() + FUNDING_PATIENCE_S, None
        while any(lacking := patiently(lambda: self._lacking(wallet))):
            if lacking != asked:
                micros, wei = lacking
                parts = [f"{decimal_text(micros, MICROS)} USDC"] * bool(micros) + [in_eth(wei)] * bool(wei)
                say(f"Send {' and '.join(parts)} to {wallet}, on {network.name} (chain {network.chain_id}) only.")
            if asked is None:
                say(
                    "Waiting for it. After Ctrl-C the same command waits again, and "
                    f"golem recover {self.charter.name} sends it on to {self.terms.owner}."
                )
            if time.monotonic() > deadline:
                raise BadInput(f"{wallet} has not been funded in an hour. The same command waits again.")
            asked = lacking
            time.sleep(2 * POLL_S)

    def _lacking(self, wallet: str) -> tuple[int, int]:
        """USDC and ETH, as of a confirmed block."""
        block = confirmed_block(self.node, self.terms.network.confirmations)
        micros = self.charter.capital_micros - cash_of(self.node, self.terms, wallet, block)
        return max(0, micros), max(0, self.gas_wei - self.node.number("eth_getBalance", wallet, hex(block)))

    def _cash(self, address: str) -> int:
        return patiently(lambda: cash_of(self.node, self.terms, address))

    def _ether(self, address: str) -> int:
        return patiently(lambda: self.node.number("eth_getBalance", address, "latest"))

    def _gas_price_wei(self) -> int:
        return patiently(lambda: self.node.number("eth_gasPrice"))


def outfitter_for(
    settings: Settings,
    database: Database,
    charter: Charter,
    keystore: Callable[[], Keystore | None],
    gas_eth: float | None,
) -> Outfitter:
    """The keystore is asked for last, so that nobody types a password for a command that cannot work."""
    terms = charter.chain
    assert terms is not None
    access = checked_access(settings, terms.network)
    node = answering_node(access, terms.network)
    check_worker(settings, access, terms.network)
    key = unlock_owner(terms, given.path, given.password) if (given := keystore()) else None
    gas_wei = exact(gas_eth or (DEVNET_GAS_ETH if terms.network.genesis else GAS_ETH))
    outfitter = Outfitter(database, charter, terms, access, node, key, gas_wei)
    outfitter.check()
    return outfitter
