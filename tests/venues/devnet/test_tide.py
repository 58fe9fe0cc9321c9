import math
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from golem.core.errors import BadInput
from golem.venues.chain.abi import MAX_UINT128, call
from golem.venues.chain.node import Node
from golem.venues.devnet.anvil import Anvil
from golem.venues.devnet.deploying import deploy, fund
from golem.venues.devnet.tide import Tide
from tests.venues.devnet.actors import SWAP, USDC, WETH, Actor, pool_price, reading

MINT = "mint((address,address,uint24,int24,int24,uint256,uint256,uint256,uint256,address,uint256))"


def height(devnet):
    return devnet.node.number("eth_blockNumber")


def test_one_block_takes_both_pools_and_the_feed_to_any_price_from_any_other(devnet):
    for price in (2_000, 2_000.01, 1_000_000, 0.0001, 1e9, 1e-6, 1_234.5678):
        before = height(devnet)
        devnet.tide.move(price)
        assert height(devnet) == before + 1
        assert [pool_price(devnet, fee) for fee in (500, 3000)] == pytest.approx([price, price], rel=1e-12, abs=0)
        assert reading(devnet, devnet.contracts.eth_usd_feed) == (round(price * 1e8), 0)


def test_the_pools_are_as_deep_for_a_cheap_coin(devnet):
    devnet.tide.move(0.0001)
    assert Actor(devnet, 10_000 * USDC).buy(10_000 * USDC) / WETH == pytest.approx(1e8 * 0.9995, rel=0.3e-4)


def test_a_gap_without_the_oracle_leaves_the_feed_old_and_wrong(devnet):
    devnet.tide.move(2_000)
    then_s = devnet.time_s
    devnet.tide.move(1_960, 7_200, oracle=False)
    assert pool_price(devnet) == pytest.approx(1_960)
    assert reading(devnet, devnet.contracts.eth_usd_feed) == (2_000 * 10**8, devnet.time_s - then_s)
    assert devnet.time_s - then_s >= 7_200


def test_the_clock_gains_the_elapsed_time_and_nothing_for_a_block(devnet):
    began, times = time.time(), []
    for step in range(151):
        devnet.tide.move(2_000 + step, 3_600 * (step % 2))
        times.append(devnet.time_s)
    assert times == sorted(times)
    assert 0 <= times[-1] - times[0] - 75 * 3_600 <= time.time() - began + 1
    assert devnet.node.number("eth_gasPrice") == 10**7


def test_a_liquidity_position_earns_the_fee_on_what_the_tide_swaps_through_it(devnet):
    provider, contracts = Actor(devnet, 20_000 * USDC, 10 * WETH), devnet.contracts
    positions = contracts.position_manager
    provider.approve(positions, contracts.usdc, contracts.weth)
    amounts = (10 * WETH, 20_000 * USDC, 0, 0)
    provider.do(
        positions, MINT, (contracts.weth, contracts.usdc, 3000, -201_600, -199_200, *amounts, provider.address, 2**40)
    )
    liquidity = devnet.node.read(call(positions, "positions(uint256)", 1), ["uint256"] * 8)[7]
    devnet.tide.move(2_100)
    collect = call(
        positions, "collect((uint256,address,uint128,uint128))", (1, provider.address, MAX_UINT128, MAX_UINT128)
    )
    swapped_in_micros = liquidity * (math.sqrt(2_100e-12) - math.sqrt(2_000e-12)) / 0.997
    earned = devnet.node.read(collect, ["uint256", "uint256"], provider.address)
    assert earned == (0, pytest.approx(0.003 * swapped_in_micros, rel=1e-6))


def test_with_automine_off_it_leads_one_block_so_a_waiting_swap_meets_the_new_price(devnet):
    buyer, contracts = Actor(devnet, 2_000 * USDC), devnet.contracts
    buyer.approve(contracts.router, contracts.usdc)
    devnet.node.ask("evm_setAutomine", False)
    buyer.submit(contracts.router, SWAP, (contracts.usdc, contracts.weth, 500, buyer.address, 2_000 * USDC, 0, 0))
    before = height(devnet)
    devnet.tide.move(4_000)
    assert (height(devnet), devnet.node.ask("anvil_getAutomine")) == (before + 1, False)
    assert devnet.balance(contracts.weth, buyer.address) / WETH == pytest.approx(0.5, rel=1e-3)


def test_it_moves_through_a_fee_spike_and_leaves_the_spike_to_pass(devnet):
    devnet.node.ask("anvil_setNextBlockBaseFeePerGas", hex(10**13))
    devnet.tide.move(2_100)
    assert pool_price(devnet) == pytest.approx(2_100)
    assert devnet.node.number("eth_gasPrice") > 8 * 10**12


@pytest.mark.parametrize("automine", [True, False])
def test_callers_that_share_nothing_but_the_chain_each_take_effect_once(devnet, automine):
    devnet.node.ask("evm_setAutomine", automine)
    address, before, then_s = devnet.new_account().address, height(devnet), devnet.time_s

    def work(caller):
        node = Node(devnet.url)
        for step in range(15):
            Tide(node, devnet.deployment).move(1_000 + 100 * caller + step, 3_600)
            fund(node, devnet.deployment, address, usdc_micros=1)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4)))
    swaps = devnet.node.ask("eth_getLogs", {"address": devnet.deployment.pools[500], "fromBlock": hex(before + 1)})
    assert (devnet.balance(devnet.contracts.usdc, address), (devnet.time_s - then_s) // 3_600) == (60, 60)
    assert len([log for log in swaps if len(log["topics"]) == 3]) == 60  # a Mint has four


def test_sixty_blocks_back_can_be_read_and_reorged_away(devnet):
    for step in range(100):
        devnet.tide.move(3_000 + step)
    assert pool_price(devnet, block=height(devnet) - 60) == pytest.approx(3_039)
    devnet.node.ask("anvil_reorg", 60, [])
    assert pool_price(devnet) == pytest.approx(3_039)
    devnet.tide.move(2_500)
    assert pool_price(devnet) == pytest.approx(2_500)
    devnet.reset()
    assert pool_price(devnet, block=height(devnet) - 30) == pytest.approx(2_000)


@pytest.mark.parametrize(("price", "elapsed_s"), [(0, 60), (math.nan, 60), (2e9, 60), (2_100, -1)])
def test_a_move_that_cannot_be_made_changes_nothing(devnet, price, elapsed_s):
    before = height(devnet)
    with pytest.raises(BadInput, match="devnet"):
        devnet.tide.move(price, elapsed_s)
    assert height(devnet) == before


@pytest.mark.slow
@pytest.mark.timeout(900)
def test_twenty_thousand_moves_fit_in_a_gigabyte_and_keep_every_receipt(devnet_cache):
    with Anvil(devnet_cache) as anvil:
        tide = Tide(anvil.node, deploy(anvil.node, devnet_cache, 2_000))
        for step in range(20_000):
            tide.move(2_000 + step % 97, 3_600)
        assert psutil.Process(anvil.process.pid).memory_info().rss < 2**30
        assert anvil.node.ask("eth_getBlockReceipts", "0x1")[0]["status"] == "0x1"
        assert anvil.node.number("eth_gasPrice") == 10**7
