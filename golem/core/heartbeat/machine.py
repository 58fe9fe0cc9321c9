"""The heartbeat's state machine. Every tick walks all of it, even with nothing to do."""

from enum import StrEnum
from typing import Final

from golem.core.errors import IllegalTransition


class Beat(StrEnum):
    IDLE = "idle"
    OBSERVE = "observe"
    ANALYZE = "analyze"
    DECIDE = "decide"
    EXECUTE = "execute"
    REFLECT = "reflect"
    SLEEPING = "sleeping"


IDLE, OBSERVE, ANALYZE, DECIDE, EXECUTE, REFLECT, SLEEPING = Beat

_NEXT: Final = {
    IDLE: (OBSERVE,),
    OBSERVE: (ANALYZE,),
    ANALYZE: (DECIDE,),
    DECIDE: (EXECUTE,),
    EXECUTE: (REFLECT,),
    REFLECT: (IDLE, SLEEPING),
    SLEEPING: (IDLE,),
}

SHOWN_AS: Final = {
    IDLE: "idle",
    OBSERVE: "sensing",
    ANALYZE: "sensing",
    DECIDE: "deciding",
    EXECUTE: "acting",
    REFLECT: "reflecting",
    SLEEPING: "sleeping",
}


def advance(current: Beat, target: Beat) -> Beat:
    if target not in _NEXT[current]:
        raise IllegalTransition(f"The heartbeat cannot go from {current} to {target}.")
    return target
