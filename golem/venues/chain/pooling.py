"""Opening and closing a Uniswap V3 liquidity position."""

from dataclasses import dataclass, replace
from typing import Final

from golem.core.money import MICROS, UNITS, exact
from golem.core.trading.orders import Fill, Order, Side
from golem.core.trading.stakes import Range
from golem.venues.chain import calls
from golem.venues.chain.abi import ZERO_ADDRESS, call, checksummed
from golem.venues.chain.delegation import Action
from golem.venues.chain.desk import Desk, Refusal
from golem.venues.chain.legs import DECREASE, Legs, Note, approvals, gained
from golem.venues.chain.node import Reverted
from golem.venues.chain.oracle import check_near
from golem.venues.chain.swapping import LOOSEST_PPM
from golem.venues.chain.transactions.records import Receipt

_INCREASED: Final = "IncreaseLiquidity(uint256,uint128,uint256,uint256)"
_ROUNDING: Final = 0.999_999  # the minimum amounts are worked out in floats


@dataclass(frozen=True, slots=True)
class Held:
    liquidity: int
    has_uncollected: bool


def pool_of(desk: Desk, fee_ppm: int) -> str:
    contracts = desk.contracts
    asked = call(contracts.factory, "getPool(address,address,uint24)", contracts.usdc, contracts.weth, fee_ppm)
    if (pool := desk.node.read(asked, ["address"])[0]) == ZERO_ADDRESS:
        raise Refusal(f"{desk.network.name} has no pool of USDC and WETH with a fee tier of {fee_ppm}")
    return checksummed(pool)


def price_in(desk: Desk, fee_ppm: int) -> float:
    if not (ratio := (desk.number(pool_of(desk, fee_ppm), "slot0()") / 2**96) ** 2):
        raise Refusal("the pool has no price")
    return (ratio if calls.coin_is_first(desk.contracts) else 1 / ratio) * UNITS / MICROS


def held_in(desk: Desk, token_id: int, block: int | str = "latest") -> Held:
    """Nothing, if the position has been burned or given away."""
    positions = desk.contracts.position_manager
    try:
        if desk.number(positions, "ownerOf(uint256)", token_id, block=block) == int(desk.account, 16):
            asked = call(positions, "positions(uint256)", token_id)
            liquidity, _, _, *owed = desk.node.read(asked, ["int256"] * 7 + ["uint256"] * 5, block=block)[7:]
            return Held(liquidity, any(owed))
    except Reverted:
        pass
    return Held(0, False)


def fees_in(desk: Desk, token_id: int) -> tuple[int, int]:
    """The micros and the units that collecting would bring."""
    asked = calls.collect(desk.contracts, desk.account, token_id)
    first, second = desk.node.read(asked, ["uint256", "uint256"], desk.account)
    return (second, first) if calls.coin_is_first(desk.contracts) else (first, second)


def opening_legs(desk: Desk, order: Order, deadline_s: int, references: dict[str, float]) -> Legs:
    contracts, span = desk.contracts, order.range
    assert span is not None
    price = price_in(desk, span.fee_ppm)
    check_near(price, references)
    micros, units = desk.spendable(contracts.usdc, order.amount), desk.spendable(contracts.weth, order.units)
    if not span.liquidity_for(micros, units, price):
        raise Refusal("it lacks the cash or the coins that this range needs")
    ends = [span.amounts(span.liquidity_for(micros, units, at), at) for at in _tolerated(price, order)]
    mint = calls.mint(contracts, desk.account, span, micros, units, *_least(ends), deadline_s)
    preludes = approvals(desk, contracts.position_manager, micros, units)
    return Legs(desk.as_account(Action.MINT, mint), preludes, price)


def closing_legs(desk: Desk, order: Order, deadline_s: int) -> Legs:
    """An earlier order may have got as far as decreasing it. Then there is only the collecting to do."""
    contracts, span, token_id = desk.contracts, order.range, order.token_id
    assert span is not None and token_id is not None
    held, price = held_in(desk, token_id), price_in(desk, span.fee_ppm)
    collect = calls.collect(contracts, desk.account, token_id)
    if held.has_uncollected and not held.liquidity:
        return Legs(desk.as_account(Action.COLLECT, collect), price=price)
    if held.liquidity < order.amount and not held.has_uncollected:
        raise Refusal(f"position {token_id} no longer holds what the books say")
    left = replace(order, amount=min(order.amount, held.liquidity))  # the owner may have freed a part
    decrease = calls.decrease(contracts, token_id, left.amount, *_least_out(span, left, price), deadline_s)
    if not desk.is_delegated:
        return Legs(call(collect.to, "multicall(bytes[])", [decrease.data, collect.data]), price=price)
    prelude = (DECREASE, desk.as_account(Action.DECREASE, decrease))
    return Legs(desk.as_account(Action.COLLECT, collect), (prelude,), price)


def fill_of(desk: Desk, note: Note, receipt: Receipt, time_s: int) -> Fill:
    contracts, order = desk.contracts, note.order
    micros = abs(gained(receipt, contracts.usdc, desk.account))
    units = abs(gained(receipt, contracts.weth, desk.account))
    shares, token_id = order.amount, order.token_id
    if order.side is Side.OPEN_RANGE:
        (minted,) = [log for log in receipt.logs if log.is_a(_INCREASED, contracts.position_manager)]
        shares, token_id = minted.values("uint128", "uint256", "uint256")[0], minted.indexed(1)
    return Fill(time_s, exact(note.price), units, micros, shares=shares, token_id=token_id, tx_hash=receipt.tx_hash)


def _tolerated(price: float, order: Order) -> tuple[float, float]:
    slippage = min(order.max_slippage_ppm, LOOSEST_PPM) / 1e6
    return price * (1 - slippage), price * (1 + slippage)


def _least_out(span: Range, order: Order, price: float) -> tuple[int, int]:
    return _least([span.amounts(order.amount, at) for at in _tolerated(price, order)])


def _least(ends: list[tuple[float, float]]) -> tuple[int, int]:
    """Slippage bounds the price. In a narrow range a small move shifts the two amounts by far more."""
    micros, units = (int(min(amounts) * _ROUNDING) for amounts in zip(*ends, strict=True))
    return max(0, micros - 1), max(0, units - 1)
