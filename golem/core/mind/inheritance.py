"""What a successor starts with. It inherits no right to act: each rule is tried again, with a head start."""

from copy import deepcopy
from typing import Final

from golem.core.life import Life
from golem.core.mind import bottleneck, dormancy, playbook
from golem.core.mind.climbing import announce
from golem.core.mind.entries import Entry
from golem.core.mind.genome import taken_from
from golem.core.mind.grimoire import Grimoire
from golem.core.mind.ladder import VALIDATED, Evidence, Status
from golem.core.state import GolemState

DECAY: Final = 0.85
MOST_CONFIDENCE: Final = 0.7


def decayed(confidence: float) -> float:
    return max(0.01, min(MOST_CONFIDENCE, DECAY * confidence))


def genome_of(life: Life) -> list[Entry]:
    """Best first."""
    return bottleneck.passing(life.state, life.windows.grimoire)


def archive(life: Life) -> None:
    """Of every Golem that dies, whether or not one follows it."""
    life.changes.genome = genome = taken_from(life.charter, life.state, life.windows.grimoire)
    life.state.mind.genome_entries = len(genome.entries)


def bequeath(life: Life, heir: GolemState, grimoire: Grimoire) -> None:
    """Only a promotion earns a new start at 20. Any other rule goes on with the same bet, so a death is no new try."""
    mind, genome = life.state.mind, deepcopy(genome_of(life))
    heir.mind.habits, heir.mind.staging = deepcopy(mind.habits), deepcopy(mind.staging)
    for entry in genome:
        entry.confidence, entry.provenance, entry.episode_ids = decayed(entry.confidence), "predecessor", []
        entry.attribution_usd, entry.free_from, entry.tested_tick = 0.0, life.windows.tape.rows, None
        entry.hand_overs += 1
        if entry.status is Status.PROMOTED:
            entry.status, entry.evidence = Status.STAGED, Evidence.starting_at(VALIDATED)
            entry.staged_s = heir.estate.now_s
    dormancy.lodge(heir, grimoire, genome)
    for note in (deepcopy(entry) for entry in life.windows.grimoire.entries if entry.is_stated):
        note.number, note.episode_ids = heir.mind.number("entries"), []
        grimoire.file(note)


def take_up(life: Life) -> None:
    """At a newborn's first heartbeat."""
    for entry in life.windows.grimoire.on_ladder():
        if entry.evidence.log_e >= VALIDATED:
            announce(life, entry, "inherited")
        elif entry.hand_overs and not life.state.identity.generation:  # from a genome, so new to this lineage's log
            announce(life, entry, Status.STAGED)
    playbook.revise(life, "guards were inherited")
