"""Notes that the owner states. They are text, so they move no money: at most a model turns one into a rule to try."""

from typing import Final

from golem.core.errors import BadInput
from golem.core.life import Life
from golem.core.mind import admission
from golem.core.mind.entries import OWNER, Proposal, Source
from golem.core.mind.oversight import check_learns
from golem.core.mind.rules import short_id

MOST_NOTES: Final = 5  # each lengthens every question for rules, which is paid for by the byte


def take_note(life: Life, text: str, lasting: bool) -> str:
    """Stating a note again renews it."""
    check_learns(life.charter)
    grimoire, entry_id = life.windows.grimoire, short_id("n", f"{OWNER}: {text}")
    if (entry := grimoire.find(entry_id)) is None:
        if len(held := [each for each in grimoire.entries if each.is_stated]) >= MOST_NOTES:
            ids = ", ".join(each.id for each in held)
            raise BadInput(f"It holds {MOST_NOTES} notes of yours, the limit. Delete one with golem forget: {ids}.")
        entry = admission.note(life, Proposal(None, Source.MINER, OWNER, text), entry_id)
    entry.decay_class, entry.faded_passes = "structural" if lasting else "ephemeral", 0
    entry.confirmed_s = entry.updated_s = life.state.estate.now_s
    entry.features = []  # it is about no moment of the market, so no tick recalls it
    grimoire.entries.put(entry)
    fate = "It stays until you delete it with golem forget" if lasting else "It fades in about three days"
    return f"Noted as {entry.id}. {fate}. A note changes no trade."
