"""Reading the three clocks after a step: vitality, phase, warnings, and whether this is the end."""

from golem.core.calendar import DAY_S, HOUR_S
from golem.core.death.record import Cause
from golem.core.events import living
from golem.core.life import Life
from golem.core.mind.feelings import feel
from golem.core.money import to_usd
from golem.core.mortality import billing, chance
from golem.core.mortality.credit import FATAL_ECON, WARNING_ECON
from golem.core.mortality.vitality import AGE_UNIT_S, Phase, next_phase, phase_of, vitality
from golem.core.persona import news
from golem.core.reputation import earning
from golem.core.state import Vitality
from golem.core.transitions import begin_dying

IMMINENT_VITALITY = 0.15


def score_forecasts(life: Life, verdicts: dict[str, bool]) -> None:
    clocks, terms = life.state.vitality, life.charter.mortality
    fitness, stage = clocks.fitness, clocks.fitness.stage
    fitness.score(verdicts, life.state.heartbeat.tick)
    fitness.review(terms.senescence_threshold, terms.grace_ticks, clocks.lived_s)
    life.windows.fitness.add(fitness.value)
    if fitness.stage != stage:
        failing = [name for name, domain in fitness.domains.items() if domain.fitness < terms.senescence_threshold]
        life.emit(living.Senescence(fitness.stage, fitness.value, failing))
        if fitness.stage > stage:
            _dread(life)


def wind(life: Life) -> None:
    """Set a newborn's clocks."""
    clocks = life.state.vitality
    clocks.billed_through_s = life.state.estate.now_s
    clocks.composite = vitality(1.0, clocks.fitness.value, 0)
    clocks.phase = phase_of(clocks.composite)
    _keep_reading(life)


def age(life: Life) -> None:
    """Bill the time that has passed, then ask each clock in turn."""
    clocks = life.state.vitality
    day = clocks.billed_through_s // DAY_S
    span_s = billing.bill_time(life)
    if not (estate := life.state.estate).mandate.paused:
        estate.record.active_s += span_s
    review_vitality(life)
    if clocks.billed_through_s // DAY_S != day:
        _keep_reading(life)
        earning.review(life)
    if clocks.econ <= FATAL_ECON:
        strike(life, Cause.CREDIT_EXHAUSTION)
    elif clocks.fitness.is_fatal(clocks.lived_s, clocks.composite):
        strike(life, Cause.EPISTEMIC_SENESCENCE)
    elif span_s and _loses_roll(life, span_s):
        strike(life, Cause.STOCHASTIC)


def strike(life: Life, cause: Cause) -> None:
    if not life.charter.mortality.immortal:
        begin_dying(life, cause)
        return
    clocks, credit = life.state.vitality, life.state.credit
    if cause not in clocks.spared_from:  # once each: a very old immortal would report a death every day
        clocks.spared_from.append(cause)
        life.emit(living.Spared(cause))
    if cause is Cause.CREDIT_EXHAUSTION:
        billing.grant_credit(life, credit.funded - credit.balance)


def review_vitality(life: Life) -> None:
    state, terms = life.state, life.charter.mortality
    clocks = state.vitality
    econ_before, composite_before = clocks.econ, clocks.composite
    econ = clocks.econ = state.credit.econ if terms.metered else 1.0
    composite = clocks.composite = vitality(econ, clocks.fitness.value, clocks.lived_s / AGE_UNIT_S)
    if econ <= WARNING_ECON:
        for level, threshold in (("low", WARNING_ECON), ("critical", FATAL_ECON)):
            if econ <= threshold < econ_before:
                life.emit(living.CreditWarning("economic", level, econ, threshold))
                _dread(life)
    if not terms.immortal:
        if (phase := next_phase(clocks.phase, composite)) is not clocks.phase:
            _change_phase(life, phase)
        if composite < IMMINENT_VITALITY <= composite_before:
            hours, interval_s = billing.projected_life_hours(state), state.heartbeat.interval_s
            ticks = int(hours * HOUR_S / interval_s) if hours is not None and interval_s else None
            life.emit(living.DeathImminent(composite, _weakest(clocks), ticks))
    if life.verbose:
        readings = {"economic": econ, "epistemic": clocks.fitness.value}
        hours, balance = billing.projected_life_hours(state), to_usd(state.credit.balance)
        life.emit(living.VitalityUpdated(composite, clocks.phase.label, hours, readings, balance))


def _keep_reading(life: Life) -> None:
    clocks = life.state.vitality
    life.emit(living.ClocksRead(clocks.composite, clocks.econ, clocks.fitness.value, life.state.estate.price))


def _change_phase(life: Life, phase: Phase) -> None:
    clocks = life.state.vitality
    life.emit(living.PhaseChanged(clocks.phase.label, phase.label, _weakest(clocks)))
    news.phase_changed(life, clocks.phase.label, phase.label)
    if phase is Phase.TERMINAL:
        feel(life, "terminal phase", 0.8)
    elif phase < clocks.phase:
        _dread(life)
    clocks.previous_phase, clocks.phase, clocks.phase_since_tick = (
        clocks.phase,
        phase,
        life.state.heartbeat.tick,
    )
    life.state.credit.set_dying(phase <= Phase.DECLINING)


def _dread(life: Life) -> None:
    if not life.charter.mortality.immortal:
        feel(life, "decline", 1 - life.state.vitality.composite)


def _weakest(clocks: Vitality) -> str:
    """The clock that would leave the least vitality if the other two were perfect."""
    alone = {
        "credit": vitality(clocks.econ, 1, 0),
        "forecasting": vitality(1, clocks.fitness.value, 0),
        "age": vitality(1, 1, clocks.lived_s / AGE_UNIT_S),
    }
    return min(alone, key=alone.__getitem__)


def _loses_roll(life: Life, span_s: int) -> bool:
    clocks, base = life.state.vitality, life.charter.mortality.base_hazard
    lived_s, fitness = clocks.lived_s, clocks.fitness.value
    rolled = clocks.last_roll = chance.roll(life.state.identity.secret, lived_s * 1000)
    hazard = chance.hazard((lived_s - span_s / 2) / AGE_UNIT_S, fitness, base)
    clocks.hazard_exposure += hazard * span_s / AGE_UNIT_S
    fatal = chance.is_fatal(rolled, lived_s - span_s, lived_s, fitness, base)
    if life.verbose:
        life.emit(living.Rolled(hazard, not fatal))
    return fatal
