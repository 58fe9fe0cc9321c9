"""What an order gets on the chain, and what stands in its way."""

from functools import partial

import pytest

from golem.assembly.planning import make_plan
from golem.core.trading.orders import Side
from golem.core.trading.stakes import RAY
from golem.lab.backtest import backtest
from golem.venues.chain.abi import call
from golem.venues.chain.lending import shares_for
from tests.chained import USDC, Chained, candle_file, script_file
from tests.devnets import started_devnet
from tests.rpc_proxies import FaultyRpc

pytestmark = pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
SWAP = "04e45aaf"  # the selector of exactInputSingle
ROUND_TRIP = {1: "Buy()", 3: "Sell()"}


def all_in(entry):
    """Dollars for each coin, with the fee."""
    fill = entry.fill
    return (fill.micros + (fill.fee_micros if entry.kind == "buy" else -fill.fee_micros)) / fill.units * 1e12


def gaps_bps(golem, fields):
    on_paper = backtest(make_plan({**fields, "learning": "off", "fee_bps": 5, "slippage_bps": 0}))
    pairs = list(zip([entry for entry in on_paper.entries if entry.fill], golem.entries("buy", "sell"), strict=True))
    assert [(paper.kind, paper.time_s) for paper, _ in pairs] == [(real.kind, real.time_s) for _, real in pairs]
    return [1e4 * abs(all_in(real) / all_in(paper) - 1) for paper, real in pairs]


@pytest.mark.parametrize("capital", [50, 40_000])
def test_a_paper_fill_and_a_devnet_fill_of_one_order_agree_within_5_bps(devnet, database, tmp_path, capital):
    data = candle_file(tmp_path, [2000, (2004, 2030), 2110, (2101.5, 2090), 2080])
    fields = {"data": data, "strategy": script_file(tmp_path, ROUND_TRIP), "capital": capital}

    gaps = gaps_bps(Chained(devnet, database, **fields).to_end(), fields)

    assert len(gaps) == 2
    assert max(gaps) < 5


def test_it_trades_lends_and_pools_where_usdc_is_the_pools_first_token(devnet_cache, database, tmp_path):
    script = script_file(tmp_path, {1: "[Supply(usd=1000), OpenRange(usd=2000, width=0.05)]"})
    with started_devnet(devnet_cache, usdc_first=True) as flipped:
        golem = Chained(flipped, database, data=candle_file(tmp_path, [2000, 2000, 2040, 2040]), strategy=script)
        pool = golem.to_tick(3).book.pool
        assert (pool.range.low, pool.range.high) == pytest.approx((1900, 2100), rel=0.002)
        assert pool.fee_micros > 0  # a rise is bought with USDC
        worth = pool.value_micros(2040)

        (closed,) = [event for event in golem.to_end().events("performance.stake") if event.action == "close_range"]

        assert closed.usd + closed.coins * 2040 == pytest.approx(worth / USDC, abs=0.01)
        golem.audit()


def stale_whenever_asked(devnet, rpc):
    """Every move of the devnet refreshes its oracle, so it is made old again just before anything reads a price."""
    feed = devnet.contracts.eth_usd_feed
    readers = {feed, devnet.contracts.quoter}
    rpc.before("eth_call", lambda params: params[0]["to"] in readers and devnet.backdate(feed, 2000 * 10**8, 7_200))


@pytest.mark.parametrize("custody", ["delegation", "local_key"])
def test_a_stop_loss_fills_when_the_price_gaps_2_percent_and_the_oracle_is_stale(devnet, database, tmp_path, custody):
    data = candle_file(tmp_path, [2000, 2000, 2000, (1862, 1862), 1862, 1862, 1862])
    script = script_file(tmp_path, {1: "Buy()", 5: "Buy()"}, stop_loss=0.05)
    with FaultyRpc(devnet.url) as rpc:
        golem = Chained(devnet, database, custody, url=rpc.url, data=data, strategy=script).to_tick(3)
        stale_whenever_asked(devnet, rpc)
        # And it gaps again between the quote and the block, so that the first sale reverts on its minimum.
        gaps = iter([partial(devnet.tide.move, 1862 * 0.98, oracle=False)])
        rpc.before("eth_sendRawTransaction", lambda params: SWAP in params[0] and next(gaps, bool)())
        book = golem.to_tick(7).book
        golem.to_end().audit()

    (sale,) = golem.entries("sell")
    assert [event.reason for event in golem.events("tx.reverted")] == ["Too little received"]
    assert sale.fill.price / 1e18 == pytest.approx(1862, rel=0.001)
    assert (book.positions, golem.events("performance.trade")[-1].reason) == ({}, "stop-loss")
    assert golem.state.estate.performance.skipped == {"the order was rejected: the oracle's price is stale": 1}


@pytest.mark.parametrize(
    ("stage", "why"),
    [
        (lambda devnet: devnet.backdate(devnet.contracts.eth_usd_feed, 1950 * 10**8, 0), "over 2% from the oracle's"),
        (lambda devnet: devnet.backdate(devnet.contracts.eth_usd_feed, 0, 0), "the oracle has no price"),
        (lambda devnet: devnet.sequencer(up=False, for_s=10), "sequencer is down"),
        (lambda devnet: devnet.sequencer(up=True, for_s=3_000), "came back less than an hour ago"),
    ],
)
def test_nothing_is_signed_for_a_buy_that_the_oracle_speaks_against(devnet, database, tmp_path, stage, why):
    data, feeds = candle_file(tmp_path, [2000] * 4), {devnet.contracts.eth_usd_feed, devnet.contracts.sequencer_feed}
    with FaultyRpc(devnet.url) as rpc:
        golem = Chained(devnet, database, url=rpc.url, data=data, strategy=script_file(tmp_path, {2: "Buy()"}))
        golem.to_tick(1)
        rpc.before("eth_call", lambda params: params[0]["to"] in feeds and stage(devnet))
        golem.to_tick(3)

    (reason,) = golem.state.estate.performance.skipped
    assert why in reason
    assert golem.desk.sender.find("alice-g0/1").attempts == ()


def test_an_own_key_approves_exactly_what_it_spends_and_its_swap_has_a_deadline(devnet, database, tmp_path):
    fields = {"data": candle_file(tmp_path, [2000] * 3), "strategy": script_file(tmp_path, {1: "Buy(usd=123.45)"})}
    golem = Chained(devnet, database, "local_key", **fields).to_tick(2)

    approval, swap = (golem.desk.sender.find(f"alice-g0/1{part}") for part in ("/approve-usdc", ""))
    assert approval.request.call == call(
        devnet.contracts.usdc, "approve(address,uint256)", swap.request.to, 123_450_000
    )
    assert swap.request.data.startswith("0x5ae401dc")  # multicall(deadline, calls)
    assert 0 < int(swap.request.data[10:74], 16) - swap.landing.receipt.time_s <= 180


def test_a_buy_past_the_delegations_cap_is_cut_to_it_and_the_owner_is_told(devnet, database, tmp_path):
    data, script = candle_file(tmp_path, [2000] * 5), script_file(tmp_path, {3: "Buy(usd=900)"})
    golem = Chained(devnet, database, data=data, strategy=script, limits={"max_trade_usd": 100}).to_tick(1)
    golem.tell("limit", "max_trade_usd=1000")

    (buy,) = golem.to_tick(4).entries("buy")

    assert buy.fill.micros + buy.fill.fee_micros == 100 * USDC
    assert "delegation's limit" in "".join(golem.state.estate.performance.clipped)


def test_the_probes_and_the_strategy_read_the_chains_own_gas_rates_and_depth(devnet, database, tmp_path):
    fields = {"data": candle_file(tmp_path, [2000] * 6), "strategy": script_file(tmp_path, {9: "Supply()"})}
    golem = Chained(devnet, database, **fields).to_tick(2)
    calm = golem.state.estate.senses.conditions
    devnet.drain_aave()

    drained = golem.to_tick(4).state.estate.senses.conditions

    assert calm.gas_gwei == pytest.approx(0.01, rel=1.1)
    assert calm.liquidity == pytest.approx(450e12 / (2000e6 / 1e18) ** 0.5, rel=1e-6)
    assert (calm.supply_apy, calm.utilization) == pytest.approx((0.05, 0.7), rel=0.15)
    assert calm.protocol_healthy is True
    assert drained.utilization == pytest.approx(1)
    assert drained.supply_apy > calm.supply_apy
    assert {"yield_trend", "protocol_behavior"} <= golem.state.estate.senses.forecasts.keys()


def test_shares_are_rounded_as_each_version_of_aave_rounds_them(database_url):
    index = 3 * RAY
    assert [shares_for(micros, index, Side.SUPPLY, rounds_for_aave=False) for micros in (10, 11)] == [3, 4]
    assert [shares_for(11, index, side, rounds_for_aave=True) for side in (Side.SUPPLY, Side.REDEEM)] == [3, 4]
    assert shares_for(10, index, Side.REDEEM, rounds_for_aave=True) == 4
