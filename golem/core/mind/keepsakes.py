"""The moments that a testament will tell of. They are set aside as life goes, since episodes and moods scroll away."""

from itertools import pairwise, takewhile
from math import dist
from typing import Final

from golem.core.life import Life
from golem.core.mind.grimoire import Grimoire
from golem.core.mind.records import Keepsake

MOST: Final = {"episode": 20, "turn": 5}


def gather(life: Life) -> None:
    """From what has happened since the Curator's last pass. Gathering twice changes nothing."""
    mind, episodes = life.state.mind, life.windows.grimoire.episodes.items
    since = mind.curated_tick or 0
    fresh = list(takewhile(lambda episode: episode.tick >= since, reversed(episodes.values())))[::-1]
    _keep(life, "episode", [(each.pad[1], each.tick, each.time_s, each.text) for each in fresh])
    turns = [
        (dist(before.pad, after.pad), after.tick, after.time_s, f"From {before.words} to {after.words}.")
        for before, after in pairwise(mind.daimon.history if mind.daimon else ())
        if after.tick >= since and before.label != after.label
    ]
    _keep(life, "turn", turns)


def kept(grimoire: Grimoire, kind: str) -> list[Keepsake]:
    """In the order in which they happened."""
    return [keepsake for keepsake in grimoire.keepsakes if keepsake.kind == kind]


def _keep(life: Life, kind: str, offered: list[tuple[float, int, int, str]]) -> None:
    shelf, held = life.windows.grimoire.keepsakes, kept(life.windows.grimoire, kind)
    floor = min(each.strength for each in held) if len(held) >= MOST[kind] else -2.0
    for strength, tick, time_s, text in offered:
        if strength > floor and not any((each.tick, each.text) == (tick, text) for each in held):
            held.append(Keepsake(life.state.mind.number("keepsakes"), kind, strength, tick, time_s, text))
            shelf.put(held[-1])
    for faintest in sorted(held, key=lambda each: -each.strength)[MOST[kind] :]:
        shelf.remove(faintest)
