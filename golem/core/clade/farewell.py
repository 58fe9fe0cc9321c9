"""The clade's part in a death. It is all letters, so a death ends whether or not Styx is there."""

from copy import deepcopy
from typing import Final

from golem.core.clade import sharing
from golem.core.clade.mail import AlertKind, Legacy
from golem.core.death.record import IN_WORDS, Death
from golem.core.events.clade import BloodstainLeft
from golem.core.life import Life
from golem.core.mind.entries import EntryType, Source, Word
from golem.core.mind.grimoire import Grimoire
from golem.core.reputation import earning
from golem.core.state import GolemState

WARNINGS: Final = 5


def give_notice(life: Life, death: Death) -> None:
    if _was_known(life):
        sharing.alert(life, AlertKind.DEATH, IN_WORDS[death.cause])


def leave_bloodstain(life: Life, death: Death) -> None:
    if not _was_known(life):
        return
    sharing.share(life)
    held = [each for each in life.windows.grimoire.entries if each.type is EntryType.WARNING and sharing.is_own(each)]
    borne_out = sorted((each for each in held if each.evidence.log_e > 0), key=lambda each: -each.evidence.log_e)
    warnings = [sharing.claim_of(life, each) for each in borne_out[:WARNINGS]]
    known = (*life.windows.grimoire.entries, *life.windows.grimoire.ended)
    withheld = tuple(each.content for each in known if each.source is Source.CLADE or each.word is Word.DISABLED)
    regime = life.state.estate.senses.regime.label
    sharing.send(life, Legacy(death.cause.value, death.tick, death.time_s, regime, warnings, withheld))
    life.emit(BloodstainLeft(death.cause.value, len(warnings)))
    if sharing.shares(life):
        earning.earn(life, "bloodstain")


def hand_over(life: Life, heir: GolemState, grimoire: Grimoire) -> None:
    """Borrowed rules stay borrowed, and keep their evidence. They are no part of the genome."""
    heir.kin.dealings = deepcopy(life.state.kin.dealings)
    for held in life.windows.grimoire.borrowed:
        entry = deepcopy(held)
        entry.number, entry.tested_tick = heir.mind.number("borrowed"), None
        entry.free_from = life.windows.tape.rows
        grimoire.borrowed.put(entry)


def _was_known(life: Life) -> bool:
    """One that never ticked has nothing to leave, and nobody to miss it."""
    return life.ports.clade is not None and life.state.kin.synced_tick is not None
