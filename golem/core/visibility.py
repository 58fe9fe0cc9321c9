"""Who may see a field. Snapshots, events and routes tag each field where it is declared; no tag, no view."""

import math
from dataclasses import dataclass, fields, is_dataclass
from enum import Enum, IntEnum
from functools import cache
from typing import Annotated, Any, ClassVar, Final, Protocol, TypeAlias, TypeVar, get_type_hints

from golem.core.privacy import Privacy


class Visibility(IntEnum):
    PUBLIC = 0
    OWNER = 1
    INTERNAL = 2


class Needs(Enum):
    """A privacy setting that has to be on before the public sees a field."""

    METADATA = "publish_strategy_metadata"
    DETAIL = "publish_strategy_detail"
    PERFORMANCE = "publish_performance"
    TRADE_COUNT = "publish_trade_count"
    WIN_RATE = "publish_win_rate"


_T = TypeVar("_T")
_GOVERNS: Final = "governs"
_HIDDEN: Final = object()

Public: TypeAlias = Annotated[_T, Visibility.PUBLIC]
PublicStrategy: TypeAlias = Annotated[_T, Visibility.PUBLIC, Needs.METADATA]
PublicStrategyDetail: TypeAlias = Annotated[_T, Visibility.PUBLIC, Needs.METADATA, Needs.DETAIL]
PublicPerformance: TypeAlias = Annotated[_T, Visibility.PUBLIC, Needs.PERFORMANCE]
PublicTradeCount: TypeAlias = Annotated[_T, Visibility.PUBLIC, Needs.PERFORMANCE, Needs.TRADE_COUNT]
PublicWinRate: TypeAlias = Annotated[_T, Visibility.PUBLIC, Needs.PERFORMANCE, Needs.WIN_RATE]
# For what is worked out from trades won and lost, such as a reputation: it would give away each of the three.
PublicTrackRecord: TypeAlias = Annotated[_T, Visibility.PUBLIC, Needs.PERFORMANCE, Needs.TRADE_COUNT, Needs.WIN_RATE]
Owner: TypeAlias = Annotated[_T, Visibility.OWNER]
Internal: TypeAlias = Annotated[_T, Visibility.INTERNAL]
# A record about one Golem may carry that Golem's settings. They govern it and all inside it, and are never shown.
Governing: TypeAlias = Annotated[Privacy, _GOVERNS]


class _Event(Protocol):
    visibility: ClassVar[Visibility]


@dataclass(frozen=True, slots=True)
class _Shape:
    tags: dict[str, Visibility | None]
    needs: dict[str, tuple[str, ...]]
    governor: str | None
    is_bare: bool  # no field has a tag


@cache
def _shape_of(record: type) -> _Shape:
    hints = get_type_hints(record, include_extras=True)
    marks = {part.name: getattr(hints[part.name], "__metadata__", ()) for part in fields(record)}
    governor = next((name for name, found in marks.items() if _GOVERNS in found), None)
    marks = {name: found for name, found in marks.items() if name != governor}
    # Of two tiers on one field, the more private holds.
    tags = {name: max((m for m in found if isinstance(m, Visibility)), default=None) for name, found in marks.items()}
    needs = {name: tuple(m.value for m in found if isinstance(m, Needs)) for name, found in marks.items()}
    return _Shape(tags, needs, governor, all(tag is None for tag in tags.values()))


def tags_of(record: type) -> dict[str, Visibility | None]:
    return _shape_of(record).tags


def needs_of(record: type) -> dict[str, tuple[str, ...]]:
    """For each field, the settings that must all be on for the public to see it."""
    return _shape_of(record).needs


def project(
    record: object, viewer: Visibility, privacy: Privacy | None = None, tier: Visibility | None = None
) -> dict[str, Any]:
    """A record as plain JSON data, less what the viewer may not see.

    With no `privacy`, the public sees no field that a setting governs. `tier` is that of a record with no tags.
    """
    kind: type = type(record)
    shape = _shape_of(kind)
    if shape.governor:
        privacy = getattr(record, shape.governor)
    # Only a record with no tags at all takes its parent's tier, and never the public one. Among tagged fields, a
    # missing tag is an oversight, and an oversight must hide.
    default = max(tier, Visibility.OWNER) if shape.is_bare and tier is not None else None
    shown = {}
    for name, tag in shape.tags.items():
        if (own := default if tag is None else tag) is None or own > viewer:
            continue
        if viewer is Visibility.PUBLIC and not all(privacy and getattr(privacy, need) for need in shape.needs[name]):
            continue
        if (value := _plain(getattr(record, name), viewer, privacy, own)) is not _HIDDEN:
            shown[name] = value
    if viewer is Visibility.PUBLIC and privacy and not privacy.publish_trade_count:
        for name, value in shown.items():
            if Needs.WIN_RATE.value in shape.needs[name] and isinstance(value, float):
                shown[name] = round(value, 1)  # 0.428571 would say three trades of seven
    for alias, name in getattr(kind, "aliases", {}).items():  # for names that Python cannot spell, such as `from`
        if name in shown:
            shown[alias] = shown[name]
    return shown


def project_event(event: _Event, viewer: Visibility, privacy: Privacy | None = None) -> dict[str, Any] | None:
    """An event's payload, or None if the viewer may not even know that it happened."""
    if event.visibility > viewer:
        return None
    if viewer is not Visibility.PUBLIC:
        return project(event, viewer)
    return project(event, viewer, privacy) or None if privacy and privacy.public_events_enabled else None


def _plain(value: object, viewer: Visibility, privacy: Privacy | None, tier: Visibility) -> object:
    if isinstance(value, Enum):
        return value.value if isinstance(value, str) else value.name.lower()
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if value is None or isinstance(value, str | int):
        return value
    if is_dataclass(value):
        return project(value, viewer, privacy, tier)
    if viewer is Visibility.PUBLIC and type(value) not in (list, tuple):
        return _HIDDEN  # the keys of a dict and the fields of a named tuple carry no tags
    if isinstance(value, list | tuple):
        return [shown for item in value if (shown := _plain(item, viewer, privacy, tier)) is not _HIDDEN]
    if isinstance(value, dict):
        return {key: _plain(item, viewer, privacy, tier) for key, item in value.items()}
    return value
