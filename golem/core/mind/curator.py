"""The Curator: every 50 ticks it lets what is unconfirmed fade, and folds recent episodes into notes."""

from typing import Final

from golem.core.life import Life
from golem.core.mind import admission, dormancy, keepsakes, playbook, staging
from golem.core.mind.climbing import demote, retire
from golem.core.mind.entries import CONFIDENCE_FLOOR, FADED, Entry, Proposal, Source
from golem.core.mind.ladder import VALIDATED, Status
from golem.core.mind.records import Episode
from golem.core.mind.rules import short_id

EVERY_TICKS: Final = 50
LEAST_TO_ACT: Final = 0.4
FADED_PASSES: Final = 3
FOLD: Final = 3  # episodes
CONTRADICTED: Final = 0.15


def curate(life: Life) -> None:
    state, grimoire = life.state, life.windows.grimoire
    keepsakes.gather(life)
    state.mind.curated_tick = state.heartbeat.tick
    for entry in list(grimoire.entries):
        _age(life, entry)
    _review_conditions(life)
    staging.fill_places(life)
    dormancy.wake(life)
    _fold(life)
    standing = {entry.id: entry.evidence.log_e for entry in (*grimoire.ended.newest(20), *grimoire.entries)}
    for dream in grimoire.dreams:
        if not dream.hypotheses:
            continue
        if moved := {each: standing[each] for each, was in dream.hypotheses.items() if standing.get(each, was) != was}:
            dream.hypotheses |= moved
            grimoire.dreams.put(dream)


def _age(life: Life, entry: Entry) -> None:
    if entry.rule and not (entry.is_guard or entry.status is Status.PROMOTED):
        return
    confidence = entry.confidence_at(life.state.estate.now_s if life.charter.faculties.demurrage else 0)
    if entry.status is Status.PROMOTED and confidence < LEAST_TO_ACT:
        demote(life, entry, VALIDATED, "nothing had confirmed it for too long")
    elif entry.is_guard and confidence < FADED:
        retire(life, entry, Status.EXPIRED)
    elif entry.rule is None and confidence < FADED:
        entry.faded_passes += 1
        life.windows.grimoire.entries.put(entry)
        if entry.faded_passes >= FADED_PASSES:
            retire(life, entry, Status.ARCHIVED)


def _review_conditions(life: Life) -> None:
    """Whether each guard is still rare, and each quarantined rule still contradicted."""
    grimoire = life.windows.grimoire
    if not (watched := [entry for entry in grimoire.entries if entry.is_guard or entry.status is Status.QUARANTINED]):
        return
    past = admission.past_of(life)
    for entry in watched:
        assert entry.rule is not None
        if entry.is_guard:
            frequent = past.firings(entry.rule, admission.GUARD_WINDOW) > admission.GUARD_FIRINGS
            if frequent != entry.too_frequent:
                entry.too_frequent = frequent
                grimoire.file(entry)
                playbook.revise(life, f"the guard {entry.id} {'fires too often' if frequent else 'is rare again'}")
        elif not any(admission.contradicts(entry.rule, other, past) for other in grimoire.entries):
            entry.status, entry.updated_s = Status.WAITING, life.state.estate.now_s
            grimoire.file(entry)


def _fold(life: Life) -> None:
    """A regime's entries are read three or more at a time. Those that all went one way make, or confirm, a note."""
    folded, groups = life.state.mind.folded, dict[str, list[Episode]]()
    grimoire = life.windows.grimoire
    for sample in reversed(grimoire.samples.newest(40)):
        episode = grimoire.episodes.items.get(sample.episode)
        if episode and episode.net_pnl and episode.number > folded.get(episode.regime, 0):
            groups.setdefault(episode.regime, []).append(episode)
    for regime, episodes in groups.items():
        if len(episodes) >= FOLD:
            folded[regime] = episodes[-1].number
            if len(signs := {(episode.net_pnl or 0) > 0 for episode in episodes}) == 1:
                _write_note(life, regime, signs.pop(), episodes)


def _write_note(life: Life, regime: str, gained: bool, episodes: list[Episode]) -> None:
    grimoire = life.windows.grimoire
    said, opposite = (
        f"Entries in a {regime} market have {verb} several times running."
        for verb in (("gained", "lost") if gained else ("lost", "gained"))
    )
    proposal = Proposal(None, Source.MINER, content=said, episode_ids=tuple(episode.number for episode in episodes))
    if entry := grimoire.find(entry_id := short_id("n", said)):
        admission.restate(life, entry, proposal)
    elif entry_id not in life.state.mind.habits.banned_prose:
        admission.note(life, proposal, entry_id)
    if entry := grimoire.find(short_id("n", opposite)):
        entry.confidence, entry.contradicted = (
            max(CONFIDENCE_FLOOR, entry.confidence - CONTRADICTED),
            entry.contradicted + 1,
        )
        grimoire.entries.put(entry)
