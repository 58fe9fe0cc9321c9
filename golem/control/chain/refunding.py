"""Sending back what was paid to the key of a lineage that was never founded."""

from dataclasses import dataclass, replace

from golem.assembly.chain_wiring import Link, open_desk
from golem.control.chain import setups
from golem.control.chain.access import reach_of
from golem.control.chain.owner import patiently
from golem.control.chain.readiness import answering_node, signing_access
from golem.control.chain.setups import SetUp
from golem.control.settings import Settings
from golem.core.chain.terms import Custody
from golem.core.money import to_usd
from golem.store.database import Database
from golem.venues.chain import sweeping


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
    # Kept apart, since a lineage may yet be founded under this name, and its ledger is not to have this gas.
    desk = open_desk(database, set_up.charter, link, filed_under=f"{name}/refund")
    micros = patiently(lambda: desk.balance(desk.contracts.usdc)) if terms.custody is Custody.EMBEDDED else 0
    setups.keep(database, counted := replace(set_up, refunds=set_up.refunds + 1))
    patiently(lambda: sweeping.hand_back(desk, None, keep_gas=False), payer=f"the Golem's key, {desk.key},")
    setups.keep(database, replace(counted, is_open=False))
    return Refund(name, desk.key, terms.owner, to_usd(micros))
