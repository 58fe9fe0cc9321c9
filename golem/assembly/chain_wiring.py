"""Plugging a life into its chain. Loading asks the chain nothing, so an outage cannot stand in the way of a kill."""

from dataclasses import replace
from functools import partial
from typing import Any, Final

from golem.assembly.chain_access import Access, Reach
from golem.assembly.wrappers.chain_markets import ChainMarket, RehearsedMarket
from golem.assembly.wrappers.rehearsed_venue import RehearsedVenue
from golem.core.chain.gone import ChainGone
from golem.core.chain.terms import Network
from golem.core.charter import Charter
from golem.core.errors import BadInput, VenueUnavailable
from golem.core.life import Life
from golem.core.ports import Ports
from golem.store import chain_accounts
from golem.store.chain_accounts import ChainAccount
from golem.store.database import Database
from golem.store.transactions import SqlTransactions
from golem.venues.chain import keys
from golem.venues.chain.desk import Desk, Errands
from golem.venues.chain.lookout import Lookout
from golem.venues.chain.networks import check_network
from golem.venues.chain.node import Node
from golem.venues.chain.patience import node_at
from golem.venues.chain.transactions.sender import Sender, Signer
from golem.venues.chain.venue import ChainVenue
from golem.venues.devnet.tide import Tide
from golem.venues.paper import Prices

_CHECKED: Final[set[tuple[str, str]]] = set()  # (URL, chain): each is checked once in a process


class Link(Node):
    """A node that is found, and checked against the network, when it is first asked."""

    def __init__(self, reach: Reach, network: Network) -> None:
        self._reach, self._network = reach, network
        self._found: Node | None = None

    @property
    def access(self) -> Access:
        try:
            return self._reach(self._network)
        except BadInput as lack:
            raise (ChainGone if self._network.genesis else VenueUnavailable)(str(lack).rstrip(".")) from None

    def ask(self, method: str, *params: object) -> Any:
        if self._found is None:
            try:
                self._found = find_node(self.access, self._network)
            except BadInput as wrong:
                raise VenueUnavailable(str(wrong).rstrip(".")) from None
        try:
            return self._found.ask(method, *params)
        except VenueUnavailable:
            if self._network.genesis:
                _ = self.access  # says that the devnet is gone, if it is
            raise

    def unlock(self, account: ChainAccount) -> Signer:
        if (password := self.access.password) is None:
            raise VenueUnavailable("its key is locked, since GOLEM_KEY_PASSWORD was not set when the worker started")
        try:
            return keys.unlock(account.keystore, password)
        except BadInput:
            raise VenueUnavailable("GOLEM_KEY_PASSWORD does not open its key") from None


def find_node(access: Access, network: Network) -> Node:
    """Raises BadInput if none serves this chain, and VenueUnavailable if one might."""
    failure: BadInput | VenueUnavailable | None = None
    for url in access.urls:
        node = node_at(url, network.key)
        try:
            if (url, network.key) not in _CHECKED:
                check_network(node, network)
                _CHECKED.add((url, network.key))
        except (BadInput, VenueUnavailable) as flaw:
            failure = failure if isinstance(failure, VenueUnavailable) else flaw
        else:
            return node
    raise failure or BadInput(f"Set GOLEM_RPC_URL to the address of a node of {network.name}.")


def open_desk(database: Database, charter: Charter, link: Link) -> Desk:
    assert charter.chain is not None
    account, store = stored_account(database, charter.name), SqlTransactions(database)
    sender = Sender(link, store, charter.chain.network, account.address, partial(link.unlock, account), charter.name)
    return Desk(
        link,
        charter.chain,
        charter.market.asset,
        account.address,
        sender,
        Errands(sender, link),
        grant=lambda: stored_account(database, charter.name).grant,
        history=partial(store.every, charter.name),
    )


def stored_account(database: Database, name: str) -> ChainAccount:
    with database.read() as connection:
        account = chain_accounts.find(connection, name)
    if account is None:
        raise BadInput(f"The database holds no key for {name}. Restore a backup that does.")
    return account


def chain_ports(life: Life, prices: Prices, database: Database, reach: Reach) -> Ports:
    """Its ports, with the chain's in place of the paper ones."""
    charter = life.charter
    assert charter.chain is not None
    link = Link(reach, charter.chain.network)
    desk = open_desk(database, charter, link)
    lookout = Lookout(desk, partial(link.unlock, stored_account(database, charter.name)))
    market: ChainMarket
    venue = RehearsedVenue if charter.chain.network.genesis else ChainVenue
    if charter.chain.network.genesis:
        market = prices = RehearsedMarket(life.ports.market, lookout, prices, partial(_tide, link), charter)
    else:
        market = ChainMarket(life.ports.market, lookout)
    return replace(life.ports, market=market, venue=venue(desk, prices), yields=lookout, chain=lookout)


def _tide(link: Link) -> Tide:
    devnet = link.access.devnet
    assert devnet is not None
    return Tide(link, devnet)
