"""The shape of a snapshot. Each field says who may see it; a record with no tags is its owner's."""

from dataclasses import dataclass, field

from golem.core.death.record import Leftover
from golem.core.heartbeat.probes.probe import Firing
from golem.core.offspring.tally import Tally
from golem.core.snapshot import details, mind
from golem.core.trading.cage.limits import Limits
from golem.core.visibility import (
    Owner,
    Public,
    PublicPerformance,
    PublicStrategy,
    PublicStrategyDetail,
    PublicTradeCount,
    PublicWinRate,
)


@dataclass(frozen=True, slots=True)
class Identity:
    golem_id: Public[str]
    name: Public[str]
    wallet_address: Public[str | None]
    erc8004_id: Public[int | None]
    lineage_id: Public[str]
    generation_number: Public[int]
    strategy_family: PublicStrategyDetail[str]  # the template's id, or the name of the owner's own strategy
    disposition: PublicStrategy[str]
    created_at: Public[str]
    chains: Public[list[str]]
    market: Owner[str]
    owner_address: Owner[str | None] = None
    privy_user_id: Owner[str | None] = None
    telegram_binding: Owner[details.TelegramBinding | None] = None
    discord_binding: Owner[details.DiscordBinding | None] = None
    strategy_type: PublicStrategy[str] = "custom"
    mode: Public[str] = "paper"
    custody: Owner[str | None] = None
    chain_id: Owner[int | None] = None


@dataclass(frozen=True, slots=True)
class ChainIdentity(Identity):
    """On a chain, either of these leads to every trade and balance, and to the owner's own account."""

    wallet_address: Owner[str | None]
    erc8004_id: Owner[int | None]


@dataclass(frozen=True, slots=True)
class Heartbeat:
    phase: Public[str]
    tick_number: Public[int]
    tick_interval_seconds: Public[int]
    last_tick_at: Public[str | None]
    tier: Owner[str]
    suppressed: Owner[bool]
    tick_cost_usdc: Owner[float]
    daily_cost_usdc: Owner[float]
    daily_cost_remaining_usdc: Owner[float]
    cost_cap_state: Owner[str]
    last_tick_duration_ms: Owner[float | None]
    probes: Owner[list[Firing]]
    escalation: Owner[details.Escalation]
    ticks_by_tier: Owner[dict[str, int]]
    data_age_seconds: Owner[int | None]
    data_stale: Owner[bool]
    data_trouble: Owner[str | None] = None
    dream_sub_phase: Owner[str | None] = None
    cache_hit: Owner[bool] = False


@dataclass(frozen=True, slots=True)
class Vitality:
    composite: Public[float]
    phase: Public[str]
    ticks_in_phase: Public[int]
    previous_phase: Public[str | None]
    projected_life_hours: Public[float | None]
    survival_pressure: Public[float]
    bardo: Public[str]
    mortality: Public[str]  # seamless, strict, immortal, or off for a plain Golem
    economic: Owner[float]
    epistemic: Owner[float]
    age_factor: Owner[float]
    age_seconds: Owner[int]
    epistemic_detail: Owner[details.Epistemic]
    stochastic_detail: Owner[details.Stochastic]
    economic_detail: Owner[details.Economy]


@dataclass(frozen=True, slots=True)
class Performance:
    nav_usdc: PublicPerformance[float]
    pnl_24h: PublicPerformance[float]
    pnl_7d: PublicPerformance[float]
    pnl_30d: PublicPerformance[float]
    sharpe_30d: PublicPerformance[float | None]
    max_drawdown_30d: PublicPerformance[float]
    trade_count_24h: PublicTradeCount[int]
    win_rate_30d: PublicWinRate[float | None]
    return_pct: PublicPerformance[float]
    buy_and_hold_pct: PublicPerformance[float]
    positions: Owner[list[details.Position]]
    price: Owner[float | None]
    cash_usdc: Owner[float]
    net_deposits_usdc: Owner[float]
    fees_usdc: Owner[float]
    dust: Owner[dict[str, float]]
    open_orders: Owner[list[str]]
    skipped_signals: Owner[dict[str, int]]
    clipped_signals: Owner[dict[str, int]]
    strategy: Owner[details.Strategy]
    limits: Owner[Limits]
    warnings: Owner[list[str]]
    aside: Owner[dict[str, float]] = field(default_factory=dict)  # the account's cash and coins that are not its own


@dataclass(frozen=True, slots=True)
class Economic:
    projected_ttl_hours: Public[float | None]
    balance_usdc: Owner[float]
    burn_rate_per_hour: Owner[float]
    partitions: Owner[dict[str, details.Partition]]
    cost_cap_state: Owner[str]
    daily_accumulator: Owner[float]
    daily_remaining: Owner[float]
    spent_usdc: Owner[float]
    real_cost_usdc: Owner[float]  # what a model and gas have cost
    replicants: Owner[Tally | None] = None
    phages: Owner[Tally | None] = None
    gas: Owner[details.Gas | None] = None  # None on paper


@dataclass(frozen=True, slots=True)
class SettlementProgress:
    positions_total: int
    positions_closed: int
    positions_handed_over: int
    usdc_recovered: float
    failed_settlements: list[Leftover]


@dataclass(frozen=True, slots=True)
class TestamentProgress:
    sections_complete: int
    sections_total: int
    uploaded_to_styx: bool = False
    upload_timestamp: str | None = None


@dataclass(frozen=True, slots=True)
class Death:
    protocol_active: Public[bool] = False
    phase: Public[str | None] = None
    cause: Public[str | None] = None
    started_at_tick: Public[int | None] = None
    successor_id: Public[str | None] = None
    settlement_progress: Owner[SettlementProgress | None] = None
    testament_progress: Owner[TestamentProgress | None] = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Snapshot:
    version: Public[int] = 1
    seq: Public[int]
    tick: Public[int]
    timestamp: Public[str]
    lifecycle: Public[str]
    identity: Public[Identity]
    heartbeat: Public[Heartbeat]
    vitality: Public[Vitality]
    mood: Public[mind.Mood] = field(default_factory=mind.Mood)
    dream: Public[mind.Dream]
    hypnagogia: Public[mind.Hypnagogia] = field(default_factory=mind.Hypnagogia)
    cognition: Public[mind.Cognition]
    performance: Public[Performance]
    memory: Public[mind.Memory] = field(default_factory=mind.Memory)
    clade: Public[mind.Clade] = field(default_factory=mind.Clade)
    economic: Public[Economic]
    death: Public[Death]
