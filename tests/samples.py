"""A record of any type with every field filled, made from its annotations."""

from dataclasses import fields, is_dataclass
from enum import Enum
from types import NoneType, UnionType
from typing import Literal, Union, get_args, get_origin, get_type_hints


def filled(hint, text="text", number=1, items=1):
    """No field is None, each list and dict has `items` items, and each text is `text`."""

    def fill(hint):
        origin, parts = get_origin(hint), get_args(hint)
        if origin in (Union, UnionType):
            return fill(str if str in parts else next(part for part in parts if part is not NoneType))
        if origin is Literal:
            return parts[0]
        if origin is dict:
            return {f"{place}{text}": fill(parts[1]) for place in range(items)}
        if origin is tuple and parts[-1] is not ...:
            return tuple(map(fill, parts))
        if origin in (list, tuple):
            return origin(fill(parts[0]) for _ in range(items))
        if is_dataclass(hint):
            hints = get_type_hints(hint)
            return hint(**{each.name: fill(hints[each.name]) for each in fields(hint)})
        if issubclass(hint, Enum):
            return next(iter(hint))
        if issubclass(hint, tuple):
            return hint(*map(fill, get_type_hints(hint).values()))
        return {str: text, int: int(number), float: float(number), bool: True}[hint]

    return fill(hint)
