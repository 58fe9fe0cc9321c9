"""JSON Schemas of what `visibility.project` makes of a type, so that the docs name no field that is hidden."""

from collections.abc import Mapping, Sequence
from dataclasses import is_dataclass
from enum import Enum
from types import NoneType, UnionType
from typing import Annotated, Any, Final, Literal, Union, get_args, get_origin, get_type_hints

from golem.core.visibility import Visibility, needs_of, tags_of
from golem.server.replies import Page

Schema = dict[str, Any]
_SIMPLE: Final[dict[object, Schema]] = {
    bool: {"type": "boolean"},
    int: {"type": "integer"},
    float: {"type": ["number", "null"]},  # null where it is not finite
    str: {"type": "string"},
    NoneType: {"type": "null"},
}


def reference(name: str) -> Schema:
    return {"$ref": f"#/components/schemas/{name}"}


def record(properties: Schema, required: Sequence[str] | None = None) -> Schema:
    return {"type": "object", "properties": properties, "required": list(properties if required is None else required)}


class Schemas:
    """`named` is the document's table of schemas, to which each record is added once for each tier."""

    def __init__(self, named: dict[str, Schema]) -> None:
        self._named = named
        self._names: dict[tuple[type, Visibility, Visibility | None], str] = {}

    def of(self, kind: Any, viewer: Visibility, tier: Visibility | None = None) -> Schema:
        origin, parts = get_origin(kind) or kind, get_args(kind)
        if origin is Annotated:
            return self.of(parts[0], viewer, max((m for m in parts[1:] if isinstance(m, Visibility)), default=tier))
        if origin is Literal:
            return {"enum": [_spelling(each) if isinstance(each, Enum) else each for each in parts]}
        inner = [self.of(part, viewer, tier) for part in parts if part is not ...]
        if origin in (Union, UnionType):
            return {"anyOf": inner}
        if origin is Page:
            items = {"type": "array", "items": inner[0]}
            return record({"items": items, "cursor": {"type": ["string", "null"]}, "total": _SIMPLE[int]})
        if hasattr(kind, "__supertype__"):
            return self.of(kind.__supertype__, viewer, tier)
        if isinstance(origin, type) and is_dataclass(origin):
            return self._record(origin, viewer, tier)
        return _plain(origin, inner) if isinstance(origin, type) else {}

    def _record(self, kind: type, viewer: Visibility, tier: Visibility | None) -> Schema:
        tags = tags_of(kind)
        default = max(tier, Visibility.OWNER) if tier is not None and set(tags.values()) <= {None} else None
        if (key := (kind, viewer, default)) not in self._names:
            self._names[key] = name = self._free_name(kind, viewer)
            self._named[name] = {}  # taken, in case the record holds its own kind
            hints, needs = get_type_hints(kind, include_extras=True), needs_of(kind)
            tiers = {field: default if tag is None else tag for field, tag in tags.items()}
            shown = {f: self.of(hints[f], viewer, own) for f, own in tiers.items() if own is not None and own <= viewer}
            optional = {field for field in shown if needs[field] and viewer is Visibility.PUBLIC}
            for field in optional:
                shown[field] = {**shown[field], "description": f"Only with {' and '.join(needs[field])}."}
            optional |= {field for field in shown if viewer is Visibility.PUBLIC and _may_be_withheld(kind, field)}
            shown |= {alias: shown[own] for alias, own in getattr(kind, "aliases", {}).items() if own in shown}
            self._named[name] = record(shown, [field for field in shown if field not in optional])
        return reference(self._names[key])

    def _free_name(self, kind: type, viewer: Visibility) -> str:
        name = kind.__name__.lstrip("_")
        if viewer is Visibility.PUBLIC and not name.startswith("Public"):
            name = f"Public{name}"
        numbered = (f"{name}{number if number > 1 else ''}" for number in range(1, len(self._named) + 2))
        return next(each for each in numbered if each not in self._named)


def _may_be_withheld(kind: type, field: str) -> bool:
    """A variant of a record may keep to its owner what is otherwise public."""
    variants: list[type] = kind.__subclasses__()
    return any(tags_of(variant)[field] is not Visibility.PUBLIC for variant in variants)


def _plain(kind: type, inner: list[Schema]) -> Schema:
    if issubclass(kind, Enum):
        return {"type": "string", "enum": [_spelling(each) for each in kind]}
    if kind in _SIMPLE:
        return _SIMPLE[kind]
    if issubclass(kind, Mapping):
        return {"type": "object", "additionalProperties": inner[1] if inner else {}}
    if issubclass(kind, Sequence):
        kinds = [each for place, each in enumerate(inner) if each not in inner[:place]]
        return {"type": "array", "items": {"anyOf": kinds} if len(kinds) > 1 else kinds[0] if kinds else {}}
    return {}


def _spelling(member: Enum) -> object:
    return member.value if isinstance(member, str) else member.name.lower()
