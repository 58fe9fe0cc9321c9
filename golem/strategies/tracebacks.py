"""Tracebacks cut down to the owner's own code."""

import traceback
from collections.abc import Iterable
from typing import Final

FILE_PREFIX: Final = "strategy:"  # keeps a stored file apart from whatever has its name on this disk
LENT_FILES: Final[set[str]] = set()  # where the classes that a notebook handed over were defined
_FRAMES: Final = 8
_MESSAGE_CHARS: Final = 1_000


def _own(frames: Iterable[traceback.FrameSummary]) -> list[traceback.FrameSummary]:
    return [frame for frame in frames if frame.filename.startswith(FILE_PREFIX) or frame.filename in LENT_FILES]


def owners_frames(frames: Iterable[traceback.FrameSummary]) -> str:
    lines = [
        f'  File "{frame.filename.rpartition(":")[2]}", line {frame.lineno}, in {frame.name}\n    {frame.line}\n'
        for frame in _own(frames)[-_FRAMES:]
    ]
    return "".join(["Traceback (most recent call last):\n", *lines]) if lines else ""


def explain(failure: BaseException) -> str:
    message = f"{type(failure).__name__}: {failure}"[:_MESSAGE_CHARS]
    return owners_frames(traceback.extract_tb(failure.__traceback__)) + message


def place_of(failure: BaseException) -> str | None:
    """The last line of the owner's code that ran."""
    frames = _own(traceback.extract_tb(failure.__traceback__))
    return f"{frames[-1].filename.rpartition(':')[2]}, line {frames[-1].lineno}" if frames else None
