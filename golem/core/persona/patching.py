"""The one way in which a role's record changes: a selfPatch is reviewed, audited, and applied whole or not at all."""

import hashlib
import json
from collections.abc import Callable
from typing import Any, Final, TypeVar

from golem.core import bounds
from golem.core.errors import BadInput
from golem.core.events.persona import PatchReviewed
from golem.core.life import Life
from golem.core.payloads import Command, Patch
from golem.core.persona.records import Goal, Memory, Receipt, RoleRecord, Value
from golem.core.persona.review import PARTS, Review, review
from golem.core.persona.seeding import one_line, record_of, shelve

_T = TypeVar("_T", Memory, Goal, Value)
_OPEN: Final = ("active", "blocked")


def submit(life: Life, patch: Any, author: str, role_id: str | None = None) -> Review:
    """The audit gets a patch's hash and not its text, which may hold private notes."""
    verdict = review(patch, role_id)
    role, items = verdict.role, 0
    if role and not verdict.objections:
        record = record_of(life.charter, life.windows.grimoire, role)
        _apply(record, patch, author, life.state.estate.now_s)
        shelve(life.windows.grimoire, record)
        items = sum(len(patch.get(key, ())) for key in PARTS)
    life.emit(PatchReviewed(role.role_id if role else None, author, _digest(patch), items, verdict.reasons))
    return verdict


def obey(life: Life, command: Command) -> str:
    if not isinstance(command, Patch):
        raise BadInput("The database does not hold that patch. Run golem persona --patch again.")
    verdict = submit(life, json.loads(command.text), "owner", command.role_id)
    if verdict.role is None or verdict.objections:
        raise BadInput(verdict.refusal)
    return f"The patch is applied to the {verdict.role.role_id} role."


def _digest(patch: object) -> str:
    return hashlib.sha256(json.dumps(patch, sort_keys=True, separators=(",", ":")).encode()).hexdigest()


def _line(text: str) -> str:
    return one_line(text, len(text))


def _apply(record: RoleRecord, patch: dict[str, Any], author: str, now_s: int) -> None:
    for held, key in (
        (record.semantic, "semanticMemories"),
        (record.episodic, "episodicMemories"),
        (record.relationship, "relationshipMemories"),
    ):
        memories = [
            Memory(each["memoryId"], _line(each["summary"]), each["salience"], each["confidence"])
            for each in patch.get(key, ())
        ]
        _upsert(held, memories, now_s, bounds.ROLE_MEMORIES, lambda memory: memory.salience)
    goals = [
        Goal(
            each["goalId"],
            _line(each["description"]),
            each["scope"],
            each["priority"],
            _line(each.get("emotionalStake", "")),
            [_line(blocker) for blocker in each.get("blockers", ())],
            each["status"],
        )
        for each in patch.get("goals", ())
    ]
    _upsert(record.goals, goals, now_s, bounds.ROLE_AIMS, lambda goal: goal.priority + (goal.status in _OPEN))
    values = [
        Value(each["valueId"], _line(each["label"]), each["priority"], each.get("unforgivableIfBetrayed", False))
        for each in patch.get("values", ())
    ]
    _upsert(record.values, values, now_s, bounds.ROLE_AIMS, lambda value: value.priority)
    notes = [_line(each if isinstance(each, str) else each["text"]) for each in patch.get("privateNotes", ())]
    record.private_notes = [*record.private_notes, *notes][-bounds.PRIVATE_NOTES :]
    receipt = Receipt(now_s, author, _line(patch["reason"]), [_line(each) for each in patch.get("evidenceIds", ())])
    record.receipts = [*record.receipts, receipt][-bounds.ROLE_RECEIPTS :]
    record.revision += 1


def _upsert(held: list[_T], fresh: list[_T], now_s: int, most: int, worth: Callable[[_T], float]) -> None:
    """Room is made among the older items, the least and then the oldest first, so an accepted one is always there."""
    before, replaced = {each.id: each for each in held}, {each.id for each in fresh}
    for each in fresh:
        each.created_s, each.updated_s = (each.id in before and before[each.id].created_s) or now_s, now_s
    held[:] = [each for each in held if each.id not in replaced]
    while len(held) + len(fresh) > most:
        held.remove(min(held, key=worth))
    held += fresh
