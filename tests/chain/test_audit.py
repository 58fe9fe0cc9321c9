"""The audit of a ledger against its chain can fail, and says what is wrong."""

from dataclasses import replace
from unittest import mock

import pytest

from golem.control.chain import auditing
from golem.control.chain.auditing import audit_with
from golem.core.trading.ledger import CAPITAL, Line
from golem.venues.chain import calls
from golem.venues.chain.abi import Call
from tests.chain.weathered import FIXTURES, on_sqlite
from tests.chained import ETH, USDC
from tests.rpc_proxies import ALWAYS, ANY

custody, golem = FIXTURES
pytestmark = on_sqlite

BUY, SUPPLY = "alice-g0/1", "alice-g0/2"


def audited(golem):
    return audit_with(golem.reach, golem.database, golem.lineage)


def problems_with(golem, kind, order_id, rewrite):
    """As if the Golem had booked `rewrite(entry)` in that entry's place. Its hash chain would vouch for that."""
    entries = golem.entries()
    (at,) = [at for at, entry in enumerate(entries) if (entry.kind, entry.order_id) == (kind, order_id)]
    entries[at : at + 1] = rewrite(entries[at])
    with mock.patch.object(auditing.records, "entries", lambda *_: entries):
        return " ".join(audited(golem).problems)


def one_less(account, asset):
    def lowered(line):
        return Line(account, asset, line.amount - 1) if line[:2] == (account, asset) else line

    return lambda entry: [replace(entry, lines=tuple(map(lowered, entry.lines)))]


def test_each_kind_of_wrong_entry_fails_the_audit_and_is_named(golem):
    golem.did("buy", "supply").audit()
    moved = f"{BUY} moved -2000 USDC on the chain, but the ledger has"
    assert f"{moved} -2000.000002 USDC" in problems_with(golem, "buy", BUY, one_less(CAPITAL, "USDC"))  # with its fee
    assert f"{moved} 0 USDC" in problems_with(golem, "buy", BUY, lambda _: [])
    assert f"{moved} -4000 USDC" in problems_with(golem, "buy", BUY, lambda entry: [entry, entry])
    assert "ETH on the chain" in problems_with(golem, "buy", BUY, one_less(CAPITAL, "ETH"))
    assert "aUSDC on the chain" in problems_with(golem, "supply", SUPPLY, one_less(CAPITAL, "aUSDC"))
    for rewrite in (one_less("validators", "ETH"), lambda _: [], lambda entry: [entry, entry]):
        assert "wei of gas, but the ledger has" in problems_with(golem, "gas", BUY, rewrite)
    invented = problems_with(golem, "buy", BUY, lambda entry: [entry, replace(entry, order_id="alice-g0/9")])
    assert "the ledger books alice-g0/9, which is no transaction" in invented

    golem.send_by_hand(golem.key, Call(golem.owner.address))
    assert any("Something else may hold the key" in problem for problem in audited(golem).problems)
    golem.reorg(SUPPLY)
    assert any(problem.endswith("which the chain does not have.") for problem in audited(golem).problems)


@pytest.mark.slow
def test_an_account_that_holds_less_than_the_ledger_fails_and_one_that_holds_more_is_remarked_on(golem):
    golem.did("buy").devnet.fund(golem.account, usdc_micros=7 * USDC)
    golem.devnet.mine(3)
    report = audited(golem)
    assert (report.problems, len(report.remarks)) == ([], 1)
    assert report.remarks[0].startswith("7 USDC has come in")

    golem.send_by_hand(golem.owner, calls.transfer(golem.devnet.contracts.weth, golem.key.address, 11 * ETH // 2))
    golem.devnet.mine(3)
    (problem,) = audited(golem).problems
    assert "but the chain has only 0.49" in problem


@pytest.mark.slow
def test_a_swap_in_flight_and_a_reorg_that_is_being_booked_do_not_fail_it(golem):
    golem.signed("buy")
    for reorg in (True, False):
        while not (golem.book.positions and not golem.book.orders):
            assert audited(golem).problems == []
            golem.step()
        if reorg:
            golem.reorg(BUY)
            golem.run(2)
    golem.reconciled()


@pytest.mark.slow
def test_a_node_that_does_not_answer_fails_it(golem):
    golem.rpc.lose_request(ANY, times=ALWAYS)
    (problem,) = audited(golem).problems
    assert "could not be held against the chain" in problem
