"""The decision cache: a review that keeps coming out the same is not paid for again."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Final

from golem.core.calendar import HOUR_S
from golem.core.heartbeat.probes.probe import Firing

AGREEING_VERDICTS: Final = 3
LIFE_TICKS: Final = 45
MOST_DRIFT: Final = 0.2
_MOST_KEYS: Final = 16
_NEVER_CACHED: Final = frozenset(("position_health", "circuit_breaker", "kill_switch"))


@dataclass(slots=True)
class Decision:
    verdict: float
    streak: int
    values: list[float]
    tick: int
    cost_micros: int


@dataclass(slots=True)
class DecisionCache:
    context: str = ""  # the regime, phase and playbook revision that its decisions were made in
    decisions: dict[str, Decision] = field(default_factory=dict)
    hours: list[list[int]] = field(default_factory=list)  # hour, hits and misses, for the last day
    saved_micros: int = 0

    @property
    def size(self) -> int:
        return sum(decision.streak >= AGREEING_VERDICTS for decision in self.decisions.values())

    def look_up(self, context: str, firings: Sequence[Firing], tick: int, now_s: int) -> Decision | None:
        if context != self.context:
            self.context, self.decisions = context, {}
        if (key := _key(firings)) is None:
            return None
        found = self.decisions.get(key)
        if found and found.streak < AGREEING_VERDICTS:
            found = None
        if found and (tick - found.tick > LIFE_TICKS or _has_drifted(found, firings)):
            del self.decisions[key]
            found = None
        hour = now_s // HOUR_S
        if not self.hours or self.hours[-1][0] != hour:
            self.hours = [*(tally for tally in self.hours if tally[0] > hour - 24), [hour, 0, 0]]
        self.hours[-1][1 if found else 2] += 1
        self.saved_micros += found.cost_micros if found else 0
        return found

    def note(self, firings: Sequence[Firing], verdict: float, tick: int, cost_micros: int) -> None:
        if (key := _key(firings)) is None:
            return
        last = self.decisions.pop(key, None)
        streak = last.streak + 1 if last and last.verdict == verdict else 1
        self.decisions[key] = Decision(verdict, streak, [firing.value for firing in firings], tick, cost_micros)
        if len(self.decisions) > _MOST_KEYS:
            del self.decisions[next(iter(self.decisions))]


def _key(firings: Sequence[Firing]) -> str | None:
    if any(firing.probe in _NEVER_CACHED for firing in firings):
        return None
    return " ".join([f"{firing.probe}:{firing.severity:d}" for firing in firings])


def _has_drifted(decision: Decision, firings: Sequence[Firing]) -> bool:
    pairs = zip(decision.values, firings, strict=True)
    return any(abs(firing.value - then) > MOST_DRIFT * abs(then) for then, firing in pairs)
