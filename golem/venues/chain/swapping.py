"""Buying and selling in a Uniswap V3 pool."""

from typing import Final

from golem.core.money import MICROS, PPM, UNITS
from golem.core.trading.orders import Fill, Order, Side
from golem.venues.chain import calls
from golem.venues.chain.abi import call
from golem.venues.chain.delegation import Action
from golem.venues.chain.desk import Desk, Refusal
from golem.venues.chain.legs import Legs, Note, approvals, gained, remark_on
from golem.venues.chain.oracle import check_near
from golem.venues.chain.transactions.records import Receipt

LOOSEST_PPM: Final = 30_000  # of slippage, whatever the cage allows: the rest would be a gift to a sandwich
_QUOTE: Final = "quoteExactInputSingle((address,address,uint256,uint24,uint160))"
_PRICE_SCALE: Final = UNITS * UNITS // MICROS


def legs_of(desk: Desk, order: Order, deadline_s: int, references: dict[str, float]) -> Legs:
    contracts, fee_ppm, selling = desk.contracts, desk.network.swap_fee_ppm, order.side is Side.SELL
    spent, wanted = (contracts.weth, contracts.usdc) if selling else (contracts.usdc, contracts.weth)
    if not (amount := desk.spendable(spent, order.amount)):
        raise Refusal(f"the account holds no {'WETH' if selling else 'USDC'}")
    (quoted,) = desk.node.read(call(contracts.quoter, _QUOTE, (spent, wanted, amount, fee_ppm, 0)), ["uint256"])
    if not (least := least_of(quoted, order)):
        raise Refusal("the pool quotes nothing for it")
    if not selling:
        check_near(amount * (PPM - fee_ppm) / PPM / MICROS / (quoted / UNITS), references)
    swap = calls.swap(contracts, desk.account, selling, fee_ppm, amount, least)
    # multicall, which adds the deadline, could carry any call, and so is never delegated.
    action = Action.SELL if selling else Action.BUY
    last = desk.as_account(action, swap) if desk.is_delegated else calls.with_deadline(swap, deadline_s)
    preludes = approvals(desk, contracts.router, *((0, amount) if selling else (amount, 0)))
    return Legs(last, preludes, remark=remark_on(desk, amount, order.amount))


def least_of(quoted: int, order: Order) -> int:
    return quoted * (PPM - min(order.max_slippage_ppm, LOOSEST_PPM)) // PPM


def fill_of(desk: Desk, note: Note, receipt: Receipt, time_s: int) -> Fill:
    """The pool keeps its fee out of what goes in. It is told apart here, in cash, as a paper fill's is."""
    fee_ppm = desk.network.swap_fee_ppm
    cash = abs(gained(receipt, desk.contracts.usdc, desk.account))
    units = abs(gained(receipt, desk.contracts.weth, desk.account))
    if note.order.side is Side.BUY:
        micros = cash - (fee := cash * fee_ppm // PPM)
    else:
        micros = cash + (fee := cash * fee_ppm // (PPM - fee_ppm))
    return Fill(time_s, micros * _PRICE_SCALE // units, units, micros, fee, tx_hash=receipt.tx_hash)
