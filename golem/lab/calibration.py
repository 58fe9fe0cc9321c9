"""Measuring the mind where the truth is known: how often it promotes noise, and how often it finds a planted edge."""

import multiprocessing
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from statistics import fmean, median, pstdev
from typing import Final

from golem.assembly.planning import make_plan
from golem.core.calendar import DAY_S, iso
from golem.core.events.event import Envelope
from golem.core.events.mind import Decided, EntryMoved
from golem.lab.backtest import Backtest, backtest
from golem.lab.equity import equity_curve
from golem.markets import planted, synthetic

SETTINGS: Final = ("fast=3", "slow=8")
FIT_MARGIN: Final = 0.1


@dataclass(frozen=True, slots=True)
class Case:
    market: str
    seed: int
    days: int = 60
    strength: int = 1
    mortal: bool = False


@dataclass(frozen=True, slots=True)
class Finding:
    """One life's. The last four are of its first promoted rule that changes trades."""

    case: Case
    forecasts: int
    edge_sigmas: float | None = None  # what a trade made under the edge's condition lost, in such trades' deviations
    rule: str | None = None
    day: float | None = None
    fits: bool = False  # the entries that it cut fell under that condition clearly more often than entries do
    lead_pct: float | None = None  # its return from then on, less that of the same Golem with learning off


@dataclass(frozen=True, slots=True)
class Row:
    market: str
    lives: int
    edge_sigmas: float | None
    promoted: int  # lives that promoted a rule that changes trades
    found: int  # lives whose rule fitted the edge, and which then beat learning off
    median_day: float | None
    median_lead_pct: float | None
    promoted_forecasts: int  # lives


def live_out(case: Case) -> Finding:
    fields = {"market": f"synthetic:{case.market}:{case.strength}", "seed": case.seed, "immortal": not case.mortal}
    end = iso(synthetic.START_S + case.days * DAY_S)
    plan = make_plan(fields | {"fee_bps": 0, "slippage_bps": 0, "to": end}, SETTINGS)
    learner, edge, candle_s = backtest(plan), planted.EDGES[case.market], plan.charter.market.candle_s
    events = [envelope for journal in learner.journals for envelope in journal.events]
    found = Finding(case, sum(generation.promoted_forecasts for generation in learner.result.generations))
    for envelope in events:
        if isinstance(moved := envelope.event, EntryMoved) and moved.move == "promoted" and moved.changes_trades:
            found = replace(found, rule=moved.summary, day=(envelope.time_s - synthetic.START_S) / DAY_S)
            break
    if not edge.share:
        return found
    drift = case.strength * planted.DRIFT
    truth = planted.with_truth(edge, case.seed, synthetic.START_S, len(plan.candles), candle_s, lambda _: drift)
    under = {candle.time_s for candle, held in truth if held}
    control = backtest(replace(plan, charter=replace(plan.charter, learning="off")), mindful=case.mortal)
    returns = [trade.exit_price / trade.entry_price - 1 for trade in control.trades if trade.entry_s in under]
    found = replace(found, edge_sigmas=-fmean(returns) / pstdev(returns) if len(returns) > 1 else None)
    if found.day is None:
        return found
    place = round(found.day * DAY_S / candle_s) - 1
    lead = _growth_from(learner, place) - _growth_from(control, place)
    return replace(found, fits=_fits(events, found.rule, under), lead_pct=100 * lead)


def calibrate(cases: Sequence[Case], processes: int, progress: Callable[[Finding], None] = lambda _: None) -> list[Row]:
    by_market: dict[str, list[Finding]] = {}
    pool = ProcessPoolExecutor(min(processes, len(cases)), multiprocessing.get_context("spawn"))
    try:
        for finding in pool.map(live_out, cases):
            by_market.setdefault(finding.case.market, []).append(finding)
            progress(finding)
    finally:
        pool.shutdown(cancel_futures=True)
    return [row_of(market, findings) for market, findings in by_market.items()]


def row_of(market: str, findings: Sequence[Finding]) -> Row:
    def middle(values: Sequence[float | None]) -> float | None:
        return median(known) if (known := [value for value in values if value is not None]) else None

    return Row(
        market=market,
        lives=len(findings),
        edge_sigmas=middle([finding.edge_sigmas for finding in findings]),
        promoted=sum(finding.rule is not None for finding in findings),
        found=sum(finding.fits and (finding.lead_pct or 0) > 0 for finding in findings),
        median_day=middle([finding.day for finding in findings]),
        median_lead_pct=middle([finding.lead_pct for finding in findings]),
        promoted_forecasts=sum(finding.forecasts > 0 for finding in findings),
    )


def _growth_from(tested: Backtest, place: int) -> float:
    marks = equity_curve(tested.entries, tested.plan.candles, tested.plan.charter.market.candle_s)
    return marks[-1].growth / marks[place].growth


def _fits(events: Sequence[Envelope], sentence: str | None, under: set[int]) -> bool:
    every, cut = [], []
    for envelope in events:
        if isinstance(decided := envelope.event, Decided) and decided.side == "buy":
            every.append(envelope.time_s in under)
            if any(fired.sentence == sentence and fired.factor < 1 for fired in decided.rules):
                cut.append(every[-1])
    return bool(cut) and fmean(cut) >= fmean(every) + FIT_MARGIN
