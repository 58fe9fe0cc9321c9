from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from golem.core.errors import GolemError
from golem.store import chain_accounts
from golem.store.chain_accounts import ChainAccount
from golem.venues.chain.delegation import Action, Bounds, sign_grant
from golem.venues.chain.keys import new_keystore, unlock
from golem.venues.chain.networks import NETWORKS


def new_account(lineage="alice"):
    return ChainAccount(lineage, *new_keystore("", cheap=True))


def grant_to(account):
    """Its salt and its cap are beyond what a float or a 64-bit integer holds."""
    bounds = Bounds(tuple(Action), 10**9, 10**21 + 1, 500, spared=(7,))
    return sign_grant(unlock(new_account().keystore, ""), account.address, NETWORKS["base"], bounds, 0, 2**256 - 1)


def stored(database, lineage="alice"):
    with database.read() as connection:
        return chain_accounts.find(connection, lineage)


def test_writers_that_race_all_get_the_one_key_that_is_stored(database):
    assert stored(database) is None
    rivals = [new_account() for _ in range(4)]
    with ThreadPoolExecutor(4) as threads:
        results = list(threads.map(lambda account: chain_accounts.create(database, account), rivals))
    assert results == [stored(database)] * 4
    assert results[0] in rivals
    assert "ciphertext" not in repr(results[0])


def test_a_grant_comes_back_exactly_and_belongs_to_one_lineage(database):
    alice, bob = chain_accounts.create(database, new_account()), new_account("bob")
    bob = replace(bob, grant=grant_to(bob))
    assert chain_accounts.create(database, bob) == bob
    grant = grant_to(alice)
    chain_accounts.set_grant(database, "alice", grant)
    assert (stored(database), stored(database, "bob")) == (replace(alice, grant=grant), bob)


def test_a_grant_to_another_key_is_refused(database):
    alice = chain_accounts.create(database, new_account())
    with pytest.raises(GolemError, match="not the key of alice"):
        chain_accounts.set_grant(database, "alice", grant_to(new_account()))
    assert stored(database) == alice
