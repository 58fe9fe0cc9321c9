"""What gets into the Grimoire. Admission is only a screen: the ladder decides what may act."""

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING, Final

from golem.core import bounds
from golem.core.calendar import DAY_S, WEEK_S
from golem.core.life import Life
from golem.core.mind import playbook, staging
from golem.core.mind.climbing import announce, put_on_trial, retire
from golem.core.mind.entries import DECAY_CLASSES, PRIORS, STARTING_CONFIDENCE, Entry, Proposal, type_of
from golem.core.mind.feelings import daimon_of
from golem.core.mind.ladder import Evidence, Status
from golem.core.mind.rules import Kind, Rule, short_id

if TYPE_CHECKING:
    from golem.core.mind.replay import Past

LEAST_SCORE: Final = 0.45
DUPLICATE: Final = 0.8
AKIN: Final = 0.5
AKIN_MARGIN: Final = 0.5  # of merit, by which a rule may trail its kin on trial
MOURNING_S: Final = 3 * DAY_S  # before a refuted idea may be tried again
GUARD_CONFIDENCE: Final = 0.3
GUARD_WINDOW: Final = 700
GUARD_FIRINGS: Final = 14
RESTATED: Final = 0.10
MOST_FOR_PROSE: Final = 0.5


def past_of(life: Life) -> "Past":
    from golem.core.mind.replay import Past

    return Past(life)


def score(utility: float, consistent: bool, novelty: float, age_s: float, prior: float) -> float:
    recency: float = 0.5 ** (age_s / WEEK_S)
    return 0.25 * utility + 0.25 * consistent + 0.20 * novelty + 0.15 * recency + 0.15 * prior


def admit(life: Life, proposal: Proposal, past: "Past") -> Entry | None:
    """Returns the new entry, which may have to wait for a place on the ladder."""
    grimoire, rule = life.windows.grimoire, proposal.rule
    if rule is None:
        return _admit_prose(life, proposal)
    if _is_barred(life, proposal, rule, past):
        return None
    t, n = past.score(rule)
    merit, overlap, consistent = past.merit(rule), 0.0, True
    for entry in grimoire.entries:
        if entry.rule and entry.rule.effect == rule.effect:
            shared = 1.0 if entry.rule == rule else past.overlap(rule, entry.rule)
            # A pair is often a plain rule with a chance clause added. It must not keep the plain one out.
            if shared >= DUPLICATE and len(rule.when) >= len(entry.rule.when):
                _cite(life, entry, proposal)
                return None
            # A second form of one idea takes a place from another idea, so it has to be about as good.
            if shared >= AKIN and not proposal.is_guard and merit < past.merit(entry.rule) - AKIN_MARGIN:
                return None
            overlap = max(overlap, shared)
        consistent = consistent and not contradicts(rule, entry, past)
    utility = max(0.0, min(1.0, t / 4)) if n and not proposal.is_guard else 0.3
    if score(utility, consistent, 1 - overlap, _age_s(life, proposal), PRIORS[type_of(rule)]) < LEAST_SCORE:
        return None
    entry = new_entry(life, proposal, rule.id, Status.WAITING if consistent else Status.QUARANTINED)
    if proposal.is_guard:
        return _post_guard(life, entry, past)
    grimoire.file(entry)
    staging.fill_places(life)
    return entry


def contradicts(rule: Rule, entry: Entry, past: "Past") -> bool:
    active = entry.rule if entry.status is Status.PROMOTED else None
    return active is not None and active.effect.opposes(rule.effect) and past.overlap(rule, active) >= AKIN


def resembles(rule: Rule, others: Iterable[Rule], past: "Past") -> bool:
    return any(
        each == rule or (each.effect == rule.effect and past.overlap(rule, each) >= DUPLICATE) for each in others
    )


def new_entry(life: Life, proposal: Proposal, entry_id: str, status: Status) -> Entry:
    state, rule = life.state, proposal.rule
    now_s, kind = state.estate.now_s, type_of(rule) if rule else proposal.type
    return Entry(
        number=state.mind.number("entries"),
        id=entry_id,
        type=kind,
        content=proposal.words,
        rule=rule,
        status=status,
        confidence=GUARD_CONFIDENCE if proposal.is_guard else STARTING_CONFIDENCE[proposal.provenance],
        decay_class=DECAY_CLASSES[kind],
        provenance=proposal.provenance,
        source=proposal.source,
        source_golem=state.identity.golem_id,
        generation=state.identity.generation,
        created_s=now_s,
        updated_s=now_s,
        confirmed_s=now_s,
        note=proposal.content if rule else "",
        regime=state.estate.senses.regime.label,
        features=life.windows.tape.latest(),
        pad=daimon_of(life).published.pad,
        episode_ids=list(proposal.episode_ids[-bounds.CITED_EPISODES :]),
        is_guard=proposal.is_guard,
    )


def restate(life: Life, entry: Entry, proposal: Proposal) -> None:
    """Prose gains only from episodes that it had not seen."""
    if set(proposal.episode_ids) - set(entry.episode_ids):
        entry.confidence = max(entry.confidence, min(MOST_FOR_PROSE, entry.confidence + RESTATED))
        entry.confirmed, entry.faded_passes = entry.confirmed + 1, 0
        entry.confirmed_s = entry.updated_s = life.state.estate.now_s
        _cite(life, entry, proposal)


def note(life: Life, proposal: Proposal, entry_id: str) -> Entry:
    grimoire, now_s = life.windows.grimoire, life.state.estate.now_s
    if len(prose := [entry for entry in grimoire.entries if entry.rule is None]) >= bounds.PROSE_ENTRIES:
        retire(life, min(prose, key=lambda entry: entry.confidence_at(now_s)), Status.ARCHIVED)
    grimoire.file(entry := new_entry(life, proposal, entry_id, Status.NOTED))
    announce(life, entry, entry.status)
    return entry


def _is_barred(life: Life, proposal: Proposal, rule: Rule, past: "Past") -> bool:
    """What the owner deleted never returns, in any likeness. Nor does a refuted guard, since it would act at once."""
    now_s, habits = life.state.estate.now_s, life.state.mind.habits
    barred = [*habits.banned, *(habits.refuted_guards if proposal.is_guard else ())]
    for entry in life.windows.grimoire.ended:
        if (
            entry.rule
            and entry.status is Status.REFUTED
            and (proposal.is_guard or now_s < entry.updated_s + MOURNING_S)
        ):
            barred.append(entry.rule)
    return resembles(rule, barred, past)


def _post_guard(life: Life, entry: Entry, past: "Past") -> Entry | None:
    assert entry.rule is not None
    guards = sum(each.is_guard for each in life.windows.grimoire.entries)
    cuts_risk = entry.rule.effect.kind in (Kind.VETO, Kind.SCALE) and entry.rule.effect.cuts_risk
    if guards >= bounds.GUARDS or not cuts_risk or past.firings(entry.rule, GUARD_WINDOW) > GUARD_FIRINGS:
        return None
    put_on_trial(life, entry, Evidence())
    announce(life, entry, "guard")
    playbook.revise(life, f"a rehearsed threat called for the guard {entry.id}")
    return entry


def _admit_prose(life: Life, proposal: Proposal) -> Entry | None:
    words, overlap, entry_id = words_of(proposal.content), 0.0, short_id("n", proposal.content)
    if not words or entry_id in life.state.mind.habits.banned_prose:
        return None
    for entry in life.windows.grimoire.entries:
        if entry.rule is None:
            theirs = words_of(entry.content)
            if (shared := len(words & theirs) / len(words | theirs)) >= DUPLICATE:
                restate(life, entry, proposal)
                return None
            overlap = max(overlap, shared)
    if score(0.3, True, 1 - overlap, _age_s(life, proposal), PRIORS[proposal.type]) < LEAST_SCORE:
        return None
    return note(life, proposal, entry_id)


def words_of(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.lower()))


def _age_s(life: Life, proposal: Proposal) -> int:
    newest = life.windows.grimoire.episodes.items.get(max(proposal.episode_ids, default=0))
    return life.state.estate.now_s - newest.time_s if newest else 0


def _cite(life: Life, entry: Entry, proposal: Proposal) -> None:
    cited = sorted({*entry.episode_ids, *proposal.episode_ids})[-bounds.CITED_EPISODES :]
    if cited != entry.episode_ids:
        entry.episode_ids = cited
        life.windows.grimoire.entries.put(entry)
