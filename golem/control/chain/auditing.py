"""A lineage's ledger, held against its chain."""

from typing import Final

from golem.assembly.chain_access import Reach
from golem.assembly.chain_wiring import Link, open_desk
from golem.control.chain.owner import patiently
from golem.core.chain.state import ChainState
from golem.core.errors import GolemError
from golem.store import lineages, records
from golem.store.database import Database
from golem.store.lineages import Lineage
from golem.venues.chain.auditing import ChainAudit, check_balances, check_receipts
from golem.venues.chain.desk import Desk
from golem.venues.chain.lookout import Lookout
from golem.venues.chain.venue import fills_of

TRIES: Final = 3


def audit_with(reach: Reach, database: Database, lineage: Lineage) -> ChainAudit:
    """It signs and sends nothing. A Golem that trades meanwhile is looked at again."""
    terms = lineage.charter.chain
    assert terms is not None
    try:
        reach(terms.network)
        desk = open_desk(database, lineage.charter, Link(reach, terms.network))
        for _ in range(TRIES):
            if report := patiently(lambda: _audit(database, desk, lineage.name)):
                return report
        cause = "It kept trading meanwhile. Pause it, and try again."
    except GolemError as failure:
        cause = str(failure).removesuffix(" The same command goes on from here.")
    return ChainAudit(terms.network.name, "", problems=[f"its ledger could not be held against the chain. {cause}"])


def _audit(database: Database, desk: Desk, name: str) -> ChainAudit | None:
    with database.read() as connection:
        lineage = lineages.find(connection, name)
        assert lineage is not None
        estate, entries = lineages.golem(connection, lineage.newest_id).state.estate, records.entries(connection, name)
    book, known = estate.book, estate.chain or ChainState()
    unheard = desk.sender.news(known.heard)
    unbooked = (
        {item.tx_id for item in unheard}
        | {*book.pending_ids}
        | {open_.order.id for open_ in book.watched if _has_moved(desk, open_.order.id, open_.fills_booked)}
    )
    report, swept = check_receipts(desk, entries, unbooked)
    seen = None if unbooked else Lookout(desk, bool).holdings(book.token_id, at_once=True)
    if seen:
        check_balances(report, desk, seen, entries, book, known, swept)
    else:
        report.remarks.append("A transaction is on its way, or not booked yet, so the balances were not compared.")
    return None if report.problems and desk.sender.news(known.heard) != unheard else report


def _has_moved(desk: Desk, order_id: str, fills_booked: int) -> bool:
    tx = desk.sender.find(order_id)
    return tx is not None and len(fills_of(desk, tx)) > fills_booked
