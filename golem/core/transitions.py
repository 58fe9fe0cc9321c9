"""The legal moves between lifecycle states, and the start of a death."""

from typing import Final

from golem.core.death.record import Bequest, Cause, Death
from golem.core.errors import IllegalTransition
from golem.core.events.living import DeathBegan, StageEntered, StageExited
from golem.core.heartbeat import machine
from golem.core.life import Life
from golem.core.mind.dreams.waking import close_journal
from golem.core.mortality.respawning import GRANT_PERIOD_S as GRANT_PERIOD_S
from golem.core.mortality.respawning import may_respawn as may_respawn
from golem.core.payloads import Stage

_LEGAL: Final[dict[Stage, tuple[Stage, ...]]] = {
    Stage.PROVISIONING: (Stage.ACTIVE, Stage.TERMINAL),
    Stage.ACTIVE: (Stage.DREAMING, Stage.PAUSED, Stage.TERMINAL),
    Stage.DREAMING: (Stage.ACTIVE, Stage.PAUSED, Stage.TERMINAL),
    Stage.PAUSED: (Stage.ACTIVE, Stage.TERMINAL),
    Stage.TERMINAL: (Stage.DEAD,),
    Stage.DEAD: (),
}
_INTERRUPTIONS: Final = {Stage.ACTIVE: "the owner woke it", Stage.PAUSED: "it was paused", Stage.TERMINAL: "death came"}


def enter(life: Life, stage: Stage) -> None:
    state = life.state
    if stage not in _LEGAL[state.stage]:
        raise IllegalTransition(f"A Golem that is {state.stage} cannot become {stage}.")
    now_s, tick = state.estate.now_s, state.heartbeat.tick
    life.emit(StageExited(state.stage, now_s - state.stage_since_s, tick - state.stage_since_tick))
    if state.stage is Stage.DREAMING:
        close_journal(life, _INTERRUPTIONS[stage])
        state.heartbeat.beat = machine.advance(state.heartbeat.beat, machine.IDLE)
    state.stage, state.stage_since_s, state.stage_since_tick = stage, now_s, tick
    state.transitions += 1
    life.emit(StageEntered(stage, state.vitality.composite))


def is_strict(life: Life) -> bool:
    """Whether mortality reaches the money: by the owner's choice, or because no successor would take it."""
    return life.charter.mortality.strict or not may_respawn(life.charter, life.state)


def begin_dying(life: Life, cause: Cause, detail: str = "") -> Death:
    state = life.state
    enter(life, Stage.TERMINAL)
    state.pending_s = 0
    death = state.death = Death(cause, state.heartbeat.tick, state.estate.now_s, state.vitality.composite, detail)
    death.respawns = cause.is_natural and may_respawn(life.charter, state)
    if death.respawns and not is_strict(life):
        death.bequest = Bequest.SUCCESSOR
    life.emit(DeathBegan(cause, detail))
    return death


def pause(life: Life) -> None:
    """Entries on their way are called off. An exit goes on, since it only lowers the risk."""
    enter(life, Stage.PAUSED)
    estate = life.state.estate
    estate.mandate.paused = True
    estate.book.call_off_entries()
