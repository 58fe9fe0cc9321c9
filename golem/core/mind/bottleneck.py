"""The bottleneck: which of a Golem's entries make its genome."""

from typing import Final

from golem.core import bounds
from golem.core.mind.entries import Entry
from golem.core.mind.grimoire import Grimoire
from golem.core.mind.ladder import Status
from golem.core.state import GolemState

BLOODSTAINS: Final = 256
PRIORITY: Final = 512  # bloodstains included
BY_DOMAIN: Final = 1_024
VETERAN_HAND_OVERS: Final = 3
VETERAN_CONFIDENCE: Final = 0.7


def toxic(state: GolemState, grimoire: Grimoire) -> list[Entry]:
    """After senescence, what was contradicted more than confirmed."""
    senile = state.vitality.fitness.stage >= 2
    return [entry for entry in held(grimoire) if entry.contradicted > entry.confirmed] if senile else []


def held(grimoire: Grimoire) -> list[Entry]:
    """Its notes and the rules that it has tried or has yet to wake. An idea that never got a place is not held."""
    awake = {entry.id: entry for entry in grimoire.entries if entry.status.is_on_ladder or entry.status is Status.NOTED}
    learned = [entry for entry in awake.values() if not entry.is_stated]
    return [*learned, *(entry for entry in grimoire.dormant if entry.id not in awake)]


def passing(state: GolemState, grimoire: Grimoire) -> list[Entry]:
    """Best first."""
    spent = {entry.id for entry in grimoire.entries if _has_led_nowhere(entry)}
    left = spent | {entry.id for entry in toxic(state, grimoire)}
    return squeeze([entry for entry in held(grimoire) if entry.id not in left], state.estate.now_s)


def ranked(entries: list[Entry], now_s: int) -> list[Entry]:
    """Rules before notes, then by evidence, then by confidence. The id breaks ties."""
    return sorted(
        entries, key=lambda entry: (entry.rule is None, -entry.evidence.log_e, -entry.confidence_at(now_s), entry.id)
    )


def squeeze(entries: list[Entry], now_s: int) -> list[Entry]:
    best = ranked(entries, now_s)
    if len(best) <= bounds.GENOME_ENTRIES:
        return best
    chosen: set[str] = set()

    def take(offered: list[Entry], places: int) -> None:
        chosen.update([entry.id for entry in offered if entry.id not in chosen][:places])

    take([entry for entry in best if entry.is_bloodstain], BLOODSTAINS)
    take([entry for entry in best if _is_veteran(entry, now_s)], PRIORITY - len(chosen))
    domains = {entry.domain for entry in best}
    for domain in domains:
        take([entry for entry in best if entry.domain == domain], BY_DOMAIN // len(domains))
    take(best, bounds.GENOME_ENTRIES - len(chosen))
    return [entry for entry in best if entry.id in chosen]


def _is_veteran(entry: Entry, now_s: int) -> bool:
    return entry.hand_overs >= VETERAN_HAND_OVERS and entry.confidence_at(now_s) >= VETERAN_CONFIDENCE


def _has_led_nowhere(entry: Entry) -> bool:
    """On trial after three hand-overs, with no evidence in its favour."""
    is_old = entry.hand_overs >= VETERAN_HAND_OVERS and not entry.word
    return is_old and entry.status is Status.STAGED and entry.evidence.log_e <= 0
