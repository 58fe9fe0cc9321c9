"""What a search found. `golem tune --json` prints this."""

from dataclasses import dataclass

from golem.core.trading.declarations import Value
from golem.lab.tuning.space import Point
from golem.lab.tuning.verdict import Kind


@dataclass(frozen=True, slots=True)
class Stretch:
    """Results on candles that took no part in choosing the values that traded them."""

    start: str
    end: str
    candles: int
    return_pct: float  # net of costs
    untuned_pct: float | None  # None if the untuned strategy faulted
    buy_and_hold_pct: float  # before costs
    trades: int
    exposure_pct: float


@dataclass(frozen=True, slots=True)
class Fold:
    chosen: Point
    unseen: Stretch


@dataclass(frozen=True, slots=True)
class Standing:
    """How one set of values did before the holdout, on the candles that the winner was chosen on."""

    values: Point
    return_pct: float
    sharpe: float
    trades: int


@dataclass(frozen=True, slots=True)
class Failure:
    values: Point
    why: str


@dataclass(frozen=True, slots=True)
class Range:
    first: Value
    last: Value
    values: int


@dataclass(frozen=True, slots=True)
class Findings:
    real: bool
    verdict: Kind
    explanation: str
    p_value: float
    warnings: list[str]
    unseen: Stretch  # the next two together
    walk_forward: Stretch
    holdout: Stretch
    folds: list[Fold]
    winner: Point
    untuned: Point
    neighbours: list[Standing]
    trials: int  # run, the faulted included
    combinations: int
    skipped: int
    first_skipped: Failure | None
    faults: list[Failure]
    space: dict[str, Range]
    ranking: list[Standing]  # the winner first
    strategy: str
    market: str
    timeframe: str
    fee_bps: float
    slippage_bps: float
    seed: int
    mortality_skipped: bool
