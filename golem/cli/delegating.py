"""golem grant and golem revoke."""

from dataclasses import dataclass
from pathlib import Path

from golem.assembly.chain_wiring import find_node, stored_account
from golem.cli import output
from golem.cli.outfitting import keystore_for
from golem.control import inspection
from golem.control.chain import granting
from golem.control.chain.access import access_to
from golem.control.chain.owner import Owner, owner_at, patiently, unlock_owner
from golem.control.home import open_database
from golem.control.settings import load_settings
from golem.core.calendar import iso
from golem.core.chain.terms import ChainTerms, Custody
from golem.core.charter import Charter
from golem.core.errors import BadInput
from golem.core.money import UNITS, dollars, figure, to_usd
from golem.core.state import Estate, nav_micros
from golem.store.database import Database
from golem.venues.chain.node import Node
from golem.venues.chain.oracle import feed_price


@dataclass(frozen=True, slots=True)
class _Meeting:
    database: Database
    node: Node
    charter: Charter
    terms: ChainTerms
    estate: Estate
    owner: Owner


def renew(name: str, keystore: Path | None, as_json: bool) -> None:
    at = _meet(name, keystore)
    price = patiently(lambda: feed_price(at.node, at.terms.network.contracts))
    capital = nav_micros(at.estate) or at.charter.capital_micros
    bounds = granting.bounds_for(at.charter, capital, at.estate.cage.limits.max_trade_usd, price)
    account = stored_account(at.database, at.charter.name)
    grant = granting.put_in_force(at.database, at.node, at.charter, at.owner, account, bounds, at.estate.book.token_id)
    usd, coins, until = to_usd(bounds.cap_micros), bounds.cap_units / UNITS, iso(grant.expires_s)
    if as_json:
        output.show_json({"name": at.charter.name, "expires": until, "cap_usdc": usd, "cap_weth": coins})
    else:
        most = f"{dollars(usd)} or {figure(coins)} WETH in one call"
        output.say(f"{at.charter.name} may trade from your account until {until}, spending at most {most}.")


def revoke(name: str, keystore: Path | None, as_json: bool) -> None:
    at = _meet(name, keystore)
    current = stored_account(at.database, at.charter.name).grant
    sent = granting.revoke(at.database, at.node, at.charter, at.owner, current)
    held = at.estate.book.held_assets
    if as_json:
        output.show_json({"name": at.charter.name, "transactions": sent, "still_held": held})
    else:
        left = f" Its {' and '.join(held)} stay in your account, with no stop." if held else ""
        output.say(f"The key of {at.charter.name} can no longer touch your account. It dies when it notices.{left}")


def _meet(name: str, keystore: Path | None) -> _Meeting:
    settings = load_settings()
    database = open_database(settings)
    status = inspection.status(database, inspection.status(database, name).lineage.name)
    charter, terms = status.lineage.charter, status.lineage.charter.chain
    if terms is None or terms.custody is not Custody.DELEGATION:
        raise BadInput(f"{charter.name} trades under no delegation. To end it, use golem kill, or golem recover.")
    node = find_node(access_to(settings, terms.network), terms.network)
    if (given := keystore_for(settings, terms, keystore)) is None:
        raise BadInput(f"Give --keystore FILE: the encrypted key of {terms.owner}.")
    owner = owner_at(database, node, charter.name, terms, unlock_owner(terms, given.path, given.password), output.note)
    return _Meeting(database, node, charter, terms, status.golem.state.estate, owner)
