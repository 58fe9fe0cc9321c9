"""What a successor starts with. It inherits no right to act: each rule is tried again, with a head start."""

from copy import deepcopy
from typing import Final

from golem.core import bounds
from golem.core.life import Life
from golem.core.mind import playbook
from golem.core.mind.climbing import announce
from golem.core.mind.entries import Entry
from golem.core.mind.grimoire import Grimoire
from golem.core.mind.ladder import VALIDATED, Evidence, Status
from golem.core.state import GolemState

DECAY: Final = 0.85
MOST_CONFIDENCE: Final = 0.7


def decayed(confidence: float) -> float:
    return max(0.01, min(MOST_CONFIDENCE, DECAY * confidence))


def genome_of(life: Life) -> list[Entry]:
    """Best first. After senescence, what was contradicted more than confirmed is toxic, and is left behind."""
    state, now_s = life.state, life.state.estate.now_s
    senile = state.vitality.fitness.stage >= 2
    sound = [
        entry
        for entry in life.windows.grimoire.entries
        if (entry.status.is_on_ladder or entry.status is Status.NOTED)
        and (entry.word or not (senile and entry.contradicted > entry.confirmed))
        and (entry.word or entry.status is not Status.STAGED or entry.hand_overs < 3 or entry.evidence.log_e > 0)
    ]
    sound.sort(
        key=lambda entry: (
            entry.word is None,
            entry.rule is None,
            -entry.evidence.log_e,
            -entry.confidence_at(now_s),
            entry.id,
        )
    )
    return sound[: bounds.INHERITED_ENTRIES]


def bequeath(life: Life, heir: GolemState, grimoire: Grimoire) -> None:
    mind, genome = life.state.mind, genome_of(life)
    heir.mind.habits, heir.mind.staging = deepcopy(mind.habits), deepcopy(mind.staging)
    mind.genome_entries = heir.mind.inherited = len(genome)
    for held in sorted(genome, key=lambda entry: entry.number):
        entry = deepcopy(held)
        entry.number, entry.confidence = heir.mind.number("entries"), decayed(held.confidence)
        entry.provenance, entry.hand_overs, entry.episode_ids = "predecessor", held.hand_overs + 1, []
        entry.attribution_usd, entry.free_from, entry.tested_tick = 0.0, life.windows.tape.rows, None
        if held.status is Status.PROMOTED:
            entry.status, entry.evidence = Status.STAGED, Evidence.starting_at(VALIDATED)
            entry.staged_s = heir.estate.now_s
        grimoire.file(entry)


def take_up(life: Life) -> None:
    """At a newborn's first heartbeat."""
    for entry in life.windows.grimoire.on_ladder():
        if entry.evidence.log_e >= VALIDATED:
            announce(life, entry, "inherited")
    playbook.revise(life, "guards were inherited")
