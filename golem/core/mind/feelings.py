"""What stirs the Daimon, and its turn in each tick."""

from math import isnan
from typing import Final

from golem.core.events.mind import Appraised, MoodChanged
from golem.core.life import Life
from golem.core.mind.daimon import FAINTEST, STRONGEST, Appraisal, Daimon, Pad, exploration
from golem.core.mind.features import PLACES
from golem.core.mind.tape import FEATURES

NEWBORN_TICKS: Final = 100
_FULL_RETURN: Final = 0.10
_FRIGHTENING_LOSS: Final = 0.05
_DISPOSITIONS: Final = {"eros": 0.1, "balanced": 0.0, "thanatos": -0.1}
_VOL_RATIO: Final = FEATURES + PLACES["vol_ratio"]

_STIRS: Final[dict[str, tuple[str, Pad]]] = {
    "profit": ("joy", (0.6, 0.3, 0.5)),
    "loss": ("sadness", (-0.5, 0.2, -0.3)),
    "heavy loss": ("fear", (-0.5, 0.7, -0.3)),
    "order refused": ("anger", (-0.4, 0.5, 0.2)),
    "regime shift": ("surprise", (-0.2, 0.7, -0.3)),
    "sharp move": ("surprise", (-0.2, 0.7, -0.3)),
    "rule borne out": ("trust", (0.3, -0.1, 0.3)),
    "rule failed": ("disgust", (-0.3, 0.2, 0.1)),
    "threat": ("fear", (-0.3, 0.4, -0.3)),
    "decline": ("fear", (-0.4, 0.5, -0.3)),
    "terminal phase": ("anticipation", (-0.1, 0.4, 0.3)),
}


def daimon_of(life: Life) -> Daimon:
    mind = life.state.mind
    if mind.daimon is None:
        mind.daimon = Daimon.born(life.charter.disposition, life.state.estate.now_s)
    return mind.daimon


def feel(life: Life, trigger: str, intensity: float) -> None:
    if not (life.learns and life.charter.faculties.mood):
        return
    emotion, pad = _STIRS[trigger]
    intensity = max(FAINTEST, min(STRONGEST, intensity))
    appraisal = Appraisal(trigger, emotion, pad, intensity, life.state.heartbeat.tick, life.state.estate.now_s)
    if daimon_of(life).appraise(appraisal) and life.verbose:
        life.emit(Appraised(pad, emotion, intensity))


def feel_sale(life: Life, gain: float, held_s: int = 0) -> None:
    """`gain` is a share of what the coins cost."""
    if life.learns:
        daimon = daimon_of(life)
        habits = life.state.mind.habits
        habits.held_s += (held_s - habits.held_s) / (10 if habits.held_s else 1)
        daimon.wins = [*daimon.wins[-9:], gain > 0]
        trigger = "profit" if gain > 0 else "heavy loss" if -gain > _FRIGHTENING_LOSS else "loss"
        feel(life, trigger, abs(gain) / _FULL_RETURN)


def take_stock(life: Life) -> None:
    state, tape, daimon = life.state, life.windows.tape, daimon_of(life)
    if not life.charter.faculties.mood:  # it stays as it was born, which changes no size
        return
    now_s = state.estate.now_s
    vol_ratio = tape.value(tape.rows - 1, _VOL_RATIO) if tape.rows else 1.0
    # An immortal's clocks are only shown. They must not reach its trades by way of its mood.
    pressure = 0.0 if life.charter.mortality.immortal else 1 - state.vitality.composite
    daimon.relax(daimon.sense(1.0 if isnan(vol_ratio) else vol_ratio, state.kin.unread_alerts, pressure), now_s)
    if feeling := daimon.publish(state.heartbeat.tick, now_s):
        life.emit(MoodChanged(feeling.label, feeling.octant.name, feeling.intensity, feeling.pad, feeling.trigger))


def curiosity(life: Life) -> float:
    """The chance that a dream stages a random qualifying rule, and not its best."""
    state = life.state
    if state.vitality.fitness.stage >= 2:
        return 0.0
    newborn = 0.2 if state.identity.generation and state.heartbeat.tick <= NEWBORN_TICKS else 0.0
    return exploration(daimon_of(life).published.pad, _DISPOSITIONS[life.charter.disposition] + newborn)
