"""The records nested inside a snapshot's components."""

from dataclasses import dataclass, field

from golem.core.trading.declarations import Value
from golem.core.visibility import Internal, Owner, Public


@dataclass(frozen=True, slots=True)
class TelegramBinding:
    telegram_user_id: str
    wallet_address: str | None
    bound_at: str
    permissions: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class DiscordBinding:
    discord_user_id: str
    wallet_address: str | None
    bound_at: str
    permissions: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Escalation:
    max_severity: str
    probes_triggered: list[str]
    tier: str
    reason: str
    thought: str
    similar_past_episodes: tuple[str, ...] = ()
    applicable_models: tuple[str, ...] = ()  # the ids of the acting rules whose conditions hold


@dataclass(frozen=True, slots=True)
class Epistemic:
    fitness: float
    fitness_trend: float
    domain_fitness: dict[str, float | None]
    ticks_below_threshold: int
    senescent: bool
    senescence_stage: int
    peak_fitness: float
    peak_fitness_tick: int


@dataclass(frozen=True, slots=True)
class Stochastic:
    tick_number: Owner[int]
    current_hazard: Owner[float]
    survival_probability: Owner[float]
    survived: Owner[bool]
    estimated_median_remaining_ticks: Owner[int | None]
    last_roll: Internal[float | None]


@dataclass(frozen=True, slots=True)
class BurnRate:
    compute_per_hour: float
    inference_per_hour: float
    insurance_per_hour: float
    total_per_hour: float
    regime_cost_profile: str
    gas_per_hour: float = 0.0
    data_per_hour: float = 0.0  # candles are free


@dataclass(frozen=True, slots=True)
class Gas:
    spent_usdc: float  # by this Golem, at the coin's price of the time
    tank_eth: float | None  # what the key that signs holds. None until it has looked
    tank_usdc: float | None
    real_money: bool


@dataclass(frozen=True, slots=True)
class Partition:
    allocated: float
    spent: float
    remaining: float


@dataclass(frozen=True, slots=True)
class Reserve:
    total_usdc: float
    settle: float
    life_review: float
    legacy: float
    locked: bool


@dataclass(frozen=True, slots=True)
class Sustainability:
    revenue_per_hour: float
    burn_per_hour: float
    sustainability_ratio: float | None
    time_to_sustainability: int | None
    homeostatic: bool


@dataclass(frozen=True, slots=True)
class Economy:
    remaining_usdc: float
    burn_rate: BurnRate
    partitions: dict[str, Partition]
    reserve: Reserve
    net_income_rate_24h: float
    sustainability: Sustainability


@dataclass(frozen=True, slots=True)
class Regime:
    volatility_quintile: Public[int]
    trend_direction: Public[str]
    gas_price_level: Public[str | None]
    liquidity_condition: Public[str | None]
    timestamp: Public[str]
    block_number: Owner[int | None] = None  # it moves at each transaction, and so would lead to the wallet


@dataclass(frozen=True, slots=True)
class Span:
    """A range of liquidity."""

    low: float
    high: float
    in_range: bool
    cash_usdc: float  # that it holds beside its coins
    fees_usdc: float  # earned, and counted in its worth
    impermanent_loss_pct: float
    fee_tier: int
    token_id: int | None  # None on paper


@dataclass(frozen=True, slots=True)
class Position:
    protocol: str
    position_type: str  # spot, lending or liquidity
    asset: str
    size: float  # the coins held, the dollars lent with their interest, or the coins in the range
    value_usdc: float
    pnl_usdc: float
    entry_tick: int | None  # None for a stake
    opened_at: str
    stop_price: float | None
    words: str = ""  # what it is, without its worth
    range: Span | None = None


@dataclass(frozen=True, slots=True)
class Strategy:
    parameters: dict[str, Value]
    sha256: str | None
    hold_ticks: int | None
    risk_scale: float
    buying: bool
    learning: str
    funded_until: str | None  # the first scheduled buy that the cash does not cover
    fault: str | None
    adjusted: dict[str, int | float] = field(default_factory=dict)  # what its rules have put in place of the owner's
