"""The records nested inside the components that describe a mind."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar, Final

_TEXT_BYTES: Final = 300


def clipped(text: str) -> str:
    """Counted in bytes, so that a model's words in any script leave the snapshot under its size."""
    raw = text.encode(errors="replace")
    return text if len(raw) <= _TEXT_BYTES else raw[: _TEXT_BYTES - 3].decode(errors="ignore") + "..."


@dataclass(frozen=True, slots=True)
class Pad:
    pleasure: float
    arousal: float
    dominance: float


@dataclass(frozen=True, slots=True)
class PastMood:
    tick: int
    timestamp: str
    pad: Pad
    label: str
    trigger: str | None


@dataclass(frozen=True, slots=True)
class Appraisal:
    emotion: str
    pad: Pad
    intensity: float
    trigger_event_type: str
    trigger_tick: int
    goal_relevance: float  # how much of it is still felt


@dataclass(frozen=True, slots=True)
class DreamBudget:
    per_cycle_max: float
    per_session_max: float
    monthly_max: float
    nrem_allocation: float
    rem_allocation: float
    integration_allocation: float


@dataclass(frozen=True, slots=True)
class Hypothesis:
    id: str
    source: str
    description: str
    confidence: float
    status: str
    created_cycle: int | None  # None if an ancestor dreamed it, or the dream is long past
    last_tested_tick: int | None


@dataclass(frozen=True, slots=True)
class Threat:
    id: str
    tier: int
    category: str
    description: str
    rehearsed: int  # in how many of the dreams at hand
    impact_severity: float
    response_confidence: float


@dataclass(frozen=True, slots=True)
class Residue:
    thread_id: str
    description: str
    emotional_charge: float
    source_tick: int
    resolved_in_dream: bool


@dataclass(frozen=True, slots=True)
class Fragment:
    id: str
    content: str
    phase: str
    confidence: float
    promoted_to_staging: bool
    captured_at: str


@dataclass(frozen=True, slots=True)
class DecisionCache:
    total_entries: int
    hits_24h: int
    misses_24h: int
    hit_rate: float | None
    estimated_savings_usdc: float


@dataclass(frozen=True, slots=True)
class Advice:
    id: str
    description: str
    proven: bool  # a guard is not
    changes_trades: bool  # a forecast does not


@dataclass(frozen=True, slots=True)
class Rules:
    acting: int
    guards: int  # of those
    on_trial: int
    disabled: int
    awaiting_approval: int
    advice: list[Advice]


@dataclass(frozen=True, slots=True)
class Model:
    calls: int
    failures: int
    trouble: str | None


@dataclass(frozen=True, slots=True)
class CaughtMood:
    peer_id: str
    pad: Pad
    attenuation: float
    received_at: str | None


@dataclass(frozen=True, slots=True)
class Contagion:
    sources: list[CaughtMood]
    net_effect: Pad
    last_sync_at: str | None


@dataclass(frozen=True, slots=True)
class Peer:
    aliases: ClassVar[Mapping[str, str]] = {"peer_id": "golem_id"}
    golem_id: str
    status: str  # its lifecycle state when it last spoke
    last_seen: str
    presence: str = "offline"  # or "online", or "dying"


@dataclass(frozen=True, slots=True)
class Borrowed:
    id: str
    description: str
    source_golem_id: str
    status: str
    evidence: float
