"""What every event has."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import ClassVar, TypeVar, dataclass_transform

from golem.core.visibility import Visibility


class Event(ABC):
    __slots__ = ()
    type: ClassVar[str]
    visibility: ClassVar[Visibility]
    routine: ClassVar[bool]  # marks no change, so a fast replay leaves it out
    audited: ClassVar[bool]  # also goes into the audit chain
    aliases: ClassVar[Mapping[str, str]] = {}  # a second name that a field is served under, where Python forbids it

    @abstractmethod
    def words(self) -> str: ...


_E = TypeVar("_E", bound=Event)
CATALOGUE: dict[str, type[Event]] = {}


@dataclass_transform()
def event(
    name: str, visibility: Visibility = Visibility.OWNER, *, routine: bool = False, audited: bool = False
) -> Callable[[type[_E]], type[_E]]:
    def declare(cls: type[_E]) -> type[_E]:
        cls.type, cls.visibility, cls.routine, cls.audited = name, visibility, routine, audited
        declared = CATALOGUE[name] = dataclass(slots=True)(cls)
        return declared

    return declare


@dataclass(slots=True)
class Envelope:
    sequence: int
    tick: int
    time_s: int
    event: Event
