"""Which of a strategy's saved state fits new code. The old code is not needed, since it may no longer load."""

import json
from collections import deque
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import is_dataclass

from golem.strategies import memory
from golem.strategies.base import StateSlot, Strategy
from golem.strategies.loading import package_of


def carry_over(saved: str | None, kind: type[Strategy]) -> tuple[str, list[str], list[str], list[str]]:
    """The state to start `kind` from, then the names that were kept, dropped, and left at their initial value."""
    package = package_of(kind)
    earlier = {name: value for name, value in json.loads(saved or "{}").items() if name.isidentifier()}
    declared = {name: slot.initial for name, slot in kind.slots.items() if isinstance(slot, StateSlot)}
    kept: dict[str, object] = {}
    for name, initial in declared.items():
        with suppress(AttributeError, ImportError, KeyError, TypeError, ValueError):
            value = _fitted(memory.load(json.dumps({name: earlier[name]}), package)[name], initial)
            memory.dump({name: value}, package)  # a dataclass that has gained a field fails here
            kept[name] = value
    rebuilt = kind.slots.keys() - declared.keys()
    dropped = [name for name in earlier if name not in kept and name not in rebuilt]
    return memory.dump(kept, package), list(kept), dropped, [name for name in declared if name not in kept]


def _fitted(value: object, initial: object) -> object:
    if value is not None and initial is not None and _shape(value) is not _shape(initial):
        raise TypeError("the name now means another kind of thing")
    if isinstance(value, list | deque) and isinstance(initial, deque):
        return deque(value, initial.maxlen or getattr(value, "maxlen", None))
    return list(value) if isinstance(value, deque) and isinstance(initial, list) else value


def _shape(value: object) -> type:
    """Loose on purpose: state(0) may well come to hold a float, and state([]) a tuple."""
    if is_dataclass(value):
        return type(value)
    if isinstance(value, Mapping):
        return dict
    if isinstance(value, set | frozenset):
        return set
    return list if isinstance(value, list | tuple | deque) else object
