"""A lineage's candles as bytes: the pinned ones of a replay, and those that a live lineage has seen."""

import hashlib
import zlib
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Final

from sqlalchemy import Connection, delete, select

from golem.core.calendar import DAY_S, HOUR_S
from golem.core.candles import Candle
from golem.core.errors import GolemError
from golem.markets.pinning import pack, unpack
from golem.store.database import Database
from golem.store.tables import candle_sets
from golem.store.tables import live_candles as table

WHOLE: Final = 20_000  # the newest live candles are kept as they came. Older ones merge into hours,
KEPT_S: Final = 5 * 365 * DAY_S  # and go at this age


def pinned(connection: Connection, sha256: str) -> bytes:
    stored = connection.execute(select(candle_sets.c.packed).where(candle_sets.c.sha256 == sha256)).scalar_one()
    packed = zlib.decompress(stored)
    if hashlib.sha256(packed).hexdigest() != sha256:
        raise GolemError(f"The stored candles {sha256[:12]} do not match their hash. Restore a backup.")
    return packed


def seen(connection: Connection, lineage: str, after_s: int = -1) -> bytes:
    """A merged hour has the time of its last candle, so every one closes a candle's length after its time."""
    query = select(table.c.packed).where(table.c.lineage == lineage, table.c.time_s > after_s)
    return b"".join(connection.execute(query.order_by(table.c.time_s)).scalars())


def keep(database: Database, connection: Connection, lineage: str, candles: Sequence[Candle], candle_s: int) -> None:
    """`candles` are in order of time. One that is stored already stays as it is."""
    newest = select(table.c.time_s).where(table.c.lineage == lineage).order_by(table.c.time_s.desc()).limit(1)
    before_s = connection.execute(newest).scalar()
    if not (fresh := [candle for candle in candles if before_s is None or candle.time_s > before_s]):
        return
    _insert(database, connection, lineage, fresh)
    if before_s is None:
        return
    now_s = fresh[-1].time_s
    start_s, end_s = ((time_s - WHOLE * candle_s) // HOUR_S * HOUR_S for time_s in (before_s, now_s))
    if start_s == end_s:
        return
    if candle_s < HOUR_S:
        aged = (table.c.lineage == lineage) & table.c.time_s.between(start_s, end_s - 1)
        old = unpack(
            b"".join(connection.execute(select(table.c.packed).where(aged).order_by(table.c.time_s)).scalars())
        )
        connection.execute(delete(table).where(aged))
        hours = groupby(old, key=lambda candle: candle.time_s // HOUR_S)
        _insert(database, connection, lineage, (_merged(list(hour)) for _, hour in hours))
    connection.execute(delete(table).where(table.c.lineage == lineage, table.c.time_s < now_s - KEPT_S))


def _merged(parts: Sequence[Candle]) -> Candle:
    high, low = max(part.high for part in parts), min(part.low for part in parts)
    return Candle(parts[-1].time_s, parts[0].open, high, low, parts[-1].close, sum(part.volume for part in parts))


def _insert(database: Database, connection: Connection, lineage: str, candles: Iterable[Candle]) -> None:
    if rows := [{"lineage": lineage, "time_s": candle.time_s, "packed": pack([candle])} for candle in candles]:
        connection.execute(database.upsert(table), rows)
