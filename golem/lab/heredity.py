"""Measuring inheritance where the truth is known: is a lasting edge proved again sooner, and a reversed one never?

A founder lives until it promotes a rule that fits the edge, and is then made to die. Its successor lives twice from
that moment: once with the edge as it was, and once with the edge turned round.
"""

import multiprocessing
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from copy import deepcopy
from dataclasses import dataclass
from math import inf
from statistics import fmean, median

from golem.assembly.planning import make_plan
from golem.assembly.wiring import wire
from golem.core.calendar import DAY_S, iso
from golem.core.candles import Candle
from golem.core.death.record import Cause
from golem.core.events.event import Envelope
from golem.core.events.mind import Decided, EntryMoved
from golem.core.life import Life
from golem.core.mind.ladder import Status
from golem.core.mind.seeding import first_born
from golem.core.payloads import Stage
from golem.core.state import GolemState
from golem.core.steps import next_step, run_step
from golem.core.transitions import begin_dying
from golem.core.windows import Windows
from golem.lab.backtest import MemoryJournal
from golem.lab.calibration import FIT_MARGIN, SETTINGS, Case
from golem.markets import planted, synthetic
from golem.markets.replay import ReplayMarket
from golem.strategies.watchdog import Watch
from golem.venues.memory import MemoryWallets


@dataclass(frozen=True, slots=True)
class Descent:
    """One seed's. Ticks are those to a promoted rule that fits, and None if the days ran out first."""

    case: Case
    founder_ticks: int | None
    heir_ticks: int | None
    reversed_fate: str | None  # of the founder's rule: "promoted", "refuted", "expired" or "on trial"


@dataclass(frozen=True, slots=True)
class Row:
    market: str
    seeds: int
    founders_found: int
    heirs_found: int
    founder_ticks: float | None  # the median, in which a life that found nothing counts as endless
    heir_ticks: float | None
    ratio: float | None
    stayed_in_shadow: int  # of the rules that founders found, after the reversal


def descend(case: Case) -> Descent:
    start_s, edge, drift = synthetic.START_S, planted.EDGES[case.market], case.strength * planted.DRIFT
    fields = {"market": f"synthetic:{case.market}", "seed": case.seed, "immortal": True, "to": iso(start_s + DAY_S)}
    plan = make_plan(fields | {"fee_bps": 0, "slippage_bps": 0}, SETTINGS)
    candle_s = plan.charter.market.candle_s
    span = case.days * DAY_S // candle_s
    truth = list(planted.with_truth(edge, case.seed, start_s, 2 * span + 2, candle_s, lambda _: drift))
    lasting, under = [candle for candle, _ in truth], {candle.time_s for candle, held in truth if held}

    def born(state: GolemState, windows: Windows, wallets: MemoryWallets, candles: Sequence[Candle]) -> Life:
        return wire(plan.charter, state, windows, ReplayMarket(candles, candle_s), wallets, MemoryJournal(), Watch())

    def first_fit(life: Life) -> tuple[str | None, int | None]:
        for moved in _moves(life, span):
            if moved.move == Status.PROMOTED and _fits(_journal(life).events, moved.entry_id, under):
                return moved.entry_id, life.state.heartbeat.tick
        return None, None

    founder = born(*first_born(plan.charter, plan.root_secret, None), wallets := MemoryWallets(), lasting)
    rule_id, founder_ticks = first_fit(founder)
    heir, turn = _succeed(founder), (founder.state.estate.now_s - start_s) // candle_s
    fate = None
    if rule_id:
        turned = planted.planted_candles(
            edge, case.seed, start_s, turn + span + 1, candle_s, lambda place: drift if place < turn else -drift
        )
        moves = (
            each.move for each in _moves(born(*deepcopy((*heir, wallets)), turned), span) if each.entry_id == rule_id
        )
        fate = next((str(move) for move in moves if move in ("promoted", "refuted", "expired")), "on trial")
    return Descent(case, founder_ticks, first_fit(born(*heir, wallets, lasting))[1], fate)


def study(cases: Sequence[Case], processes: int, progress: Callable[[Descent], None] = lambda _: None) -> list[Row]:
    """A row for each market, and a last one for them all."""
    found = []
    pool = ProcessPoolExecutor(processes, multiprocessing.get_context("spawn")) if processes > 1 else None
    try:
        for descent in pool.map(descend, cases) if pool else map(descend, cases):
            found.append(descent)
            progress(descent)
    finally:
        if pool:
            pool.shutdown(cancel_futures=True)
    markets = dict.fromkeys(case.market for case in cases)
    rows = [row_of(market, [each for each in found if each.case.market == market]) for market in markets]
    return [*rows, row_of("all", found)]


def row_of(market: str, found: Sequence[Descent]) -> Row:
    def middle(ticks: Sequence[int | None]) -> float | None:
        return None if (value := median(inf if each is None else each for each in ticks)) == inf else value

    without, with_genome = middle([each.founder_ticks for each in found]), middle([each.heir_ticks for each in found])
    return Row(
        market=market,
        seeds=len(found),
        founders_found=sum(each.founder_ticks is not None for each in found),
        heirs_found=sum(each.heir_ticks is not None for each in found),
        founder_ticks=without,
        heir_ticks=with_genome,
        ratio=with_genome / without if with_genome and without else None,
        stayed_in_shadow=sum(each.reversed_fate not in (None, "promoted") for each in found),
    )


def _moves(life: Life, ticks: int) -> Iterator[EntryMoved]:
    """Lives on only while someone reads."""
    events, read = _journal(life).events, 0
    while life.state.heartbeat.tick < ticks and (step := next_step(life)):
        run_step(life, step)
        events += life.changes.events
        life.changes.events = []
        yield from (each.event for each in events[read:] if isinstance(each.event, EntryMoved))
        read = len(events)


def _succeed(life: Life) -> tuple[GolemState, Windows]:
    while life.state.stage is Stage.DREAMING and (step := next_step(life)):
        run_step(life, step)
    begin_dying(life, Cause.STOCHASTIC)
    while step := next_step(life):
        run_step(life, step)
    life.commit()
    successor = _journal(life).successor
    assert successor
    return successor


def _journal(life: Life) -> MemoryJournal:
    assert isinstance(life.ports.journal, MemoryJournal)
    return life.ports.journal


def _fits(events: Sequence[Envelope], rule_id: str, under: set[int]) -> bool:
    """It cuts entries made under the edge's condition, or raises the others, clearly more often than by chance."""
    every, leaning = [], []
    for envelope in events:
        if isinstance(decided := envelope.event, Decided) and decided.side == "buy":
            every.append(envelope.time_s in under)
            leaning += [(every[-1], 1 if fired.factor < 1 else -1) for fired in decided.rules if fired.id == rule_id]
    usual = fmean(every or [0])
    return bool(leaning) and fmean(sign * (held - usual) for held, sign in leaning) >= FIT_MARGIN
