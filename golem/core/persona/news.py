"""Loop 2's offline patches: each promotion, demotion and change of phase becomes a memory."""

from typing import Final

from golem.core import bounds
from golem.core.calendar import iso
from golem.core.life import Life
from golem.core.mind.entries import Entry
from golem.core.mind.ladder import Status
from golem.core.mind.rules import short_id
from golem.core.persona.patching import submit
from golem.core.persona.records import News
from golem.core.persona.review import PARTS
from golem.core.persona.roles import COORDINATOR, PERSONA, VERIFICATION
from golem.core.persona.seeding import SUMMARY_CHARS, record_of, shelve

_MOVES: Final[dict[str, tuple[str, float]]] = {Status.PROMOTED: ("proved", 0.7), "demoted": ("demoted", 0.7)}
_PHASE_SALIENCE: Final = 0.5
_REASON: Final = "Loop 2 records what has happened since its last pass."


def entry_moved(life: Life, entry: Entry, move: str) -> None:
    if move in _MOVES:
        verb, salience = _MOVES[move]
        _note(life, VERIFICATION.role_id, f"{verb} [{entry.id}]: {entry.content}", salience, entry.id)
    elif move == Status.DELETED:
        _forget(life, f"[{entry.id}]")


def phase_changed(life: Life, before: str, after: str) -> None:
    _note(life, COORDINATOR.role_id, f"went from {before} to {after}.", _PHASE_SALIENCE)


def digest(life: Life) -> bool:
    """Each item goes to the organ whose work it is, and to the Persona. Returns whether there was any."""
    coordinator = life.windows.grimoire.roles.items.get(COORDINATOR.number)
    if coordinator is None or not coordinator.news:
        return False
    news, coordinator.news = coordinator.news, []
    life.windows.grimoire.roles.put(coordinator)
    most = PARTS["episodicMemories"].most
    for role in (COORDINATOR, VERIFICATION, PERSONA):
        own = [each for each in news if role is PERSONA or each.role_id == role.role_id]
        for start in range(0, len(own), most):
            submit(life, {"agentId": role.agent_id, **_patch_of(own[start : start + most])}, "loop 2")
    return True


def _patch_of(news: list[News]) -> dict[str, object]:
    by_id = {f"mem-{each.time_s}-{short_id('m', each.summary)}": each for each in news}
    return {
        "reason": _REASON,
        "evidenceIds": [each.entry_id for each in news if each.entry_id],
        "episodicMemories": [
            {"memoryId": memory_id, "summary": each.summary, "salience": each.salience, "confidence": 1.0}
            for memory_id, each in by_id.items()
        ],
    }


def _note(life: Life, role_id: str, what: str, salience: float, entry_id: str | None = None) -> None:
    if not life.learns:
        return
    grimoire, now_s = life.windows.grimoire, life.state.estate.now_s
    summary = f"On {iso(now_s)[:10]} generation {life.state.identity.generation} {what}"[:SUMMARY_CHARS]
    coordinator = record_of(life.charter, grimoire, COORDINATOR)
    coordinator.news.append(News(role_id, now_s, summary, salience, entry_id))
    shelve(grimoire, coordinator)
    if len(coordinator.news) >= bounds.ROLE_MEMORIES:  # early, so that the row stays small and nothing is lost
        digest(life)


def _forget(life: Life, mark: str) -> None:
    """A rule that the owner has deleted must not come back to a model by way of a memory."""
    shelf = life.windows.grimoire.roles
    for record in list(shelf):
        episodic = [each for each in record.episodic if mark not in each.summary]
        news = [each for each in record.news if mark not in each.summary]
        if (episodic, news) != (record.episodic, record.news):
            record.episodic, record.news = episodic, news
            shelf.put(record)
