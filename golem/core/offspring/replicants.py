"""A parent's side of its replicants: spawning them within every limit, following them, and settling up."""

from copy import deepcopy
from dataclasses import replace
from typing import Final

from golem.core import bounds
from golem.core.calendar import HOUR_S
from golem.core.events.offspring import ReplicantReported, ReplicantSpawned
from golem.core.life import Life
from golem.core.mind.episodes import remember
from golem.core.mind.rules import PARAMETER_LEEWAY
from golem.core.mind.shadow import can_shadow, copy_of
from golem.core.money import share_of, to_usd
from golem.core.mortality.costs import COMPUTE_MICROS_PER_HOUR
from golem.core.mortality.vitality import AGE_UNIT_S
from golem.core.offspring import purse, reports
from golem.core.offspring.mutations import next_mutation
from golem.core.offspring.state import Arm, Ending, Mutation, Replicant, Run
from golem.core.offspring.stride import STRIDE, stride

TICK_MICROS: Final = round(COMPUTE_MICROS_PER_HOUR * AGE_UNIT_S / HOUR_S)  # what a live Golem's compute costs a tick
BUDGET_MICROS: Final = bounds.REPLICANT_TICKS * TICK_MICROS
# A live replicant has only its parent's tape to warm up on, and a tweak may lengthen its indicators.
LONGEST_LIVE_HISTORY: Final = int(bounds.TAPE_CANDLES / (1 + PARAMETER_LEEWAY))


def spawn(life: Life) -> None:
    state, nursery = life.state, life.ports.nursery
    brood, estate = state.brood, state.estate
    if not (_within_limits(life) and _can_be_copied(life)) or (mutation := next_mutation(life)) is None:
        return
    if (nursery and not nursery.has_room()) or (run := _conceive(life, mutation)) is None:
        return
    purse.grant(life, purse.REPLICANTS, BUDGET_MICROS)
    replicant = Replicant(run.number, mutation, estate.now_s, life.charter.strategy.sha256, BUDGET_MICROS)
    if nursery:
        life.changes.spawned.append(run)
    else:
        replicant.run = run
    brood.replicants.append(replicant)
    if len(brood.replicants) > bounds.OFFSPRING_KEPT:
        brood.replicants.remove(next(each for each in brood.replicants if each.report))
    brood.tried[mutation.words] = brood.tried.get(mutation.words, 0) + 1
    life.emit(ReplicantSpawned(run.number, mutation.kind, mutation.words, to_usd(BUDGET_MICROS)))


def _within_limits(life: Life) -> bool:
    state, terms = life.state, life.charter.offspring
    brood, committed = state.brood, state.meter.spent.get(purse.REPLICANTS, 0) + BUDGET_MICROS
    if committed > terms.replication_micros or not purse.may_spawn(life, BUDGET_MICROS):
        return False
    if life.charter.mortality.metered and committed > share_of(state.credit.balance, terms.replication_share):
        return False
    too_soon = brood.replicants and state.estate.now_s < brood.replicants[-1].born_s + HOUR_S
    return not too_soon and len(brood.running) < bounds.REPLICANTS_A_PARENT


def _can_be_copied(life: Life) -> bool:
    estate, tape, history = life.state.estate, life.windows.tape, life.charter.strategy.history_candles
    if estate.book.orders or estate.book.transfers or estate.book.exit or not tape.rows:
        return False
    if not can_shadow(estate.book, life.charter.strategy.uses):
        return False
    if life.ports.nursery and history > min(tape.rows, LONGEST_LIVE_HISTORY):
        return False
    return estate.last_candle_s == tape.value(tape.rows - 1, 0)


def _conceive(life: Life, mutation: Mutation) -> Run | None:
    estate = life.state.estate
    strategy, record = estate.strategy, estate.performance
    life.save_strategy()
    if strategy.fault or strategy.memory is None or estate.last_candle_s is None or not record.growth:
        return None
    usd = record.nav / record.growth  # the parent's cage counts in growth, and a replicant's in dollars
    cage = replace(deepcopy(estate.cage), peaks=[(hour, growth * usd) for hour, growth in estate.cage.peaks])
    control = Arm(strategy.in_force, strategy.memory, strategy.exits, copy_of(estate.book), cage, record.day_open * usd)
    return Run(
        life.state.mind.number("replicants"), mutation, life.windows.tape.rows - 1, estate.last_candle_s, control
    )


def follow(life: Life) -> None:
    """Those in a nursery run elsewhere, and are only read here. The others take their strides in this tick."""
    state, tape = life.state, life.windows.tape
    _hear(life)
    for replicant in state.brood.running:
        if replicant.code != life.charter.strategy.sha256:
            replicant.progress.ending = Ending.PARENT_RELOADED
        while replicant.run and not replicant.progress.ending and tape.rows > replicant.run.row + STRIDE:
            replicant.run = stride(replicant.run, life.charter, state, tape, life.ports.strategy)
            replicant.progress = replace(replicant.run.progress)
        if replicant.progress.ending:
            _settle(life, replicant, learning=replicant.progress.ending is Ending.HAYFLICK_LIMIT)


def stop(life: Life) -> None:
    """At its parent's death. No strategy runs here, so that none can stand in the way of a kill."""
    _hear(life)
    for replicant in life.state.brood.running:
        replicant.progress.ending = replicant.progress.ending or Ending.PARENT_DIED
        _settle(life, replicant, learning=False)


def _hear(life: Life) -> None:
    running, nursery = life.state.brood.running, life.ports.nursery
    if running and nursery:
        heard = nursery.progress() | {run.number: run.progress for run in life.changes.spawned}
        for each in running:
            each.progress = heard.get(each.number) or replace(each.progress, ending=Ending.CLADE_FULL)


def _settle(life: Life, replicant: Replicant, learning: bool) -> None:
    brood, progress = life.state.brood, replicant.progress
    assert progress.ending is not None
    leftover = replicant.cost_micros - progress.ticks * TICK_MICROS
    purse.take_back(life, purse.REPLICANTS, leftover)
    replicant.cost_micros, replicant.run = replicant.cost_micros - leftover, None
    if life.ports.nursery:
        life.changes.stopped.append(replicant.number)
    if progress.ending is Ending.FAULT:
        brood.faulty.append(replicant.mutation.words)
    report = replicant.report = reports.report_of(progress, life.charter.market.candle_s)
    brood.advice[report.advice] = brood.advice.get(report.advice, 0) + 1
    brood.unread_reports += 1
    summary = f"{reports.summary_of(replicant, report)} It ended as {reports.IN_WORDS[progress.ending]}."
    cost = to_usd(replicant.cost_micros)
    life.emit(ReplicantReported(replicant.number, progress.ending, report.advice, report.low_confidence, summary, cost))
    episode = remember(life, "replicant_report", summary)
    if learning:
        reports.learn(life, replicant, report, episode.number)
