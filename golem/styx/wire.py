"""What Styx and its clients say to each other. Times are wall-clock seconds, unless a field says otherwise."""

import json
from enum import StrEnum
from typing import Annotated, Final, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, JsonValue

from golem.core.text import is_storable
from golem.styx import limits

PREFIX: Final = "/v1/styx"


def _storable(text: str) -> str:
    if not is_storable(text):
        raise ValueError("it holds a NUL or half a surrogate pair")
    return text


def _short_content(text: str) -> str:
    if len(text.encode()) > limits.CONTENT_BYTES:
        raise ValueError(f"it is over {limits.CONTENT_BYTES:,} bytes")
    return text


def _plain_json(value: dict[str, JsonValue]) -> dict[str, JsonValue]:
    json.dumps(value, allow_nan=False, ensure_ascii=False).encode()  # both raise ValueError
    return value


def _short_rule(rule: dict[str, JsonValue]) -> dict[str, JsonValue]:
    if len(json.dumps(rule)) > limits.RULE_BYTES:
        raise ValueError(f"it is over {limits.RULE_BYTES:,} bytes")
    return rule


def _split(given: object) -> object:
    """In a URL, a list may be written as a=x&a=y or as a=x,y."""
    return [part for each in given for part in str(each).split(",") if part] if isinstance(given, list) else given


Text = Annotated[str, AfterValidator(_storable)]
Id = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.:/-]{0,127}$")]
Name = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]{0,63}$")]
Label = Annotated[str, Field(max_length=200), AfterValidator(_storable)]
Line = Annotated[str, Field(max_length=limits.LINE_CHARS), AfterValidator(_storable)]
Content = Annotated[Text, Field(min_length=1), AfterValidator(_short_content)]
Share = Annotated[float, Field(ge=0, le=1)]
Signed = Annotated[float, Field(ge=-1, le=1)]
Count = Annotated[int, Field(ge=0, le=2**31 - 1)]
Seconds = Annotated[int, Field(ge=0, le=2**40)]
Json = Annotated[dict[str, JsonValue], AfterValidator(_plain_json)]
Domains = Annotated[list[Name], Field(max_length=20), BeforeValidator(_split)]
RuleJson = Annotated[Json, AfterValidator(_short_rule)]


class Request(BaseModel):
    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        hide_input_in_errors=True,
        validate_by_name=True,
        serialize_by_alias=True,
    )


class Answer(Request):
    model_config = ConfigDict(extra="ignore")  # a later Styx may say more


class Layer(StrEnum):
    VAULT = "vault"
    CLADE = "clade"
    LETHE = "lethe"


class Type(StrEnum):
    """The Grimoire's five, and what else a Golem keeps."""

    INSIGHT = "insight"
    HEURISTIC = "heuristic"
    WARNING = "warning"
    CAUSAL_LINK = "causal_link"
    STRATEGY_FRAGMENT = "strategy_fragment"
    DEATH_REFLECTION = "death_reflection"
    TESTAMENT = "testament"
    EPISODE = "episode"
    PLAYBOOK = "playbook"
    CAUSAL_GRAPH = "causal_graph"
    BACKUP = "backup"


class Scent(StrEnum):
    """A pheromone's class."""

    THREAT = "threat"
    OPPORTUNITY = "opportunity"
    WISDOM = "wisdom"


class Urgency(StrEnum):
    NORMAL = "normal"
    URGENT = "urgent"


class Enrolment(Request):
    golem_id: Name
    life: Name  # tells apart two Golems with one id: in two homes, or after a fresh start
    generation: Count = 0
    address: Annotated[str, Field(pattern=r"^0x[0-9a-fA-F]{40}$")]  # of the key that signs its bloodstain


class Enrolled(Answer):
    token: Annotated[str, Field(pattern=r"^[!-~]{1,200}$", repr=False)]


class Pad(Request):
    pleasure: Signed = 0
    arousal: Signed = 0
    dominance: Signed = 0


class LearnedOn(Request):
    market: Label
    candle_s: Count
    strategy: Label


class Claim(Request):
    """What an entry says, whoever says it."""

    type: Type
    content: Content
    confidence: Share
    domain: Name = "trading"
    regime: Label = ""
    evidence_count: Count = 0
    generation: Count = 0
    pad: Pad | None = None
    rule: RuleJson | None = None  # as Rule.as_json gives it. Styx does not vouch for it: whoever reads it checks it
    learned_on: LearnedOn | None = None


class NewEntry(Claim):
    id: Id  # its author's own. The first entry under an id stays
    layer: Layer = Layer.VAULT
    share: bool = True
    threshold: Share | None = None  # the author's clade_sharing_threshold, where it is not 0.6


class Stored(Answer):
    id: str
    layers: list[Layer]


class Item(Answer, Claim):
    model_config = ConfigDict(extra="ignore")

    id: Id
    layer: Layer
    golem_id: Name  # in Lethe, a pseudonym
    is_bloodstain: bool = False
    created_s: Seconds
    confirmations: Count | None = None  # in Lethe, how many owners said it, once there are five


class Hit(Item):
    score: float
    similarity: float


class Query(Request):
    query: Annotated[str, Field(min_length=1, max_length=limits.QUERY_CHARS), AfterValidator(_storable)]
    domains: Domains = []
    regime: Label | None = None
    layers: Annotated[list[Layer], Field(max_length=3), BeforeValidator(_split)] = []  # none is all it may read
    min_confidence: Share = 0
    limit: Annotated[int, Field(ge=1, le=limits.RESULTS)] = 10


class Results(Answer):
    items: list[Hit]
    matched_by: Literal["meaning", "words"]
    because: str | None = None  # why by words


class Paging(Request):
    after: Seconds = 0
    limit: Annotated[int, Field(ge=1, le=limits.RESULTS)] = limits.RESULTS


class EntryPage(Answer):
    entries: list[Item]
    cursor: Seconds  # the `after` of the next call
    more: bool


class Heartbeat(Request):
    status: Name  # the lifecycle: active, dreaming, paused, terminal, dead
    pleasure: Signed = 0
    arousal: Signed = 0


class Peer(Answer):
    golem_id: Name
    generation: Count
    status: Name  # "enrolled" before its first heartbeat
    pleasure: Signed
    arousal: Signed
    last_seen: Seconds
    silent_s: Seconds  # since then, by Styx's own clock


class Peers(Answer):
    peers: list[Peer]


class NewAlert(Request):
    id: Id
    kind: Name
    urgency: Urgency = Urgency.NORMAL
    text: Line = ""
    market: Label = ""


class Alert(Answer, NewAlert):
    model_config = ConfigDict(extra="ignore")

    golem_id: Name
    created_s: Seconds


class AlertPage(Answer):
    alerts: list[Alert]
    cursor: Seconds
    more: bool


class Deposit(Request):
    scent: Scent = Field(validation_alias="class", serialization_alias="class")
    kind: Name
    domain: Name = "trading"
    regime: Label = ""
    intensity: Share


class Sensing(Request):
    domains: Domains = []
    regime: Label | None = None


class Pheromone(Answer, Deposit):
    model_config = ConfigDict(extra="ignore")

    layer: Layer  # the owner's own are Clade, and everybody's are Lethe
    half_life_s: Seconds | None = None  # in Lethe it tells how many confirmed it, so it too waits for five
    confirmations: Count | None = None


class Pheromones(Answer):
    pheromones: list[Pheromone]


class Lesson(Request):
    """A bloodstain's warning."""

    content: Annotated[Line, Field(min_length=1)]
    confidence: Share = 0.5
    rule: RuleJson | None = None


class Bloodstain(Request):
    golem_id: Name
    generation: Count
    cause: Name
    warnings: Annotated[list[Lesson], Field(max_length=limits.WARNINGS)] = []
    causal_edges: Annotated[list[Line], Field(max_length=limits.CAUSAL_EDGES)] = []
    testament_excerpt: Line = ""
    died_s: Seconds  # by the Golem's own clock
    domain: Name = "trading"
    regime: Label = ""
    learned_on: LearnedOn | None = None
    share: bool = False  # whether Lethe may have an echo


class SignedBloodstain(Request):
    bloodstain: Bloodstain
    signature: Annotated[str, Field(pattern=r"^0x[0-9a-fA-F]{130}$")]


class Grave(Answer):
    bloodstain: Bloodstain
    signature: str
    signer: str
    received_s: Seconds


class Graveyard(Answer):
    graves: list[Grave]


class Snapshot(Request):
    tick: Seconds  # one from an earlier tick does not replace a later one
    grimoire: Json


class Health(Answer):
    status: str
    format: str


class Done(Answer):
    pass
