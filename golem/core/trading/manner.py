"""How venues differ behind one port. A rule asks for the difference that it cares about, and not which venue it has."""

from dataclasses import dataclass
from typing import Final


@dataclass(frozen=True, slots=True)
class Manner:
    sends_when_asked: bool = False  # asking after anything signs, or sends again, whatever is in flight
    cancels_unheard: bool = False  # an order that never left is cancelled even in an outage
    mends_stalled_orders: bool = False  # it replaces or cancels them by itself
    takes_many_rounds: bool = False  # to finish an order, even when all is well
    keeps_own_clock: bool = False  # which may be ahead of the market's
    stumbles: bool = False  # a failed call is no rarity, and the next may well get through
    may_refuse_transfers: bool = False  # for good, as when the owner's address is blocked
    shares_its_account: bool = False  # others move money there too, so it is reconciled and not expected to agree


ON_PAPER: Final = Manner()
ON_CHAIN: Final = Manner(
    sends_when_asked=True,
    cancels_unheard=True,
    mends_stalled_orders=True,
    takes_many_rounds=True,
    keeps_own_clock=True,
    stumbles=True,
    may_refuse_transfers=True,
    shares_its_account=True,
)
