"""How long a tick took. The core has no clock, so whoever ran the tick says."""

from golem.core.counters import Histogram
from golem.core.events.living import TickCompleted
from golem.core.life import Life


def record_tick(life: Life, took_s: float) -> None:
    state = life.state
    state.heartbeat.duration_ms = 1000 * took_s
    by_phase, phase = state.counters.tick_seconds, state.vitality.phase.label
    if phase not in by_phase:
        by_phase[phase] = Histogram()
    by_phase[phase].add(took_s)
    if life.verbose:
        life.emit(TickCompleted(1000 * took_s))
