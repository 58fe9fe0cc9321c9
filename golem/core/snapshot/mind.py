"""The components that describe a mind. With learning off they show zero, empty or null."""

from dataclasses import dataclass, field

from golem.core.snapshot import mind_details as parts
from golem.core.snapshot.details import Regime
from golem.core.visibility import Internal, Owner, Public


@dataclass(frozen=True, slots=True)
class Mood:
    label: Public[str | None] = None
    intensity: Public[str | None] = None
    octant: Public[str | None] = None
    pad: Owner[parts.Pad | None] = None
    persistence_ticks: Owner[int] = 0
    trigger: Owner[str | None] = None
    personality_baseline: Owner[parts.Pad | None] = None
    tone: Owner[str | None] = None
    history: Owner[list[parts.PastMood]] = field(default_factory=list)
    size_factor: Owner[float] = 1.0  # what it makes of a new entry, or under `advise` would
    last_appraisal: Internal[parts.Appraisal | None] = None
    contagion: Internal[parts.Contagion | None] = None


@dataclass(frozen=True, slots=True)
class Dream:
    """The figures of one cycle are those of the dream under way, or else of the last."""

    mode: Public[str]
    lifetime_cycles: Public[int] = 0
    avg_dream_quality: Public[float | None] = None
    tier: Owner[str | None] = None
    current_phase: Owner[str | None] = None
    cycle_number: Owner[int] = 0
    total_cycles_this_window: Owner[int] = 0
    budget_remaining: Owner[float | None] = None
    budget_spent: Owner[float] = 0.0
    episodes_replayed: Owner[int] = 0
    hypotheses_generated: Owner[int] = 0
    threats_simulated: Owner[int] = 0
    dream_start_tick: Owner[int | None] = None
    last_dream_tick: Owner[int | None] = None
    urgency: Owner[float | None] = None
    episode_count: Owner[int] = 0  # since the last whole dream
    budget_config: Owner[parts.DreamBudget | None] = None
    active_hypotheses: Owner[list[parts.Hypothesis]] = field(default_factory=list)
    active_threats: Owner[list[parts.Threat]] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Hypnagogia:
    phase: Public[str | None] = None
    depth: Public[float] = 0.0
    waking_residue_count: Public[int] = 0
    dali_interrupt_pending: Public[bool] = False
    onset_duration_ms: Public[float | None] = None
    return_duration_ms: Public[float | None] = None
    liminal_insights_captured: Public[int] = 0
    last_onset_tick: Public[int | None] = None
    last_return_tick: Public[int | None] = None
    waking_residue: Owner[list[parts.Residue]] = field(default_factory=list)
    liminal_fragments: Owner[list[parts.Fragment]] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Cognition:
    regime: Public[Regime | None]
    insights_active: Public[int] = 0
    insights_candidate: Public[int] = 0
    heuristics: Public[int] = 0  # on the ladder, as are the warnings
    warnings: Public[int] = 0
    causal_graph_nodes: Public[int] = 0
    causal_graph_edges: Public[int] = 0
    playbook_revisions: Public[int] = 0
    decision_cache: Owner[parts.DecisionCache | None] = None
    rules: Owner[parts.Rules | None] = None
    model: Owner[parts.Model | None] = None


@dataclass(frozen=True, slots=True)
class Memory:
    episode_count: Public[int] = 0
    insight_count: Public[int] = 0
    heuristic_count: Public[int] = 0
    warning_count: Public[int] = 0
    causal_link_count: Public[int] = 0
    grimoire_disk_bytes: Owner[int] = 0
    last_curator_tick: Owner[int | None] = None
    styx_vault_last_upload: Owner[str | None] = None
    styx_vault_connected: Owner[bool] = False


@dataclass(frozen=True, slots=True)
class Clade:
    peers_connected: Public[int] = 0
    entries_pushed: Owner[int] = 0
    entries_received: Owner[int] = 0
    alerts_received: Owner[int] = 0
    last_sync_at: Owner[str | None] = None
    peers: Owner[list[parts.Peer]] = field(default_factory=list)
    joined: Owner[bool] = False
    styx: Owner[str | None] = None  # "online", "degraded" or "offline"
    styx_trouble: Owner[str | None] = None
    styx_refusal: Owner[str | None] = None
    outbox: Owner[int] = 0
    entries_refused: Owner[dict[str, int]] = field(default_factory=dict)
    borrowed: Owner[list[parts.Borrowed]] = field(default_factory=list)
