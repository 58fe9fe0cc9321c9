"""What a stream says, and how it is spelled on each kind of connection."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, Final, NamedTuple

from golem.core.events.event import Envelope
from golem.core.privacy import Privacy
from golem.core.snapshot.components import Snapshot
from golem.core.visibility import Visibility, project, project_event

WRITE_BYTES: Final = 256 * 1024  # in one write, and so in one WebSocket batch
KEEP_ALIVE: Final = "stream.keep_alive"
_JSON: Final = json.JSONEncoder(separators=(",", ":"), allow_nan=False)  # all ASCII, so a length is a size


@dataclass(frozen=True, slots=True)
class View:
    viewer: Visibility
    privacy: Privacy


class Dialect(Enum):
    SSE = auto()
    MESSAGES = auto()  # a WebSocket message for each frame
    BATCHES = auto()  # each WebSocket message is an array of frames


class Frame(NamedTuple):
    type: str
    sequence: int | None
    text: str


class Parcel(NamedTuple):
    """Frames that are ready to write. Subscribers who are owed the same ones share a parcel."""

    writes: list[bytes | str]
    size: int


def event_frame(golem_id: str, envelope: Envelope, view: View) -> dict[str, Any] | None:
    """None for an event that is hidden from this view."""
    event, is_public = envelope.event, view.viewer is Visibility.PUBLIC
    if (payload := project_event(event, view.viewer, view.privacy)) is None:
        return None
    frame = {
        "type": event.type,
        "golem_id": golem_id,
        "sequence": envelope.sequence,
        "tick": envelope.tick,
        "timestamp": envelope.time_s * 1000,
        "payload": payload,
    }
    return frame if is_public else frame | {"words": event.words()}  # words are made from hidden fields too


def snapshot_payload(snapshot: Snapshot, seq: int, view: View) -> dict[str, Any]:
    return project(snapshot, view.viewer, view.privacy) | {"seq": seq}


def control(kind: str, golem_id: str | None, now_s: float, **payload: object) -> Frame:
    return written({"type": kind, "golem_id": golem_id, "timestamp": int(now_s * 1000), "payload": payload})


def written(frame: dict[str, Any]) -> Frame:
    return Frame(frame["type"], frame.get("sequence"), _JSON.encode(frame))


def pack(frames: Iterable[Frame], dialect: Dialect) -> Parcel:
    writes: list[bytes | str]
    if dialect is Dialect.SSE:
        writes = ["".join(run).encode() for run in _runs(map(_server_sent, frames))]
    elif dialect is Dialect.BATCHES:
        writes = [f"[{','.join(run)}]" for run in _runs(frame.text for frame in frames)]
    else:
        writes = [frame.text for frame in frames]
    return Parcel(writes, sum(map(len, writes)))


def _server_sent(frame: Frame) -> str:
    if frame.type == KEEP_ALIVE:
        return ": keep-alive\n\n"
    numbered = "" if frame.sequence is None else f"id: {frame.sequence}\n"
    return f"{numbered}event: {frame.type}\ndata: {frame.text}\n\n"


def _runs(texts: Iterable[str]) -> Iterator[list[str]]:
    run: list[str] = []
    size = 0
    for text in texts:
        if run and size + len(text) > WRITE_BYTES:
            yield run
            run, size = [], 0
        run.append(text)
        size += len(text)
    if run:
        yield run
