"""Anti-copying: whether a Golem made something of its inheritance, or only carried it."""

from dataclasses import dataclass
from typing import Final

from golem.core.mind import bottleneck
from golem.core.mind.grimoire import Grimoire
from golem.core.state import GolemState

LEAST_DIVERGENCE: Final = 0.15
LEAST_NEW: Final = 5
LEAST_INVALIDATED: Final = 3
LEAST_OPEN_SHARE: Final = 0.10
COPYING_BELOW: Final = 0.05
IN_WORDS: Final = {
    "individuated": "it made its inheritance its own",
    "low_divergence": "it changed its inheritance, but not in every way",
    "cargo_cult": "it only carried its inheritance",
    "first_of_its_line": "it inherited no rule",
}


@dataclass(frozen=True, slots=True)
class Divergence:
    verdict: str
    distance: float  # Jaccard's, from the inherited rules to those on its ladder. Dormant ones count on neither side
    new_entries: int
    invalidated: int  # inherited rules that it refuted
    open_share: float  # of its waking entries, those still on trial

    @property
    def words(self) -> str:
        if self.verdict == "first_of_its_line":
            return f"{IN_WORDS[self.verdict]}, and added {self.new_entries:,} to its memory"
        return (
            f"{IN_WORDS[self.verdict]} (divergence {self.distance:.2f}; {self.new_entries:,} added, "
            f"{self.invalidated:,} of its inherited rules refuted, {self.open_share:.0%} still on trial)"
        )


def born_with(grimoire: Grimoire) -> dict[str, str]:
    """The words of each entry, by its id."""
    return {key: words for each in grimoire.birthright for key, words in (each.rules | each.notes).items()}


def judge(state: GolemState, grimoire: Grimoire) -> Divergence:
    final = {entry.id for entry in grimoire.on_ladder()}
    asleep = {entry.id for entry in grimoire.dormant} - final
    inherited = {key for each in grimoire.birthright for key in each.rules} - asleep
    awake, given = [entry for entry in bottleneck.held(grimoire) if entry.id not in asleep], born_with(grimoire)
    distance = 1 - len(inherited & final) / len(inherited | final) if inherited or final else 0.0
    new, invalidated = sum(entry.id not in given for entry in awake), state.mind.invalidated
    open_share = sum(entry.status.is_candidate for entry in awake) / len(awake) if awake else 0.0
    verdict = verdict_of(distance, new, invalidated, open_share) if inherited else "first_of_its_line"
    return Divergence(verdict, distance, new, invalidated, open_share)


def verdict_of(distance: float, new: int, invalidated: int, open_share: float) -> str:
    changed = distance >= LEAST_DIVERGENCE and new >= LEAST_NEW and invalidated >= LEAST_INVALIDATED
    if changed and open_share >= LEAST_OPEN_SHARE:
        return "individuated"
    return "cargo_cult" if distance < COPYING_BELOW else "low_divergence"
