"""A Golem's dream journal, as it stands in SQL."""

from dataclasses import dataclass

from golem.control.inspection import locate
from golem.core.calendar import iso
from golem.core.errors import BadInput
from golem.core.mind.dreams.journal import Dream, Fragment, Rehearsal, Replay
from golem.core.mind.entries import Entry
from golem.core.mind.grimoire import Grimoire
from golem.core.money import to_usd
from golem.core.payloads import DREAM_STEPS
from golem.core.snapshot.mind_details import Residue
from golem.core.snapshot.thinking import learns
from golem.store import lineages, memories
from golem.store.database import Database


@dataclass(frozen=True, slots=True)
class Fate:
    """What has become of a rule that a dream staged."""

    id: str
    sentence: str
    status: str
    evidence: float
    trials: int


@dataclass(frozen=True, slots=True)
class Page:
    cycle: int
    tick: int
    time: str
    trigger: str
    urgency: float
    tier: str
    state: str  # "finished", "interrupted" or "under way"
    interrupted: str | None
    steps_done: list[str]
    budget_usd: float
    spent_usd: float
    quality: float
    story: str
    narrative: str
    voice: str
    links: list[str]
    residue: list[Residue]
    episodes_replayed: int
    replays: list[Replay]
    rehearsals: list[Rehearsal]
    hypotheses: list[Fate]
    fragments: list[Fragment]


@dataclass(frozen=True, slots=True)
class Journal:
    golem_id: str
    learns: bool
    cycles: int
    pages: list[Page]  # oldest first


def journal(database: Database, name: str, newest: int | None = None) -> Journal:
    with database.read() as connection:
        lineage, golem_id = locate(connection, name)
        cycles, shelves = lineages.golem(connection, golem_id).state.mind.counts.get("dreams", 0), Grimoire()
        dreams = memories.stored(connection, golem_id, shelves.dreams, newest)
        entries = [
            *memories.stored(connection, golem_id, shelves.ended),
            *memories.stored(connection, golem_id, shelves.entries),
        ]
    by_id = {entry.id: entry for entry in entries}
    return Journal(golem_id, learns(lineage.charter), cycles, [_page(dream, by_id) for dream in dreams])


def page(database: Database, name: str, cycle: int) -> Page:
    whole = journal(database, name)
    if found := next((each for each in whole.pages if each.cycle == cycle), None):
        return found
    known = f"Its journal holds {whole.pages[0].cycle} to {whole.cycles}." if whole.pages else "It has not dreamed."
    raise BadInput(f"{whole.golem_id} has no dream {cycle}. {known}")


def _page(dream: Dream, entries: dict[str, Entry]) -> Page:
    staged = (entries[each] for each in dream.hypotheses if each in entries)
    return Page(
        cycle=dream.number,
        tick=dream.tick,
        time=iso(dream.time_s),
        trigger=dream.trigger,
        urgency=dream.urgency,
        tier=dream.tier,
        state="interrupted"
        if dream.interrupted
        else "finished"
        if len(dream.done) == len(DREAM_STEPS)
        else "under way",
        interrupted=dream.interrupted,
        steps_done=dream.done,
        budget_usd=to_usd(dream.budget_micros),
        spent_usd=to_usd(dream.spent_micros),
        quality=dream.quality,
        story=dream.story,
        narrative=dream.narrative,
        voice=dream.voice,
        links=dream.links,
        residue=[
            Residue(each.thread_id, each.description, each.emotional_charge, each.source_tick, each.resolved_in_dream)
            for each in dream.residue
        ],
        episodes_replayed=len(dream.batch),
        replays=dream.replays,
        rehearsals=dream.rehearsals,
        hypotheses=[
            Fate(each.id, each.content, each.status.value, each.evidence.e, each.evidence.trials) for each in staged
        ],
        fragments=dream.fragments,
    )
