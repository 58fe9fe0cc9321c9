"""Keeping the stops, the bills and the kill switch awake while a step waits for a model."""

from typing import Final

from golem.core.clade.hearing import is_roused
from golem.core.heartbeat import guard
from golem.core.life import Life
from golem.core.mortality import clocks
from golem.core.payloads import Stage

_SHARP_MOVE: Final = 0.10
_DANGEROUS_HEALTH: Final = 1.2


class Vigil:
    """Calling it takes a guard pulse if one is due, and says whether the step may go on. `alarm` says why not."""

    def __init__(self, life: Life, price: float | None, sells: int) -> None:
        self._life = life
        self._price, self._sells = price, sells
        self._transitions = life.state.transitions
        self.alarm: str | None = None

    def __call__(self) -> bool:
        self.alarm = self.alarm or self._pulse() or self._mail() or self._clade()
        return self.alarm is None

    def _clade(self) -> str | None:
        roused = self._life.state.stage is Stage.DREAMING and is_roused(self._life)
        return "a sibling sent an urgent alert" if roused else None

    def _pulse(self) -> str | None:
        life = self._life
        estate = life.state.estate
        if life.ports.market.clock_s(estate.now_s) - estate.now_s >= guard.pulse_s(life):
            if seen := guard.watch(life):
                clocks.age(life)
            health = seen.conditions.health_factor if seen and seen.conditions else None
            if health is not None and health < _DANGEROUS_HEALTH:
                return "a loan was in danger"
        if life.state.transitions != self._transitions:
            return f"the Golem is {life.state.stage}"
        if estate.book.exit or estate.performance.sells != self._sells:
            return "a stop was hit"
        if self._price and estate.price and abs(estate.price / self._price - 1) >= _SHARP_MOVE:
            return f"the price moved {estate.price / self._price - 1:+.0%}"
        return None

    def _mail(self) -> str | None:
        life = self._life
        if life.ports.model is None:  # nothing waits, and the inbox is read before each step
            return None
        for command in life.ports.journal.inbox():
            if command.kind.ends_lineage or command.kind.wakes or life.state.stage is Stage.ACTIVE:
                return f"the owner said {command.kind.replace('_', ' ')}"
        return None
