"""What an owner is told of their money on a chain, while a lineage ends and afterwards."""

from collections.abc import Callable
from typing import Final

from golem.cli import output
from golem.control.chain.access import is_gone
from golem.control.settings import Settings
from golem.control.views.event_reader import EventReader
from golem.core.chain.following import REVOKED
from golem.core.chain.terms import ChainTerms, Custody
from golem.core.death.record import Death
from golem.store.database import Database

_MONEY_NEWS: Final = ("owner.alert", "performance.trade", "performance.stake", "tx.confirmed", "tx.reverted")


def teller(database: Database, name: str) -> Callable[[], None]:
    """Each call prints what has become of its money since the last."""
    news = EventReader(database, name, _MONEY_NEWS)
    news.read(newest=1)

    def tell() -> None:
        for _, envelope in news.read():
            output.note(envelope.event.words())

    return tell


def whereabouts(settings: Settings, name: str, terms: ChainTerms, death: Death) -> str:
    """Where an ended lineage's money is, and what is left for its owner to do."""
    leftovers = death.settlement.leftovers
    if is_gone(settings, terms.network):
        return "\nIts devnet has stopped, and the play money went with it."
    if any(left.what == "wallet" for left in leftovers):
        return ""
    where = f"\nYour money is in {terms.owner}, on {terms.network.name}."
    if terms.custody is Custody.EMBEDDED or death.detail == REVOKED:
        return where
    if terms.custody is Custody.LOCAL_KEY:
        return f"{where} To try again, run: golem recover {name}" if death.settlement.failed else where
    if death.settlement.failed:
        return (
            f"{where} To try again, run golem recover {name}; first golem grant {name}, "
            "if the delegation has lapsed, is used up or was revoked."
        )
    return f"{where} The delegation lapses by itself, and golem revoke {name} ends it now."
