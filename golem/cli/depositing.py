"""What has to be checked before a deposit on a chain, since a Golem knows nothing of the others on its account."""

from golem.control.chain.access import access_to
from golem.control.chain.claims import cash_of, check_unclaimed, claims_on
from golem.control.chain.owner import patiently
from golem.control.chain.readiness import answering_node
from golem.control.settings import Settings
from golem.core.money import parse_amount
from golem.store.database import Database
from golem.store.lineages import Lineage


def check_deposit(settings: Settings, database: Database, lineage: Lineage, usd: str) -> None:
    terms = lineage.charter.chain
    assert terms is not None
    claims = claims_on(database, terms)
    if lineage.name in claims and len(claims) > 1:
        node = answering_node(access_to(settings, terms.network), terms.network)
        held_micros = patiently(lambda: cash_of(node, terms, terms.owner))
        check_unclaimed(database, terms, held_micros, parse_amount(usd), "deposit less")
