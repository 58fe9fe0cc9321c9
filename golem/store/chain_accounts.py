"""The key that signs for a lineage on a chain, encrypted, and what its owner has delegated to it."""

from dataclasses import dataclass, field

from sqlalchemy import Connection, select, update

from golem.core.errors import GolemError
from golem.store.codec import decode, encode
from golem.store.database import Database
from golem.store.tables import chain_accounts
from golem.venues.chain.delegation import Grant


@dataclass(frozen=True, slots=True)
class ChainAccount:
    lineage: str
    address: str
    keystore: str = field(repr=False)
    grant: Grant | None = None


def find(connection: Connection, lineage: str) -> ChainAccount | None:
    row = connection.execute(select(chain_accounts).where(chain_accounts.c.lineage == lineage)).first()
    if row is None:
        return None
    return ChainAccount(lineage, row.address, row.keystore, decode(Grant, row.grant_body) if row.grant_body else None)


def create(database: Database, account: ChainAccount) -> ChainAccount:
    """The first writer wins, and every writer gets what is stored: a key that may hold money is never replaced."""
    row = {
        "lineage": account.lineage,
        "address": account.address,
        "keystore": account.keystore,
        "grant_body": encode(account.grant) if account.grant else None,
    }
    with database.write() as connection:
        connection.execute(database.upsert(chain_accounts), row)
        stored = find(connection, account.lineage)
    assert stored is not None
    return stored


def set_grant(database: Database, lineage: str, grant: Grant) -> None:
    """It takes the place of any earlier one, which stays good on the chain until it is revoked or lapses."""
    its_own = (chain_accounts.c.lineage == lineage, chain_accounts.c.address == grant.delegate)
    with database.write() as connection:
        if not connection.execute(update(chain_accounts).where(*its_own).values(grant_body=encode(grant))).rowcount:
            raise GolemError(f"The delegation is to {grant.delegate}, which is not the key of {lineage}.")
