"""Candles as bytes, so that a lineage can keep its own copy under their hash."""

import hashlib
import struct
from collections.abc import Iterable
from typing import Final

from golem.core.candles import Candle

_ROW: Final = struct.Struct("<q5d")


def pack(candles: Iterable[Candle]) -> bytes:
    return b"".join([_ROW.pack(*candle) for candle in candles])


def unpack(packed: bytes) -> list[Candle]:
    return list(map(Candle._make, _ROW.iter_unpack(packed)))


def pin(candles: Iterable[Candle]) -> str:
    return hashlib.sha256(pack(candles)).hexdigest()
