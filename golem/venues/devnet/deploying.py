"""Putting everything that a Golem uses on an empty anvil, and handing out play money."""

from collections.abc import Mapping
from pathlib import Path
from typing import Final

from golem.core.chain.terms import Contracts, Network
from golem.venues.chain.abi import ZERO_ADDRESS, Call, call, checksummed
from golem.venues.chain.node import Node
from golem.venues.devnet.anvil import CHAIN_ID, genesis_of
from golem.venues.devnet.blocks import mine
from golem.venues.devnet.bytecode import Bytecode
from golem.venues.devnet.deployment import Deployment, check_price
from golem.venues.devnet.fetching import published_contracts
from golem.venues.devnet.lending import deploy_aave
from golem.venues.devnet.packages import ENFORCERS
from golem.venues.devnet.stagehand import ADDRESS, Stagehand
from golem.venues.devnet.tide import FEED_DECIMALS, Tide, feed_answer, sqrt_price_x96

__all__ = ["Deployment", "deploy", "fund", "genesis_of"]

FEE_TIERS_PPM: Final = (500, 3_000)
FINAL_BLOCKS: Final = 32
SEQUENCER_UP_S: Final = 30 * 86_400
_ORDER_TRIES: Final = 64  # each is an even chance
_A_TOKEN_WORD: Final = 8  # in Aave's ReserveData


def deploy(node: Node, cache: Path, price: float, usdc_first: bool = False) -> Deployment:
    check_price(price)
    codes, hand = published_contracts(cache), Stagehand(node)
    hand.take_up_post()

    def create(name: str, *addresses: str) -> str:
        return hand.create(codes[name].linked({}), ["address"] * len(addresses), *addresses)

    usdc, weth = _tokens(hand, codes, usdc_first)
    feed, sequencer = _feeds(hand, codes, price)
    factory = create("UniswapV3Factory")
    positions = create("NonfungiblePositionManager", factory, weth, ZERO_ADDRESS)
    pair, root = (usdc, weth) if usdc_first else (weth, usdc), sqrt_price_x96(price, usdc_first)
    for fee in FEE_TIERS_PPM:
        hand.do(positions, "createAndInitializePoolIfNecessary(address,address,uint24,uint160)", *pair, fee, root)
    pools = {fee: hand.address_from(factory, "getPool(address,address,uint24)", *pair, fee) for fee in FEE_TIERS_PPM}
    tide = hand.create(Bytecode.own("tide").linked({}), ["address"] * 5, *pools.values(), *pair, feed)
    aave_pool = deploy_aave(hand, codes, usdc, weth, feed)
    delegation_manager = create("DelegationManager", ADDRESS)
    contracts = Contracts(
        usdc=usdc,
        weth=weth,
        factory=factory,
        router=create("SwapRouter02", ZERO_ADDRESS, factory, positions, weth),
        quoter=create("QuoterV2", factory, weth),
        position_manager=positions,
        eth_usd_feed=feed,
        sequencer_feed=sequencer,
        aave_pool=aave_pool,
        identity=hand.create(Bytecode.own("identity").linked({})),
        delegation_manager=delegation_manager,
        delegator=create("EIP7702StatelessDeleGator", delegation_manager, ZERO_ADDRESS),
        enforcers={name: create(name) for name in ENFORCERS},
    )
    network = Network(
        "anvil",
        CHAIN_ID,
        contracts,
        real_money=False,
        confirmations=1,
        final_blocks=FINAL_BLOCKS,
        genesis=genesis_of(node),
    )
    reserve = node.read(call(aave_pool, "getReserveData(address)", usdc), ["uint256"] * _A_TOKEN_WORD + ["address"])
    deployment = Deployment(network, tide, pools, checksummed(reserve[-1]), price)
    Tide(node, deployment).move(price)  # which fills the pools
    mine(node, FINAL_BLOCKS)  # so that the final block has all of it, and no reorg takes it away
    return deployment


def fund(
    node: Node, deployment: Deployment, address: str, usdc_micros: int = 0, weth_units: int = 0, gas_wei: int = 0
) -> None:
    """Adds to what is there, with a transaction for each kind."""
    hand, contracts = Stagehand(node), deployment.network.contracts
    for token, amount in ((contracts.usdc, usdc_micros), (contracts.weth, weth_units)):
        if amount:
            hand.do(token, "mint(address,uint256)", address, amount)
    if gas_wei:
        hand.send(Call(address, value=gas_wei))


def _tokens(hand: Stagehand, codes: Mapping[str, Bytecode], usdc_first: bool) -> tuple[str, str]:
    """A pool's token0 is the one with the lower address."""
    for _ in range(_ORDER_TRIES):
        usdc = hand.create(codes["MintableERC20"].linked({}), ["string", "string", "uint8"], "USD Coin", "USDC", 6)
        weth = hand.create(codes["WETH9Mocked"].linked({}))
        if (int(usdc, 16) < int(weth, 16)) == usdc_first:
            return usdc, weth
    raise AssertionError("the tokens never came in the order wanted")


def _feeds(hand: Stagehand, codes: Mapping[str, Bytecode], price: float) -> tuple[str, str]:
    code = codes["MockV3Aggregator"].linked({})
    feed = hand.create(code, ["uint8", "int256"], FEED_DECIMALS, feed_answer(price))
    sequencer = hand.create(code, ["uint8", "int256"], 0, 0)
    since_s = hand.node.read(call(sequencer, "latestTimestamp()"), ["uint256"])[0] - SEQUENCER_UP_S
    hand.do(sequencer, "updateRoundData(uint80,int256,uint256,uint256)", 1, 0, since_s, since_s)
    return feed, sequencer
