"""The transactions that one order takes, and what is kept with the last so that its fill can be read."""

from dataclasses import dataclass
from typing import Final

from pydantic import TypeAdapter

from golem.core.trading.orders import Order
from golem.venues.chain import calls
from golem.venues.chain.abi import Call
from golem.venues.chain.desk import Desk
from golem.venues.chain.transactions.records import Receipt

DEADLINE_S: Final = 180  # past the time that a stuck transaction is given before it is cancelled
APPROVE_CASH: Final = "approve-usdc"
APPROVE_COIN: Final = "approve-weth"
DECREASE: Final = "decrease"
PRELUDES: Final = (APPROVE_CASH, APPROVE_COIN, DECREASE)
_TRANSFER: Final = "Transfer(address,address,uint256)"


@dataclass(frozen=True, slots=True)
class Legs:
    last: Call
    preludes: tuple[tuple[str, Call], ...] = ()  # each is confirmed before the next is signed
    price: float = 0.0  # the pool's, for a range
    rounds_for_aave: bool = False
    remark: str = ""  # why it is smaller than the order


@dataclass(frozen=True, slots=True)
class Note:
    order: Order
    time_s: int | None = None  # on a devnet, whose clock is not the market's
    price: float = 0.0
    rounds_for_aave: bool = False
    remark: str = ""


NOTES: Final = TypeAdapter(Note)


def approvals(desk: Desk, spender: str, micros: int = 0, units: int = 0) -> tuple[tuple[str, Call], ...]:
    """For exactly these amounts. Under a delegation the owner has approved, and the Golem cannot."""
    if desk.is_delegated:
        return ()
    wanted = ((APPROVE_CASH, desk.contracts.usdc, micros), (APPROVE_COIN, desk.contracts.weth, units))
    return tuple(
        (name, calls.approve(token, spender, amount))
        for name, token, amount in wanted
        if amount and desk.allowance(token, spender) < amount
    )


def remark_on(desk: Desk, sent: int, ordered: int) -> str:
    if sent >= ordered:
        return ""
    held = "what the account holds"
    return (
        f"it was cut to the delegation's limit on one call, or to {held}"
        if desk.is_delegated
        else f"it was cut to {held}"
    )


def gained(receipt: Receipt, token: str, account: str) -> int:
    """What the account got of a token in one transaction, less what it gave."""
    mine, total = int(account, 16), 0
    for log in receipt.logs:
        if log.is_a(_TRANSFER, token):
            total += log.values("uint256")[0] * ((log.indexed(2) == mine) - (log.indexed(1) == mine))
    return total
