"""Sending back what was paid to the key of a lineage that was never founded."""

from dataclasses import dataclass, replace

from golem.assembly.chain_wiring import Link, open_desk
from golem.control.chain import setups
from golem.control.chain.access import reach_of
from golem.control.chain.owner import patiently, see_through
from golem.control.chain.readiness import answering_node, signing_access
from golem.control.chain.setups import SetUp
from golem.control.settings import Settings
from golem.core.chain.terms import Custody
from golem.core.errors import VenueUnavailable
from golem.core.money import to_usd
from golem.store.database import Database
from golem.store.transactions import SqlTransactions
from golem.venues.chain import sweeping
from golem.venues.chain.transactions.sender import Sender, Signer


@dataclass(frozen=True, slots=True)
class Refund:
    name: str
    key: str
    owner: str
    cash_usdc: float


def refund(settings: Settings, database: Database, set_up: SetUp) -> Refund:
    name, terms = set_up.charter.name, set_up.terms
    answering_node(signing_access(settings, database, name, terms.network), terms.network)
    link = Link(reach_of(settings), terms.network)
    desk = open_desk(database, set_up.charter, link)
    store, payer = SqlTransactions(database), f"{name}/owner"
    if not all(tx.state.is_final for tx in store.every(payer)):  # or it would arrive once the wallet had been emptied
        see_through(Sender(link, store, terms.network, terms.owner, _without_the_owners_key, payer), link)
    micros = patiently(lambda: desk.balance(desk.contracts.usdc)) if terms.custody is Custody.EMBEDDED else 0
    setups.keep(database, replace(set_up, abandoned=True))
    patiently(lambda: sweeping.hand_back(desk, None, keep_gas=False), payer=f"the Golem's key, {desk.key},")
    setups.keep(database, replace(set_up, abandoned=True, is_open=False))
    return Refund(name, desk.key, terms.owner, to_usd(micros))


def _without_the_owners_key() -> Signer:
    raise VenueUnavailable("a payment from your account is stuck. Run the command that founds it again")
