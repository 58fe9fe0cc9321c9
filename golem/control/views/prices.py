"""The prices that a lineage has seen, for readers that come back every few seconds."""

import threading
from bisect import bisect_right
from collections import OrderedDict
from typing import Final

from sqlalchemy import Connection

from golem.core.candles import Candle
from golem.store import candles
from golem.store.database import Database
from golem.store.lineages import Lineage

CACHED_BYTES: Final = 128 * 2**20
_WORDS: Final = len(Candle._fields)
_cache: OrderedDict[tuple[object, ...], bytes] = OrderedDict()
_LOCK: Final = threading.Lock()


class Prices:
    """The candles that had closed by `now_s`, read in place from their bytes. A replay's later ones are cut off."""

    def __init__(self, packed: bytes, candle_s: int, now_s: int) -> None:
        self._candle_s = candle_s
        times = memoryview(packed).cast("q")[::_WORDS]
        self._times = times[: bisect_right(times, now_s - candle_s)]
        self._numbers = memoryview(packed).cast("d")

    def __len__(self) -> int:
        return len(self._times)

    def closed_by(self, time_s: int) -> int:
        """How many candles."""
        return bisect_right(self._times, time_s - self._candle_s)

    def opened_s(self, place: int) -> int:
        return self._times[place]

    def close_at(self, time_s: int) -> float | None:
        count = self.closed_by(time_s)
        return self._numbers[count * _WORDS - 2] if count else None

    def merged(self, start: int, end: int) -> Candle:
        """The candles at these places, as one."""
        opens, highs, lows, closes, volumes = (
            self._numbers[start * _WORDS + word : end * _WORDS : _WORDS] for word in range(1, _WORDS)
        )
        return Candle(self._times[start], opens[0], max(highs), min(lows), closes[-1], sum(volumes))


def prices_of(database: Database, connection: Connection, lineage: Lineage, now_s: int) -> Prices:
    market = lineage.charter.market
    # A name can be used again, so the time of founding is part of the key.
    key = (market.candles_sha256,) if market.is_replay else (database.label, lineage.name, lineage.founded_at)
    with _LOCK:
        packed = _cache.get(key, b"")
    if market.candles_sha256 is None:
        newest_s = memoryview(packed).cast("q")[-_WORDS] if packed else -1
        packed += candles.seen(connection, lineage.name, newest_s)
    elif not packed:
        packed = candles.pinned(connection, market.candles_sha256)
    with _LOCK:
        _cache[key] = packed
        _cache.move_to_end(key)
        while sum(map(len, _cache.values())) > CACHED_BYTES:
            _cache.popitem(last=False)
    return Prices(packed, market.candle_s, now_s)
