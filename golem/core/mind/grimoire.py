"""The Grimoire: a Golem's working memory. It lives beside the state, and a commit saves only what changed."""

from collections.abc import Iterator
from itertools import islice
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

from golem.core import bounds
from golem.core.mind.dreams.journal import Dream
from golem.core.mind.entries import Entry
from golem.core.mind.features import OUTCOMES
from golem.core.mind.ladder import Status
from golem.core.mind.records import Birthright, Episode, Keepsake, Opening, Revision, Sample
from golem.core.persona.records import RoleRecord


class Numbered(Protocol):
    number: int


_R = TypeVar("_R", bound=Numbered)


class Shelf(Generic[_R]):
    """Records in the order of their numbers. The newest `at_hand` are in memory, and the newest `kept` in the store.

    None means all. Whoever changes a record puts it again.
    """

    __slots__ = ("at_hand", "items", "kept", "kind", "name", "unsaved")

    def __init__(self, name: str, kind: type[_R], at_hand: int | None = None, kept: int | None = None) -> None:
        self.name, self.kind, self.at_hand, self.kept = name, kind, at_hand, kept
        self.items: dict[int, _R] = {}
        self.unsaved: dict[int, _R | None] = {}  # None is a removal

    def __iter__(self) -> Iterator[_R]:
        return iter(self.items.values())

    def __len__(self) -> int:
        return len(self.items)

    def newest(self, count: int) -> list[_R]:
        """Newest first."""
        return list(islice(reversed(self.items.values()), max(0, count)))

    def put(self, item: _R) -> None:
        items, unsaved = self.items, self.unsaved
        items[item.number] = unsaved[item.number] = item
        if self.at_hand is not None and len(items) > self.at_hand:
            del items[next(iter(items))]
            if self.kept is not None and len(unsaved) > self.kept:
                del unsaved[next(iter(unsaved))]

    def remove(self, item: _R) -> None:
        del self.items[item.number]
        self.unsaved[item.number] = None


class Forecast(NamedTuple):
    entry: Entry
    domain: str
    says: bool
    lag: int
    ranges: list[tuple[int, float, float]]


class Grimoire:
    __slots__ = (
        "_forecasts",
        "birthright",
        "borrowed",
        "dormant",
        "dreams",
        "ended",
        "entries",
        "episodes",
        "keepsakes",
        "openings",
        "revisions",
        "roles",
        "samples",
        "shelves",
        "stretches",
    )

    def __init__(self) -> None:
        self.entries = Shelf("entries", Entry)
        self.borrowed = Shelf("borrowed", Entry)  # from peers, and unproven. Only trials read it
        self.ended = Shelf("ended", Entry, bounds.ENDED_ENTRIES_AT_HAND)
        self.episodes = Shelf("episodes", Episode, bounds.EPISODES_AT_HAND, bounds.EPISODES_KEPT)
        self.openings = Shelf("openings", Opening)
        self.samples = Shelf("samples", Sample, bounds.SAMPLES, bounds.SAMPLES)
        self.stretches = Shelf("stretches", Sample, bounds.SAMPLES, bounds.SAMPLES)
        self.revisions = Shelf("revisions", Revision, bounds.SNAPSHOT_LIST_ITEMS)
        self.dreams = Shelf("dreams", Dream, bounds.DREAMS_AT_HAND, bounds.DREAMS_KEPT)
        self.roles = Shelf("roles", RoleRecord)
        self.dormant = Shelf("dormant", Entry)
        self.birthright = Shelf("birthright", Birthright)
        self.keepsakes = Shelf("keepsakes", Keepsake)
        lasting = self.entries, self.borrowed, self.ended, self.revisions, self.dormant, self.birthright, self.keepsakes
        learning = self.episodes, self.openings, self.samples, self.stretches, self.dreams, self.roles
        self.shelves: tuple[Shelf[Any], ...] = (*lasting, *learning)
        self._forecasts: list[Forecast] | None = None

    def mark_saved(self) -> None:
        for shelf in self.shelves:
            if shelf.unsaved:
                shelf.unsaved.clear()

    def find(self, entry_id: str) -> Entry | None:
        return next((entry for entry in self.entries if entry.id == entry_id), None)

    def on_ladder(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.status.is_on_ladder]

    def on_trial(self) -> list[Entry]:
        """All that trials score: the ladder, and the borrowed rules that have a place beside it."""
        return [*self.on_ladder(), *(entry for entry in self.borrowed if entry.status.is_candidate)]

    def is_borrowed(self, entry: Entry) -> bool:
        return self.borrowed.items.get(entry.number) is entry

    def put(self, entry: Entry) -> None:
        (self.borrowed if self.is_borrowed(entry) else self.entries).put(entry)

    @property
    def forecasts(self) -> list[Forecast]:
        """The forecasts on the ladder. Every candle reads them, so they are prepared only after a change."""
        if self._forecasts is None:
            self._forecasts = [
                Forecast(entry, domain, rule.effect.outcome == OUTCOMES[domain][1], rule.effect.lag or 0, rule.ranges)
                for entry in self.on_trial()
                if (rule := entry.rule) and (domain := rule.effect.domain)
            ]
        return self._forecasts

    def file(self, entry: Entry) -> None:
        """Put an entry that is new, or whose status has changed."""
        self.put(entry)
        self._forecasts = None

    def drop_borrowed(self, entry: Entry) -> None:
        self.borrowed.remove(entry)
        self._forecasts = None

    def retire(self, entry: Entry, number: int) -> None:
        self.entries.remove(entry)
        if entry.status in (Status.REFUTED, Status.DELETED):  # the verdict holds for a dormant copy too
            for twin in [each for each in self.dormant if each.id == entry.id]:
                self.dormant.remove(twin)
        entry.number, self._forecasts = number, None
        self.ended.put(entry)
