"""Checking what a model or a peer wrote. Nothing in it is executed, and only what fits the registry gets through."""

import json
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any, Final

from golem.core import bounds
from golem.core.mind.entries import EntryType, Proposal, Source
from golem.core.mind.features import DECLARED, OUTCOMES, REGISTRY, feature_of
from golem.core.mind.rules import (
    LARGEST_FACTOR,
    LONGEST_LAG,
    MOST_CLAUSES,
    OPERATORS,
    SMALLEST_FACTOR,
    VETO,
    Clause,
    Effect,
    Kind,
    Rule,
    rule_of,
)
from golem.core.text import blank_controls

VERDICTS: Final = {"keep": 1.0, "halve": 0.5, "veto": 0.0}
MOST_PROPOSALS: Final = 3


class Nonsense(ValueError):
    """An answer that cannot be used. The message says why, for the owner and for one attempt at a repair."""


@dataclass(frozen=True, slots=True)
class Known:
    """What a rule may name, beyond the registry."""

    declared: Collection[str] = ()
    episodes: Collection[int] = ()
    parameter_objection: Callable[[str, float], str | None] = lambda name, value: None


def parsed(text: str, *keys: str) -> dict[str, Any]:
    """One JSON object with just those keys. A code fence around it is forgiven."""
    if len(text) > bounds.ANSWER_CHARS:
        raise Nonsense(f"the answer is over {bounds.ANSWER_CHARS:,} characters")
    body = text.strip().removeprefix("```json").removeprefix("```").removesuffix("```")
    try:
        return fields(json.loads(body), "the answer", keys)
    except Nonsense:
        raise
    except (ValueError, RecursionError):
        raise Nonsense("the answer is not JSON") from None


def fields(given: object, what: str, required: Collection[str], optional: Collection[str] = ()) -> dict[str, Any]:
    if not isinstance(given, dict):
        raise Nonsense(f"{what} must be a JSON object")
    if unknown := [key for key in given if key not in required and key not in optional]:
        raise Nonsense(f"{what} has the unknown key {_quoted(unknown[0])}")
    if missing := [key for key in required if key not in given]:
        raise Nonsense(f"{what} lacks {missing[0]}")
    return given


def prose(given: object, what: str, most: int = bounds.CONTENT_CHARS) -> str:
    """One line of printable text."""
    if not isinstance(given, str) or len(given) > most:
        raise Nonsense(f"{what} must be text of at most {most:,} characters")
    return " ".join(blank_controls(given).split())


def listed(given: object, what: str, most: int) -> list[Any]:
    if not isinstance(given, list) or len(given) > most:
        raise Nonsense(f"{what} must be a list of at most {most}")
    return given


def number(given: object, what: str, low: float, high: float) -> int | float:
    if isinstance(given, bool) or not isinstance(given, int | float) or not low <= given <= high:
        raise Nonsense(f"{what} must be a number from {low:g} to {high:g}")
    return int(given) if given == int(given) else given


def choice(given: object, what: str, options: Collection[str]) -> str:
    """Anthropic's structured outputs may change the case of an option."""
    if isinstance(given, str):
        for option in (given, given.lower()):
            if option in options:
                return option
    raise Nonsense(f"{what} cannot be {_quoted(given)}. It is one of: {', '.join(options)}")


def review_in(text: str) -> tuple[float, str]:
    answer = parsed(text, "verdict", "reason")
    return VERDICTS[choice(answer["verdict"], "verdict", VERDICTS)], prose(answer["reason"], "reason")


def proposals_in(text: str, known: Known, provenance: str) -> list[Proposal]:
    proposals = []
    for given in listed(parsed(text, "proposals")["proposals"], "proposals", MOST_PROPOSALS):
        each = fields(given, "a proposal", ("content",), ("type", "rule", "episode_ids", "confidence"))
        cited = listed(each.get("episode_ids", []), "episode_ids", bounds.CITED_EPISODES)
        if unknown := [one for one in cited if type(one) is not int or one not in known.episodes]:
            raise Nonsense(f"there is no episode {_quoted(unknown[0])}")
        rule = None if each.get("rule") is None else rule_in(each["rule"], known)
        kind = EntryType(choice(each.get("type", "insight"), "type", list(EntryType)))
        content = prose(each["content"], "content")
        proposals.append(Proposal(rule, Source.MODEL, provenance, content, tuple(cited), type=kind))
    return proposals


def rule_in(given: object, known: Known) -> Rule:
    rule = fields(given, "a rule", ("when", "effect"))
    effect = _effect(rule["effect"], known)
    names = [*REGISTRY, *(DECLARED + name for name in known.declared if effect.kind.sizes_entries)]
    if not (clauses := [_clause(each, names) for each in listed(rule["when"], "when", MOST_CLAUSES)]):
        raise Nonsense("when needs a clause")
    return rule_of(clauses, effect)


def _clause(given: object, names: Collection[str]) -> Clause:
    clause = fields(given, "a clause", ("feature", "op", "value"))
    feature = feature_of(name := choice(clause["feature"], "feature", names))
    if feature.labels:
        return Clause(
            name, choice(clause["op"], f"op on {name}", ("==",)), choice(clause["value"], name, feature.labels)
        )
    return Clause(name, choice(clause["op"], "op", OPERATORS), number(clause["value"], name, feature.low, feature.high))


def _effect(given: object, known: Known) -> Effect:
    kinds = [kind for kind in Kind if kind is not Kind.VERDICT]
    match choice(given.get("kind") if isinstance(given, dict) else None, "an effect's kind", kinds):
        case Kind.VETO:
            fields(given, "veto_entry", ("kind",))
            return VETO
        case Kind.SCALE:
            factor = fields(given, "scale_size", ("kind", "factor"))["factor"]
            if number(factor, "factor", SMALLEST_FACTOR, LARGEST_FACTOR) == 1:
                raise Nonsense("a factor of 1 changes nothing")
            return Effect(Kind.SCALE, factor=factor)
        case Kind.PARAMETER:
            effect = fields(given, "adjust_param", ("kind", "name", "value"))
            name, value = prose(effect["name"], "name", 100), number(effect["value"], "value", -1e18, 1e18)
            if objection := known.parameter_objection(name, value):
                raise Nonsense(objection)
            return Effect(Kind.PARAMETER, name=name, value=value)
    effect = fields(given, "forecast", ("kind", "domain", "outcome"), ("lag",))
    domain, lag = choice(effect["domain"], "domain", OUTCOMES), number(effect.get("lag", 0), "lag", 0, LONGEST_LAG)
    if not isinstance(lag, int):
        raise Nonsense("lag must be a whole number")
    return Effect(Kind.FORECAST, domain=domain, outcome=choice(effect["outcome"], "outcome", OUTCOMES[domain]), lag=lag)


def _quoted(given: object) -> str:
    if isinstance(given, list | dict):
        return "a value of that kind"
    return ascii(given[:40]) if isinstance(given, str) else ascii(given)[:40]
