"""A dream, step by step. Each step commits, so a crash resumes at the step that it cut short."""

from collections.abc import Callable
from contextlib import suppress
from itertools import accumulate
from typing import Final

from golem.core import bounds, transitions
from golem.core.events.mind import DreamBegan, DreamEnded, DreamStep
from golem.core.heartbeat import machine
from golem.core.life import Life
from golem.core.mind import counsel
from golem.core.mind.dreams import urgency
from golem.core.mind.dreams.integration import integration, story_of
from golem.core.mind.dreams.journal import Dream
from golem.core.mind.dreams.nrem import nrem
from golem.core.mind.dreams.onset import onset
from golem.core.mind.dreams.rem import rem
from golem.core.mind.dreams.scene import Scene, Woken
from golem.core.mind.dreams.surfacing import surface
from golem.core.mind.dreams.waking import close_journal
from golem.core.mind.vigil import Vigil
from golem.core.payloads import DREAM_STEPS, Stage, Step
from golem.core.persona.voice import on_waking
from golem.core.tiers import Tier

PATIENCE_S: Final = 40
# After this the model is asked no more, so that a candle which closed during the dream is still fresh on waking.
LONGEST_S: Final = bounds.SIGNAL_LIFE_S - 2 * PATIENCE_S - 60
_WORK: Final[dict[Step, Callable[[Scene], None]]] = dict(
    zip(DREAM_STEPS, (onset, nrem, rem, integration, surface), strict=True)
)


def begin(life: Life, trigger: str) -> None:
    state = life.state
    sleep, estate, night = state.mind.sleep, state.estate, urgency.night_of(state.estate.now_s)
    dream = Dream(
        number=state.mind.number("dreams"),
        tick=state.heartbeat.tick,
        time_s=estate.now_s,
        trigger=trigger,
        urgency=urgency.urgency_of(life),
        tier=life.charter.dreams,
        budget_micros=urgency.budget_micros(life),
        shares=urgency.MANNERS[state.vitality.phase].shares,
        price=estate.price or 0.0,
        sells=estate.performance.sells,
    )
    if urgency.night_of(sleep.last_s or 0) != night:
        sleep.night_cycles = sleep.night_micros = 0
    sleep.night, sleep.night_cycles, sleep.last_s = night, sleep.night_cycles + 1, estate.now_s
    sleep.step, sleep.commanded, sleep.urgency = DREAM_STEPS[0], False, dream.urgency
    life.windows.grimoire.dreams.put(dream)
    transitions.enter(life, Stage.DREAMING)
    state.heartbeat.beat = machine.advance(machine.REFLECT, machine.SLEEPING)
    life.emit(DreamBegan(dream.number, trigger, dream.urgency))


def take_step(life: Life) -> None:
    mind, dreams = life.state.mind, life.windows.grimoire.dreams
    (dream,), step = dreams.newest(1), mind.sleep.step
    assert step is not None
    place, vigil = DREAM_STEPS.index(step), Vigil(life, dream.price, dream.sells)
    # What a step leaves unspent rolls forward to the next.
    budget = int(dream.budget_micros * list(accumulate((0.10, *dream.shares, 0.05)))[place] + 0.5) - dream.spent_micros
    tier = Tier.T2 if dream.tier == "hardened" else Tier.T1
    sitting = counsel.Sitting(life, f"dream/{dream.number}/{step}", tier, budget, PATIENCE_S, vigil)
    sitting.until_s = dream.time_s + LONGEST_S
    calls = mind.counsel.calls
    with suppress(Woken):
        _WORK[step](Scene(life, dream, sitting))
    spent = sitting.spent_micros
    if not vigil.alarm and mind.counsel.calls == calls:
        spent += counsel.pay_offline(life, budget - spent)
    dream.spent_micros += spent
    mind.sleep.night_micros += spent
    mind.habits.dream_month_micros += spent
    dreams.put(dream)
    if vigil.alarm:
        interrupt(life, vigil.alarm)
    else:
        _advance(life, dream, place)


def interrupt(life: Life, reason: str) -> None:
    close_journal(life, reason)
    if life.state.stage is Stage.DREAMING:
        transitions.enter(life, Stage.ACTIVE)


def _advance(life: Life, dream: Dream, place: int) -> None:
    mind = life.state.mind
    dream.done.append(DREAM_STEPS[place].value)
    dream.story = story_of(dream)
    if life.verbose:
        life.emit(DreamStep(dream.number, DREAM_STEPS[place]))
    if place + 1 < len(DREAM_STEPS):
        mind.sleep.step = DREAM_STEPS[place + 1]
        return
    sleep, dream.ideas = mind.sleep, []
    dream.voice = on_waking(life.charter, life.state, len(dream.hypotheses))
    sleep.step, sleep.last_episode, sleep.last_sample = None, mind.counts["episodes"], mind.counts.get("samples", 0)
    life.emit(DreamEnded(dream.number, len(dream.hypotheses), dream.story))
    transitions.enter(life, Stage.ACTIVE)
