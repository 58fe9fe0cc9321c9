"""What the chain has done with a key's transactions: mined them, confirmed them, or taken them back."""

from collections.abc import Sequence
from dataclasses import replace

from golem.core.errors import VenueUnavailable
from golem.venues.chain.transactions import turns
from golem.venues.chain.transactions.reading import block_at, is_buried, receipt_block_hash, receipt_of
from golem.venues.chain.transactions.records import Attempt, Receipt, Tx, TxState, Usurper
from golem.venues.chain.transactions.rounds import Round
from golem.venues.chain.transactions.simulation import revert_reason
from golem.venues.chain.transactions.turns import Change


def watch_for_reorgs(now: Round) -> None:
    """A block vouches for those below it, so only the newest is asked for, and each once more as it becomes final."""
    placed = [(tx, place) for tx in now.state.watched if tx.reversible and (place := _place_of(tx))]
    vouched = False
    for tx, place in sorted(placed, key=lambda pair: -pair[1].block):
        due = now.head.number - place.block + 1 >= now.key.network.final_blocks
        if vouched and not due:
            continue
        if not (vouched := _stands(now, tx, place)):
            now.save(turns.reorged(tx, now.clock()))
        elif due and is_buried(now.key.node, now.head, place.block, now.key.network.final_blocks):
            now.save(Change(replace(tx, reversible=False)))


def watch_spares(now: Round) -> None:
    for tx in now.state.watched:
        may_land = tx.reversible or tx.nonce == now.state.next_nonce  # a node may have kept it until its turn came
        if not (tx.is_spare and may_land) or look_for(now, tx, tx.attempts):
            continue
        if tx.reversible and is_buried(now.key.node, now.head, tx.since_block, now.key.network.final_blocks):
            now.save(Change(replace(tx, reversible=False)))


def watch_mined(now: Round) -> None:
    for tx in now.state.in_flight:
        if tx.mined is None:
            continue
        if not _stands(now, tx, tx.mined):
            now.save(turns.reorged(tx, now.clock()))
        elif _is_confirmed(now, tx.mined) and (receipt := receipt_of(now.key.node, tx.attempt(tx.mined))):
            if receipt == tx.mined:
                _land(now, tx, receipt)
            else:  # one of the two readings was false, so it takes a third
                now.save(turns.mined(tx, receipt))


def look_for(now: Round, tx: Tx, attempts: Sequence[Attempt]) -> bool:
    """Whether one of these is in a block."""
    for attempt in reversed(attempts):
        if receipt := receipt_of(now.key.node, attempt):
            if _is_confirmed(now, receipt):
                _land(now, tx, receipt)
            else:
                now.save(turns.mined(tx, receipt))
            return True
    return False


def _is_confirmed(now: Round, receipt: Receipt) -> bool:
    return is_buried(now.key.node, now.head, receipt.block, now.key.network.confirmations)


def _land(now: Round, tx: Tx, receipt: Receipt) -> None:
    key, reason = now.key, ""
    if tx.request and not receipt.ok and not tx.attempt(receipt).cancels:
        reason = revert_reason(key.node, key.address, tx.request, receipt.block)
    now.save(turns.landed(tx, receipt, reason, reversible=key.network.final_blocks > key.network.confirmations))


def _place_of(tx: Tx) -> Receipt | Usurper | None:
    return tx.landing.receipt if tx.landing else tx.usurper


def _stands(now: Round, tx: Tx, place: Receipt | Usurper) -> bool:
    """A reorg is another block at that height, and nothing less. Raises if the node cannot show which it is."""
    node = now.key.node
    if now.head.hash == place.block_hash:
        return True
    block = block_at(node, place.block)
    if block is not None and block.hash == place.block_hash:
        return True
    # What was confirmed is undone only by a block that is as deep, and not by a node that lingers on a short fork.
    depth = 1 if tx.state is TxState.MINED else now.key.network.confirmations
    if block is None or not is_buried(node, now.head, place.block, depth):
        raise VenueUnavailable(f"the node is behind: it does not show block {place.block} as it has been seen")
    if receipt_block_hash(node, place.tx_hash) == place.block_hash:
        raise VenueUnavailable(f"the node contradicts itself about block {place.block}")
    return False
