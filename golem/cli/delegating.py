"""golem grant and golem revoke."""

from dataclasses import dataclass
from pathlib import Path

from golem.assembly.chain_wiring import stored_account
from golem.cli import output
from golem.cli.outfitting import keystore_for
from golem.control import inspection
from golem.control.chain import granting, setups
from golem.control.chain.access import access_to
from golem.control.chain.owner import Owner, owner_at, patiently, unlock_owner
from golem.control.chain.readiness import answering_node
from golem.control.home import open_database
from golem.control.settings import Settings, load_settings
from golem.core.calendar import iso
from golem.core.chain.terms import ChainTerms, Custody
from golem.core.charter import Charter
from golem.core.errors import BadInput
from golem.core.money import UNITS, dollars, figure, to_usd
from golem.core.state import nav_micros
from golem.store.database import Database
from golem.venues.chain.node import Node
from golem.venues.chain.oracle import feed_price


@dataclass(frozen=True, slots=True)
class _Meeting:
    node: Node
    owner: Owner


def renew(name: str, keystore: Path | None, as_json: bool) -> None:
    settings = load_settings()
    database = open_database(settings)
    status = _newest(database, name)
    estate, death, charter = status.golem.state.estate, status.golem.state.death, status.lineage.charter
    terms = _delegated(charter)
    if status.lineage.ended and not (death and death.settlement.failed):
        raise BadInput(f"{charter.name} has ended, and has nothing left to sell, so it needs no delegation.")
    at = _meet(settings, database, charter, terms, keystore)
    price = patiently(lambda: feed_price(at.node, terms.network.contracts))
    capital = nav_micros(estate) or charter.capital_micros
    bounds = granting.bounds_for(charter, capital, estate.cage.limits.max_trade_usd, price)
    account = stored_account(database, charter.name)
    grant = granting.put_in_force(database, at.node, charter, at.owner, account, bounds)
    usd, coins, until = to_usd(bounds.cap_micros), bounds.cap_units / UNITS, iso(grant.expires_s)
    if as_json:
        output.show_json({"name": charter.name, "expires": until, "cap_usdc": usd, "cap_weth": coins})
    else:
        most = f"{dollars(usd)} or {figure(coins)} WETH in one call"
        then = f" To sell what it left, run: golem recover {charter.name}" if status.lineage.ended else ""
        output.say(f"{charter.name} may trade from your account until {until}, spending at most {most}.{then}")


def revoke(name: str, keystore: Path | None, as_json: bool) -> None:
    settings = load_settings()
    database = open_database(settings)
    held: list[str] = []
    if set_up := setups.unfinished(database, name):
        charter, is_alive = set_up.charter, False
    else:
        status = _newest(database, name)
        charter, is_alive = status.lineage.charter, not status.lineage.ended
        held = status.golem.state.estate.book.held_assets
    at = _meet(settings, database, charter, _delegated(charter), keystore)
    current = stored_account(database, charter.name).grant
    sent = granting.revoke(database, at.node, charter, at.owner, current)
    if as_json:
        output.show_json({"name": charter.name, "transactions": sent, "still_held": held})
    else:
        left = f" What it holds ({', '.join(held)}) stays in your account, with no stop." if held else ""
        fate = " It dies when it notices." if is_alive else ""
        output.say(f"The key of {charter.name} can no longer touch your account.{fate}{left}")


def _newest(database: Database, name: str) -> inspection.Status:
    return inspection.status(database, inspection.status(database, name).lineage.name)


def _delegated(charter: Charter) -> ChainTerms:
    if charter.chain is None or charter.chain.custody is not Custody.DELEGATION:
        raise BadInput(f"{charter.name} trades under no delegation. To end it, use golem kill, or golem recover.")
    return charter.chain


def _meet(
    settings: Settings, database: Database, charter: Charter, terms: ChainTerms, keystore: Path | None
) -> _Meeting:
    node = answering_node(access_to(settings, terms.network), terms.network)
    if (given := keystore_for(settings, terms, keystore)) is None:
        raise BadInput(f"Give --keystore FILE: the encrypted key of {terms.owner}.")
    owner = owner_at(database, node, charter.name, terms, unlock_owner(terms, given.path, given.password), output.note)
    return _Meeting(node, owner)
