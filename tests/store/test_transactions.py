import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from golem.core.chain.news import Turn, TxNews
from golem.core.errors import StaleVersion
from golem.store.transactions import SqlTransactions
from golem.venues.chain.abi import Log
from golem.venues.chain.transactions.records import Attempt, Fees, Landing, Receipt, Request, Tx, TxState

KEY, OTHER_KEY = "8453/0xaa", "84532/0xaa"
SIGNED = Tx(
    "z",
    "alice",
    "a note",
    TxState.SIGNED,
    nonce=2**40,
    attempts=(Attempt("0x02ff", "0x01", Fees(10**20, 1), 21_000),),
    request=Request("0xbb", "0x", 2**256 - 1, 21_000),
)
RECEIPT = Receipt("0x01", 2**33, "0x02", 1_700_000_000, True, 10**19, (Log("0xbb", ("0x03",), "0x"),))
LANDED = replace(SIGNED, state=TxState.CONFIRMED, landings=(Landing(RECEIPT),))
NEWS = TxNews(0, "z", Turn.SIGNED, "0x01", 2**40, gas_wei=-(10**19))


def test_a_keys_state_follows_its_transactions_and_they_come_back_exactly(database):
    store = SqlTransactions(database)
    assert store.save(KEY, 0, SIGNED, [NEWS]).in_flight == [SIGNED]
    state = store.save(KEY, 1, LANDED, [NEWS, NEWS])
    assert (state.watched, state.next_nonce, state.newest_block) == ((), 2**40 + 1, 2**33)
    assert store.state_of(OTHER_KEY).next_nonce == 0
    refused = store.add(KEY, Tx("a", "alice", "", TxState.REFUSED))
    assert (store.every("alice"), store.every("bob"), store.find("bob", "z")) == ([LANDED, refused], [], None)
    assert store.news("alice", after=1, most=1) == [replace(NEWS, number=2)]

    state = store.save(KEY, 3, replace(SIGNED, landings=(Landing(RECEIPT, undone=True),)))
    assert (len(state.watched), state.next_nonce, state.newest_block) == (1, 0, 0)


@pytest.mark.parametrize("key", [KEY, OTHER_KEY])
def test_an_id_that_was_cancelled_meanwhile_is_not_saved_as_signed(database, key):
    store = SqlTransactions(database)
    cancelled = store.add(key, Tx("z", "alice", "", TxState.CANCELLED))
    with pytest.raises(StaleVersion):
        store.save(KEY, 0, SIGNED, [NEWS])
    assert (store.add(KEY, replace(cancelled, detail="again")), store.news("alice", 0, 9)) == (cancelled, [])


def test_of_writers_that_read_one_version_of_a_key_one_wins_and_a_lineages_news_has_no_hole(database):
    store, writers = SqlTransactions(database), 8
    start = threading.Barrier(writers)

    def wins(number):
        start.wait()
        try:
            return bool(store.save((KEY, OTHER_KEY)[number % 2], 0, replace(SIGNED, id=str(number)), [NEWS]))
        except StaleVersion:
            return False

    with ThreadPoolExecutor(writers) as pool:
        assert sum(pool.map(wins, range(writers))) == len(store.every("alice")) == 2
    assert [item.number for item in store.news("alice", 0, 9)] == [1, 2]
