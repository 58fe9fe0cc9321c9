"""From the runs to the result: each arm's means, the contrasts and the verdict, for each market."""

import hashlib
from collections.abc import Sequence
from dataclasses import asdict, astuple, dataclass
from statistics import fmean

import numpy as np

from golem.core.calendar import iso, timeframe_text
from golem.core.money import to_usd
from golem.core.trading.declarations import Value
from golem.lab.experiment import intervals
from golem.lab.experiment.arms import DECAYING, IMMORTAL, INHERITING, MORTAL, STATIC, pairs
from golem.lab.experiment.design import Design, Market
from golem.lab.experiment.intervals import Floats, Interval, interval_of, metrics_of
from golem.lab.experiment.runs import Outcome, Outcomes
from golem.lab.experiment.verdict import MARGIN_SHARE, doubts_of, verdict_of


@dataclass(frozen=True, slots=True)
class Metrics:
    net_pnl: float
    sharpe: float
    max_drawdown_pct: float
    fees: float
    upkeep: float
    thinking: float
    exposure_pct: float
    trades: float
    deaths: float
    promotions: float
    promoted_forecasts: float


@dataclass(frozen=True, slots=True)
class Run:
    arm: str
    window: int
    seed: int
    metrics: Metrics
    digest: str
    fault: str | None


@dataclass(frozen=True, slots=True)
class Contrast:
    arm: str
    less: str
    net_pnl: Interval
    sharpe: Interval
    max_drawdown_pct: Interval


@dataclass(frozen=True, slots=True)
class Span:
    start: str
    days: int


@dataclass(frozen=True, slots=True)
class MarketFindings:
    name: str
    words: str
    timeframe: str
    windows: list[Span]
    resampled: str
    verdict: str
    uninformative: list[str]  # the reasons, if it is
    arms: dict[str, Metrics]  # means over seeds and windows
    contrasts: list[Contrast]
    runs: list[Run]
    net_equity: list[dict[str, list[float]]]  # for each window and arm, by day, averaged over seeds


@dataclass(frozen=True, slots=True)
class Findings:
    plan_sha256: str
    digest: str  # of every run's
    primary: str
    verdict: str
    uninformative: list[str]
    learning_check: Interval | None  # immortal less static on the fixed edge, before thinking costs
    strategy: str
    parameters: dict[str, Value]
    capital: float
    fee_bps: float
    slippage_bps: float
    seeds: list[int]
    markets: list[MarketFindings]

    @property
    def faulted(self) -> list[Run]:
        return [run for market in self.markets for run in market.runs if run.fault]


def findings_of(design: Design, outcomes: Sequence[Outcomes]) -> Findings:
    both = list(zip(design.markets, outcomes, strict=True))
    learning = next((_learning(found) for market, found in both if market.windows[0].edge == "fixed"), None)
    markets = [_judged(design, market, found, learning) for market, found in both]
    charter = design.markets[0].windows[0].charter
    return Findings(
        plan_sha256=design.sha256,
        digest=hashlib.sha256("".join(run.digest for market in markets for run in market.runs).encode()).hexdigest(),
        primary=markets[0].name,
        verdict=markets[0].verdict,
        uninformative=markets[0].uninformative,
        learning_check=learning,
        strategy=charter.strategy.name,
        parameters=charter.strategy.values,
        capital=to_usd(charter.capital_micros),
        fee_bps=charter.terms.fee_ppm / 100,
        slippage_bps=charter.terms.slippage_ppm / 100,
        seeds=list(design.seeds),
        markets=markets,
    )


def _learning(found: Outcomes) -> Interval:
    learner, static = (
        np.array([run.net_equity[-1] + run.thinking for run in found[arm.name][0]]) for arm in (IMMORTAL, STATIC)
    )
    return interval_of((learner - static).mean(), intervals.resampled_seeds(learner - static))


def _judged(design: Design, market: Market, found: Outcomes, learning: Interval | None) -> MarketFindings:
    runs = [
        Run(arm, number, seed, _metrics(outcome), outcome.digest, outcome.fault)
        for arm, windows in found.items()
        for number, window in enumerate(windows, 1)
        for seed, outcome in zip(design.seeds, window, strict=True)
    ]
    arms = {arm: _mean([run.metrics for run in runs if run.arm == arm]) for arm in found}
    resampled = {arm: _by_days(windows) if market.is_file else _by_seeds(windows[0]) for arm, windows in found.items()}
    contrasts = {}
    for arm, less in pairs(design.arms):
        own, other, spread = asdict(arms[arm]), asdict(arms[less]), resampled[arm] - resampled[less]
        differences = (own[metric] - other[metric] for metric in ("net_pnl", "sharpe", "max_drawdown_pct"))
        contrasts[arm, less] = Contrast(arm, less, *map(interval_of, differences, spread))
    over_immortal, over_decaying = (contrasts[INHERITING.name, arm.name].net_pnl for arm in (IMMORTAL, DECAYING))
    margin_usd = MARGIN_SHARE * to_usd(market.windows[0].charter.capital_micros)
    return MarketFindings(
        name=market.name,
        words=market.words,
        timeframe=timeframe_text(market.windows[0].charter.market.candle_s),
        windows=[Span(iso(window.charter.market.start_s), window.days) for window in market.windows],
        resampled=f"{intervals.BLOCK_DAYS}-day blocks" if market.is_file else "seeds",
        verdict=verdict_of(over_immortal, over_decaying, margin_usd),
        uninformative=doubts_of(fmean(arms[arm.name].deaths for arm in (MORTAL, INHERITING)), learning),
        arms=arms,
        contrasts=list(contrasts.values()),
        runs=runs,
        net_equity=[
            {arm: np.mean([run.net_equity for run in found[arm][number]], axis=0).round(2).tolist() for arm in found}
            for number in range(len(market.windows))
        ],
    )


def _metrics(run: Outcome) -> Metrics:
    net_pnl, sharpe, drawdown = metrics_of(run.net_equity, idle_days=run.idle_days).tolist()
    counts = run.trades, run.deaths, run.promotions, run.promoted_forecasts
    return Metrics(net_pnl, sharpe, drawdown, run.fees, run.upkeep, run.thinking, run.exposure_pct, *counts)


def _mean(metrics: Sequence[Metrics]) -> Metrics:
    return Metrics(*map(fmean, zip(*map(astuple, metrics), strict=True)))


def _by_seeds(runs: Sequence[Outcome]) -> Floats:
    metrics = [metrics_of(run.net_equity, idle_days=run.idle_days) for run in runs]
    return intervals.resampled_seeds(np.stack(metrics, axis=-1))


def _by_days(windows: Sequence[Sequence[Outcome]]) -> Floats:
    """All seeds and arms lived the same days, so they all get the same blocks, drawn within each window."""
    total = np.zeros((3, intervals.RESAMPLES))
    for number, runs in enumerate(windows):
        days = intervals.resampled_days(len(runs[0].net_equity) - 1, number)
        curves = [(tuple(run.net_equity), run.idle_days) for run in runs]
        distinct = {(equity, idle): metrics_of(equity, days, idle) for equity, idle in set(curves)}
        total += np.mean([distinct[curve] for curve in curves], axis=0)
    return total / len(windows)
