"""Inherited entries beyond those that a tick can afford to try lie dormant, and wake as places free.

On their shelf the rules come first, best first, and the notes last, best last. So the next of each is at one end.
"""

from typing import Final

from golem.core import bounds
from golem.core.calendar import WEEK_S
from golem.core.life import Life
from golem.core.mind.climbing import announce, put_on_trial, retire
from golem.core.mind.entries import FADED, Entry, Word
from golem.core.mind.grimoire import Grimoire
from golem.core.mind.ladder import VALIDATED, Status
from golem.core.mind.records import Birthright
from golem.core.mind.staging import DISPLACEABLE_AFTER_S
from golem.core.state import GolemState

WAKING_EVERY_S: Final = WEEK_S // bounds.WAKINGS_A_WEEK


def lodge(heir: GolemState, grimoire: Grimoire, entries: list[Entry]) -> None:
    """Give a newborn its entries, which come best first."""
    mind = heir.mind
    rules, notes = [entry for entry in entries if entry.rule], [entry for entry in entries if not entry.rule]
    rules.sort(key=lambda entry: not (entry.is_guard or entry.word is Word.APPROVED))
    awake = rules[: bounds.INHERITED_ENTRIES] + notes[: bounds.INHERITED_NOTES]
    for entry in sorted(awake, key=lambda entry: entry.number):
        entry.number = mind.number("entries")
        grimoire.file(entry)
    for entry in rules[bounds.INHERITED_ENTRIES :] + notes[bounds.INHERITED_NOTES :][::-1]:
        entry.number, entry.is_guard = mind.number("dormant"), False
        grimoire.dormant.put(entry)
    mind.inherited, mind.woken_s = len(entries), heir.estate.now_s
    if entries:
        grimoire.birthright.put(Birthright(1, *({each.id: each.content for each in part} for part in (rules, notes))))


def wake(life: Life) -> None:
    """A rule and a note at a time. Each waking is a chance for noise to be promoted, so they are rationed."""
    mind, dormant, now_s = life.state.mind, life.windows.grimoire.dormant, life.state.estate.now_s
    if not dormant.items or now_s < mind.woken_s + WAKING_EVERY_S:
        return
    mind.woken_s, first, (last,) = now_s, next(iter(dormant)), dormant.newest(1)
    if first.rule and _make_room(life) and _rouse(life, first):
        put_on_trial(life, first, first.evidence)
        announce(life, first, "inherited" if first.evidence.log_e >= VALIDATED else first.status)
    notes = sum(entry.rule is None for entry in life.windows.grimoire.entries)
    if not last.rule and notes < bounds.INHERITED_NOTES and _rouse(life, last) and last.confidence_at(now_s) >= FADED:
        life.windows.grimoire.file(last)


def _rouse(life: Life, entry: Entry) -> bool:
    """False if the Golem has thought of it for itself meanwhile."""
    grimoire = life.windows.grimoire
    grimoire.dormant.remove(entry)
    entry.number = life.state.mind.number("entries")
    return grimoire.find(entry.id) is None


def _make_room(life: Life) -> bool:
    inherited = [entry for entry in life.windows.grimoire.on_ladder() if entry.hand_overs]
    if len(inherited) < bounds.INHERITED_ENTRIES:
        return True
    before_s = life.state.estate.now_s - DISPLACEABLE_AFTER_S
    idle = [each for each in inherited if each.staged_s <= before_s and each.evidence.log_e <= 0 and not each.is_guard]
    if idle:
        retire(life, min(idle, key=lambda entry: entry.evidence.log_e), Status.EXPIRED)
    return bool(idle)
