"""Putting Aave V3 on the devnet, with a borrower whose interest pays the suppliers."""

from collections.abc import Mapping
from typing import Final

from golem.venues.chain.abi import MAX_UINT256, ZERO_ADDRESS
from golem.venues.devnet.bytecode import Bytecode
from golem.venues.devnet.packages import AAVE_LIBRARIES
from golem.venues.devnet.stagehand import ADDRESS, Stagehand
from golem.venues.devnet.tide import FEED_DECIMALS

SUPPLIED_MICROS: Final = 100_000_000 * 10**6
BORROWED_MICROS: Final = 70_000_000 * 10**6
COLLATERAL_UNITS: Final = 10**35  # of WETH: enough at the lowest price that a devnet takes
VARIABLE_RATE: Final = 2
RESERVE_FACTOR_BPS: Final = 1_000
_PERCENT_RAY: Final = 10**25
# Borrowers pay 10% at the best utilization, 90%, and up to 60% more beyond it. At 70% suppliers earn 4.9%.
_RATE_CURVE: Final = tuple(percent * _PERCENT_RAY for percent in (90, 0, 10, 60, 0, 0, 0, 0, 20))
_COLLATERAL_BPS: Final = (7_500, 7_800, 10_500)  # loan to value, liquidation threshold, liquidation bonus
_RESERVE: Final = "(address,address,address,uint8,address,address,address,address" + ",string" * 6 + ",bytes)"


def deploy_aave(hand: Stagehand, codes: Mapping[str, Bytecode], usdc: str, weth: str, eth_usd_feed: str) -> str:
    """Returns the pool."""
    libraries: dict[str, str] = {}

    def create(name: str, types: tuple[str, ...] = (), *arguments: object) -> str:
        return hand.create(codes[name].linked(libraries), types, *arguments)

    for name in AAVE_LIBRARIES:
        libraries[name] = create(name)
    provider = create("PoolAddressesProvider", ("string", "address"), "Golem devnet", ADDRESS)
    hand.do(provider, "setACLAdmin(address)", ADDRESS)
    roles = create("ACLManager", ("address",), provider)
    hand.do(provider, "setACLManager(address)", roles)
    hand.do(roles, "addPoolAdmin(address)", ADDRESS)
    hand.do(provider, "setPoolImpl(address)", create("Pool", ("address",), provider))
    hand.do(provider, "setPoolConfiguratorImpl(address)", create("PoolConfigurator"))
    pool, configurator = hand.address_from(provider, "getPool()"), hand.address_from(provider, "getPoolConfigurator()")

    dollar = 10**FEED_DECIMALS
    feeds = [create("MockV3Aggregator", ("uint8", "int256"), FEED_DECIMALS, dollar), eth_usd_feed]
    types = ("address", "address[]", "address[]", "address", "address", "uint256")
    oracle = create("AaveOracle", types, provider, [usdc, weth], feeds, ZERO_ADDRESS, ZERO_ADDRESS, dollar)
    hand.do(provider, "setPriceOracle(address)", oracle)

    tokens = [create(name, ("address",), pool) for name in ("AToken", "StableDebtToken", "VariableDebtToken")]
    curve = create("DefaultReserveInterestRateStrategy", ("address", *["uint256"] * 9), provider, *_RATE_CURVE)
    for asset, symbol, decimals in ((usdc, "USDC", 6), (weth, "WETH", 18)):
        names = [prefix + symbol for prefix in ("a", "variableDebt", "stableDebt") for _ in ("name", "symbol")]
        reserve = (*tokens, decimals, curve, asset, ADDRESS, ZERO_ADDRESS, *names, b"")
        hand.do(configurator, f"initReserves({_RESERVE}[])", [reserve])
        hand.do(configurator, "configureReserveAsCollateral(address,uint256,uint256,uint256)", asset, *_COLLATERAL_BPS)
    hand.do(configurator, "setReserveBorrowing(address,bool)", usdc, True)
    hand.do(configurator, "setReserveFactor(address,uint256)", usdc, RESERVE_FACTOR_BPS)
    _open_for_business(hand, pool, usdc, weth)
    return pool


def borrow(hand: Stagehand, pool: str, usdc: str, micros: int) -> None:
    hand.do(pool, "borrow(address,uint256,uint256,uint16,address)", usdc, micros, VARIABLE_RATE, 0, ADDRESS)


def _open_for_business(hand: Stagehand, pool: str, usdc: str, weth: str) -> None:
    for asset, amount in ((usdc, SUPPLIED_MICROS), (weth, COLLATERAL_UNITS)):
        hand.do(asset, "mint(uint256)", amount)
        hand.do(asset, "approve(address,uint256)", pool, MAX_UINT256)
        hand.do(pool, "supply(address,uint256,address,uint16)", asset, amount, ADDRESS, 0)
    borrow(hand, pool, usdc, BORROWED_MICROS)
