"""The portable persona, gamecult.persona_state.v0. Files are checked against these types, and the schema is theirs."""

import json
import re
from collections.abc import Mapping
from datetime import datetime
from typing import Annotated, Any, Final, Literal, NotRequired

from pydantic import AfterValidator, ConfigDict, Discriminator, Field, Tag, TypeAdapter, with_config
from typing_extensions import TypedDict  # pydantic needs this one before Python 3.12

from golem.core.persona.projection import SCHEMA_VERSION

_TIME: Final = (
    r"^[0-9]{4}-[0-9]{2}-[0-9]{2}[Tt]([01][0-9]|2[0-3]):[0-5][0-9]:([0-5][0-9]|60)(\.[0-9]+)?"
    r"([Zz]|[+-]([01][0-9]|2[0-3]):[0-5][0-9])$"
)
COMPANIONS: Final = {
    "kind": "customKind",
    "defaultRenderer": "customRenderer",
    "actionType": "customActionType",
    "relationshipKind": "customRelationshipKind",
    "statusKind": "customStatusKind",
    "stanceKind": "customStanceKind",
}
BRANCHES: Final = ("<text>", "<target>", "<action>", "<thought>")  # pydantic puts these in the path to a fault


def _real_time(text: str) -> str:
    try:
        if re.fullmatch(_TIME, text) and datetime.fromisoformat(text[:10]):
            return text
    except ValueError:
        pass
    raise ValueError("it must be an RFC 3339 time, like 2023-01-31T12:00:00Z")


def _tidy(schema: dict[str, Any]) -> None:
    properties = schema["properties"]
    for each in properties.values():
        each.pop("title", None)
    for label in properties.keys() & COMPANIONS:
        schema["if"] = {"properties": {label: {"const": "custom"}}, "required": [label]}
        schema["then"] = {"required": [COMPANIONS[label]]}


def _accompanied(given: Mapping[str, Any]) -> Mapping[str, Any]:
    for label, companion in COMPANIONS.items():
        if given.get(label) == "custom" and companion not in given:
            raise ValueError(f"its {label} is custom, so it needs {companion}")
    return given


_closed = with_config(ConfigDict(extra="forbid", strict=True, json_schema_extra=_tidy))
_ACCOMPANIED: Final = AfterValidator(_accompanied)
Share = Annotated[float, Field(ge=0, le=1)]
Time = Annotated[str, AfterValidator(_real_time), Field(json_schema_extra={"format": "date-time", "pattern": _TIME})]


@_closed
class Target(TypedDict):
    kind: str
    customKind: NotRequired[str]
    id: str
    label: NotRequired[str]


AnyTarget = Annotated[Target, _ACCOMPANIED]
Place = Annotated[
    Annotated[str, Tag("<text>")] | Annotated[AnyTarget, Tag("<target>")],
    Discriminator(lambda given: "<text>" if isinstance(given, str) else "<target>"),
]


class _Item(TypedDict):
    id: str
    status: Literal["draft", "active", "cooling", "crystallized", "resolved", "retired"]
    summary: str
    updatedAt: Time
    extensions: NotRequired[dict[str, Any]]


@_closed
class Thought(_Item):
    target: AnyTarget
    tension: str
    actionImplication: str
    createdAt: Time
    claim: NotRequired[str]
    question: NotRequired[str]
    intensity: NotRequired[Share]
    valence: NotRequired[Annotated[float, Field(ge=-1, le=1)]]
    tags: NotRequired[list[str]]
    retiredAt: NotRequired[Time]


@_closed
class Action(_Item):
    actionType: str
    customActionType: NotRequired[str]
    readiness: Literal["draft", "ready", "blocked", "waiting", "expired"]
    riskLevel: Literal["none", "low", "medium", "high", "severe", "unknown"]
    target: AnyTarget
    createdAt: Time
    deliveryTarget: NotRequired[Place]
    rationale: NotRequired[str]
    urgency: NotRequired[Share]
    confidence: NotRequired[Share]
    constraints: NotRequired[list[str]]
    evidence: NotRequired[list[Thought]]
    expiresAt: NotRequired[Time]


AnyAction = Annotated[Action, _ACCOMPANIED]
Intervention = Annotated[
    Annotated[AnyAction, Tag("<action>")] | Annotated[Thought, Tag("<thought>")],
    Discriminator(lambda given: "<thought>" if isinstance(given, dict) and "tension" in given else "<action>"),
]


@_closed
class Bond(_Item):
    subject: AnyTarget
    object: AnyTarget
    relationshipKind: str
    customRelationshipKind: NotRequired[str]
    trust: Share
    tension: Share


@_closed
class StatusRead(_Item):
    target: AnyTarget
    statusKind: str
    customStatusKind: NotRequired[str]
    confidence: Share


@_closed
class Stance(_Item):
    target: AnyTarget
    stanceKind: str
    customStanceKind: NotRequired[str]
    principle: str
    actionImplication: str


@_closed
class MoodDimension(TypedDict):
    name: str
    value: Share
    updatedAt: Time


@_closed
class SocialBias(MoodDimension):
    summary: str
    behavioralPull: str


@_closed
class Affect(TypedDict):
    needs: list[Thought]
    socialBonds: list[Annotated[Bond, _ACCOMPANIED]]
    statusReads: list[Annotated[StatusRead, _ACCOMPANIED]]
    doctrineStances: list[Annotated[Stance, _ACCOMPANIED]]
    moodDimensions: list[MoodDimension]
    socialBiases: list[SocialBias]


@_closed
class Provenance(TypedDict):
    sourceSystem: str
    sourceDocumentId: str
    sourceUpdatedAt: Time
    exportedAt: Time
    authority: Literal["canonical", "projection", "import"]


@_closed
class Handle(TypedDict):
    system: str
    handle: str
    uri: NotRequired[str]


@_closed
class Presentation(TypedDict):
    voiceSummary: str
    avatarUri: NotRequired[str]
    pronouns: NotRequired[str]
    defaultRenderer: NotRequired[str]
    customRenderer: NotRequired[str]
    homeContext: NotRequired[Place]
    jurisdiction: NotRequired[str]
    publicHandles: NotRequired[list[Handle]]


@_closed
class Trait(TypedDict):
    mean: Share
    plasticity: Share
    currentActivation: Share


@_closed
class ActivationProfile(TypedDict):
    underlyingOrganization: dict[str, Trait]
    stableDispositions: dict[str, Trait]
    behavioralDimensions: dict[str, Trait]
    presentationStrategy: dict[str, Trait]
    voiceStyle: dict[str, Trait]
    situationalState: dict[str, Trait]


@_closed
class Value(TypedDict):
    id: str
    label: str
    priority: Share


@_closed
class ThoughtMemory(TypedDict):
    shortTerm: list[Thought]
    memories: list[Thought]
    incubation: list[Thought]


@_closed
class AgencyPressure(TypedDict):
    pressures: list[Thought]


@_closed
class CandidateActions(TypedDict):
    actions: list[AnyAction]


@_closed
class VoidbotProjection(TypedDict):
    candidateInterventions: list[Intervention]


@_closed
class PersonaState(TypedDict):
    schemaVersion: Literal["gamecult.persona_state.v0"]
    provenance: Provenance
    personaId: str
    publicName: str
    publicDescription: NotRequired[str]
    presentation: Annotated[Presentation, _ACCOMPANIED]
    privateNotes: NotRequired[list[str]]
    values: NotRequired[list[Value]]
    activationProfile: ActivationProfile
    thoughtMemory: ThoughtMemory
    agencyPressure: AgencyPressure
    candidateActions: CandidateActions
    voidbotProjection: NotRequired[VoidbotProjection]
    affect: Affect
    updatedAt: Time


DOCUMENT: Final = TypeAdapter(PersonaState)


def schema_text() -> str:
    """What the published file must hold."""
    head = {"$schema": "https://json-schema.org/draft/2020-12/schema", "title": SCHEMA_VERSION}
    return json.dumps(head | DOCUMENT.json_schema() | head, indent=2) + "\n"
