"""Reviewing a selfPatch. It needs only the patch, so an owner can be told the verdict before the Golem gives it."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Final, NamedTuple, TypeAlias

from golem.core import bounds
from golem.core.errors import suggestion
from golem.core.persona.boundary import Objection, forbidden, path_to, trespasses
from golem.core.persona.roles import PERSONA, ROLES, Role
from golem.core.persona.seeding import LABEL_CHARS, SUMMARY_CHARS, one_line

Check: TypeAlias = Callable[[Any, str], Iterator[Objection]]
SCOPES: Final = ("immediate", "scene", "case", "arc", "life")
GOAL_STATUSES: Final = ("active", "blocked", "dormant", "resolved", "abandoned")
REASON_CHARS: Final = (16, 800)


@dataclass(frozen=True, slots=True)
class Review:
    role: Role | None
    objections: list[Objection]

    @property
    def codes(self) -> list[str]:
        return list(dict.fromkeys(each.code for each in self.objections))

    @property
    def reasons(self) -> list[str]:
        """The first few of each code, so that no code is hidden by a flood of another."""
        lines = []
        for code in self.codes:
            alike = [str(each) for each in self.objections if each.code == code]
            more = len(alike) - bounds.PATCH_REASONS
            lines += alike[: bounds.PATCH_REASONS] + [f"{code}: and {more:,} more like these"] * (more > 0)
        return lines

    @property
    def refusal(self) -> str:
        return "\n  ".join(["The patch is refused, and nothing has changed:", *self.reasons])


def _text(most: int, least: int = 1, code: str = "out_of_range") -> Check:
    def check(given: Any, path: str) -> Iterator[Objection]:
        if not isinstance(given, str) or len(given) > most or len(one_line(given, most)) < least:
            yield Objection(code, path, f"must be text of {least} to {most} characters")

    return check


def _share(given: Any, path: str) -> Iterator[Objection]:
    if isinstance(given, bool) or not isinstance(given, int | float) or not 0 <= given <= 1:
        yield Objection("out_of_range", path, "must be a number from 0 to 1")


def _switch(given: Any, path: str) -> Iterator[Objection]:
    if not isinstance(given, bool):
        yield Objection("out_of_range", path, "must be true or false")


def _one_of(options: tuple[str, ...]) -> Check:
    def check(given: Any, path: str) -> Iterator[Objection]:
        if given not in options:
            yield Objection("out_of_range", path, f"must be one of {', '.join(options)}")

    return check


def _id(prefix: str) -> Check:
    def check(given: Any, path: str) -> Iterator[Objection]:
        if not isinstance(given, str) or not re.fullmatch(rf"{prefix}[\w.-]{{1,80}}", given, re.ASCII):
            yield Objection("bad_id", path, f"must be {prefix} and then up to 80 letters, digits, dots, - or _")

    return check


def _list(item: Check, most: int, id_key: str = "") -> Check:
    def check(given: Any, path: str) -> Iterator[Objection]:
        if not isinstance(given, list):
            yield Objection("out_of_range", path, "must be a list")
            return
        if len(given) > most:
            yield Objection("too_many", path, f"has {len(given):,} items, and may have {most}")
        seen = set()
        for place, each in enumerate(given):
            yield from item(each, path_to(path, place))
            if id_key and isinstance(each, dict) and isinstance(name := each.get(id_key), str):
                if name in seen:
                    yield Objection("bad_id", path_to(path_to(path, place), id_key), "is used twice")
                seen.add(name)

    return check


def _record(required: Mapping[str, Check], optional: Mapping[str, Check]) -> Check:
    def check(given: Any, path: str) -> Iterator[Objection]:
        if not isinstance(given, dict):
            yield Objection("out_of_range", path, "must be an object")
            return
        for key, rule in required.items():
            yield from rule(given.get(key), path_to(path, key))
        for key, value in given.items():
            if key in optional:
                yield from optional[key](value, path_to(path, key))
            elif key not in required and not forbidden(key):
                hint = suggestion(key[:60], [*required, *optional])
                yield Objection("unknown_field", path_to(path, key), f"is not a field of a patch{hint and '.'}{hint}")

    return check


def _note(given: Any, path: str) -> Iterator[Objection]:
    text = _text(SUMMARY_CHARS)
    return (_record({"text": text}, {}) if isinstance(given, dict) else text)(given, path)


class _Part(NamedTuple):
    item: Check
    most: int
    id_key: str = ""


_MEMORY: Final = _record(
    {"memoryId": _id("mem-"), "summary": _text(SUMMARY_CHARS), "salience": _share, "confidence": _share}, {}
)
_GOAL: Final = _record(
    {
        "goalId": _id("goal-"),
        "description": _text(700),
        "scope": _one_of(SCOPES),
        "priority": _share,
        "status": _one_of(GOAL_STATUSES),
    },
    {"emotionalStake": _text(400, 0), "blockers": _list(_text(LABEL_CHARS), 8)},
)
_VALUE: Final = _record(
    {"valueId": _id("value-"), "label": _text(LABEL_CHARS), "priority": _share}, {"unforgivableIfBetrayed": _switch}
)
PARTS: Final = {
    "semanticMemories": _Part(_MEMORY, 8, "memoryId"),
    "episodicMemories": _Part(_MEMORY, 8, "memoryId"),
    "relationshipMemories": _Part(_MEMORY, 8, "memoryId"),
    "goals": _Part(_GOAL, 6, "goalId"),
    "values": _Part(_VALUE, 6, "valueId"),
    "privateNotes": _Part(_note, 6),
}
_PATCH: Final = _record(
    {"agentId": lambda given, path: iter(()), "reason": _text(REASON_CHARS[1], REASON_CHARS[0], "bad_reason")},
    {"evidenceIds": _list(_text(120, code="bad_id"), 16), **{key: _list(*part) for key, part in PARTS.items()}},
)


def review(patch: object, role_id: str | None = None) -> Review:
    """Every objection, or none. With no `role_id`, the patch is for the role that its agentId names."""
    if not isinstance(patch, dict):
        return Review(None, [Objection("empty", "the patch", "must be a JSON object")])
    agent_id = patch.get("agentId")
    named = next((role for role in ROLES.values() if role.agent_id == agent_id), None)
    role, objections = named if role_id is None else ROLES.get(role_id), []
    if role is None and role_id is not None:
        objections.append(Objection("unknown_role", path_to("", role_id), f"is not one of {', '.join(ROLES)}"))
    elif role is None:
        agents = ", ".join(each.agent_id for each in ROLES.values())
        objections.append(Objection("unknown_role", "agentId", f"must be one of {agents}"))
    elif role is not named:
        objections.append(Objection("wrong_agent", "agentId", f"must be {role.agent_id} for the {role.role_id} role"))
    objections += [*trespasses(patch), *_PATCH(patch, "")]
    if role not in (None, PERSONA) and patch.get("relationshipMemories"):
        objections.append(Objection("organ_affect", "relationshipMemories", "are for the persona alone"))
    if not any(patch.get(key) for key in PARTS):
        objections.append(Objection("empty", "the patch", f"needs one of {', '.join(PARTS)}"))
    return Review(role, objections)
