"""Moving entries up and down the ladder, and telling of it."""

from typing import Final

from golem.core import bounds
from golem.core.events.mind import ENTRY_EVENTS, DreamOutcome, Hypothesis
from golem.core.life import Life
from golem.core.mind import playbook
from golem.core.mind.entries import CONFIDENCE_CEILING, CONFIDENCE_FLOOR, Entry, EntryType, Source, Word
from golem.core.mind.feelings import feel
from golem.core.mind.ladder import PROMOTED, Evidence, Status, rung_of
from golem.core.mind.rules import Kind
from golem.core.persona import news
from golem.core.reputation.earning import testify
from golem.core.reputation.record import Witnessed

_CONFIDENCE_AT_LEAST: Final = {Status.VALIDATED: 0.5, Status.PROMOTED: 0.7}
_STEPS_TO_CONFIDENCE: Final = 15
_EVENTS: Final = dict(zip(EntryType, ENTRY_EVENTS, strict=True))


def settle_trial(life: Life, entry: Entry, gain: float, scale: float, acted: bool, cut_at: float | None = None) -> None:
    evidence, now_s = entry.evidence, life.state.estate.now_s
    peak = evidence.peak
    step = evidence.add(gain, scale, cut_at)
    entry.confidence = max(CONFIDENCE_FLOOR, min(CONFIDENCE_CEILING, entry.confidence + step / _STEPS_TO_CONFIDENCE))
    entry.confirmed += gain > 0
    entry.contradicted += gain < 0
    entry.updated_s, entry.tested_tick = now_s, life.state.heartbeat.tick
    if evidence.peak > peak:
        entry.confirmed_s = now_s
    if acted:
        entry.attribution_usd += gain
    life.windows.grimoire.put(entry)
    if (reached := rung_of(entry.status, evidence)) is entry.status:
        return
    if reached.has_ended:
        retire(life, entry, reached)
    elif life.windows.grimoire.is_borrowed(entry):
        _raise_borrowed(life, entry, reached)
    elif reached is Status.STAGED:
        demote(life, entry, 0.0, "its evidence fell to a twentieth of its peak")
    else:
        _raise(life, entry, reached)


def put_on_trial(life: Life, entry: Entry, evidence: Evidence) -> None:
    """Only trials that open from now on count."""
    entry.status, entry.evidence = Status.STAGED, evidence
    entry.staged_s = entry.updated_s = life.state.estate.now_s
    entry.free_from = max(entry.free_from, life.windows.tape.rows)
    if entry.id in life.state.mind.habits.disabled:
        entry.word = Word.DISABLED
    life.windows.grimoire.file(entry)


def demote(life: Life, entry: Entry, log_e: float, why: str) -> None:
    announce(life, entry, "demoted")
    entry.is_guard = False
    put_on_trial(life, entry, Evidence.starting_at(log_e))
    life.state.mind.broken_edges += entry.type is EntryType.CAUSAL_LINK
    feel(life, "rule failed", 0.4)
    playbook.revise(life, f"{entry.id} was demoted: {why}")


def retire(life: Life, entry: Entry, status: Status) -> None:
    was_tried = entry.status.is_on_ladder
    entry.status, entry.updated_s = status, life.state.estate.now_s
    if borrowed := life.windows.grimoire.is_borrowed(entry):  # it leaves no trace: no mourning, and no ill feeling
        life.windows.grimoire.drop_borrowed(entry)
        if status is Status.REFUTED:
            testify(life, entry, Witnessed(contradicted=1))
    else:
        life.windows.grimoire.retire(entry, life.state.mind.number("ended"))
    if was_tried or status is Status.DELETED:
        announce(life, entry, status)
    if status is Status.REFUTED and not borrowed:
        life.state.mind.invalidated += entry.hand_overs > 0
        _stir(life, entry, "rule failed")
        if entry.is_guard and entry.rule:
            life.state.mind.habits.refuted_guards.append(entry.rule)
    playbook.revise(life, f"{entry.id} was {status}")


def announce(life: Life, entry: Entry, move: str) -> None:
    evidence, trades = entry.evidence, entry.rule is not None and entry.rule.effect.kind is not Kind.FORECAST
    told = entry.id, move, entry.content, entry.confidence, entry.provenance, evidence.e, evidence.trials, trades
    life.emit(_EVENTS[entry.type](*told))
    news.entry_moved(life, entry, move)


def _raise_borrowed(life: Life, entry: Entry, reached: Status) -> None:
    """Only a full proof moves a peer's rule in among the Golem's own. It then replaces an unproven twin."""
    mind, grimoire = life.state.mind, life.windows.grimoire
    twin = grimoire.find(entry.id)
    if reached is Status.VALIDATED:
        entry.status = reached
        announce(life, entry, reached)
    elif entry.rule in mind.habits.banned or (twin and twin.status is Status.PROMOTED):
        retire(life, entry, Status.EXPIRED)
    elif sum(each.status is reached for each in grimoire.entries) < bounds.ACTIVE_RULES:
        if twin:
            retire(life, twin, Status.EXPIRED)
        grimoire.drop_borrowed(entry)
        testify(life, entry, Witnessed(confirmed=1))
        entry.number = mind.number("entries")
        entry.word = Word.DISABLED if entry.id in mind.habits.disabled else entry.word or (twin.word if twin else None)
        grimoire.file(entry)
        _raise(life, entry, reached)


def _raise(life: Life, entry: Entry, reached: Status) -> None:
    mind, grimoire = life.state.mind, life.windows.grimoire
    if reached is Status.PROMOTED and sum(each.status is reached for each in grimoire.entries) >= bounds.ACTIVE_RULES:
        return
    entry.status, entry.confirmed_s = reached, life.state.estate.now_s
    entry.confidence = max(entry.confidence, _CONFIDENCE_AT_LEAST[reached])
    if reached is Status.PROMOTED and entry.vouched:  # from here confidence buys time to act, and a phage's may not
        entry.confidence, entry.vouched = _CONFIDENCE_AT_LEAST[reached], False
    announce(life, entry, reached)
    _stir(life, entry, "rule borne out")
    if entry.source is Source.DREAM:
        _credit_dream(life, entry)
    if reached is Status.VALIDATED:
        if not entry.evidence.start:  # one that starts at 20 has earned its source nothing
            mind.staging.validated[entry.source] = mind.staging.validated.get(entry.source, 0) + 1
        return
    entry.is_guard = False
    if entry.id not in mind.promoted:
        mind.promoted = [*mind.promoted[1 - bounds.ENDED_ENTRIES_AT_HAND :], entry.id]
        mind.promotions += 1
        mind.promoted_forecasts += entry.domain != "trading"
    if playbook.standing(entry, life.charter.learning) == "advice":
        message = (
            f"A rule has proved itself: {entry.content} To let it act: golem approve {life.charter.name} {entry.id}"
        )
        life.alert("advice", message, "info")
    playbook.revise(life, f"{entry.id} proved itself in {entry.evidence.trials} trials")


def _stir(life: Life, entry: Entry, trigger: str) -> None:
    """Mood sizes entries, so what a model or a genome file says may not reach it before it has proved itself."""
    from_a_file = entry.hand_overs > life.state.identity.generation
    if not (entry.source is Source.MODEL or from_a_file) or entry.status is Status.PROMOTED:
        feel(life, trigger, 0.4)


def _credit_dream(life: Life, entry: Entry) -> None:
    for dream in life.windows.grimoire.dreams:
        if entry.id in dream.hypotheses:
            dream.hypotheses[entry.id] = entry.evidence.log_e
            life.windows.grimoire.dreams.put(dream)
            if entry.status is Status.VALIDATED:
                life.emit(Hypothesis(dream.number, entry.content, validated=True))
            else:
                proved = sum(log_e >= PROMOTED for log_e in dream.hypotheses.values())
                life.emit(DreamOutcome(dream.number, dream.quality, proved))
