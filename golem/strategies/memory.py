"""A strategy's declared state as JSON, and back to exactly what it was."""

import json
from collections import deque
from collections.abc import Callable, Collection
from dataclasses import MISSING, dataclass, fields, is_dataclass
from datetime import date, datetime, timedelta
from decimal import Decimal
from enum import Enum
from functools import lru_cache, reduce
from importlib import import_module
from typing import Any, Final
from zoneinfo import ZoneInfo

from golem.core import bounds
from golem.core.candles import Candle

_SIMPLE: Final = frozenset((type(None), bool, int, float, str))
_SHAPES_KEPT: Final = 256
_TO_JSON: Final = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode  # the depth is bounded


@dataclass(frozen=True, slots=True)
class _Shape:
    """What a type says of how its values are saved."""

    is_changeable: bool
    is_named_tuple: bool
    fields: tuple[str, ...] | None  # of a dataclass


def dump(values: dict[str, object], package: str) -> str:
    """`package` holds the strategy's own modules. It is left out of type names, which then outlive an edit."""
    encoded = {}
    met: set[int] = set()
    for name, value in values.items():
        try:
            encoded[name] = _encode(value, package, 0, met)
        except TypeError as unsupported:
            raise TypeError(f"{name} cannot be saved: {unsupported}") from None
    text = _TO_JSON(encoded)
    if len(text) > bounds.STRATEGY_STATE_BYTES:
        raise TypeError(
            f"the state is over {bounds.STRATEGY_STATE_BYTES >> 10} KiB. Bound what grows, as with deque(maxlen=...)"
        )
    return text


def load(text: str, package: str) -> dict[str, Any]:
    return {name: _decode(value, package) for name, value in json.loads(text).items()}


def _encode(value: Any, package: str, depth: int, met: set[int]) -> object:
    if type(value) in _SIMPLE:
        return value
    if depth >= bounds.STRATEGY_STATE_DEPTH:
        raise TypeError(f"it is nested more than {bounds.STRATEGY_STATE_DEPTH} deep")

    kind: type = type(value)
    shape, depth = _shape_of(kind), depth + 1
    if shape.is_changeable:
        # One changeable object held in two places would come back as two, and the strategy would trade differently.
        if id(value) in met:
            raise TypeError(f"the same {kind.__name__} is held twice, and a restart would part them. Store a copy")
        met.add(id(value))
    if kind is list:
        return _each(value, package, depth, met)
    if kind is deque:
        return {"deque": [_each(value, package, depth, met), value.maxlen]}
    if kind is dict:
        return {"dict": [_each(value, package, depth, met), _each(value.values(), package, depth, met)]}
    if kind in (tuple, set, frozenset, Candle):
        return {kind.__name__: _each(value, package, depth, met)}
    if shape.is_named_tuple and (name := _name_of(kind, package)):
        return {"namedtuple": [*name, _each(value, package, depth, met)]}
    if shape.fields is not None and (name := _name_of(kind, package)):
        parts = {}
        # A subclass that is not itself marked @dataclass holds attributes that are not fields.
        for part in dict.fromkeys((*shape.fields, *vars(value))) if hasattr(value, "__dict__") else shape.fields:
            held = getattr(value, part)
            parts[part] = held if type(held) in _SIMPLE else _encode(held, package, depth, met)
        return {"dataclass": [*name, parts]}
    return _encode_single(value, package)


def _each(items: Collection[object], package: str, depth: int, met: set[int]) -> list[object]:
    if _SIMPLE.issuperset(map(type, items)):
        return list(items)
    return [_encode(item, package, depth, met) for item in items]


@lru_cache(_SHAPES_KEPT)
def _shape_of(kind: type) -> _Shape:
    settings = getattr(kind, "__dataclass_params__", None)
    return _Shape(
        is_changeable=issubclass(kind, list | dict | set | deque) or bool(settings and not settings.frozen),
        is_named_tuple=issubclass(kind, tuple) and hasattr(kind, "_fields"),
        fields=tuple(part.name for part in fields(kind)) if is_dataclass(kind) else None,
    )


def _encode_single(value: Any, package: str) -> object:
    kind = type(value)
    if kind is datetime:  # an offset alone would forget the zone's summer time
        return {"datetime": [str(value), value.fold, getattr(value.tzinfo, "key", None)]}
    if kind in (Decimal, date, timedelta):
        return {kind.__name__: value // timedelta.resolution if kind is timedelta else str(value)}
    if kind.__module__ == "numpy" and not getattr(value, "ndim", 1):
        return value.item()
    if isinstance(value, Enum) and (name := _name_of(kind, package)):
        return {"enum": [*name, value.name]}
    raise TypeError(f"it holds a {kind.__name__}. Use numbers, text, dates, collections or dataclasses")


def _name_of(kind: type, package: str) -> tuple[str, str] | None:
    return None if "<locals>" in kind.__qualname__ else (kind.__module__.removeprefix(package), kind.__qualname__)


def _datetime(text: str, fold: int, zone: str | None) -> datetime:
    moment = datetime.fromisoformat(text)
    return moment.replace(fold=fold, tzinfo=ZoneInfo(zone) if zone else moment.tzinfo)


_REBUILD: Final[dict[str, Callable[[Any], object]]] = {
    "tuple": tuple,
    "set": set,
    "frozenset": frozenset,
    "Candle": Candle._make,
    "deque": lambda body: deque(*body),
    "dict": lambda body: dict(zip(*body, strict=True)),
    "Decimal": Decimal,
    "datetime": lambda body: _datetime(*body),
    "date": date.fromisoformat,
    "timedelta": lambda micros: micros * timedelta.resolution,
}


def _decode(value: Any, package: str) -> Any:
    if isinstance(value, list):
        return [_decode(item, package) for item in value]
    if not isinstance(value, dict):
        return value
    ((tag, body),) = value.items()
    if tag in _REBUILD:
        return _REBUILD[tag](_decode(body, package))
    module, qualname, parts = body
    kind: Any = reduce(getattr, qualname.split("."), import_module(module, package))
    if tag != "dataclass":
        return kind[parts] if tag == "enum" else kind(*_decode(parts, package))
    record = object.__new__(kind)
    for added in fields(kind):  # a field that is newer than what was saved starts at its default
        if added.name not in parts and added.default is not MISSING:
            object.__setattr__(record, added.name, added.default)
    for name, part in parts.items():
        object.__setattr__(record, name, _decode(part, package))
    return record
