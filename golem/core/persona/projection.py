"""The Persona as a portable document: what was imported, as it came, with what the lineage has added laid over it."""

from collections.abc import Iterable
from copy import deepcopy
from typing import Any, Final, TypeAlias

from golem.core.calendar import iso
from golem.core.charter import Charter
from golem.core.clade.ingestion import TRUST
from golem.core.clade.kin import lineage_of
from golem.core.mind.dreams.threats import THREATS
from golem.core.persona.records import Goal, Memory, RoleRecord
from golem.core.persona.seeding import imported
from golem.core.persona.traits import DRIVEN, FAMILIES, folded, pad_of, traits_of
from golem.core.persona.voice import manner
from golem.core.state import GolemState

Json: TypeAlias = dict[str, Any]
SCHEMA_VERSION: Final = "gamecult.persona_state.v0"
_GOAL_STATUS: Final = {"dormant": "cooling", "resolved": "resolved", "abandoned": "retired"}
_NO_AUTHORITY: Final = "It shapes wording, and no trade."
_AFFECT: Final = ("needs", "socialBonds", "statusReads", "doctrineStances", "moodDimensions", "socialBiases")


def as_imported(charter: Charter, private_notes: bool) -> Json | None:
    document = deepcopy(dict(imported(charter) or {}))
    if not private_notes:
        document.pop("privateNotes", None)
    return document or None


def exported(charter: Charter, state: GolemState, record: RoleRecord, exported_s: int, private_notes: bool) -> Json:
    """Mood moves from the first tick. So an import goes out as it came in until a patch has changed the Persona."""
    document = as_imported(charter, private_notes) or _unlived(charter, state)
    if record.revision or not charter.persona:
        me = {"kind": "self", "id": document["personaId"]}
        _add_thoughts(document, record, me)
        _add_values(document, record, me)
        _add_bonds(document, state, me)
        _add_feelings(document, charter, state)
        document["updatedAt"] = iso(state.estate.now_s)
        if private_notes and record.private_notes:
            document["privateNotes"] = [*document.get("privateNotes", ()), *record.private_notes]
    document["provenance"] = {
        "sourceSystem": "golem",
        "sourceDocumentId": state.identity.golem_id,
        "sourceUpdatedAt": iso(state.estate.now_s),
        "exportedAt": iso(exported_s),
        "authority": "projection",
    }
    return document


def _unlived(charter: Charter, state: GolemState) -> Json:
    traits = traits_of(charter, state)
    profile: Json = {family: {} for family in FAMILIES.values()}
    for name, trait in traits.items():
        profile[FAMILIES[DRIVEN[name][0]]][name] = {"mean": trait.mean, "plasticity": trait.plasticity}
    return {
        "schemaVersion": SCHEMA_VERSION,
        "provenance": {},
        "personaId": f"golem.persona/{charter.name}",
        "publicName": charter.name,
        "publicDescription": f"A mortal trading agent, of {charter.disposition} disposition.",
        "presentation": {"voiceSummary": f"First person; {manner(traits)}.", "defaultRenderer": "text"},
        "activationProfile": profile,
        "thoughtMemory": {"shortTerm": [], "memories": [], "incubation": []},
        "agencyPressure": {"pressures": []},
        "candidateActions": {"actions": []},
        "affect": {part: [] for part in _AFFECT},
    }


def _overlay(held: list[Json], fresh: Iterable[Json], key: str = "id") -> None:
    places = {each[key]: place for place, each in enumerate(held)}
    for each in fresh:
        if each[key] in places:
            held[places[each[key]]] |= each
        else:
            held.append(each)


def _item(item_id: str, summary: str, updated_s: int, **fields: object) -> Json:
    return {"id": item_id, "status": "active", "summary": summary, "updatedAt": iso(updated_s), **fields}


def _thought(own: Memory | Goal, summary: str, me: Json, **fields: object) -> Json:
    plain = {"target": me, "tension": "", "actionImplication": _NO_AUTHORITY, "createdAt": iso(own.created_s)}
    return _item(own.id, summary, own.updated_s, **plain | fields)


def _add_thoughts(document: Json, record: RoleRecord, me: Json) -> None:
    for part, kind, memories in (
        ("memories", "semantic", record.semantic),
        ("memories", "relationship", record.relationship),
        ("shortTerm", "episodic", record.episodic),
    ):
        thoughts = (
            _thought(
                each, each.summary, me, intensity=each.salience, tags=[kind], extensions={"confidence": each.confidence}
            )
            for each in memories
            if not each.imported
        )
        _overlay(document["thoughtMemory"][part], thoughts)
    pressures = (
        _thought(
            goal,
            goal.description,
            me,
            status=_GOAL_STATUS.get(goal.status, "active"),
            tension=goal.emotional_stake,
            intensity=goal.priority,
            tags=["goal", goal.scope, goal.status],
            extensions={"blockers": goal.blockers},
        )
        for goal in record.goals
    )
    _overlay(document["agencyPressure"]["pressures"], pressures)


def _add_values(document: Json, record: RoleRecord, me: Json) -> None:
    for value in (each for each in record.values if not each.imported):
        _overlay(
            document.setdefault("values", []), [{"id": value.id, "label": value.label, "priority": value.priority}]
        )
        summary = "Betraying it would be unforgivable." if value.unforgivable_if_betrayed else "It holds to this."
        stance = {"target": me, "stanceKind": "aligned", "principle": value.label, "actionImplication": _NO_AUTHORITY}
        _overlay(document["affect"]["doctrineStances"], [_item(value.id, summary, value.updated_s, **stance)])


def _add_bonds(document: Json, state: GolemState, me: Json) -> None:
    """Trust is what a peer's confidence is multiplied by; tension, how unpleasant a mood it last passed on."""
    for peer in state.kin.moods:
        name, tension = lineage_of(peer.golem_id), max(0.0, min(1.0, -peer.pleasure))
        bond = _item(f"peer-{name}", f"{name} is of its clade.", state.kin.caught_s or state.estate.now_s, subject=me)
        ally = {"object": {"kind": "system", "id": name}, "relationshipKind": "ally", "trust": TRUST["clade"]}
        _overlay(document["affect"]["socialBonds"], [bond | ally | {"tension": tension}])


def _add_feelings(document: Json, charter: Charter, state: GolemState) -> None:
    now_s, affect = state.estate.now_s, document["affect"]
    for name, trait in traits_of(charter, state).items():
        for key, vector in document["activationProfile"][FAMILIES[DRIVEN[name][0]]].items():
            if folded(key) == folded(name):
                vector["currentActivation"] = trait.current_activation
    moods = (
        {"name": name, "value": round(max(0.0, min(1.0, (level + 1) / 2)), 4), "updatedAt": iso(now_s)}
        for name, level in zip(("pleasure", "arousal", "dominance"), pad_of(charter, state), strict=True)
    )
    _overlay(affect["moodDimensions"], moods, "name")
    reads = (
        _item(
            f"threat-{threat.id}",
            f"If {threat.description}, {loss:.0%} of the capital would be lost.",
            state.mind.sleep.last_s or now_s,
            target={"kind": "system", "id": "market"},
            statusKind="risk",
            confidence=min(1.0, loss),
        )
        for threat in THREATS
        if (loss := state.mind.habits.gaps.get(threat.id))
    )
    _overlay(affect["statusReads"], reads)
