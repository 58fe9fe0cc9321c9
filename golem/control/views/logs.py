"""Choosing which events an owner reads. The mind says far more than is worth reading unasked."""

from collections.abc import Callable
from typing import Final

from golem.control.views.event_reader import EventReader, owners_event_types
from golem.core.events import living, mind
from golem.core.events.event import Event
from golem.core.events.persona import PatchReviewed
from golem.core.events.reputation import ReputationChanged
from golem.core.events.trading import Steered, StrategyUpdated
from golem.core.payloads import Stage
from golem.store.database import Database

_CHATTY: Final = (mind.MoodChanged.type, living.StageExited.type)
# A command's answer says what the first two do, and golem status shows the third.
_TOLD_ELSEWHERE: Final = (Steered.type, StrategyUpdated.type, ReputationChanged.type)


def log_reader(database: Database, name: str, with_mind: bool, everything: bool) -> EventReader:
    types = [each for each in owners_event_types(routine=everything) if everything or each not in _TOLD_ELSEWHERE]
    keep: Callable[[Event], bool] | None = None
    if not (with_mind or everything):
        types, keep = [each for each in types if each not in _CHATTY], _is_news
    return EventReader(database, name, types, keep)


def _is_news(event: Event) -> bool:
    """A signal's order or cut has a line of its own, as do a dream's start and each idea that goes on trial."""
    if isinstance(event, living.StageEntered):
        return event.phase != Stage.DREAMING
    if isinstance(event, PatchReviewed):  # an owner's has its answer, and Loop 2's repeats other lines
        return event.author == "model"
    if isinstance(event, mind.Decided):
        return any(fired.standing == "advice" for fired in event.rules)
    if isinstance(event, mind.EntryMoved):
        return event.move != "noted"
    return not isinstance(event, mind.Hypothesis) or event.validated
