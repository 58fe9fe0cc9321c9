"""What acts. Every change to it is a numbered revision."""

from collections.abc import Mapping

from golem.core.events.mind import PlaybookRevised
from golem.core.life import Life
from golem.core.mind.entries import standing as standing
from golem.core.mind.records import Revision


def revise(life: Life, reason: str) -> None:
    """Call it after anything that may have changed a rule's right to act."""
    state, grimoire = life.state, life.windows.grimoire
    mind, learning = state.mind, life.charter.learning
    acting = {entry.id: entry.content for entry in grimoire.entries if standing(entry, learning) == "acted"}
    if list(acting) == mind.acting:
        return
    before = dict(last[0].acting) if (last := grimoire.revisions.newest(1)) else {}
    added, removed = _only_in(acting, before), _only_in(before, acting)
    number, mind.acting = mind.number("revisions"), list(acting)
    revision = Revision(number, state.heartbeat.tick, state.estate.now_s, reason, added, removed, [*acting.items()])
    grimoire.revisions.put(revision)
    life.emit(PlaybookRevised(number, [each for each, _ in added], [each for each, _ in removed], reason))


def _only_in(these: Mapping[str, str], those: Mapping[str, str]) -> list[tuple[str, str]]:
    return [(entry_id, sentence) for entry_id, sentence in these.items() if entry_id not in those]
