"""Another try, after death, at what settlement gave up on."""

from contextlib import suppress

from golem.core.chain.following import state_on_chain
from golem.core.death import closing, settlement
from golem.core.death.record import Death
from golem.core.errors import VenueUnavailable
from golem.core.life import Life
from golem.core.ports import Chain


def begin(life: Life, death: Death) -> None:
    for wish in life.state.estate.book.wishes:
        wish.refusals = 0
    death.settlement.rounds, death.settlement.waited_s = 0, 0.0
    if life.ports.chain:
        known = state_on_chain(life)
        known.sweeping = known.sweeping and (known.handed_back or not _is_untouched(life, life.ports.chain))
        known.handed_back = False
    elif death.settlement.failed:
        with suppress(VenueUnavailable):
            life.ports.venue.set_approval(True)  # closing the accounts takes it back


def _is_untouched(life: Life, chain: Chain) -> bool:
    """Whether the wallet still holds all that the books say, as when there was no gas to empty it with."""
    book = life.state.estate.book
    with suppress(VenueUnavailable):
        if seen := chain.holdings(book.token_id, at_once=True):
            return all(seen.held.get(asset, 0) >= amount for asset, amount in book.balances().items())
    return False


def settle_again(life: Life, death: Death) -> bool:
    """One round. Returns whether it is over. A wallet that is part emptied hands its positions over as they are."""
    estate, progress = life.state.estate, death.settlement
    progress.leftovers = [left for left in progress.leftovers if left.what != "wallet"]
    if not progress.failed or (estate.chain and estate.chain.sweeping):
        return True
    if not settlement.settle_round(life, death):
        return False
    closing.count_gas(life)
    progress.rounds = 0
    progress.positions_closed = progress.positions_total - len(estate.book.held_assets)
    progress.recovered_micros = max(0, estate.book.cash_micros - progress.opening_cash_micros)
    progress.leftovers = settlement.list_leftovers(life, death)
    estate.performance.mark(estate.book, estate.price or 0.0)
    life.changes.manifest = settlement.manifest_of(life, death)
    return True
