"""Whether a strategy's property depends on its declared state, going by the names in its code."""

import inspect
from types import CodeType

from golem.strategies.base import StateSlot, Strategy


def reads_state(kind: type[Strategy], name: str) -> bool:
    """It follows the class's own properties and methods, and functions beside it."""
    seen, waiting = set(), [name]
    beside = getattr(inspect.getattr_static(kind, "on_candle"), "__globals__", {})
    while waiting:
        if (each := waiting.pop()) in seen:
            continue
        seen.add(each)
        if isinstance(kind.slots.get(each), StateSlot):
            return True
        found = inspect.getattr_static(kind, each, beside.get(each))
        if code := getattr(getattr(found, "fget", found), "__code__", None):
            waiting += _names_in(code)
    return False


def _names_in(code: CodeType) -> list[str]:
    nested = (name for each in code.co_consts if isinstance(each, CodeType) for name in _names_in(each))
    return [*code.co_names, *(each for each in code.co_consts if isinstance(each, str)), *nested]
