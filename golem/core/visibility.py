"""Who may see a field. Snapshots and events tag each field where it is declared; no tag, no view."""

import math
from dataclasses import fields, is_dataclass
from enum import Enum, IntEnum
from functools import cache
from typing import Annotated, Any, TypeAlias, TypeVar, get_type_hints

from golem.core.privacy import Privacy


class Visibility(IntEnum):
    PUBLIC = 0
    OWNER = 1
    INTERNAL = 2


_T = TypeVar("_T")
Public: TypeAlias = Annotated[_T, Visibility.PUBLIC]
Owner: TypeAlias = Annotated[_T, Visibility.OWNER]
Internal: TypeAlias = Annotated[_T, Visibility.INTERNAL]


@cache
def tags_of(record: type) -> dict[str, Visibility | None]:
    hints = get_type_hints(record, include_extras=True)
    return {part.name: getattr(hints[part.name], "__metadata__", (None,))[0] for part in fields(record)}


def project(
    record: object, viewer: Visibility, privacy: Privacy | None = None, tier: Visibility | None = None
) -> dict[str, Any]:
    """A record as plain JSON data, less what the viewer may not see. `tier` is that of a record with no tags."""
    return _fields(record, viewer, inherited=tier)


def _fields(record: object, viewer: Visibility, inherited: Visibility | None) -> dict[str, Any]:
    kind: type = type(record)
    tags = tags_of(kind)
    # Only a record with no tags at all takes its parent's tier. Among tagged fields, a missing tag is an
    # oversight, and an oversight must hide.
    default = inherited if all(tag is None for tag in tags.values()) else None
    shown = {}
    for name, tag in tags.items():
        tier = default if tag is None else tag
        if tier is not None and tier <= viewer:
            shown[name] = _plain(getattr(record, name), viewer, tier)
    return shown


def _plain(value: object, viewer: Visibility, tier: Visibility) -> object:
    if isinstance(value, Enum):
        return value.value if isinstance(value, str) else value.name.lower()
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, list | tuple):
        return [_plain(item, viewer, tier) for item in value]
    if isinstance(value, dict):
        return {key: _plain(item, viewer, tier) for key, item in value.items()}
    return _fields(value, viewer, tier) if is_dataclass(value) else value
