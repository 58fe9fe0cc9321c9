"""The lifecycle as types. Each state offers only what is legal in it, so `dead.tick()` does not type-check.

A method that can change the state returns the new one. Python cannot forbid keeping the old object, so
using it raises IllegalTransition.
"""

from typing import TypeAlias

from golem.core import owner, provisioning, reloading, transitions
from golem.core.charter import StrategyChoice
from golem.core.death import thanatopsis
from golem.core.death.record import Bequest, Cause, Death
from golem.core.errors import IllegalTransition
from golem.core.heartbeat import guard, machine
from golem.core.heartbeat.tick import tick
from golem.core.life import Life
from golem.core.mind import oversight
from golem.core.mind.consultation import consult_model
from golem.core.mind.dreams import cycle
from golem.core.payloads import Command, Stage
from golem.core.persona import patching


class _State:
    __slots__ = ("_held", "_transitions")

    def __init__(self, life: Life) -> None:
        if _CLASSES[life.state.stage] is not type(self):
            raise IllegalTransition(f"{life.state.identity.golem_id} is {life.state.stage}.")
        self._held, self._transitions = life, life.state.transitions

    def _life(self) -> Life:
        state = self._held.state
        if state.transitions != self._transitions:
            was = type(self).__name__.lower()
            raise IllegalTransition(f"{state.identity.golem_id} has left that {was} state, and is {state.stage}.")
        return self._held

    def _now(self) -> "AnyState":
        return state_of(self._held)


class _Living(_State):
    __slots__ = ()

    def kill(self) -> "Terminal":
        thanatopsis.end_lineage(self._life(), Cause.OWNER_KILL, Bequest.CLOSE)
        return Terminal(self._held)

    def destroy(self, reason: str, keep_positions: bool = False) -> "Terminal":
        bequest = Bequest.OWNER if keep_positions else Bequest.CLOSE
        thanatopsis.end_lineage(self._life(), Cause.OWNER_DESTROY, bequest, reason)
        return Terminal(self._held)


class Provisioning(_Living):
    __slots__ = ()

    def provision(self) -> "AnyState":
        life = self._life()
        if life.state.provision.error:
            provisioning.compensate(life)
        else:
            provisioning.provision(life)
        return self._now()


class _Running(_Living):
    __slots__ = ()

    def guard(self) -> "AnyState":
        guard.guard_pulse(self._life())
        return self._now()

    def top_up(self, micros: int) -> str:
        return owner.top_up(self._life(), micros)

    def deposit(self, micros: int) -> str:
        return owner.deposit(self._life(), micros)

    def withdraw(self, micros: int) -> str:
        return owner.withdraw(self._life(), micros)

    def set_limit(self, text: str) -> str:
        return owner.set_limit(self._life(), text)

    def approve(self, entry_id: str) -> str:
        return oversight.approve(self._life(), entry_id)

    def disable(self, entry_id: str) -> str:
        return oversight.disable(self._life(), entry_id)

    def forget(self, entry_id: str) -> str:
        return oversight.delete(self._life(), entry_id)

    def patch(self, command: Command) -> str:
        return patching.obey(self._life(), command)


class _Awake(_Running):
    __slots__ = ()

    def steer(self, text: str, urgent: bool = False) -> str:
        return owner.steer(self._life(), text, urgent)

    def retune(self, values_json: str) -> str:
        return owner.set_parameters(self._life(), values_json)

    def reload(self, choice: StrategyChoice) -> str:
        return reloading.reload(self._life(), choice)


class Active(_Awake):
    __slots__ = ()

    def tick(self) -> "AnyState":
        life = self._life()
        tick(life)
        return self if life.state.transitions == self._transitions else self._now()

    def pause(self) -> "Paused":
        transitions.pause(self._life())
        return Paused(self._held)

    def consult_model(self) -> "AnyState":
        consult_model(self._life())
        return self._now()

    def dream_soon(self) -> str:
        return oversight.order_dream(self._life())

    def dream(self) -> "Dreaming":
        """Sleep with nothing to dream of, until woken. A tick starts the real thing."""
        life = self._life()
        transitions.enter(life, Stage.DREAMING)
        life.state.heartbeat.beat = machine.advance(machine.REFLECT, machine.SLEEPING)
        return Dreaming(life)


class Dreaming(_Running):
    __slots__ = ()

    def take_step(self) -> "AnyState":
        cycle.take_step(self._life())
        return self._now()

    def wake(self) -> Active:
        life = self._life()
        transitions.enter(life, Stage.ACTIVE)
        return Active(life)

    def pause(self) -> "Paused":
        transitions.pause(self._life())
        return Paused(self._held)


class Paused(_Awake):
    __slots__ = ()

    def resume(self) -> Active:
        life = self._life()
        transitions.enter(life, Stage.ACTIVE)
        life.state.estate.mandate.paused = life.state.estate.mandate.paused_by_limit = False
        life.state.heartbeat.next_tick_s = 0
        return Active(life)


class Terminal(_Living):
    """A kill is still heard here: the first cause stands, but nothing is handed over and no successor follows."""

    __slots__ = ()

    def accept(self) -> None:
        thanatopsis.accept(self._life())

    def settle(self) -> None:
        thanatopsis.settle(self._life())

    def reflect(self) -> None:
        thanatopsis.reflect(self._life())

    def leave_legacy(self) -> "AnyState":
        thanatopsis.leave_legacy(self._life())
        return self._now()


class Dead(_State):
    __slots__ = ()

    def recap(self) -> Death:
        death = self._life().state.death
        assert death is not None
        return death


AnyState: TypeAlias = Provisioning | Active | Dreaming | Paused | Terminal | Dead

_CLASSES: dict[Stage, type[AnyState]] = {
    Stage.PROVISIONING: Provisioning,
    Stage.ACTIVE: Active,
    Stage.DREAMING: Dreaming,
    Stage.PAUSED: Paused,
    Stage.TERMINAL: Terminal,
    Stage.DEAD: Dead,
}


def state_of(life: Life) -> AnyState:
    return _CLASSES[life.state.stage](life)
