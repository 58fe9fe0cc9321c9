"""Every event. A class enters the catalogue as its module is imported, so this imports them all."""

from golem.core.events import clade, living, mind, offspring, permits, persona, reputation, trading, transactions
from golem.core.events.event import CATALOGUE

__all__ = [
    "CATALOGUE",
    "clade",
    "living",
    "mind",
    "offspring",
    "permits",
    "persona",
    "reputation",
    "trading",
    "transactions",
]
