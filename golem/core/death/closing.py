"""A dying Golem's goodbyes to its venue: the registry, the right to trade, and on a chain what its key still holds."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Final

from golem.core.chain import following
from golem.core.chain.gone import ChainGone
from golem.core.chain.terms import Custody
from golem.core.death.record import Death, Leftover
from golem.core.errors import VenueUnavailable
from golem.core.life import Life
from golem.core.money import CASH, MICROS, decimal_text, to_usd
from golem.core.ports import Chain

REVOKE_TRIES: Final = 5
CHAIN_TRIES: Final = 12  # about three minutes
_SENT: Final = "sent to your address as it is"


def close_accounts(life: Life, death: Death) -> bool:
    """One attempt. Returns whether they are closed, or given up on."""
    venue, chain, progress = life.ports.venue, life.ports.chain, death.settlement
    goodbyes: list[Callable[[], None]] = [partial(venue.deregister, life.state.identity.golem_id)]
    if not death.respawns:
        goodbyes.append(partial(venue.set_approval, False))
    if chain:
        goodbyes.append(partial(following.take_stock if death.respawns else partial(_hand_back, death), life, chain))
    unheard: VenueUnavailable | None = None
    for goodbye in goodbyes:  # giving up on the registry must not leave the wallet approved
        try:
            goodbye()
        except ChainGone:
            progress.rounds = life.state.pending_s = 0
            return True
        except VenueUnavailable as outage:
            if life.keeps_waiting(outage):
                progress.rounds = 0  # the node answers, and the goodbyes are getting on
                return False
            progress.rounds += 1
            if progress.rounds < (CHAIN_TRIES if life.ports.manner.stumbles else REVOKE_TRIES):
                return False
            unheard = outage
    if unheard:
        life.alert("revoke_failed", f"The venue could not be told that this Golem is dead ({unheard}).")
    if chain and not death.respawns and is_embedded(life):
        _tell_of_wallet(life, death, unheard)
    progress.rounds = life.state.pending_s = 0
    return True


def count_gas(life: Life) -> None:
    """So that the testament has it. What is missed here is counted with the goodbyes."""
    if life.ports.chain:
        with suppress(VenueUnavailable):
            following.take_stock(life, life.ports.chain)


def is_embedded(life: Life) -> bool:
    return life.charter.chain is not None and life.charter.chain.custody is Custody.EMBEDDED


def _hand_back(death: Death, life: Life, chain: Chain) -> None:
    known, book = following.state_on_chain(life), life.state.estate.book
    following.take_stock(life, chain)
    known.sweeping = known.sweeping or is_embedded(life)
    # Where positions stay in the owner's account unsold, golem recover will need the gas.
    chain.hand_back(book.token_id, keep_gas=bool(death.settlement.failed) and not is_embedded(life))
    known.handed_back = True
    following.take_stock(life, chain)


def _tell_of_wallet(life: Life, death: Death, outage: VenueUnavailable | None) -> None:
    book, terms, progress = life.state.estate.book, life.charter.chain, death.settlement
    assert terms is not None
    if following.state_on_chain(life).handed_back:
        book.transfers.clear()  # a withdrawal that had not gone out went with the rest
        progress.leftovers = [_as_sent(left) for left in progress.leftovers if left.what != "transfer"]
        life.alert("swept", f"All that its wallet held is now with {terms.owner}.", "info")
        return
    wallet = life.ports.venue.open_wallet()
    why = f"its wallet, {wallet}, could not be emptied ({outage}). Run golem recover {life.charter.name}"
    cash = book.cash_micros if life.state.estate.price else life.charter.capital_micros  # with no price, it never began
    progress.leftovers.append(Leftover("wallet", CASH, decimal_text(cash, MICROS), to_usd(cash), why, True))
    life.alert("settlement_failed", f"NOT RETURNED: up to {decimal_text(cash, MICROS)} {CASH}: {why}.", "urgent")


def _as_sent(left: Leftover) -> Leftover:
    is_told = left.what != "position" or left.why.startswith(_SENT)
    return left if is_told else replace(left, why=f"{_SENT}; {left.why}")
