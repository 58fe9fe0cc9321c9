"""Supplying USDC to Aave V3, and withdrawing it. A share is one unit of the aToken's scaled balance."""

from dataclasses import dataclass
from typing import Final

from golem.core.money import MICROS, UNITS
from golem.core.trading.orders import Fill, Order, Side
from golem.core.trading.stakes import RAY
from golem.venues.chain import calls
from golem.venues.chain.abi import MAX_UINT256, call, checksummed
from golem.venues.chain.delegation import Action
from golem.venues.chain.desk import Desk, Refusal
from golem.venues.chain.legs import Legs, Note, approvals, gained, remark_on
from golem.venues.chain.node import Reverted
from golem.venues.chain.transactions.records import Receipt

SMALLEST_PART_MICROS: Final = MICROS  # of a withdrawal from a reserve that cannot pay it all
_ROUNDS_FOR_ITSELF_FROM: Final = 9  # the pool's revision in Aave 3.5. Earlier ones round half up
_UPDATED: Final = "ReserveDataUpdated(address,uint256,uint256,uint256,uint256,uint256)"
_RESERVE: Final = ("uint256",) * 8 + ("address",)
_ACTIVE, _FROZEN, _PAUSED = 1 << 56, 1 << 57, 1 << 60


@dataclass(frozen=True, slots=True)
class Reserve:
    a_token: str
    supply_rate: float  # a year
    is_open: bool


def reserve_of(desk: Desk) -> Reserve:
    asked = call(_pool(desk), "getReserveData(address)", desk.contracts.usdc)
    switches, _, rate, *_, a_token = desk.node.read(asked, _RESERVE)
    return Reserve(checksummed(a_token), rate / RAY, switches & (_ACTIVE | _FROZEN | _PAUSED) == _ACTIVE)


def index_of(desk: Desk) -> int:
    return desk.number(_pool(desk), "getReserveNormalizedIncome(address)", desk.contracts.usdc)


def shares_held(desk: Desk, a_token: str, block: int | str = "latest") -> int:
    return desk.number(a_token, "scaledBalanceOf(address)", desk.account, block=block)


def available_micros(desk: Desk, a_token: str) -> int:
    """From Aave 3.1 on, USDC that was merely sent to the reserve cannot be withdrawn."""
    try:
        return desk.number(_pool(desk), "getVirtualUnderlyingBalance(address)", desk.contracts.usdc)
    except Reverted:
        return desk.number(desk.contracts.usdc, "balanceOf(address)", a_token)


def legs_of(desk: Desk, order: Order) -> Legs:
    contracts = desk.contracts
    rounds = desk.number(_pool(desk), "POOL_REVISION()") >= _ROUNDS_FOR_ITSELF_FROM
    if order.side is Side.REDEEM:
        withdrawal = calls.withdraw(contracts, desk.account, _withdrawn_micros(desk, order))
        return Legs(desk.as_account(Action.WITHDRAW, withdrawal), rounds_for_aave=rounds)
    if not (micros := desk.spendable(contracts.usdc, order.amount)):
        raise Refusal("the account holds no USDC")
    last = desk.as_account(Action.SUPPLY, calls.supply(contracts, desk.account, micros))
    remark = remark_on(desk, micros, order.amount)
    return Legs(last, approvals(desk, _pool(desk), micros), rounds_for_aave=rounds, remark=remark)


def fill_of(desk: Desk, note: Note, receipt: Receipt, time_s: int) -> Fill:
    usdc = desk.contracts.usdc
    updates = [log for log in receipt.logs if log.is_a(_UPDATED, _pool(desk)) and log.indexed(1) == int(usdc, 16)]
    index, micros = updates[-1].values(*["uint256"] * 5)[3], abs(gained(receipt, usdc, desk.account))
    shares = shares_for(micros, index, note.order.side, note.rounds_for_aave)
    return Fill(time_s, index // (RAY // UNITS), 0, micros, shares=shares, tx_hash=receipt.tx_hash)


def shares_for(micros: int, index: int, side: Side, rounds_for_aave: bool) -> int:
    """No log gives the number, so it is worked out as the aToken does."""
    if not rounds_for_aave:
        return (micros * RAY + index // 2) // index
    return micros * RAY // index if side is Side.SUPPLY else -(-micros * RAY // index)


def _withdrawn_micros(desk: Desk, order: Order) -> int:
    """The index only rises, so this never burns more shares than ordered. The owner may have some of their own."""
    a_token = reserve_of(desk).a_token
    held, available = shares_held(desk, a_token), available_micros(desk, a_token)
    if not (micros := min(order.amount, held) * index_of(desk) // RAY):
        raise Refusal("the account has no deposit")
    if available > micros + SMALLEST_PART_MICROS:
        return MAX_UINT256 if held == order.amount else micros  # less may be a node's lie
    if available < min(micros, SMALLEST_PART_MICROS):
        raise Refusal("all of Aave's USDC is lent out")
    return min(micros, available)


def _pool(desk: Desk) -> str:
    if desk.contracts.aave_pool is None:
        raise Refusal(f"{desk.network.name} has no Aave pool")
    return desk.contracts.aave_pool
