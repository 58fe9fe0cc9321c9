"""Leaving nothing behind: withdrawals, approvals that went unused, and what a key of the lineage's own still holds."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import Final

from golem.core.chain.terms import Custody
from golem.core.trading.orders import Transfer
from golem.core.trading.stake_booking import CRUMB_MICROS
from golem.venues.chain import calls, lending, pooling
from golem.venues.chain.abi import Call, call, checksummed, selector_of
from golem.venues.chain.desk import Desk, ErrandFailed
from golem.venues.chain.transactions.fees import first_fees, with_headroom
from golem.venues.chain.transactions.keys import GAS_PRICE_ORACLE, L1_FEE_MARGIN
from golem.venues.chain.transactions.reading import head_of

SWEEP: Final = "sweep"
_APPROVE: Final = selector_of("approve(address,uint256)")
_RECEIVING_GAS: Final = 30_000  # an account with EIP-7702 code runs it on receiving
_TRANSFER_BYTES: Final = 120


def pay_out(desk: Desk, transfer: Transfer) -> None:
    """Only a lineage's own wallet has anything to send. In the owner's account the cash is theirs already."""

    def payment() -> Call | None:
        micros = min(-transfer.micros, desk.balance(desk.contracts.usdc))
        return calls.transfer(desk.contracts.usdc, desk.terms.owner, micros) if micros else None

    if transfer.micros < 0 and desk.terms.custody is Custody.EMBEDDED:
        desk.errands.run(transfer.id, payment)


def clear_approvals(desk: Desk) -> None:
    """Those that this lineage gave: a range uses less than was approved, and an order may fail after its approval."""

    def clearing(token: str, spender: str) -> Call | None:
        return calls.approve(token, spender, 0) if desk.allowance(token, spender) else None

    sent = [tx.request.call for tx in desk.history() if tx.request]
    given = {(each.to, checksummed(each.data[16:36].hex())) for each in sent if each.data[:4] == _APPROVE}
    for token, spender in sorted(given):
        desk.errands.run(f"unapprove/{token[:10]}/{spender[:10]}", partial(clearing, token, spender), again=True)


def hand_back(desk: Desk, token_id: int | None, keep_gas: bool) -> None:
    """One thing that is refused does not keep the others back. Gas goes last, since it pays for the rest."""
    refusals = []
    for name, made in _belongings(desk, token_id):
        try:
            desk.errands.run(f"{SWEEP}/{name}", made, again=True)
        except ErrandFailed as refusal:
            refusals.append(refusal)
    if refusals:
        raise refusals[0]
    if desk.terms.custody is not Custody.LOCAL_KEY and not keep_gas:
        with suppress(ErrandFailed):  # an owner that is a contract may take no ether
            desk.errands.run(f"{SWEEP}/gas", partial(_spare_gas, desk), again=True)


def _belongings(desk: Desk, token_id: int | None) -> Iterator[tuple[str, Callable[[], Call | None]]]:
    if desk.terms.custody is not Custody.EMBEDDED:
        return
    yield "usdc", partial(_all_of, desk, desk.contracts.usdc, 0)
    yield "weth", partial(_all_of, desk, desk.contracts.weth, 0)
    if desk.contracts.aave_pool:  # it earns while it is sent, so a crumb stays
        yield "ausdc", partial(_all_of, desk, lending.reserve_of(desk).a_token, CRUMB_MICROS)
    if token_id is not None:
        yield "position", partial(_position, desk, token_id)


def _all_of(desk: Desk, token: str, crumb: int) -> Call | None:
    held = desk.balance(token)
    return calls.transfer(token, desk.terms.owner, held) if held > crumb else None


def _position(desk: Desk, token_id: int) -> Call | None:
    held = pooling.held_in(desk, token_id)
    if not (held.liquidity or held.has_uncollected):
        return None
    move = "transferFrom(address,address,uint256)"
    return call(desk.contracts.position_manager, move, desk.account, desk.terms.owner, token_id)


def _spare_gas(desk: Desk) -> Call | None:
    """A transaction must be able to pay the most that it could cost, so a little of that stays behind."""
    node, gas = desk.node, with_headroom(_RECEIVING_GAS)
    fees = first_fees(head_of(node).base_fee_wei, node.number("eth_maxPriorityFeePerGas"), gas)
    if fees is None:
        return None
    kept_wei = gas * fees.max_wei * 3 // 2  # the base fee may rise before it is signed
    if desk.network.l1_fees:
        kept_wei += 2 * L1_FEE_MARGIN * desk.number(GAS_PRICE_ORACLE, "getL1Fee(bytes)", bytes(range(_TRANSFER_BYTES)))
    held_wei = node.number("eth_getBalance", desk.key, "latest")
    return Call(desk.terms.owner, value=held_wei - kept_wei) if held_wei > 3 * kept_wei else None
