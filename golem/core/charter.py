"""The charter: a manifest with every default filled in. It is fixed at the founding, but for a reload's code."""

from dataclasses import dataclass, field
from typing import Final

from golem.core.chain.terms import ChainTerms
from golem.core.mortality.chance import BASE_HAZARD
from golem.core.offspring.allowance import Allowance
from golem.core.trading.cage.limits import Limits
from golem.core.trading.declarations import Parameter, Value
from golem.core.trading.orders import VenueTerms

RESERVE_FACTOR: Final = 0.1  # the share of a reserve's interest that Aave is taken to keep


@dataclass(frozen=True, slots=True)
class HistoryChoice:
    """A chain's history beside a replay's candles. Each part has its file's name, or None if there is none."""

    sha256: str | None  # None is made up, from the candles and the seed
    pool: str | None
    rates: str | None
    gas: str | None
    pool_fee_ppm: int
    reserve_factor: float = 0.0  # that the rates were read with; a lineage older than this field had none

    def serves(self, use: str) -> bool:
        """Of one of a strategy's `uses`."""
        return (self.rates if use == "lending" else self.pool) is not None


@dataclass(frozen=True, slots=True)
class MarketChoice:
    kind: str  # "file", "synthetic" or "synthetic:live"
    label: str
    asset: str
    candle_s: int
    start_s: int
    candles_sha256: str | None = None  # a replay's candles are pinned; a live market has none
    candles: int | None = None
    history: HistoryChoice | None = None

    @property
    def is_replay(self) -> bool:
        return self.candles_sha256 is not None


@dataclass(frozen=True, slots=True)
class StrategyChoice:
    name: str
    parameters: dict[str, Parameter]
    values: dict[str, Value]
    sources: dict[str, str] = field(default_factory=dict)  # by path, its own file first; none for a template
    sha256: str | None = None
    hold_ticks: int | None = None
    timeout_s: float = 10.0
    history_candles: int = 0  # how many past candles it can use; a live market fetches them ahead
    path: str | None = None  # where its file was read from, and where a reload looks
    uses: tuple[str, ...] = ()  # of "lending" and "liquidity"


@dataclass(frozen=True, slots=True)
class Mortality:
    immortal: bool = False
    strict: bool = False
    metered: bool = True  # False is self-hosted: there is no credit to run out of
    respawns: int | None = None  # None is no limit
    monthly_credit_micros: int | None = None
    reserve_floor_micros: int = 300_000
    reserve_fraction: float = 0.02
    senescence_threshold: float = 0.35
    grace_ticks: int = 500
    base_hazard: float = BASE_HAZARD


@dataclass(frozen=True, slots=True)
class Faculties:
    """What golem experiment takes away, one at a time, to see what it was worth."""

    demurrage: bool = True
    dreams: bool = True
    mood: bool = True
    inheritance: bool = True


@dataclass(frozen=True, slots=True)
class GenomeChoice:
    """The genome that a founder starts from."""

    golem_id: str
    checksum: str
    entries: int
    learned_until: str
    warnings: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Sharing:
    joins: bool | None = None  # None: a live Golem does, and a replay does not
    shares: bool = True
    threshold: float | None = None  # None moves with its phase
    lethe: bool = False


@dataclass(frozen=True, slots=True)
class Charter:
    name: str
    market: MarketChoice
    strategy: StrategyChoice
    capital_micros: int
    credit_micros: int
    limits: Limits
    terms: VenueTerms
    mortality: Mortality
    seed: int = 0
    plain: bool = False
    learning: str = "act"
    network: str = "paper"
    disposition: str = "balanced"
    base_interval_s: int = 40
    daily_cap_micros: int = 10_000_000
    llm: bool = False  # whether it may call a language model, where the installation has one
    llm_asked: bool = False  # the owner said so, and is told if there is none
    dreams: str = "core"  # or "hardened", which spends more on a larger model
    genome: GenomeChoice | None = None
    faculties: Faculties = Faculties()
    persona: str | None = None  # an imported document, as JSON
    offspring: Allowance = field(default_factory=Allowance)
    clade: Sharing = Sharing()
    chain: ChainTerms | None = None  # None is paper

    @property
    def joins_clade(self) -> bool:
        return not (self.plain or self.market.is_replay) if self.clade.joins is None else self.clade.joins
