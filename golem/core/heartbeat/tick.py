"""The tick: observe, analyze, decide, execute, reflect. The same function in a backtest, on paper and live."""

from collections.abc import Sequence

from golem.core.clade import turn as clade
from golem.core.conditions import Observation
from golem.core.death.record import Cause
from golem.core.errors import ReasonerUnavailable
from golem.core.events import living
from golem.core.events.mind import ModelSelected
from golem.core.events.trading import NavMarked
from golem.core.heartbeat import guard
from golem.core.heartbeat.escalation import Escalation, escalate
from golem.core.heartbeat.machine import ANALYZE, DECIDE, EXECUTE, IDLE, OBSERVE, REFLECT, advance
from golem.core.heartbeat.probes import run_probes
from golem.core.heartbeat.probes.probe import Readings
from golem.core.heartbeat.regime import interval_s
from golem.core.life import Life
from golem.core.mind import forecasts, parameters, perception, reviews, turn
from golem.core.mind.dreams import cycle, urgency
from golem.core.mind.retrieval import Memory
from golem.core.money import UNITS, to_usd
from golem.core.mortality import billing, clocks
from golem.core.offspring import tending
from golem.core.ports import Thought
from golem.core.reputation import earning
from golem.core.tiers import Tier
from golem.core.trading import execution, signals
from golem.core.trading.intents import Intent


def tick(life: Life) -> None:
    state = life.state
    estate, heart, mindful = state.estate, state.heartbeat, life.mindful and not life.charter.plain
    seen = guard.watch(life)
    if seen is None or estate.mandate.paused or (mindful and not _can_pay(life)):
        return
    heart.tick += 1
    orders_placed, learns = state.orders_placed, mindful and life.learns

    heart.beat = OBSERVE if heart.beat is IDLE else advance(heart.beat, OBSERVE)  # which refuses an unfinished tick
    estate.performance.candles += len(seen.candles)
    readings = _observe(life, seen, learns) if mindful else None

    heart.beat = ANALYZE
    if readings:
        _analyze(life, seen, readings, learns)

    heart.beat = DECIDE
    if estate.strategy.adjusted:
        parameters.release(life)
    intents = signals.consult(life, seen.candles, seen.conditions)
    if mindful:
        _think(life, intents, learns)

    heart.beat = EXECUTE
    if intents:
        signals.act_on(life, intents)

    heart.beat = REFLECT
    heart.last_tick_s = estate.now_s
    if mindful:
        _reflect(life)
    if life.verbose:
        held = {asset: position.units / UNITS for asset, position in estate.book.positions.items()}
        life.emit(NavMarked(estate.performance.nav, held))
    if learns := learns and not state.death:
        turn.reflect(life, bool(seen.candles), ordered=state.orders_placed != orders_placed)
        tending.tend(life)
    if life.ports.clade and mindful and not state.death:
        clade.speak(life)
    heart.next_tick_s = estate.now_s + heart.interval_s

    if learns and (trigger := urgency.trigger(life)):
        cycle.begin(life, trigger)
    else:
        heart.beat = IDLE
    if state.orders_placed != orders_placed:
        execution.dispatch(life)


def _can_pay(life: Life) -> bool:
    """A tick that cannot be paid for leaves its candle unread, so a successor misses no signal."""
    due = billing.upkeep_due_micros(life)
    if due <= life.state.credit.spendable:
        return True
    life.emit(living.TickSkipped(to_usd(due)))
    clocks.strike(life, Cause.CREDIT_EXHAUSTION)
    return False


def _observe(life: Life, seen: Observation, learns: bool) -> Readings:
    estate, candle_s = life.state.estate, life.charter.market.candle_s
    senses = estate.senses
    regime_before = senses.regime.label if life.verbose else ""
    readings = Readings(candle_s)
    for candle in seen.candles:
        outcomes = senses.take_in(candle, seen.conditions, life.windows, readings)
        if learns:
            perception.record(life, candle, readings, outcomes)
        verdicts = senses.judge(outcomes)
        if candle.time_s + candle_s >= life.charter.market.start_s:
            if learns:
                forecasts.judge(life, outcomes, verdicts)
            clocks.score_forecasts(life, verdicts)
    if life.verbose:
        if estate.price:
            life.emit(living.Observed({life.charter.market.asset: estate.price}))
        if senses.regime.label != regime_before:
            life.emit(living.RegimeChanged(regime_before, senses.regime.label))
    return readings


def _analyze(life: Life, seen: Observation, readings: Readings, learns: bool) -> None:
    state = life.state
    estate, heart, fitness = state.estate, state.heartbeat, state.vitality.fitness
    readings.econ = state.vitality.econ
    readings.fitness_drift = 1 - fitness.value / fitness.peak
    readings.breaker_tripped = estate.cage.is_tripped(estate.now_s)
    if (target := estate.strategy.target_exposure) is not None and estate.performance.nav:
        readings.exposure_drift = abs(1 - to_usd(estate.book.cash_micros) / estate.performance.nav - target)
    if chain := seen.conditions:
        readings.health_factor, readings.vpin = chain.health_factor, chain.vpin
        readings.impermanent_loss = chain.impermanent_loss
    if estate.book.stakes and estate.book.pool:
        readings.impermanent_loss = estate.book.pool.impermanent_loss(estate.price or 0.0)
    if life.verbose:  # a fast replay learns of a kill between batches, and at any order
        readings.kill_switch = life.ports.journal.is_killed()
    if life.ports.clade:
        clade.listen(life, life.ports.clade, readings)
    if learns:
        turn.prime_probes(life, readings)
    before, heart.firings = heart.firings, run_probes(readings)
    if learns and heart.firings:
        turn.notice(life, before)
    for firing in heart.firings:
        heart.firings_by_probe[firing.probe] = heart.firings_by_probe.get(firing.probe, 0) + 1


def _think(life: Life, intents: Sequence[Intent], learns: bool) -> None:
    state, reasoner = life.state, life.ports.reasoner
    heart, daily = state.heartbeat, state.estate.daily
    billing.review_cap(life)
    affordable = life.charter.daily_cap_micros - daily.micros
    if life.charter.mortality.metered:
        affordable = min(affordable, state.credit.partitions["llm"].remaining)
    phase = state.vitality.phase
    heart.escalation = escalate(heart.firings, heart.steered, phase, daily.state, affordable, reasoner.prices_micros)
    heart.thought, heart.cost_micros, state.mind.verdict = "", 0, 1.0
    if heart.escalation.tier and not (learns and reviews.answered_by_cache(life)):
        recalled = reviews.recall(life) if learns else []
        by_model = reviews.by_model(life, recalled, intents)
        # An offline review is not remembered in a model's place, or its "keep" would stand in for a verdict.
        if (by_model or (_review_offline(life, recalled) and not life.ports.model)) and learns:
            state.mind.cache.note(heart.firings, state.mind.verdict, heart.tick, heart.cost_micros)
    heart.steered = False
    heart.ticks_by_tier[heart.escalation.tier] += 1


def _review_offline(life: Life, recalled: Sequence[Memory]) -> bool:
    state = life.state
    heart = state.heartbeat
    try:
        thought = life.ports.reasoner.review_tick(heart.escalation.tier, heart.firings, state.estate.senses.regime)
    except ReasonerUnavailable as failure:
        heart.escalation, heart.thought = Escalation(Tier.T0, "reasoner_failed"), str(failure)
        return False
    if life.verbose:
        why = "the model gave no verdict" if life.ports.model else "it has no language model"
        life.emit(ModelSelected("offline", "built-in", why))
    if heart.cost_micros:  # the model's failure has been paid for, and may have taken what was left
        thought = Thought(thought.text, 0)
    heart.thought = f"{thought.text} It recalls {state.mind.recalled[0]}" if recalled else thought.text
    heart.cost_micros += thought.cost_micros
    billing.bill_thought(life, thought)
    return True


def _reflect(life: Life) -> None:
    state = life.state
    heart, estate = state.heartbeat, state.estate
    if life.verbose:
        tier, cost = heart.escalation.tier, to_usd(heart.cost_micros)
        life.emit(living.Ticked(state.vitality.phase.label, tier.name, heart.thought, cost))
        if tier is Tier.T0:
            life.emit(living.Suppressed(heart.escalation.reason))
        earning.announce(life)
    state.credit.rebalance(heart.tick)
    clocks.age(life)
    wanted_s = interval_s(life.charter.base_interval_s, estate.senses.regime, state.vitality.phase)
    heart.interval_s = life.ports.market.step_s(wanted_s)
