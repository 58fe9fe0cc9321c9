"""Faults that other trading bots have had in the field, here on a chain."""

from contextlib import ExitStack, suppress
from itertools import count

import pytest

from golem.core.chain.news import Turn
from golem.store.database import Database
from tests.chain.onlookers import nonces_of
from tests.chain.weathered import CAPITAL, FIXTURES, SEND, either_key, on_sqlite
from tests.chained import USDC
from tests.rpc_proxies import ALWAYS, ANY
from tests.test_field_faults_store import HOLD_THE_WRITE_LOCK, POLL_THE_STATUS, running

custody, golem = FIXTURES
pytestmark = on_sqlite
slow = pytest.mark.slow


class Crash(BaseException):
    """Nothing catches it, as nothing would a kill."""


def test_a_nonce_that_the_chain_forgets_is_filled_before_the_next_swap_goes(golem):
    first = golem.desk.sender.find(golem.signed("buy"))
    golem.drop()
    golem.rpc.reply(SEND, {"result": first.attempts[0].tx_hash}, times=ALWAYS)
    golem.signal("buy")
    assert len(golem.book.orders) == 2
    assert nonces_of(golem.devnet, golem.key.address) == (first.nonce, 0)
    golem.reconciled()
    assert [cash for cash, _ in golem.swaps] == [-2000 * USDC] * 2
    assert nonces_of(golem.devnet, golem.key.address) == (first.nonce + 2, 0)


@either_key
def test_a_crash_after_every_commit_sends_no_order_twice_and_loses_none(golem, monkeypatch):
    """Each worker dies as it begins its second write, so every state that is ever stored is restarted from."""
    write, writes, crashes = Database.write, [0], count()

    def once(database):
        writes[0] += 1
        if writes[0] > 1:
            next(crashes)
            raise Crash
        return write(database)

    def step(seconds=2, whole=golem.step):
        writes[0] = 0
        with monkeypatch.context() as patch, suppress(Crash):
            patch.setattr(Database, "write", once)
            return whole(seconds)
        golem.restart()
        return True

    with monkeypatch.context() as patch:
        patch.setattr(golem, "step", step)
        golem.did("buy", "sell")
    assert golem.reconciled().sides == ["buy", "sell"]
    assert next(crashes) >= 6


@slow
@either_key
def test_a_swap_whose_reply_is_lost_is_looked_up_and_made_once(golem):
    golem.rpc.lose_reply(SEND, times=ALWAYS)
    order_id = golem.signed("buy")
    assert golem.settle().reconciled().book.cash_micros == CAPITAL - 2000 * USDC
    assert (golem.sides, golem.turns(order_id).count(Turn.SIGNED)) == (["buy"], 1)


@slow
def test_a_write_lock_held_for_ten_seconds_as_a_swap_is_signed_only_delays_it(golem, database_url, tmp_path):
    path, released, sent = database_url.removeprefix("sqlite:///"), tmp_path / "released", []

    def stored():
        return [attempt.raw for tx in golem.desk.history() for attempt in tx.attempts]

    golem.rpc.before(SEND, lambda params: sent.append((released.exists(), params[0] in stored())))
    with ExitStack() as rivals:
        reader = rivals.enter_context(running(POLL_THE_STATUS, database_url))
        assert reader.stdout.readline() == "active\n"

        def lock(_):
            rivals.enter_context(running(HOLD_THE_WRITE_LOCK, path, released)).stdout.readline()

        golem.rpc.before("eth_estimateGas", lock, times=1)
        golem.did("buy")
        assert reader.communicate("\n")[0] == "active\n"
    assert set(sent) == {(True, True)}
    assert golem.reconciled().sides == ["buy"]


@slow
@either_key
def test_closing_out_ends_flat_with_no_new_buy_though_the_signal_is_always_true(golem):
    golem.did("buy", "buy").rpc.lose_request(SEND, times=ALWAYS)
    golem.signal("buy").rpc.heal()
    golem.always("buy")
    golem.killed().reconciled()
    assert golem.sides in (["buy"] * 2 + ["sell"], ["buy"] * 3 + ["sell"])  # what was signed may still win
    assert (golem.book.positions, golem.book.orders) == ({}, [])


@slow
def test_a_close_out_that_the_node_never_answers_says_what_is_still_held(golem):
    golem.did("buy", "buy").rpc.lose_request(ANY, times=ALWAYS)
    warning = golem.killed().alerts("settlement_failed")[0]
    assert "NOT CLOSED: 1.99" in warning and "did not answer" in warning
    assert golem.sides == ["buy", "buy"]
