"""Living out each arm on each seed and window, and counting what it made after every cost."""

import hashlib
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate, count, pairwise
from statistics import fmean
from typing import TypeAlias

from golem.assembly.planning import Plan, seeded_secret
from golem.core.calendar import DAY_S
from golem.core.candles import Candle
from golem.core.money import CASH, MICROS, PPM, UNITS, to_usd
from golem.core.trading.ledger import CAPITAL, CREDIT
from golem.lab.backtest import Backtest, backtest
from golem.lab.equity import Mark
from golem.lab.experiment.arms import HOLDING, STATIC, Arm
from golem.lab.experiment.design import Design, Window
from golem.lab.tuning.crew import hire_for
from golem.markets.chain_history import ChainHistory
from golem.markets.pinning import pin


@dataclass(frozen=True, slots=True)
class Job:
    window: Window
    seed: int
    arm: Arm | None  # None is buy and hold


@dataclass(frozen=True, slots=True)
class Outcome:
    net_equity: list[float]  # the capital, and then at the end of each day
    fees: float
    exposure_pct: float
    trades: int
    digest: str
    upkeep: float = 0.0
    thinking: float = 0.0
    deaths: int = 0
    promotions: int = 0  # of rules that change trades
    promoted_forecasts: int = 0
    fault: str | None = None
    idle_days: tuple[int, ...] = ()  # on which the capital did not move, counted from 0


Outcomes: TypeAlias = dict[str, list[list[Outcome]]]  # one market's, by arm, window and seed


def jobs_of(design: Design) -> dict[tuple[int, int, int, str], Job]:
    """By market, window, seed and arm. What no seed changes is there once, under the first seed."""
    return {
        (place, number, seed, arm.name if arm else HOLDING): Job(window, seed, arm)
        for place, market in enumerate(design.markets)
        for number, window in enumerate(market.windows)
        for seed in design.seeds
        for arm in (*design.arms, None)
        if seed == design.seeds[0] or not (market.is_file and arm in (STATIC, None))
    }


def run_all(design: Design, processes: int, progress: Callable[[int, int], None]) -> list[Outcomes]:
    jobs, done = jobs_of(design), count(1)
    run = partial(run_job, histories=design.histories)
    with hire_for(run, design.candles, min(processes, len(jobs)), lambda: progress(next(done), len(jobs))) as crew:
        found = dict(zip(jobs, crew(list(jobs.values())), strict=True))

    def by_seed(place: int, number: int, arm: str) -> list[Outcome]:
        return [
            found.get((place, number, seed, arm), found[place, number, design.seeds[0], arm]) for seed in design.seeds
        ]

    return [
        {
            name: [by_seed(place, number, name) for number in range(len(market.windows))]
            for name in (*(arm.name for arm in design.arms), HOLDING)
        }
        for place, market in enumerate(design.markets)
    ]


def run_job(job: Job, of_files: Sequence[Candle], histories: Mapping[str, ChainHistory] | None = None) -> Outcome:
    window = job.window
    candles = window.candles(job.seed, of_files)
    if job.arm is None:
        return _held(window, candles)
    shared = replace(window.charter, seed=job.seed, market=replace(window.charter.market, candles_sha256=pin(candles)))
    pinned = shared.market.history.sha256 if shared.market.history else None
    history = histories[pinned] if histories and pinned else None
    charter = job.arm.charter(shared, window.days)
    tested = backtest(Plan(charter, candles, seeded_secret(job.seed), named=False, history=history))
    result, marks = tested.result, tested.marks()
    thinking = to_usd(sum(state.meter.spent.get("inference", 0) for state in tested.states))
    forecasts = sum(generation.promoted_forecasts for generation in result.generations)
    bills = [
        (entry.time_s, -line.amount / MICROS)
        for entry in tested.entries
        for line in entry.lines
        if entry.kind == "costs" and line.account == CREDIT
    ]
    capital = _by_day(window, marks, [], result.final_equity)
    return Outcome(
        net_equity=_by_day(window, marks, bills, result.final_equity - result.credit_spent),
        fees=result.fees,
        exposure_pct=_exposure_pct(tested, marks),
        trades=result.trades,
        digest=result.digest,
        upkeep=result.credit_spent - thinking,
        thinking=thinking,
        deaths=len(result.generations) - 1,
        promotions=sum(generation.promoted for generation in result.generations) - forecasts,
        promoted_forecasts=forecasts,
        fault=result.strategy_fault or result.provisioning_error,
        idle_days=tuple(
            day for day, (before, after) in enumerate(pairwise(capital)) if abs(after - before) < 1 / MICROS
        ),
    )


def _held(window: Window, candles: Sequence[Candle]) -> Outcome:
    """Bought at the first open and sold at the last close, with the fee and the slippage on both."""
    charter = window.charter
    fee, slippage = charter.terms.fee_ppm / PPM, charter.terms.slippage_ppm / PPM
    spent = to_usd(charter.capital_micros) / (1 + fee)
    coins = spent / (candles[0].open * (1 + slippage))
    fetched = coins * candles[-1].close * (1 - slippage)
    marks = [Mark(candle.time_s + charter.market.candle_s, coins * candle.close, 1.0) for candle in candles]
    digest = hashlib.sha256(f"{pin(candles)} {fetched:.6f}".encode()).hexdigest()
    return Outcome(_by_day(window, marks, [], fetched * (1 - fee)), fee * (spent + fetched), 100.0, 1, digest)


def _by_day(window: Window, marks: Sequence[Mark], bills: Sequence[tuple[int, float]], settled: float) -> list[float]:
    """A day with no candle repeats the one before. The last is after the final sale and the final bill."""
    capital, start_s = to_usd(window.charter.capital_micros), window.charter.market.start_s
    worth, billed = [capital, *(mark.equity for mark in marks)], [0.0, *accumulate(usd for _, usd in bills)]
    closes, billings = [mark.time_s for mark in marks], [time_s for time_s, _ in bills]
    ends = range(start_s + DAY_S, start_s + window.days * DAY_S, DAY_S)
    return [capital, *(worth[bisect_right(closes, end)] - billed[bisect_right(billings, end)] for end in ends), settled]


def _exposure_pct(tested: Backtest, marks: Sequence[Mark]) -> float:
    """The share of the capital that is in the coin, averaged over the closes."""
    if tested.worths:
        return 100 * fmean(worth.coin_share for worth in tested.worths)
    moves = [
        (entry.time_s, line.amount)
        for entry in tested.entries
        for line in entry.lines
        if line.account == CAPITAL and line.asset != CASH
    ]
    times, units = [time_s for time_s, _ in moves], [0, *accumulate(amount for _, amount in moves)]
    return 100 * fmean(
        units[bisect_left(times, mark.time_s)] / UNITS * candle.close / mark.equity if mark.equity > 0 else 0.0
        for mark, candle in zip(marks, tested.plan.candles, strict=True)
    )
