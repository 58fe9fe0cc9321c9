"""The components that describe a mind. A Golem of this version has no memory, mood, dreams or kin, and
they show exactly that: zero, empty or null."""

from dataclasses import dataclass

from golem.core.snapshot.details import Regime
from golem.core.visibility import Internal, Owner, Public


@dataclass(frozen=True, slots=True)
class Mood:
    label: Public[str | None] = None
    intensity: Public[str | None] = None
    octant: Public[str | None] = None
    pad: Owner[None] = None
    persistence_ticks: Owner[int] = 0
    trigger: Owner[str | None] = None
    personality_baseline: Owner[None] = None
    tone: Owner[str | None] = None
    history: Owner[tuple[()]] = ()
    last_appraisal: Internal[None] = None
    contagion: Internal[None] = None


@dataclass(frozen=True, slots=True)
class Dream:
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
    episode_count: Owner[int] = 0
    budget_config: Owner[None] = None
    active_hypotheses: Owner[tuple[()]] = ()
    active_threats: Owner[tuple[()]] = ()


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
    waking_residue: Owner[tuple[()]] = ()
    liminal_fragments: Owner[tuple[()]] = ()


@dataclass(frozen=True, slots=True)
class Cognition:
    regime: Public[Regime | None]
    insights_active: Public[int] = 0
    insights_candidate: Public[int] = 0
    heuristics: Public[int] = 0
    warnings: Public[int] = 0
    causal_graph_nodes: Public[int] = 0
    causal_graph_edges: Public[int] = 0
    playbook_revisions: Public[int] = 0
    decision_cache: Owner[None] = None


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
    peers: Owner[tuple[()]] = ()
