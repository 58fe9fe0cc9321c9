"""The owner's word on what was learned. Each returns its answer, or raises BadInput and does nothing."""

from golem.core import bounds
from golem.core.charter import Charter
from golem.core.errors import BadInput, suggestion
from golem.core.life import Life
from golem.core.mind import parameters, playbook
from golem.core.mind.climbing import demote, put_on_trial, retire
from golem.core.mind.dreams.urgency import obstacle
from golem.core.mind.entries import Entry, Word
from golem.core.mind.grimoire import Grimoire
from golem.core.mind.ladder import VALIDATED, Evidence, Status


def approve(life: Life, entry_id: str) -> str:
    entry = rule_named(life.charter, life.windows.grimoire, entry_id)
    _say(life, entry, Word.APPROVED)
    if entry.id in life.state.mind.acting:
        return f"It acts from the next signal on: {entry.content}"
    return f"Approved. It will act once it has proved itself, and not before: {entry.content}"


def disable(life: Life, entry_id: str) -> str:
    entry = rule_named(life.charter, life.windows.grimoire, entry_id)
    _say(life, entry, Word.DISABLED)
    answer = f"Disabled. It is still tried on paper, and golem approve lets it act again: {entry.content}"
    return answer + _lingering(life, entry)


def delete(life: Life, entry_id: str) -> str:
    entry, habits = entry_named(life.charter, life.windows.grimoire, entry_id), life.state.mind.habits
    if len(habits.banned) + len(habits.banned_prose) >= bounds.DELETED_ENTRIES:
        raise BadInput(
            f"This lineage remembers {bounds.DELETED_ENTRIES} deletions, the limit. Disable the rule instead."
        )
    if entry.rule:
        habits.banned.append(entry.rule)
    else:
        habits.banned_prose.append(entry.id)
    retire(life, entry, Status.DELETED)
    answer = f"Deleted. Neither this Golem nor a successor will take it up again: {entry.content}"
    return answer + _lingering(life, entry)


def order_dream(life: Life) -> str:
    check_learns(life.charter)
    if reason := obstacle(life):
        raise BadInput(f"It cannot dream: {reason}.")
    life.state.mind.sleep.commanded = True
    return "It will dream after its next tick with no open order and no High probe."


def forget_strategy(life: Life) -> None:
    """After a reload, what was proved of the old code's trades has to be proved again."""
    grimoire = life.windows.grimoire
    for shelf in (grimoire.samples, grimoire.stretches):
        for sample in list(shelf):
            shelf.remove(sample)
    for opening in list(grimoire.openings):
        grimoire.openings.remove(opening)
    for entry in grimoire.on_trial():
        if entry.status is Status.PROMOTED and entry.domain == "trading":
            demote(life, entry, VALIDATED, "the strategy's code changed")
        elif entry.evidence.log_e > VALIDATED and entry.domain == "trading":  # or it would be ahead of a proved one
            put_on_trial(life, entry, Evidence.starting_at(VALIDATED))


def _say(life: Life, entry: Entry, word: Word) -> None:
    entry.word, habits = word, life.state.mind.habits
    others = [each for each in habits.disabled if each != entry.id]
    habits.disabled = [*others[1 - bounds.DELETED_ENTRIES :], entry.id] if word is Word.DISABLED else others
    life.windows.grimoire.put(entry)
    playbook.revise(life, f"the owner {word} {entry.id}")


def _lingering(life: Life, entry: Entry) -> str:
    estate = life.state.estate
    if estate.book.held_assets and parameters.sets(entry, estate.strategy.adjusted):
        return " Its value stays until the open position is closed. Steering any parameter puts yours back at once."
    return ""


def check_learns(charter: Charter) -> None:
    if charter.learning == "off" or charter.plain:
        raise BadInput("This Golem was founded with learning off, so it has no rules and no dreams.")


def entry_named(charter: Charter, grimoire: Grimoire, entry_id: str) -> Entry:
    check_learns(charter)
    entries: list[Entry] = [*grimoire.entries, *grimoire.borrowed]
    wanted = entry_id.strip().lower()
    found = [entry for entry in entries if wanted in (entry.id, entry.id[2:])]
    if not found:
        close = suggestion(wanted, (entry.id for entry in entries))
        raise BadInput(f"It holds no entry {entry_id[:40]!r}.{close} golem grimoire {charter.name} lists them.")
    return found[0]


def rule_named(charter: Charter, grimoire: Grimoire, entry_id: str) -> Entry:
    if (entry := entry_named(charter, grimoire, entry_id)).rule is None:
        raise BadInput(f"{entry.id} is a note, not a rule. Text never acts, so there is nothing to allow or stop.")
    return entry
