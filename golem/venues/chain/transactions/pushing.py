"""Getting what is not mined into a block: sending it again, outbidding it, cancelling it, or filling the gap below."""

from dataclasses import replace
from typing import Final

from golem.core.errors import VenueUnavailable
from golem.venues.chain.transactions import turns
from golem.venues.chain.transactions.fees import MOST_COST_WEI, in_eth
from golem.venues.chain.transactions.reading import nonces_used
from golem.venues.chain.transactions.records import Tx, TxState
from golem.venues.chain.transactions.rounds import Round
from golem.venues.chain.transactions.turns import Change
from golem.venues.chain.transactions.usurpers import Search
from golem.venues.chain.transactions.watching import look_for

PATIENCE_S: Final = 30
MOST_REPLACEMENTS: Final = 3
MOST_ATTEMPTS: Final = 20  # each raises the tip, so a node that sat on them all could otherwise raise it without end


def push(now: Round) -> None:
    """In the order of their nonces. There are several only after a reorg, or above a gap."""
    if not (waiting := [tx for tx in now.state.in_flight if tx.mined is None]):
        return
    count, is_first = nonces_used(now.key.node, now.key.address, now.head.number), True
    for tx in waiting:
        assert tx.nonce is not None
        free = max(count, now.state.next_nonce)
        if look_for(now, tx, tx.attempts if tx.nonce < free or _is_overdue(now, tx) else tx.attempts[-1:]):
            continue
        if tx.nonce < free:
            _account_for(now, tx, tx.nonce)
            continue
        if is_first and tx.nonce > free and _is_overdue(now, tx):
            _close_gap(now, tx, free)
        else:
            _urge(now, tx, may_outbid=is_first and tx.nonce == free)
        is_first = False


def fill(now: Round, lineage: str, nonce: int) -> None:
    """Use a nonce up with a transfer of nothing."""
    if spare := next((tx for tx in now.state.watched if tx.is_spare and tx.nonce == nonce), None):
        now.broadcast(now.save(turns.revived(spare, now.clock())))
        return
    attempt = now.key.first_attempt(None, nonce, now.head, now.key.balance_wei(now.head))
    why = f"a transfer of nothing, to use up nonce {nonce}"
    filler = Tx(f"filler/{attempt.tx_hash}", lineage, "", TxState.SIGNED, nonce, cancel_reason=why)
    now.broadcast(now.save(turns.signed(replace(filler, since_block=now.head.number), attempt, now.clock())))


def _is_overdue(now: Round, tx: Tx) -> bool:
    return abs(now.clock() - tx.since_s) >= PATIENCE_S  # a clock that was set back must not hold it up


def _account_for(now: Round, tx: Tx, nonce: int) -> None:
    """Its nonce is said to be spent, and it has no receipt. Either answer may be false."""
    if tx.is_filler:
        now.save(turns.spared(tx, now.head.number, watch=True))
        return
    if not _owes_a_cancel(tx):
        tx = now.broadcast(tx)
    usurper, searched = Search(now.key, tx, nonce).run(now.head)
    if usurper:
        now.save(turns.usurped(tx, usurper))
    elif searched != tx.searched:
        now.save(Change(replace(tx, searched=searched)))


def _close_gap(now: Round, tx: Tx, free: int) -> None:
    """A call is never signed under a second nonce, since both could land. The nonces below it are used up instead."""
    if tx.is_filler:
        now.save(turns.spared(tx, now.head.number, watch=False))
    else:
        _urge(now, tx, may_outbid=False)
        fill(now, tx.lineage, free)


def _owes_a_cancel(tx: Tx) -> bool:
    return bool(tx.cancel_reason) and not tx.attempts[-1].cancels


def _urge(now: Round, tx: Tx, may_outbid: bool) -> None:
    if _owes_a_cancel(tx):
        now.broadcast(_outbid(now, tx))
        return
    if tx.state is TxState.SIGNED:  # bytes that the node never had get their time first
        tx = now.broadcast(tx)
    elif not (may_outbid and _is_overdue(now, tx)):
        now.broadcast(tx)
    if may_outbid and _is_overdue(now, tx):
        try:
            tx = _outbid(now, tx)
        except VenueUnavailable:  # a locked key can still send what it has signed
            now.broadcast(tx)
            raise
        now.broadcast(tx)


def _outbid(now: Round, tx: Tx) -> Tx:
    assert tx.nonce is not None
    key, last, attempt = now.key, tx.attempts[-1], None
    if not tx.cancel_reason and len(tx.attempts) <= MOST_REPLACEMENTS:
        attempt = key.next_attempt(tx.request, tx.nonce, now.head, last)
    if attempt is None and len(tx.attempts) < MOST_ATTEMPTS:
        attempt = key.next_attempt(None, tx.nonce, now.head, last)
    if attempt is None:
        stuck = f"its fees can rise no further: that takes ETH at {key.address}, within {in_eth(MOST_COST_WEI)} and"
        return now.save(Change(replace(tx, since_s=now.clock(), detail=f"{stuck} {MOST_ATTEMPTS} attempts")))
    if attempt.cancels and not tx.cancel_reason:
        tx = replace(tx, cancel_reason="it was not mined at the fees that it could offer")
    return now.save(turns.signed(tx, attempt, now.clock()))
