"""Choosing which memories come to mind. It feeds explanations and prompts: rules fire whether retrieved or not."""

from collections.abc import Sequence
from math import hypot
from operator import mul
from typing import Final, Protocol, TypeAlias

from golem.core.calendar import HOUR_S
from golem.core.mind.daimon import Pad
from golem.core.mind.entries import Entry
from golem.core.mind.grimoire import Grimoire
from golem.core.mind.records import Episode

KEPT: Final = 5
FETCHED: Final = 3 * KEPT
RECENCY_HALF_LIFE_S: Final = 48 * HOUR_S
CONTRARY_SHARE: Final = 0.15
CONTRARY_WINDOW: Final = 200

Memory: TypeAlias = Episode | Entry


class Index(Protocol):
    def nearest(self, grimoire: Grimoire, situation: Sequence[float], count: int) -> Sequence[tuple[Memory, float]]:
        """Episodes and entries, each with its cosine. It never raises: an index that is lost finds nothing."""


def likeness(one: Sequence[float], other: Sequence[float]) -> float:
    """The cosine, moved to 0-1. A half if either vector is zero."""
    lengths = hypot(*one) * hypot(*other)
    return (1 + sum(map(mul, one, other)) / lengths) / 2 if lengths else 0.5


def recency(age_s: int) -> float:
    fading: float = 0.5 ** (max(0, age_s) / RECENCY_HALF_LIFE_S)
    return fading


def score(memory: Memory, cosine: float, now_s: int, pad: Pad) -> float:
    if isinstance(memory, Entry):
        importance, time_s, boost = memory.confidence_at(now_s), memory.updated_s, 1.2 if memory.is_bloodstain else 1
    else:
        importance, time_s, boost = memory.surprise, memory.time_s, 1
    relevance, congruence = (1 + cosine) / 2, likeness(pad, memory.pad)
    return boost * (0.40 * relevance + 0.25 * importance + 0.20 * recency(now_s - time_s) + 0.15 * congruence)


def best(found: Sequence[tuple[Memory, float]], now_s: int, pad: Pad, history: Sequence[bool] = ()) -> list[Memory]:
    """`history` says of each recent result whether it was pleasant. A mood may not hear only what agrees with it."""
    ranked = [memory for memory, cosine in sorted(found, key=lambda pair: -score(pair[0], pair[1], now_s, pad))]
    kept, pleased = ranked[:KEPT], is_pleasant(pad)
    if sum(each != pleased for each in history) < CONTRARY_SHARE * len(history):
        contrary = next((memory for memory in ranked if is_pleasant(memory.pad) != pleased), None)
        if contrary and all(memory is not contrary for memory in kept):
            kept[-1] = contrary
    return kept


def is_pleasant(pad: Pad) -> bool:
    return pad[0] >= 0
