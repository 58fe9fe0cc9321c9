"""Comparing the account with the books. What the owner moves is a deposit or a withdrawal, and never a result.

An account that the owner also uses may hold more than the books, and the rest is theirs. It may not hold less.
"""

from contextlib import suppress
from dataclasses import replace
from typing import Final

from golem.core.calendar import DAY_S, HOUR_S
from golem.core.chain.news import Balances
from golem.core.chain.state import ChainState, Doubt
from golem.core.chain.terms import Custody
from golem.core.errors import VenueUnavailable
from golem.core.life import Life
from golem.core.money import CASH
from golem.core.ports import Chain
from golem.core.trading import flows
from golem.core.trading.ledger import GAS_COIN, GAS_FUNDING, OWNER, TANK, move
from golem.core.trading.stakes import POOLED

# A node's wrong answers must not write off a position, and its stop with it.
BELIEVED_AFTER_LOOKS: Final = 3
PASSING_S: Final = 60  # a difference that is gone by then is not worth telling of
WITHOUT_LOGS_S: Final = HOUR_S  # where the node serves none
AGAINST_LOGS_S: Final = DAY_S  # where they show nothing, as after a reorg of the owner's deposit


def reconcile(life: Life, chain: Chain, known: ChainState) -> None:
    book = life.state.estate.book
    if book.orders or book.transfers:
        return
    seen = chain.holdings(book.token_id, at_once=book.unverified or life.state.death is not None)
    if seen is None or chain.news(known.heard):  # what landed meanwhile is in the balances, and not yet in the books
        return
    if seen.block < (known.block or 0):  # what was booked at the last look has yet to happen there
        return
    life.post(GAS_FUNDING, move(seen.gas_wei - known.gas_wei, GAS_COIN, OWNER, TANK))
    known.gas_wei = seen.gas_wei
    if known.sweeping:
        book.unverified = False
        return
    gaps = _gaps(life, seen)
    doubt = _doubt_of(known, gaps, life.state.estate.now_s)
    for asset, amount in (_believed(life, chain, doubt, seen.block) if doubt else {}).items():
        flows.book_outside_move(life, asset, amount)
        what = f"{flows.amount_text(asset, abs(amount))} {'came into' if amount > 0 else 'left'} the account"
        booked = "a deposit, not as profit" if amount > 0 else "a withdrawal, not as a loss"
        life.alert("outside_move", f"{what} by no order of this Golem's. It is booked as {booked}.")
        del gaps[asset]
    ours = book.balances()
    known.aside = {asset: held - ours.get(asset, 0) for asset, held in seen.held.items() if held > ours.get(asset, 0)}
    known.block, known.doubt, book.unverified = seen.block, doubt if gaps else None, bool(gaps)
    missing = [flows.amount_text(asset, -amount) for asset, amount in gaps.items() if amount < 0]
    book.mismatch = f"The account holds {' and '.join(missing)} less than the books." if missing else None


def _gaps(life: Life, seen: Balances) -> dict[str, int]:
    ours, terms = life.state.estate.book.balances(), life.charter.chain
    gaps = {asset: seen.held.get(asset, 0) - amount for asset, amount in ours.items()}
    gaps = {asset: gap for asset, gap in gaps.items() if gap < 0 and not (asset == POOLED and seen.uncollected)}
    surplus = seen.held.get(CASH, 0) - ours.get(CASH, 0)
    if terms and terms.custody is Custody.EMBEDDED and surplus > 0 and not life.state.death:
        gaps[CASH] = surplus  # nothing else is kept in a wallet made for the lineage
    return gaps


def _believed(life: Life, chain: Chain, doubt: Doubt, block: int) -> dict[str, int]:
    """At once where a log shows who moved it. A balance alone has to say the same for a long time."""
    estate = life.state.estate
    stood_s = max(0, estate.now_s - doubt.since_s) if doubt.looks >= BELIEVED_AFTER_LOOKS else 0
    believed = {
        asset: amount
        for asset, amount in doubt.gaps.items()
        if stood_s >= _patience_s(chain, doubt, asset, estate.book.token_id, block)
    }
    if stood_s >= PASSING_S and believed != doubt.gaps and not doubt.told:
        doubt.told = True
        message = (
            "The node's balances differ from the books, and it shows no transfer that explains that. Nothing is "
            "written off yet, and its stops go on. If you moved nothing, give it another node."
        )
        life.alert("balance_mismatch", message, "urgent")
    return believed


def _patience_s(chain: Chain, doubt: Doubt, asset: str, token_id: int | None, block: int) -> int:
    if doubt.agreed_block is None:  # it has never looked, so it cannot say where to search
        return PASSING_S if asset == CASH else WITHOUT_LOGS_S
    with suppress(VenueUnavailable):
        shown = chain.bears_out(asset, doubt.gaps[asset], token_id, range(doubt.agreed_block + 1, block + 1))
        return 0 if shown else AGAINST_LOGS_S
    return WITHOUT_LOGS_S


def _doubt_of(known: ChainState, gaps: dict[str, int], now_s: int) -> Doubt | None:
    before = known.doubt
    if not gaps:
        return None
    if before is None:
        return Doubt(gaps, now_s, agreed_block=known.block)
    if gaps.items() <= before.gaps.items():
        return replace(before, gaps=gaps, looks=before.looks + 1)
    return replace(before, gaps=gaps, since_s=now_s, looks=1)
