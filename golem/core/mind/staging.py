"""Rationing places on the ladder. Each is a chance for noise to be promoted, so their number bounds the errors."""

from collections import Counter
from collections.abc import Mapping
from typing import Final

from golem.core import bounds
from golem.core.calendar import DAY_S, WEEK_S
from golem.core.life import Life
from golem.core.mind.climbing import announce, put_on_trial, retire
from golem.core.mind.entries import Entry, Source
from golem.core.mind.ladder import VALIDATED, Evidence, Status

DISPLACEABLE_AFTER_S: Final = 14 * DAY_S
LOSING_AFTER_S: Final = 3 * DAY_S
LONGEST_WAIT_S: Final = 3 * DAY_S
LEAST_SHARE: Final = 0.10


def fill_places(life: Life) -> None:
    """A source's share only matters when places are scarce: the one furthest under its share goes first."""
    grimoire, book, now_s = life.windows.grimoire, life.state.mind.staging, life.state.estate.now_s
    book.recent = [(time_s, source) for time_s, source in book.recent if time_s > now_s - WEEK_S]
    waiting = [entry for entry in grimoire.entries if entry.status is Status.WAITING]
    while waiting and len(book.recent) < bounds.STAGINGS_A_WEEK:
        used = Counter(source for _, source in book.recent)
        entry = min(waiting, key=lambda entry: (used[entry.source] / book.shares[entry.source], -entry.number))
        waiting.remove(entry)
        if _make_room(life, entry):
            put_on_trial(life, entry, Evidence())
            book.recent.append((now_s, entry.source))
            book.staged[entry.source] = book.staged.get(entry.source, 0) + 1
            announce(life, entry, entry.status)
    queue = [entry for entry in grimoire.entries if entry.status in (Status.WAITING, Status.QUARANTINED)]
    for place, entry in enumerate(reversed(queue)):
        if place >= bounds.WAITING_RULES or (
            entry.status is Status.WAITING and now_s > entry.updated_s + LONGEST_WAIT_S
        ):
            retire(life, entry, Status.EXPIRED)


def shares_of(staged: Mapping[Source, int], validated: Mapping[Source, int]) -> dict[Source, float]:
    """Loop 3: more places for the sources whose ideas have held up."""
    merit = {source: (validated.get(source, 0) + 1) / (staged.get(source, 0) + 10) for source in Source}
    floored: set[Source] = set()
    while True:
        rest = sum(worth for source, worth in merit.items() if source not in floored)
        scale = (1 - LEAST_SHARE * len(floored)) / rest
        if not (low := {source for source in merit.keys() - floored if merit[source] * scale < LEAST_SHARE}):
            return {source: LEAST_SHARE if source in floored else merit[source] * scale for source in Source}
        floored |= low


def _make_room(life: Life, newcomer: Entry) -> bool:
    """Forecasts are plentiful, and may not crowd out the rules that matter to the money."""
    rivals = [entry for entry in life.windows.grimoire.entries if entry.status.is_candidate and not entry.is_guard]
    rivals = [entry for entry in rivals if not entry.hand_overs]
    forecasts = [entry for entry in rivals if entry.domain != "trading"]
    if newcomer.domain != "trading" and len(forecasts) >= bounds.FORECAST_CANDIDATES:
        rivals = forecasts
    elif len(rivals) < bounds.CANDIDATES:
        return True
    if weak := [entry for entry in rivals if _has_had_its_chance(entry, life.state.estate.now_s)]:
        retire(life, min(weak, key=lambda entry: entry.evidence.log_e), Status.EXPIRED)
    return bool(weak)


def _has_had_its_chance(entry: Entry, now_s: int) -> bool:
    age_s, log_e = now_s - entry.staged_s, entry.evidence.log_e
    return (age_s >= DISPLACEABLE_AFTER_S and log_e < VALIDATED) or (age_s >= LOSING_AFTER_S and log_e < 0)
