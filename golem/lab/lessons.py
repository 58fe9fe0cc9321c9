"""What a lineage has learned: each rule's life across the generations, from its events and the newest Grimoire."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Final, NamedTuple

from golem.core.events.event import Envelope
from golem.core.events.mind import ENTRY_EVENTS, EntryMoved
from golem.core.mind.entries import Entry
from golem.core.mind.ladder import Status
from golem.core.mind.playbook import standing
from golem.lab.backtest import Backtest

MOVE_TYPES: Final = tuple(kind.type for kind in ENTRY_EVENTS)
LEFT_BEHIND: Final = "left behind"
_ON_TRIAL: Final = ("staged", "guard", "inherited", "demoted")
_RUNGS: Final = (*_ON_TRIAL, Status.VALIDATED, Status.PROMOTED)


class Move(NamedTuple):
    time_s: int
    generation: int
    move: str  # as in EntryMoved, or LEFT_BEHIND
    evidence: float
    trials: int

    @property
    def status(self) -> str:
        """The one that it led to."""
        if self.move == "inherited" and self.trials:  # only a proved rule has its trials wiped
            return Status.VALIDATED.value
        return Status.STAGED.value if self.move in _ON_TRIAL else self.move


@dataclass(slots=True)
class RuleLife:
    id: str
    sentence: str
    changes_trades: bool
    moves: list[Move] = field(default_factory=list)
    status: str = ""  # this and the rest are as of the lineage's end
    evidence: float = 1.0
    trials: int = 0
    acts: bool = False

    @property
    def proofs(self) -> list[Move]:
        return [move for move in self.moves if move.move == Status.PROMOTED]

    @property
    def fate(self) -> str:
        if self.status == Status.PROMOTED:
            return "proved" if self.acts else "proved, but not allowed to act"
        if self.status in _RUNGS:
            return "an unproven guard" if self.acts else "on trial again" if self.proofs else "on trial"
        return self.status


def evidence_text(evidence: float) -> str:
    return "over a million" if evidence > 1e6 else f"{evidence:,.0f}" if evidence >= 10 else f"{evidence:.2g}"


def rule_lives(
    events: Sequence[Sequence[Envelope]], births_s: Sequence[int], held: Iterable[Entry], learning: str
) -> list[RuleLife]:
    """Every rule that was tried: those that change trades first, then the proved, then by evidence.

    `events` and `births_s` have an item for each generation, and `held` is the newest one's entries.
    """
    lives: dict[str, RuleLife] = {}
    for generation, told in enumerate(events):
        for each in told:
            if isinstance(moved := each.event, EntryMoved) and (moved.move in _RUNGS or moved.entry_id in lives):
                life = lives.setdefault(moved.entry_id, RuleLife(moved.entry_id, moved.summary, moved.changes_trades))
                life.moves.append(Move(each.time_s, generation, str(moved.move), moved.evidence, moved.trials))
    on_ladder = {entry.id: entry for entry in held if entry.status.is_on_ladder}
    for life in lives.values():
        last = life.moves[-1]
        life.status, life.evidence, life.trials = last.status, last.evidence, last.trials
        if entry := on_ladder.get(life.id):
            life.status, life.evidence, life.trials = entry.status.value, entry.evidence.e, entry.evidence.trials
            life.acts = standing(entry, learning) == "acted"
        elif last.move in _RUNGS and (heir := last.generation + 1) < len(births_s):
            # No event tells of it, so the time is that of the first hand-over at which it can have happened.
            life.moves.append(last._replace(time_s=births_s[heir], generation=heir, move=LEFT_BEHIND))
            life.status = LEFT_BEHIND
    return sorted(lives.values(), key=lambda life: (not life.changes_trades, not life.proofs, -life.evidence))


def rules_of(tested: Backtest) -> list[RuleLife] | None:
    """None if learning was off."""
    if (learning := tested.plan.charter.learning) == "off":
        return None
    events, births_s = [each.events for each in tested.journals], [each.identity.born_s for each in tested.states]
    return rule_lives(events, births_s, tested.journals[-1].grimoire.entries, learning)
