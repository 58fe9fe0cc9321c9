"""What the public routes answer with. Each record of a Golem carries that Golem's settings, which govern it."""

from dataclasses import dataclass

from golem.core.snapshot.components import Snapshot
from golem.core.snapshot.outline import Mode
from golem.core.visibility import (
    Governing,
    Public,
    PublicPerformance,
    PublicStrategy,
    PublicStrategyDetail,
    PublicTrackRecord,
    PublicTradeCount,
    PublicWinRate,
)


@dataclass(frozen=True, slots=True)
class Standing:
    score: PublicTrackRecord[int]
    tier: PublicTrackRecord[str]
    trust: PublicTrackRecord[float | None]


@dataclass(frozen=True, slots=True)
class StrategyParameter:
    name: PublicStrategyDetail[str]
    value: PublicStrategyDetail[float]


@dataclass(frozen=True, slots=True)
class Profile:
    privacy: Governing
    agent_id: Public[str]
    address: Public[str | None]
    name: Public[str]
    generation: Public[int]
    mode: Public[Mode]
    chain: Public[str]
    status: Public[str]
    registered_at: Public[int]
    uptime: Public[int]  # seconds
    behavioral_phase: Public[str]
    strategy_type: PublicStrategy[str]
    capabilities: PublicStrategy[list[str]]
    template_id: PublicStrategyDetail[str | None]
    parameters: PublicStrategyDetail[list[StrategyParameter]]
    reputation: PublicTrackRecord[Standing]
    tvl: PublicPerformance[float]
    total_pnl: PublicPerformance[float]
    sharpe_ratio: PublicPerformance[float | None]


@dataclass(frozen=True, slots=True)
class Agent(Profile):
    snapshot: Public[Snapshot]


@dataclass(frozen=True, slots=True)
class NavPoint:
    timestamp: PublicPerformance[int]
    nav: PublicPerformance[float]
    share_price: PublicPerformance[float]


@dataclass(frozen=True, slots=True)
class PerformanceReport:
    privacy: Governing
    agent_id: Public[str]
    mode: Public[Mode]
    inception_date: Public[int]
    as_of: Public[int]
    nav: PublicPerformance[float]
    nav_change_24h: PublicPerformance[float]
    nav_change_7d: PublicPerformance[float]
    nav_change_30d: PublicPerformance[float]
    sharpe_ratio: PublicPerformance[float | None]
    max_drawdown: PublicPerformance[float]
    total_pnl: PublicPerformance[float]
    total_pnl_percent: PublicPerformance[float]
    win_rate: PublicWinRate[float | None]
    trade_count: PublicTradeCount[int]
    avg_holding_period_secs: PublicTradeCount[float | None]
    last_trade_at: PublicTradeCount[int | None]
    nav_series: PublicPerformance[list[NavPoint]]


@dataclass(frozen=True, slots=True)
class EarnedMilestone:
    id: PublicTrackRecord[str]
    category: PublicTrackRecord[str]
    title: PublicTrackRecord[str]
    points: PublicTrackRecord[int]


@dataclass(frozen=True, slots=True)
class ReputationReport:
    privacy: Governing
    agent_id: Public[str]
    mode: Public[Mode]
    score: PublicTrackRecord[int]
    tier: PublicTrackRecord[str]
    trust: PublicTrackRecord[float | None]
    milestones: PublicTrackRecord[list[EarnedMilestone]]


@dataclass(frozen=True, slots=True)
class VaultFees:
    management: Public[int]
    performance: Public[int]


@dataclass(frozen=True, slots=True)
class Vault:
    privacy: Governing
    address: Public[str]
    name: Public[str]
    agent_id: Public[str]
    mode: Public[Mode]
    base_asset: Public[str]
    created_at: Public[int]
    depositors: Public[int]
    identity_gated: Public[bool]
    fees_bps: Public[VaultFees]
    tvl: PublicPerformance[float]
    share_price: PublicPerformance[float]
    apy_7d: PublicPerformance[float | None]
    apy_30d: PublicPerformance[float | None]


@dataclass(frozen=True, slots=True)
class NavHistory:
    privacy: Governing
    address: Public[str]
    mode: Public[Mode]
    nav_series: PublicPerformance[list[NavPoint]]


@dataclass(frozen=True, slots=True)
class Ranked:
    privacy: Governing
    rank: PublicPerformance[int]
    name: PublicPerformance[str]
    agent_id: PublicPerformance[str | None]  # None under a pseudonym
    value: PublicPerformance[float]


@dataclass(frozen=True, slots=True)
class Leaderboard:
    metric: Public[str]
    period: Public[str]
    mode: Public[Mode]
    items: Public[list[Ranked]]
