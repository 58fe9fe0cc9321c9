"""Which step comes next, and running it. Every driver dispatches these, and decides nothing itself."""

from collections.abc import Callable
from typing import Final

from golem.core import bounds
from golem.core.death.record import IN_WORDS
from golem.core.death.settlement import backoff_s, round_rest_s
from golem.core.heartbeat.guard import BUSY_PULSE_S, pulse_s
from golem.core.heartbeat.tick import tick
from golem.core.inbox import read_inbox
from golem.core.life import Life
from golem.core.lifecycle import Active, Dreaming, Paused, Provisioning, Terminal, state_of
from golem.core.money import dollars, to_usd
from golem.core.payloads import DREAM_STEPS, Outcome, Stage, Step
from golem.core.provisioning import STEPS
from golem.core.state import nav_micros

_ACTIVE, _TICK = Stage.ACTIVE, Step.TICK  # enum lookups are slow enough to show on the hot path


def next_step(life: Life) -> Step | None:
    state = life.state
    if state.stage is _ACTIVE:
        if state.mind.counsel.review_due and state.heartbeat.next_tick_s:  # a tick that the owner wants now is first
            return Step.CONSULT_MODEL
        wait_s, market = state.heartbeat.next_tick_s - state.estate.now_s, life.ports.market
        # No pulse is shorter than a busy one, so the first test spares the hot path working out the second.
        if wait_s <= market.step_s(BUSY_PULSE_S) or wait_s <= market.step_s(pulse_s(life)):
            return _TICK
        return Step.GUARD_PULSE
    if state.stage is Stage.PROVISIONING:
        return Step.COMPENSATE if state.provision.error else STEPS[state.provision.done].name
    if state.death:
        return state.death.phase if state.stage is Stage.TERMINAL else None
    return state.mind.sleep.step or Step.GUARD_PULSE


def _guard(life: Life) -> None:
    state = state_of(life)
    assert isinstance(state, Active | Dreaming | Paused)
    state.guard()


_RUNNERS: Final[dict[Step, Callable[[Life], object]]] = {
    **{step.name: lambda life: Provisioning(life).provision() for step in STEPS},
    Step.COMPENSATE: lambda life: Provisioning(life).provision(),
    Step.TICK: lambda life: Active(life).tick(),
    Step.GUARD_PULSE: _guard,
    Step.CONSULT_MODEL: lambda life: Active(life).consult_model(),
    **dict.fromkeys(DREAM_STEPS, lambda life: Dreaming(life).take_step()),
    Step.READ_INBOX: read_inbox,
    Step.ACCEPTANCE: lambda life: Terminal(life).accept(),
    Step.SETTLEMENT: lambda life: Terminal(life).settle(),
    Step.REFLECTION: lambda life: Terminal(life).reflect(),
    Step.LEGACY: lambda life: Terminal(life).leave_legacy(),
}


def run_step(life: Life, step: Step) -> None:
    """Run what `next_step` named. The driver commits afterwards: after each step, or after a batch of ticks."""
    if step is _TICK and life.state.stage is _ACTIVE:  # all that Active(life).tick() checks, without making one
        tick(life)
    else:
        _RUNNERS[step](life)


def rest_s(life: Life) -> float:
    """How long until the next step is due: market time while it trades, a back-off after a failure."""
    state = life.state
    if state.pending_s:
        return bounds.PENDING_REST_S
    if state.death:
        return round_rest_s(life, state.death)
    if state.stage is Stage.PROVISIONING:
        return backoff_s(state.provision.failures)
    if state.mind.sleep.step or (state.stage is Stage.ACTIVE and state.mind.counsel.review_due):
        return 0
    if state.stage is Stage.ACTIVE:
        return max(0, min(pulse_s(life), state.heartbeat.next_tick_s - state.estate.now_s))
    return pulse_s(life)


def outcome_of(life: Life, rest: float) -> Outcome:
    state = life.state
    death, phase = state.death, state.vitality.phase.label
    holding = ", ".join(state.estate.book.held_assets) or "only cash"
    summary = f"Capital {dollars(to_usd(nav_micros(state.estate)))}, holding {holding}. " + (
        f"Cause of death: {IN_WORDS[death.cause]}." if death else f"Credit {dollars(to_usd(state.credit.balance))}."
    )
    cause, successor_id = (death.cause.value, death.successor_id) if death else (None, None)
    step, apart = next_step(life), [each.number for each in state.brood.running if each.run is None]
    return Outcome(state.stage, step, rest, state.heartbeat.tick, phase, summary, cause, successor_id, apart)
