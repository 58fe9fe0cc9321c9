"""SwarmState: when each role next has a turn. It is read off the real schedule, and schedules nothing itself."""

from dataclasses import dataclass
from typing import Final

from golem.core.calendar import DAY_S, WEEK_S, iso
from golem.core.charter import Charter
from golem.core.mind.curator import EVERY_TICKS
from golem.core.mind.dreams import urgency
from golem.core.mind.loops import REVIEW_EVERY_S
from golem.core.payloads import Stage
from golem.core.persona import roles
from golem.core.state import GolemState

_FREEZES: Final = {
    Stage.PROVISIONING: "it is being set up",
    Stage.DREAMING: "it is dreaming",
    Stage.PAUSED: "it is paused",
    Stage.TERMINAL: "it is dying",
    Stage.DEAD: "it is dead",
}


@dataclass(frozen=True, slots=True)
class Turn:
    role_id: str
    duty: str
    next_due: str | None  # it runs in the first tick from then on
    cooldown_seconds: int
    initiative: float  # how much of the cooldown has passed; for a dream, its urgency
    frozen: bool
    note: str | None = None


@dataclass(frozen=True, slots=True)
class Swarm:
    turns: list[Turn]
    active_turn: str | None  # the role for which the others wait
    frozen_because: str | None
    asleep: bool
    dream_step: str | None


def swarm_of(charter: Charter, state: GolemState) -> Swarm:
    mind, heart, now_s, stage = state.mind, state.heartbeat, state.estate.now_s, state.stage
    learns, dreaming = charter.learning != "off", stage is Stage.DREAMING
    active = roles.IMAGINATION if dreaming else None
    if stage is Stage.ACTIVE and mind.counsel.review_due:
        active = roles.COORDINATOR

    def turn(role: roles.Role, duty: str, due_s: int, cooldown_s: int, of_mind: bool = True) -> Turn:
        frozen = role is not active and (active is not None or stage in _FREEZES)
        if state.death or stage is Stage.PROVISIONING or (of_mind and not learns):
            return Turn(role.role_id, duty, None, cooldown_s, 0.0, frozen, None if learns or not of_mind else "off")
        initiative = max(0.0, min(1.0, 1 - (due_s - now_s) / max(1, cooldown_s)))
        note = None
        if role is roles.IMAGINATION:
            initiative, note = mind.sleep.urgency, _dream_note(state)
        return Turn(role.role_id, duty, iso(max(due_s, now_s)), cooldown_s, round(initiative, 2), frozen, note)

    tick_s, every_s = max(heart.next_tick_s, now_s + heart.interval_s * (not heart.tick)), heart.interval_s
    review_s = (mind.reviewed_s or tick_s) + REVIEW_EVERY_S
    week_s = (mind.staging.shared_s if mind.reviewed_s else tick_s) + WEEK_S
    # Loop 3 is part of the first pass of Loop 2 after its week is up.
    share_s = review_s + max(0, -((review_s - week_s) // REVIEW_EVERY_S)) * REVIEW_EVERY_S
    curate_s = tick_s + (EVERY_TICKS - 1 - heart.tick % EVERY_TICKS) * every_s
    turns = [
        turn(roles.COORDINATOR, "Loop 2", review_s, REVIEW_EVERY_S),
        turn(roles.COORDINATOR, "Loop 3", share_s, WEEK_S),
        turn(roles.RESEARCH, "observe", tick_s, every_s, of_mind=False),
        turn(roles.MODELING, "Curator", curate_s, EVERY_TICKS * every_s),
        turn(roles.IMAGINATION, "dream", now_s if dreaming else _night_s(charter, state, tick_s), urgency.LEAST_REST_S),
        turn(roles.IMPLEMENTATION, "orders", tick_s, every_s, of_mind=False),
        turn(roles.VERIFICATION, "trials", tick_s, every_s),
        Turn(roles.PERSONA.role_id, "speak", None, 0, 0.0, False, "when asked"),
    ]
    because = _FREEZES.get(stage, "it is consulting its model" if active else None)
    return Swarm(turns, active.role_id if active else None, because, dreaming, mind.sleep.step)


def _night_s(charter: Charter, state: GolemState, tick_s: int) -> int:
    sleep = state.mind.sleep
    if sleep.commanded:
        return tick_s
    rested_s = max(tick_s, (sleep.last_s or 0) + urgency.LEAST_REST_S)
    night = max(urgency.night_of(rested_s), sleep.night + 1)
    opens_s = night * DAY_S + urgency.NIGHT_START_S
    if rested_s >= opens_s + max(urgency.NIGHT_S, charter.market.candle_s):
        opens_s += DAY_S
    return max(rested_s, opens_s)


def _dream_note(state: GolemState) -> str:
    if state.stage is Stage.DREAMING:
        return "under way"
    if (count := state.mind.counts.get("episodes", 0)) < urgency.LEAST_EPISODES:
        return f"once it has {urgency.LEAST_EPISODES} episodes; it has {count}"
    return "sooner if urgent" if state.vitality.phase in urgency.MANNERS else "not in the terminal phase"
