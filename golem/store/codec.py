"""Records to JSON and back, validated on the way in."""

from typing import Any, TypeVar, cast

from pydantic import ConfigDict, TypeAdapter

_T = TypeVar("_T")
_adapters: dict[type, TypeAdapter[Any]] = {}
_CONFIG = ConfigDict(hide_input_in_errors=True, ser_json_inf_nan="constants")  # the input may hold a secret


def _adapter(kind: type) -> TypeAdapter[Any]:
    if kind not in _adapters:
        # A dataclass takes a configuration only from a container around it.
        _adapters[kind] = TypeAdapter(cast(Any, list)[kind], config=_CONFIG)
    return _adapters[kind]


def encode(record: object) -> str:
    return _adapter(type(record)).dump_json([record])[1:-1].decode()


def decode(kind: type[_T], text: str) -> _T:
    return cast(_T, _adapter(kind).validate_json(f"[{text}]")[0])
