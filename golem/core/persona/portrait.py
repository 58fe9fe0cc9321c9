"""A role's whole record as an owner reads it: what is fixed, what it has kept, and how things stand."""

from dataclasses import asdict
from typing import Any, Final

from golem.core.calendar import iso
from golem.core.charter import Charter
from golem.core.persona.projection import Json
from golem.core.persona.records import RoleRecord
from golem.core.persona.roles import PERSONA, Role
from golem.core.persona.seeding import imported
from golem.core.persona.traits import FAMILIES, families_of, pad_of, traits_of
from golem.core.persona.voice import greeting, manner
from golem.core.state import GolemState

SCHEMA_VERSION: Final = "golem.role_state.v1"
_CONSTRAINTS: Final = ("It holds no balance, position, rule or limit.", "Only a reviewed selfPatch changes it.")


def portrait_of(charter: Charter, state: GolemState, role: Role, record: RoleRecord, private_notes: bool) -> Json:
    document = imported(charter) if role is PERSONA else None
    families = families_of(charter, state) if role is PERSONA else {family: {} for family in FAMILIES}
    traits = {family: {name: asdict(each) for name, each in held.items()} for family, held in families.items()}
    agent = {
        "agent_id": role.agent_id,
        "identity": {"name": document["publicName"] if document else charter.name, "golem_id": state.identity.golem_id},
        "canonical_state": {"values": _rows(record.values), **traits},
        "goals": _rows(record.goals),
        "memories": {kind: _rows(getattr(record, kind)) for kind in ("semantic", "episodic", "relationship")},
        **({"private_notes": record.private_notes} if private_notes else {}),
    }
    portrait = {
        "schema_version": SCHEMA_VERSION,
        "role_id": role.role_id,
        "profile": "persona" if role is PERSONA else "work_organ",
        "world": {"lineage": charter.name, "market": charter.market.label, "time": iso(state.estate.now_s)},
        "agent": agent,
        "revision": record.revision,
        "receipts": _rows(record.receipts),
    }
    return portrait | (_of_persona(charter, state, record) if role is PERSONA else _of_organ(role))


def _of_organ(role: Role) -> Json:
    return {
        "mission": role.mission,
        "authority_boundary": f"Must not {role.must_not}",
        "inputs": role.inputs,
        "outputs": role.outputs,
        "constraints": _CONSTRAINTS,
    }


def _of_persona(charter: Charter, state: GolemState, record: RoleRecord) -> Json:
    document, daimon = imported(charter), state.mind.daimon
    seeded_from = "import" if document else "disposition"
    return {
        "says": greeting(charter, state),
        "manner": manner(traits_of(charter, state)),
        "seeded_from": "predecessor" if state.identity.generation else seeded_from,
        "disposition": charter.disposition,
        "provenance": document["provenance"] if document else None,
        "presentation": document["presentation"] if document else None,
        "relationships": [memory.summary for memory in record.relationship],
        "events": [memory.summary for memory in record.episodic if not memory.imported],
        "scenes": [{"lifecycle": state.stage, "phase": state.vitality.phase.label, "since": iso(state.stage_since_s)}],
        "perceived_state_overlays": [
            {"mood": daimon.published.words if daimon else None, "pad": pad_of(charter, state)}
        ],
    }


def _rows(items: list[Any]) -> list[Json]:
    """With times as text. What was imported has none in this lineage's time."""
    return [
        dict(
            (name.removesuffix("_s"), iso(value) if value else None) if name.endswith("_s") else (name, value)
            for name, value in asdict(item).items()
        )
        for item in items
    ]
