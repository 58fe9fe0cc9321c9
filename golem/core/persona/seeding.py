"""What the roles start with. A role has a row only once something has changed it; until then it is as it was born."""

import json
from collections.abc import Mapping
from copy import deepcopy
from functools import lru_cache
from typing import Any, Final

from golem.core import bounds
from golem.core.charter import Charter
from golem.core.mind.grimoire import Grimoire
from golem.core.persona.records import Memory, RoleRecord, Value
from golem.core.persona.roles import PERSONA, Role
from golem.core.text import blank_controls

UNSTATED: Final = 0.5
SUMMARY_CHARS: Final = 600
LABEL_CHARS: Final = 240


def imported(charter: Charter) -> Mapping[str, Any] | None:
    """The document that the lineage was founded with. It is shared, so copy it before changing it."""
    return _parsed(charter.persona) if charter.persona else None


def record_of(charter: Charter, grimoire: Grimoire, role: Role) -> RoleRecord:
    """Whoever changes it shelves it."""
    if record := grimoire.roles.items.get(role.number):
        return record
    document = imported(charter) if role is PERSONA else None
    return _seeded(document) if document else RoleRecord(role.number)


def shelve(grimoire: Grimoire, record: RoleRecord) -> None:
    """Roles get their rows in any order, and a shelf has to be in the order in which a cold load would find it."""
    grimoire.roles.put(record)
    grimoire.roles.items = dict(sorted(grimoire.roles.items.items()))


def bequeath(grimoire: Grimoire, heirs: Grimoire) -> None:
    for record in grimoire.roles:
        heirs.roles.put(deepcopy(record))


def one_line(text: str, most: int) -> str:
    return " ".join(blank_controls(text[:most]).split())


@lru_cache(maxsize=8)
def _parsed(text: str) -> Mapping[str, Any]:
    document: Mapping[str, Any] = json.loads(text)
    return document


def _seeded(document: Mapping[str, Any]) -> RoleRecord:
    """Only values and memories are taken up. Actions, extensions and notes stay in the document, and do nothing."""
    thoughts = document["thoughtMemory"]
    values = {
        each["id"]: Value(each["id"], one_line(each["label"], LABEL_CHARS), each["priority"], imported=True)
        for each in document.get("values", ())
    }
    return RoleRecord(
        PERSONA.number,
        semantic=_recalled(thoughts["memories"]),
        episodic=_recalled(thoughts["shortTerm"]),
        values=sorted(values.values(), key=lambda value: -value.priority)[: bounds.ROLE_AIMS],
    )


def _recalled(thoughts: list[dict[str, Any]]) -> list[Memory]:
    held = {each["id"]: each for each in thoughts if each["status"] != "retired"}.values()
    strongest = sorted(held, key=lambda each: -each.get("intensity", UNSTATED))[: bounds.ROLE_MEMORIES]
    return [
        Memory(
            each["id"],
            one_line(each["summary"], SUMMARY_CHARS),
            each.get("intensity", UNSTATED),
            UNSTATED,
            imported=True,
        )
        for each in strongest
    ]
