"""Keeping a snapshot under its size. Each list and text has a bound, but all of them at their bounds would not fit."""

import json
from dataclasses import fields, is_dataclass, replace
from typing import Any, Final

from golem.core.snapshot.components import Snapshot
from golem.core.visibility import Visibility, project

SNAPSHOT_BYTES: Final = 49_000  # leaves room for an envelope under 50 KB
_CUTS: Final = ((20, 1_000), (10, 300), (5, 200), (5, 80), (3, 80))  # items in a list, and bytes in a text


def fitted(snapshot: Snapshot) -> Snapshot:
    """The same snapshot, unless it is too large. Then its lists keep their last items and its texts their start."""
    for items, text_bytes in _CUTS:
        if len(json.dumps(project(snapshot, Visibility.INTERNAL))) <= SNAPSHOT_BYTES:
            break
        snapshot = _cut(snapshot, items, text_bytes)
    return snapshot


def _cut(value: Any, items: int, text_bytes: int) -> Any:
    if type(value) is str:
        return _short(value, text_bytes)
    if type(value) in (list, tuple):
        return type(value)(_cut(each, items, text_bytes) for each in value[-items:])
    if isinstance(value, dict):
        last = list(value.items())[-items:]
        return {_cut(key, items, text_bytes): _cut(each, items, text_bytes) for key, each in last}
    if is_dataclass(value) and not isinstance(value, type):
        parts = {each.name: _cut(getattr(value, each.name), items, text_bytes) for each in fields(value)}
        return replace(value, **parts)
    return value


def _short(text: str, most: int) -> str:
    """Counted as JSON writes it, where one character may take twelve bytes."""
    kept = text[:most]
    while (size := len(json.dumps(kept))) > most:
        kept = kept[: min(len(kept) - 1, len(kept) * most // size)]
    return text if kept == text else f"{kept}..."
