"""Setting a grant up, watching it, and ending it."""

from dataclasses import replace
from datetime import UTC, datetime

import pytest

from golem.core.chain.news import Standing
from golem.core.errors import BadInput, VenueUnavailable
from golem.venues.chain import calls, delegation
from golem.venues.chain.abi import MAX_UINT256, ZERO_ADDRESS, call
from golem.venues.chain.delegation import Action, gauges
from golem.venues.chain.node import Node
from golem.venues.devnet.stagehand import Stagehand
from tests.venues.chain.delegated import BOUNDS, ETH, USD, Delegated

DAY_S = 86_400
SWAPS = (Action.BUY, Action.SELL)
REVOKED = Standing(revoked=True, barred="the delegation has been revoked")
BEING_REVOKED = Standing(barred="the delegation is being revoked")


class Overheard(Node):
    """The real node, but for the lies that it is given to tell about the account's code."""

    def __init__(self, url, lies=()):
        super().__init__(url)
        self.asked, self._lies = [], list(lies)

    def ask(self, method, *params):
        self.asked.append(method)
        return self._lies.pop(0) if method == "eth_getCode" and self._lies else super().ask(method, *params)


@pytest.fixture
def it(devnet):
    return Delegated(devnet)


def standing(it, now_s=None, network=None, node=None, **more):
    return delegation.standing(node or it.node, network or it.network, it.grant, now_s or it.devnet.time_s, **more)


def owner_calls(it):
    return delegation.owner_calls(it.node, it.network, it.grant)


def revocations(it):
    return delegation.revocations(it.node, it.network, it.grant)


def allowance(it, token, spender):
    return it.node.read(call(token, "allowance(address,address)", it.owner.address, spender), ["uint256"])[0]


def test_the_owner_approves_a_hundred_caps_for_each_spender_once(it):
    labels = [label for label, _ in owner_calls(it.sign())]
    it.delegate()
    usdc, weth, spenders = it.contracts.usdc, it.contracts.weth, (it.contracts.router, it.contracts.position_manager)
    assert [allowance(it, usdc, spender) for spender in (*spenders, it.contracts.aave_pool)] == [100_000 * USD] * 3
    assert [allowance(it, weth, spender) for spender in (*spenders, it.contracts.aave_pool)] == [50 * ETH, 50 * ETH, 0]
    assert len(set(labels)) == 7  # those five, and two gauges
    assert owner_calls(it) == []


def test_only_what_the_actions_spend_is_approved(it):
    it.sign(actions=(Action.SUPPLY, Action.WITHDRAW))
    assert [label for label, _ in owner_calls(it)] == ["deploy a gauge of your USDC", "approve USDC for Aave"]


def test_an_allowance_that_the_owner_has_is_raised_but_never_lowered(it):
    it.as_owner(calls.approve(it.contracts.usdc, it.contracts.router, MAX_UINT256))
    it.as_owner(calls.approve(it.contracts.weth, it.contracts.router, ETH))
    it.delegate(actions=SWAPS)
    assert allowance(it, it.contracts.usdc, it.contracts.router) == MAX_UINT256
    assert allowance(it, it.contracts.weth, it.contracts.router) == 50 * ETH


def test_a_chain_that_cannot_deploy_a_gauge_is_refused(it):
    it.node.ask("anvil_setCode", gauges.DEPLOYER, "0x")
    with pytest.raises(BadInput, match="lacks the deployment proxy"):
        owner_calls(it.sign())


def test_an_account_is_authorised_once_and_other_code_is_never_replaced(it):
    def needs(address=it.owner.address):
        return delegation.needs_authorisation(it.node, it.network, address)

    assert needs()
    it.authorise(it.contracts.delegator)
    assert not needs()
    it.authorise(it.contracts.quoter)
    with pytest.raises(BadInput, match=f"already runs the code of {it.contracts.quoter}"):
        needs()
    with pytest.raises(BadInput, match="is a contract"):
        needs(it.contracts.router)


def test_the_positions_to_spare_are_those_that_hold_liquidity_up_to_a_limit(it, monkeypatch):
    def found():
        return delegation.open_positions(it.node, it.network, it.owner.address)

    assert found() == ()
    first, emptied, last = (it.open_own_position() for _ in range(3))
    it.as_owner(it.decrease(emptied))
    assert found() == (first, last)
    for limit, lowered in (("MOST_SPARED", 1), ("MOST_POSITIONS", 2)):
        with monkeypatch.context() as patch, pytest.raises(BadInput, match="more liquidity positions"):
            patch.setattr(f"golem.venues.chain.delegation.owner.{limit}", lowered)
            found()


def test_the_most_positions_that_can_be_spared_still_let_a_range_close(it):
    own = it.open_own_position()
    it.delegate(actions=(Action.MINT, Action.DECREASE), spared=(*range(10**7, 10**7 + 49), own))
    it.do(Action.MINT, it.mint())
    it.do(Action.DECREASE, it.decrease(it.newest_position()))
    assert it.refusal(Action.DECREASE, it.decrease(own)).endswith("exceeded-balance-decrease")


def test_a_grant_that_makes_no_sense_is_not_signed(it):
    for wrong in ({"actions": ()}, {"calls": 0}, {"cap_units": -1}, {"cap_micros": 2**128}, {"spared": (1,) * 51}):
        with pytest.raises(ValueError, match=r"a grant|a cap"):
            replace(BOUNDS, **wrong)
    with pytest.raises(BadInput, match="stands for anyone"):
        delegation.sign_grant(it.owner, "0x" + "a11".zfill(40), it.network, BOUNDS, 0, 1)
    bare = replace(it.network, contracts=replace(it.contracts, delegation_manager=None))
    with pytest.raises(BadInput, match="lists no delegation contracts"):
        delegation.sign_grant(it.owner, it.golem.address, bare, BOUNDS, 0, 1)
    with pytest.raises(BadInput, match="does not allow the action mint"):
        it.sign(actions=SWAPS).redeeming(Action.MINT, it.mint())


def test_revoking_closes_the_entries_first_and_skips_what_is_done(it):
    order = ["buy", "supply", "mint", "sell", "withdraw", "decrease", "collect"]
    it.sign()  # an account that never took on the delegator's code can revoke too
    for done in range(len(order)):
        assert [label for label, _ in revocations(it)] == [f"revoke {action}" for action in order[done:]]
        it.as_owner(revocations(it)[0][1])
    assert revocations(it) == []
    assert len(revocations(it.sign(salt=2))) == 7


def test_a_good_standing_takes_two_requests(it):
    node = Overheard(it.devnet.url)
    assert standing(it.delegate(), node=node) == Standing()
    assert node.asked == ["eth_getCode", "eth_call"]


@pytest.mark.parametrize("how", ["one delegation", "the code removed", "the code replaced"])
def test_a_revocation_bars_at_once_and_counts_when_it_is_confirmed(it, how):
    it.delegate(actions=SWAPS)
    it.devnet.mine(3)
    careful = replace(it.network, confirmations=3)
    if how == "one delegation":
        it.as_owner(revocations(it)[-1][1])
    else:
        it.authorise(ZERO_ADDRESS if how == "the code removed" else it.contracts.quoter)
    seen = []
    for _ in range(3):
        seen.append(standing(it, network=careful))
        it.devnet.mine()
    assert seen == [BEING_REVOKED, BEING_REVOKED, REVOKED]


def test_an_authorisation_that_is_not_confirmed_yet_is_no_revocation(it):
    assert standing(it.delegate(actions=SWAPS), network=replace(it.network, confirmations=20)) == Standing()


def test_a_node_that_wrongly_reports_a_revocation_twice_kills_nobody(it):
    it.delegate(actions=SWAPS)
    for lies in (["0x"], ["0x", "0x"]):
        assert standing(it, node=Overheard(it.devnet.url, lies)) == BEING_REVOKED
    with pytest.raises(VenueUnavailable):
        standing(it, node=Overheard(it.devnet.url, [None]))


def test_it_warns_for_a_week_and_bars_for_a_day_in_words_that_do_not_change(it):
    end_s = it.devnet.time_s + 90 * DAY_S
    it.delegate(actions=SWAPS)
    date = datetime.fromtimestamp(end_s, UTC).isoformat().replace("+00:00", "Z")
    warning, lapsed = f"the delegation lapses at {date}", f"the delegation lapsed at {date}"
    last_day = Standing(barred=f"the delegation is in its last day, and lapses at {date}", warning=warning)
    assert standing(it, end_s - 7 * DAY_S - 1) == Standing()
    assert standing(it, end_s - 7 * DAY_S) == standing(it, end_s - DAY_S - 1) == Standing(warning=warning)
    assert standing(it, end_s - DAY_S) == standing(it, end_s - 1) == last_day
    assert standing(it, end_s) == Standing(barred=lapsed, warning=lapsed)


def test_it_is_barred_while_twenty_calls_are_still_left_for_an_exit(it):
    assert standing(it.delegate(actions=SWAPS, calls=71)) == Standing()
    it.do(Action.SELL, it.sell())
    assert standing(it) == Standing(warning="the delegation's calls for selling are running low")
    assert standing(it.delegate(actions=SWAPS, calls=21)).barred is None
    it.do(Action.SELL, it.sell())
    assert standing(it).barred == "the delegation has 20 calls or fewer left for selling"
    it.do(Action.SELL, it.sell())


def test_it_is_barred_once_an_entrys_calls_are_used_up(it):
    assert standing(it.delegate(actions=(Action.BUY,), calls=1)).barred is None
    it.do(Action.BUY, it.buy())
    assert standing(it).barred == "the delegation's calls for buying are used up"


def test_it_is_barred_when_the_allowance_would_not_cover_selling_what_it_holds_and_one_more_purchase(it):
    it.delegate(actions=SWAPS)
    it.as_owner(calls.approve(it.contracts.weth, it.contracts.router, ETH))
    assert standing(it, held_units=ETH // 2) == Standing(warning="the WETH allowance for selling is running low")
    assert standing(it, held_units=ETH // 2 + 1).barred == "the WETH allowance no longer covers selling"
    it.as_owner(calls.approve(it.contracts.usdc, it.contracts.router, 0))
    assert standing(it).barred == "the USDC allowance no longer covers buying"


def test_it_is_barred_while_the_delegation_contract_is_paused(it):
    it.delegate(actions=SWAPS)
    Stagehand(it.node).do(it.contracts.delegation_manager, "pause()")
    assert standing(it) == Standing(barred="the delegation contract has been paused by its administrator")
    assert it.refusal(Action.SELL, it.sell()) is not None
