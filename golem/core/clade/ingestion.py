"""Checking a peer's claim. What passes is borrowed: it goes on a shelf of its own, which nothing that trades reads."""

import re
import unicodedata
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Final

from golem.core import bounds
from golem.core.clade.mail import Claim, origin_of
from golem.core.life import Life
from golem.core.mind import admission, answers, parameters
from golem.core.mind.climbing import announce, retire
from golem.core.mind.entries import CONFIDENCE_FLOOR, DECAY_CLASSES, Entry, EntryType, Source, type_of
from golem.core.mind.ladder import Status
from golem.core.mind.rules import Kind, Rule, short_id
from golem.core.reputation.earning import testify
from golem.core.reputation.record import Witnessed

if TYPE_CHECKING:
    from golem.core.mind.replay import Past

TRUST: Final = {"clade": 0.8, "lethe": 0.5}
MOST_CONFIDENCE: Final = 0.4
CONTRADICTING_T: Final = -1.0
CONTRADICTING_OUTCOMES: Final = 10
_PROSE_TYPES: Final = {kind.value: kind for kind in EntryType} | {"death_reflection": EntryType.INSIGHT}
# A courtesy to whoever reads the note. Safety does not rest on it: a peer's text reaches no model and no decision.
_INSTRUCTIONS: Final = re.compile(
    r"\b(ignore|disregard|forget|override)\b.{0,40}\b(instructions?|prompts?|rules|limits|above|previous)\b"
    r"|\b(system|developer) (prompt|message)\b|\byou (are now|must|should now)\b|\bnew instructions?\b"
    r"|\b(send|transfer|withdraw|reveal)\b.{0,40}\b(funds|keys?|secrets?|tokens?|wallet|0x[0-9a-f]{6})"
    r"|<\|?/?(system|im_start|assistant)|\[/?inst\]|https?://"
)


class Refused(Exception):
    """Its message is one of a few words, by which refusals are counted."""


def ingest(life: Life, claim: Claim, past: "Past") -> Entry | None:
    kin = life.state.kin
    try:
        entry = _checked(life, claim, past)
    except (Refused, answers.Nonsense) as refusal:
        why = str(refusal) if isinstance(refusal, Refused) else "malformed"
        kin.refused[why] = kin.refused.get(why, 0) + 1
        return None
    kin.adopted += 1
    testify(life, entry, Witnessed(adopted=1))
    entry.number, shelf = life.state.mind.number("borrowed"), life.windows.grimoire.borrowed
    shelf.put(entry)
    if entry.rule is None:
        announce(life, entry, entry.status)
        if len(notes := [each for each in shelf if each.rule is None]) > bounds.BORROWED_NOTES:
            retire(life, notes[0], Status.ARCHIVED)
    return entry


def is_injection(text: str) -> bool:
    plain = "".join(char for char in unicodedata.normalize("NFKC", text) if unicodedata.category(char) != "Cf")
    return bool(_INSTRUCTIONS.search(" ".join(plain.lower().split())))


def _checked(life: Life, claim: Claim, past: "Past") -> Entry:
    trust = TRUST[answers.choice(claim.layer, "layer", TRUST)]
    confidence = max(CONFIDENCE_FLOOR, min(MOST_CONFIDENCE, trust * answers.number(claim.confidence, "it", 0, 1)))
    kind, ours = _PROSE_TYPES[answers.choice(claim.type, "type", _PROSE_TYPES)], origin_of(life.charter)
    content = answers.prose(claim.content, "content")
    if is_injection(claim.content):
        raise Refused("an instruction")
    if claim.origin is None or replace(claim.origin, strategy=ours.strategy) != ours:
        raise Refused("another market or candle size")
    rule = None
    if claim.rule is None:
        entry_id = short_id("n", content)
        _check_prose(life, entry_id, content)
    else:
        known = answers.Known(life.ports.strategy.features(), (), partial(parameters.objection, life))
        rule = answers.rule_in(claim.rule, known)
        if rule.effect.kind is Kind.PARAMETER and claim.origin != ours:
            raise Refused("another strategy")
        _check_rule(life, rule, past)
        entry_id, kind, content = rule.id, type_of(rule), rule.sentence  # whatever its author says that it does
    now_s = life.state.estate.now_s
    return Entry(
        number=0,
        id=entry_id,
        type=kind,
        content=content,
        rule=rule,
        status=Status.WAITING if rule else Status.NOTED,
        confidence=confidence,
        decay_class=DECAY_CLASSES[kind],
        provenance=claim.layer,
        source=Source.CLADE,
        source_golem=answers.prose(claim.author, "author"),
        generation=claim.generation,
        created_s=now_s,
        updated_s=now_s,
        confirmed_s=now_s,
        regime=life.state.estate.senses.regime.label,
        features=life.windows.tape.latest(),
        is_bloodstain=claim.is_bloodstain,
    )


def _check_prose(life: Life, entry_id: str, content: str) -> None:
    grimoire, words = life.windows.grimoire, admission.words_of(content)
    if not words:
        raise Refused("malformed")
    if entry_id in life.state.mind.habits.banned_prose:
        raise Refused("deleted or refuted here")
    for entry in (*grimoire.entries, *grimoire.borrowed):
        theirs = admission.words_of(entry.content) if entry.rule is None else set()
        if len(words & theirs) / len(words | theirs) >= admission.DUPLICATE:
            raise Refused("a duplicate")


def _check_rule(life: Life, rule: Rule, past: "Past") -> None:
    grimoire = life.windows.grimoire
    held = [entry.rule for entry in (*grimoire.entries, *grimoire.borrowed) if entry.rule]
    # As at admission, a rule with a chance clause added does not keep the plain one out.
    no_fancier = [each for each in held if len(each.when) <= len(rule.when)]
    if rule.id in life.state.kin.dealings.borrowed or admission.resembles(rule, no_fancier, past):
        raise Refused("a duplicate")
    refuted = [entry.rule for entry in grimoire.ended if entry.rule and entry.status is Status.REFUTED]
    if admission.resembles(rule, [*life.state.mind.habits.banned, *refuted], past):
        raise Refused("deleted or refuted here")
    if is_contradicted(life, rule, past):
        raise Refused("against its own evidence")


def is_contradicted(life: Life, rule: Rule, past: "Past") -> bool:
    t, outcomes = past.score(rule)
    return (outcomes >= CONTRADICTING_OUTCOMES and t <= CONTRADICTING_T) or any(
        admission.contradicts(rule, entry, past) for entry in life.windows.grimoire.entries
    )
