"""Comparing the account with the books. What the owner moves is a deposit or a withdrawal, and never a result.

An account that the owner also uses may hold more than the books, and the rest is theirs. It may not hold less.
"""

from typing import Final

from golem.core.chain.news import Balances
from golem.core.chain.state import ChainState, Doubt
from golem.core.chain.terms import Custody
from golem.core.life import Life
from golem.core.money import CASH
from golem.core.ports import Chain
from golem.core.trading import flows
from golem.core.trading.ledger import GAS_COIN, GAS_FUNDING, OWNER, TANK, move
from golem.core.trading.stakes import POOLED

# One wrong answer from a node must not write off a position, and its stop with it.
BELIEVED_AFTER_LOOKS: Final = 3
BELIEVED_AFTER_S: Final = 60


def reconcile(life: Life, chain: Chain, known: ChainState) -> None:
    book = life.state.estate.book
    if book.orders or book.transfers:
        return
    seen = chain.holdings(book.token_id, at_once=book.unverified or life.state.death is not None)
    if seen is None or chain.news(known.heard):  # what landed meanwhile is in the balances, and not yet in the books
        return
    life.post(GAS_FUNDING, move(seen.gas_wei - known.gas_wei, GAS_COIN, OWNER, TANK))
    known.gas_wei = seen.gas_wei
    if known.sweeping:
        book.unverified = False
        return
    gaps = _gaps(life, seen)
    if gaps and _is_believed(life, known, gaps):
        for asset, amount in gaps.items():
            flows.book_outside_move(life, asset, amount)
            what = f"{flows.amount_text(asset, abs(amount))} {'came into' if amount > 0 else 'left'} the account"
            booked = "a deposit, not as profit" if amount > 0 else "a withdrawal, not as a loss"
            life.alert("outside_move", f"{what} by no order of this Golem's. It is booked as {booked}.")
        gaps = {}
    ours = book.balances()
    known.aside = {asset: held - ours.get(asset, 0) for asset, held in seen.held.items() if held > ours.get(asset, 0)}
    known.block, known.doubt, book.unverified = seen.block, known.doubt if gaps else None, bool(gaps)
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


def _is_believed(life: Life, known: ChainState, gaps: dict[str, int]) -> bool:
    now_s = life.state.estate.now_s
    if known.doubt is None or known.doubt.gaps != gaps:
        known.doubt = Doubt(gaps, now_s)
        return False
    known.doubt.looks += 1
    return known.doubt.looks >= BELIEVED_AFTER_LOOKS and now_s - known.doubt.since_s >= BELIEVED_AFTER_S
