"""Several Golems may trade from one account, and no dollar in it may count as the capital of two."""

from golem.core.chain.terms import ChainTerms, Custody
from golem.core.errors import BadInput
from golem.core.money import dollars, to_usd
from golem.core.state import nav_micros
from golem.store import lineages
from golem.store.database import Database
from golem.venues.chain.abi import call
from golem.venues.chain.node import Node


def claims_on(database: Database, terms: ChainTerms) -> dict[str, int]:
    """The cash in the owner's account that each living lineage counts as its own."""
    claims = {}
    with database.read() as connection:
        for lineage in lineages.every(connection):
            other = lineage.charter.chain
            if lineage.ended or not other or other.custody is Custody.EMBEDDED:
                continue
            if (other.network.key, other.owner) == (terms.network.key, terms.owner):
                estate = lineages.golem(connection, lineage.newest_id).state.estate
                claims[lineage.name] = estate.book.cash_micros if nav_micros(estate) else lineage.charter.capital_micros
    return claims


def cash_of(node: Node, terms: ChainTerms, address: str, block: int | str = "latest") -> int:
    asked = call(terms.network.contracts.usdc, "balanceOf(address)", address)
    return int(node.read(asked, ["uint256"], block=block)[0])


def check_unclaimed(database: Database, terms: ChainTerms, held_micros: int, wanted_micros: int, way_out: str) -> None:
    claims = claims_on(database, terms)
    claimed = sum(claims.values())
    if (spare := max(0, held_micros - claimed)) < wanted_micros:
        besides = f", besides the {dollars(to_usd(claimed))} that is the cash of {' and '.join(sorted(claims))}"
        raise BadInput(
            f"{terms.owner} holds {dollars(spare // 10_000 / 100)} of USDC on {terms.network.name}"
            f"{besides if claimed else ''}, and this needs {dollars(to_usd(wanted_micros))}. "
            f"Send it more, or {way_out}."
        )
