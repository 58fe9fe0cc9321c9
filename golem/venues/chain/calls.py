"""The call for each thing that a Golem does. Amounts are given as cash and coin, whichever the pool lists first."""

from typing import Final

from golem.core.chain.terms import Contracts
from golem.core.errors import BadInput
from golem.core.trading.stakes import Range
from golem.venues.chain.abi import MAX_UINT128, Call, call

SWAP: Final = "exactInputSingle((address,address,uint24,address,uint256,uint256,uint160))"
SUPPLY: Final = "supply(address,uint256,address,uint16)"
WITHDRAW: Final = "withdraw(address,uint256,address)"
MINT: Final = "mint((address,address,uint24,int24,int24,uint256,uint256,uint256,uint256,address,uint256))"
DECREASE: Final = "decreaseLiquidity((uint256,uint128,uint256,uint256,uint256))"
COLLECT: Final = "collect((uint256,address,uint128,uint128))"


def coin_is_first(contracts: Contracts) -> bool:
    """Whether WETH is the pool's token0. Uniswap orders a pair by address."""
    return int(contracts.weth, 16) < int(contracts.usdc, 16)


def swap(contracts: Contracts, account: str, selling: bool, fee_ppm: int, amount_in: int, min_out: int) -> Call:
    if amount_in <= 0:  # the router reads 0 as "whatever you hold yourself"
        raise ValueError(f"a swap takes a positive amount, not {amount_in}")
    spent, gained = (contracts.weth, contracts.usdc) if selling else (contracts.usdc, contracts.weth)
    return call(contracts.router, SWAP, (spent, gained, fee_ppm, account, amount_in, min_out, 0))


def with_deadline(swap: Call, deadline_s: int) -> Call:
    """SwapRouter02's swaps have no deadline of their own."""
    return call(swap.to, "multicall(uint256,bytes[])", deadline_s, [swap.data])


def supply(contracts: Contracts, account: str, micros: int) -> Call:
    return call(aave_pool(contracts), SUPPLY, contracts.usdc, micros, account, 0)


def withdraw(contracts: Contracts, account: str, micros: int) -> Call:
    return call(aave_pool(contracts), WITHDRAW, contracts.usdc, micros, account)


def mint(
    contracts: Contracts,
    account: str,
    range: Range,
    micros: int,
    units: int,
    min_micros: int,
    min_units: int,
    deadline_s: int,
) -> Call:
    if coin_is_first(contracts):
        pool = (contracts.weth, contracts.usdc, range.fee_ppm, range.lower_tick, range.upper_tick)
    else:  # the pool's price is the inverse of ours
        pool = (contracts.usdc, contracts.weth, range.fee_ppm, -range.upper_tick, -range.lower_tick)
    amounts = (*_in_pool_order(contracts, micros, units), *_in_pool_order(contracts, min_micros, min_units))
    return call(contracts.position_manager, MINT, (*pool, *amounts, account, deadline_s))


def decrease(
    contracts: Contracts, token_id: int, liquidity: int, min_micros: int, min_units: int, deadline_s: int
) -> Call:
    """What it frees stays in the position until it is collected."""
    least = _in_pool_order(contracts, min_micros, min_units)
    return call(contracts.position_manager, DECREASE, (token_id, liquidity, *least, deadline_s))


def collect(contracts: Contracts, account: str, token_id: int) -> Call:
    return call(contracts.position_manager, COLLECT, (token_id, account, MAX_UINT128, MAX_UINT128))


def approve(token: str, spender: str, amount: int) -> Call:
    return call(token, "approve(address,uint256)", spender, amount)


def allowance(token: str, owner: str, spender: str) -> Call:
    return call(token, "allowance(address,address)", owner, spender)


def transfer(token: str, to: str, amount: int) -> Call:
    return call(token, "transfer(address,uint256)", to, amount)


def aave_pool(contracts: Contracts) -> str:
    if contracts.aave_pool is None:
        raise BadInput("This network has no Aave pool that lends its USDC. Choose a strategy that does not lend.")
    return contracts.aave_pool


def _in_pool_order(contracts: Contracts, micros: int, units: int) -> tuple[int, int]:
    return (units, micros) if coin_is_first(contracts) else (micros, units)
