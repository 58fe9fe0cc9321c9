"""What must hold of a simulated lineage's minds. Rights to act are worked out again from what the owner was told."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Final

from golem.core.events.event import Event
from golem.core.events.mind import Decided, DreamBegan, DreamEnded, DreamInterrupted, EntryMoved, ParametersAdjusted
from golem.core.events.trading import CommandAnswered, OrderPlaced
from golem.core.mind.dreams.urgency import CORE_MICROS
from golem.core.mind.grimoire import Grimoire
from golem.core.mind.ladder import Status
from golem.core.mind.rules import Rule, combined
from golem.core.payloads import CommandKind
from golem.core.state import GolemState
from golem.core.trading.orders import Side
from golem.lab.simulator.advisers import FickleServer
from golem.store.codec import encode

_CENT: Final = 0.01
_DREAM_WORDS: Final = {DreamBegan: "dream", DreamEnded: "whole dream", DreamInterrupted: "dream cut short"}
_LOSSES: Final = ("demoted", *(status for status in Status if status.has_ended))


class Rights:
    """Follows a lineage's committed events."""

    def __init__(self, learning: str, proved: Sequence[Rule]) -> None:
        self._learning = learning
        self._proved = {rule.id: rule.sentence for rule in proved}
        self._guards: set[str] = set()
        self._words: dict[str, str] = {}  # the owner's last on each rule
        self._dreaming = False
        self.seen: Counter[str] = Counter()

    def succeed(self) -> None:
        """Guards and the owner's words pass to a successor. Proof does not."""
        self._proved, self._dreaming = {}, False

    def follow(self, event: Event) -> Iterator[str]:
        match event:
            case EntryMoved():
                self._move(event)
            case CommandAnswered(accepted=True, kind=CommandKind.APPROVE | CommandKind.DISABLE):
                self._words[event.argument] = event.kind
            case DreamBegan() | DreamEnded() | DreamInterrupted():
                self._dreaming = isinstance(event, DreamBegan)
                self.seen[_DREAM_WORDS[type(event)]] += 1
            case OrderPlaced(name=Side.BUY) if self._dreaming:
                yield "it bought in a dream"
            case Decided(side=Side.BUY):
                yield from self._sizing(event)
            case ParametersAdjusted():
                backed = [sentence for rule_id, sentence in self._proved.items() if self._may_act(rule_id)]
                for name, value in event.values.items():
                    if not any(sentence.startswith(f"Set {name} to {value:g} ") for sentence in backed):
                        yield f"{name} was moved by no rule that had the right"

    def _move(self, event: EntryMoved) -> None:
        if event.move == Status.PROMOTED:
            self.seen["promotion"] += 1
            self._proved[event.entry_id] = event.summary
            self._guards.discard(event.entry_id)
        elif event.move == "guard":
            self._guards.add(event.entry_id)
        elif event.move in _LOSSES:
            self._proved.pop(event.entry_id, None)
            self._guards.discard(event.entry_id)

    def _may_act(self, rule_id: str) -> bool:
        word = self._words.get(rule_id, CommandKind.APPROVE if self._learning == "act" else None)
        return word == CommandKind.APPROVE and (rule_id in self._proved or rule_id in self._guards)

    def _sizing(self, told: Decided) -> Iterator[str]:
        acted = [rule for rule in told.rules if rule.standing == "acted"]
        yield from (f"{rule.id} changed a trade without the right" for rule in acted if not self._may_act(rule.id))
        self.seen["entry changed by a rule"] += bool(acted)
        factor = combined(rule.factor for rule in acted)
        gap = told.after_rules_usd - told.wanted_usd * factor
        if gap > _CENT or (factor >= 1 and gap < -_CENT):  # a cut starts from what the cage had room for
            yield "an entry was resized by something other than its rules"
        if told.mood_acted and self._learning != "act":
            yield "mood changed a trade without the right"
        if told.allowed_usd > told.after_rules_usd * (told.mood_factor if told.mood_acted else 1) + _CENT:
            yield "more was bought than rules and mood allowed"


def dream_violations(grimoires: Sequence[Grimoire]) -> Iterator[str]:
    for dream in (dream for grimoire in grimoires for dream in grimoire.dreams):
        if not dream.spent_micros <= dream.budget_micros <= CORE_MICROS:
            yield f"dream {dream.number} spent {dream.spent_micros} of a budget of {dream.budget_micros}"
        if len(set(dream.done)) != len(dream.done):
            yield f"dream {dream.number} took a step twice"


def model_violations(server: FickleServer, states: Sequence[GolemState]) -> Iterator[str]:
    yield from (f"the model was paid twice for {key}" for key, times in server.heard.items() if times > 1)
    if (dearest := max(server.bill_micros.values(), default=0)) > server.cap_micros:
        yield f"the model billed {dearest} in a day, over the cap of {server.cap_micros}"
    shown, billed = sum(state.meter.real for state in states), server.bill_micros.total()
    if not billed <= shown <= sum(server.worst_micros.values()):  # a call that was cut off counts at its worst
        yield f"the owner was shown a real cost of {shown}, and the model billed {billed}"


def contents(grimoire: Grimoire) -> list[list[str]]:
    return [[encode(record) for record in shelf] for shelf in grimoire.shelves]
