"""Every call, through the delegation, on the real contracts, with the tokens in either order."""

from dataclasses import replace

import pytest

from golem.core.errors import BadInput
from golem.core.trading.stakes import range_around
from golem.venues.chain import calls
from golem.venues.chain.abi import MAX_UINT256
from golem.venues.chain.delegation import Action
from tests.devnets import started_devnet
from tests.venues.chain.delegated import ETH, NEVER_S, RANGE, USD, Delegated


@pytest.fixture(scope="module", params=["weth_first", "usdc_first"])
def _delegated(request, devnet_cache, _deployed_devnet):
    if request.param == "weth_first":
        _deployed_devnet.reset()
        yield Delegated(_deployed_devnet, 1_000 * USD, 0).delegate()
    else:
        with started_devnet(devnet_cache, usdc_first=True) as devnet:
            yield Delegated(devnet, 1_000 * USD, 0).delegate()


@pytest.fixture
def it(_delegated):
    """The owner has $1,000 and no WETH: never more than a cap."""
    with _delegated.undone_afterwards():
        yield _delegated


def test_it_buys_and_sells_everything_though_the_account_holds_less_than_a_cap(it):
    it.do(Action.BUY, it.buy(400 * USD))
    it.do(Action.BUY, it.buy(200 * USD))
    micros, units = it.held()
    assert (micros, units) == (400 * USD, pytest.approx(0.3 * ETH * 0.9995, rel=2e-4))
    it.do(Action.SELL, it.sell(units))
    assert it.held() == (pytest.approx(1_000 * USD - 600 * USD * 0.001, rel=1e-5), 0)
    assert it.held(it.golem) == (0, 0)


def test_a_swap_is_refused_below_its_minimum(it):
    swap = calls.swap(it.contracts, it.owner.address, False, 500, 200 * USD, ETH // 10)  # as if there were no fee
    assert it.refusal(Action.BUY, swap) == "Too little received"


def test_a_direct_swap_has_a_deadline_and_takes_less_than_half_the_gas(it):
    assert it.refusal_of(calls.with_deadline(it.buy(), it.devnet.time_s - 1), it.owner) == "Transaction too old"
    it.do(Action.BUY, it.buy())  # the first one pays for fresh storage
    delegated = int(it.do(Action.BUY, it.buy())["gasUsed"], 16)
    direct = int(it.as_owner(calls.with_deadline(it.buy(), NEVER_S))["gasUsed"], 16)
    assert it.held()[0] == 700 * USD
    assert direct < 150_000 < 2 * direct < delegated < 420_000


def test_it_lends_and_takes_back_more_than_a_cap_at_once(it):
    it.devnet.fund(it.owner.address, 500 * USD)
    for micros in (1_000 * USD, 500 * USD):
        it.do(Action.SUPPLY, calls.supply(it.contracts, it.owner.address, micros))
    assert it.held() == (0, 0)
    assert it.devnet.balance(it.devnet.deployment.a_usdc, it.owner.address) == pytest.approx(1_500 * USD, abs=100)
    it.do(Action.WITHDRAW, calls.withdraw(it.contracts, it.owner.address, MAX_UINT256))
    assert it.held() == (pytest.approx(1_500 * USD, abs=100), 0)


def test_it_opens_a_range_and_closes_it(it):
    it.do(Action.BUY, it.buy(500 * USD))
    before = it.held()
    it.do(Action.MINT, calls.mint(it.contracts, it.owner.address, RANGE, *before, 450 * USD, ETH // 5, NEVER_S))
    token_id = it.newest_position()
    *_, token0, _, fee, lower, upper, liquidity = it.position(token_id)
    coin_first = token0 == it.contracts.weth.lower()
    assert calls.coin_is_first(it.contracts) == coin_first
    prices = sorted(1e12 * 1.0001 ** (tick if coin_first else -tick) for tick in (lower, upper))
    assert (fee, prices) == (3_000, pytest.approx([1_800, 2_200], rel=0.006))

    for least in ((501 * USD, 0), (0, ETH // 4)):
        greedy = calls.decrease(it.contracts, token_id, liquidity, *least, NEVER_S)
        assert it.refusal(Action.DECREASE, greedy) == "Price slippage check"
    it.do(Action.DECREASE, calls.decrease(it.contracts, token_id, liquidity, 450 * USD, ETH // 5, NEVER_S))
    it.do(Action.COLLECT, calls.collect(it.contracts, it.owner.address, token_id))
    assert it.held() == (before[0] - 1, before[1] - 1)  # Uniswap rounds up on the way in, and down on the way out


def test_a_range_below_the_price_takes_only_cash(it):
    below = range_around(1_500, 0.1, 500)
    it.do(Action.MINT, calls.mint(it.contracts, it.owner.address, below, 300 * USD, 0, 300 * USD, 0, NEVER_S))
    assert it.held() == (700 * USD, 0)


def test_a_mint_is_refused_below_its_minimum_and_after_its_deadline(it):
    it.devnet.fund(it.owner.address, weth_units=ETH)

    def refusal(min_micros, min_units, deadline_s):
        amounts = (400 * USD, ETH // 5, min_micros, min_units)
        return it.refusal(Action.MINT, calls.mint(it.contracts, it.owner.address, RANGE, *amounts, deadline_s))

    assert refusal(401 * USD, 0, NEVER_S) == refusal(0, ETH // 4, NEVER_S) == "Price slippage check"
    assert refusal(0, 0, it.devnet.time_s - 1) == "Transaction too old"


def test_a_transfer_reaches_its_recipient(it):
    it.as_owner(calls.transfer(it.contracts.usdc, it.stranger.address, 7))
    assert it.held(it.stranger) == (7, 0)


def test_calls_that_cannot_mean_what_was_asked_are_not_built(it):
    with pytest.raises(ValueError, match="positive amount"):
        it.buy(0)
    with pytest.raises(BadInput, match="no Aave pool"):
        calls.supply(replace(it.contracts, aave_pool=None), it.owner.address, USD)
