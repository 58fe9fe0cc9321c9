"""Rationing trials of borrowed rules. Each is a 1-in-400 chance for a false one, so a flood must buy few of them."""

from typing import TYPE_CHECKING, Final

from golem.core import bounds
from golem.core.calendar import DAY_S, WEEK_S
from golem.core.clade.ingestion import is_contradicted
from golem.core.clade.kin import lineage_of
from golem.core.life import Life
from golem.core.mind import admission
from golem.core.mind.climbing import announce, put_on_trial, retire
from golem.core.mind.entries import Entry
from golem.core.mind.ladder import Evidence, Status

if TYPE_CHECKING:
    from golem.core.mind.replay import Past

UNCONFIRMED_S: Final = {"clade": 14 * DAY_S, "lethe": 7 * DAY_S}
MONTH_S: Final = 30 * DAY_S


def tend(life: Life, past: "Past") -> None:
    shelf, now_s, banned = life.windows.grimoire.borrowed, life.state.estate.now_s, life.state.mind.habits.banned
    for entry in list(shelf):
        deleted = entry.rule is not None and admission.resembles(entry.rule, banned, past)
        if deleted or now_s >= entry.confirmed_s + UNCONFIRMED_S[entry.provenance]:
            retire(life, entry, Status.EXPIRED)
    dealings = life.state.kin.dealings
    dealings.tried = [each for each in dealings.tried if each[0] > now_s - MONTH_S]
    waiting = [entry for entry in shelf if entry.status is Status.WAITING]
    if len(waiting) <= bounds.BORROWED_WAITING and not any(_has_place(life, entry) for entry in waiting):
        return
    # The order comes from this Golem's own past. What an author claims for a rule counts for nothing.
    waiting.sort(key=lambda entry: (entry.domain != "trading", -past.merit(entry.rule) if entry.rule else 0))
    for entry in waiting:
        if entry.rule and _has_place(life, entry) and not is_contradicted(life, entry.rule, past):
            _try(life, entry)
    _shorten(life, [entry for entry in waiting if entry.status is Status.WAITING])


def _author(entry: Entry) -> str:
    """Anybody can be many in Lethe, so all of it counts as one."""
    return "" if entry.provenance == "lethe" else lineage_of(entry.source_golem)


def _has_place(life: Life, entry: Entry) -> bool:
    tried, now_s = life.state.kin.dealings.tried, life.state.estate.now_s
    return (
        len(tried) < bounds.BORROWED_A_MONTH
        and sum(time_s > now_s - WEEK_S for time_s, _, _ in tried) < bounds.BORROWED_A_WEEK
        and sum(author == _author(entry) for _, author, _ in tried) < bounds.BORROWED_FROM_ONE
        and (entry.domain == "trading" or sum(forecast for _, _, forecast in tried) < bounds.BORROWED_FORECASTS)
    )


def _try(life: Life, entry: Entry) -> None:
    dealings, now_s = life.state.kin.dealings, life.state.estate.now_s
    dealings.tried.append((now_s, _author(entry), entry.domain != "trading"))
    dealings.borrowed = [*dealings.borrowed[1 - bounds.CLADE_IDS_KEPT :], entry.id]
    entry.confirmed_s = now_s
    put_on_trial(life, entry, Evidence())
    announce(life, entry, entry.status)


def _shorten(life: Life, waiting: list[Entry]) -> None:
    """Whoever has most in the queue loses their worst, so a flood pushes out only itself."""
    while len(waiting) > bounds.BORROWED_WAITING:
        authors = [_author(entry) for entry in waiting]
        loudest = max(authors, key=authors.count)
        place = len(authors) - 1 - authors[::-1].index(loudest)
        retire(life, waiting.pop(place), Status.EXPIRED)
