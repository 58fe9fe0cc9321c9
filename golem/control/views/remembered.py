"""Reading a stored Golem's Grimoire, as its owner does. It works with the stack down."""

from collections.abc import Iterable
from dataclasses import dataclass

from golem.control.inspection import locate
from golem.core.errors import BadInput, suggestion
from golem.core.mind.daimon import NEUTRAL, Pad
from golem.core.mind.entries import Entry, EntryType
from golem.core.mind.grimoire import Grimoire
from golem.core.mind.ladder import Status
from golem.core.mind.records import Episode
from golem.store import lineages, memories
from golem.store.database import Database


@dataclass(frozen=True, slots=True)
class Remembered:
    golem_id: str
    now_s: int  # the Golem's own time, which stops at its death
    pad: Pad
    learning: str
    entries: list[Entry]  # oldest first, and those that have ended before the rest
    episodes: list[Episode]  # oldest first

    def chosen(self, kind: EntryType | None, status: Status | None, ended_too: bool) -> list[Entry]:
        """The best proved first."""
        found = [
            entry
            for entry in self.entries
            if kind in (None, entry.type)
            and (entry.status is status if status else ended_too or not entry.status.has_ended)
        ]
        return sorted(found, key=self._rank)

    @staticmethod
    def mentioning(words: str, domain: str | None, among: Iterable[Entry]) -> list[Entry]:
        asked = words.casefold().split()
        texts = ((entry, f"{entry.id} {entry.content} {entry.note}".casefold()) for entry in among)
        return [
            entry for entry, text in texts if domain in (None, entry.domain) and all(word in text for word in asked)
        ]

    def entry(self, entry_id: str) -> Entry:
        """A rule that was tried more than once has one id, and this is its last try."""
        by_id = {entry.id: entry for entry in self.entries}
        if entry_id not in by_id:
            hint = suggestion(entry_id[:60], list(by_id))
            raise BadInput(f"{self.golem_id} has no entry {entry_id[:60]!r}.{hint} --all lists them.")
        return by_id[entry_id]

    def cited_by(self, entry: Entry) -> list[Episode]:
        return [episode for episode in self.episodes if episode.number in entry.episode_ids]

    def _rank(self, entry: Entry) -> tuple[bool, bool, bool, float, float]:
        standing = entry.status.has_ended, not entry.is_proven_or_guard, entry.rule is None
        return *standing, -entry.evidence.log_e, -entry.confidence_at(self.now_s)


def remembered(database: Database, name: str, with_episodes: bool = True) -> Remembered:
    shelves = Grimoire()
    with database.read() as connection:
        lineage, golem_id = locate(connection, name)
        state = lineages.golem(connection, golem_id).state
        ended, entries = (memories.stored(connection, golem_id, shelf) for shelf in (shelves.ended, shelves.entries))
        episodes = memories.stored(connection, golem_id, shelves.episodes) if with_episodes else []
    pad = state.mind.daimon.published.pad if state.mind.daimon else NEUTRAL
    return Remembered(golem_id, state.estate.now_s, pad, lineage.charter.learning, ended + entries, episodes)
