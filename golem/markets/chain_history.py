"""What a chain did beside a replay's candles: a pool's swaps, a lending reserve's rates, and the price of gas."""

import hashlib
import struct
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from operator import itemgetter
from typing import Generic, NamedTuple, TypeVar

_TIME = itemgetter(0)
_HEAD = struct.Struct("<2q")  # of a series: its count of rows, and their length


class PoolRow(NamedTuple):
    """Ticks rise with the coin's price, whichever of the pool's tokens is first."""

    time_s: int
    low_tick: float
    high_tick: float
    micros_in: float  # what traders paid in, fee included
    units_in: float
    liquidity: float
    tvl: float  # NaN where the file has none


class RateRow(NamedTuple):
    time_s: int
    supply_rate: float
    share_value: float  # Aave's liquidity index
    utilization: float  # NaN where the file has none


class GasRow(NamedTuple):
    time_s: int
    gwei: float


_Row = TypeVar("_Row", PoolRow, RateRow, GasRow)


@dataclass(frozen=True, slots=True)
class Series(Generic[_Row]):
    """Oldest first. A row tells of the `row_s` seconds from its time on, so nobody knows it before they are over."""

    rows: Sequence[_Row] = ()
    row_s: int = 0

    def closed_by(self, time_s: int) -> int:
        """How many rows have."""
        return bisect_right(self.rows, time_s - self.row_s, key=_TIME)

    def newest(self, time_s: int) -> _Row | None:
        return self.rows[count - 1] if (count := self.closed_by(time_s)) else None

    def during(self, start_s: int, end_s: int) -> "Series[_Row]":
        """The rows that can be read from one time to the other."""
        return Series(self.rows[max(0, self.closed_by(start_s) - 1) : self.closed_by(end_s)], self.row_s)


@dataclass(frozen=True, slots=True)
class ChainHistory:
    pool: Series[PoolRow] = Series()
    rates: Series[RateRow] = Series()
    gas: Series[GasRow] = Series()

    def pack(self) -> bytes:
        return _packed(self.pool, PoolRow) + _packed(self.rates, RateRow) + _packed(self.gas, GasRow)

    def pin(self) -> str:
        return hashlib.sha256(self.pack()).hexdigest()


def unpack_history(packed: bytes) -> ChainHistory:
    pool, rest = _unpacked(memoryview(packed), PoolRow)
    rates, rest = _unpacked(rest, RateRow)
    return ChainHistory(pool, rates, _unpacked(rest, GasRow)[0])


def _shape(kind: type[_Row]) -> struct.Struct:
    return struct.Struct(f"<q{len(kind._fields) - 1}d")


def _packed(series: Series[_Row], kind: type[_Row]) -> bytes:
    shape = _shape(kind)
    return _HEAD.pack(len(series.rows), series.row_s) + b"".join([shape.pack(*row) for row in series.rows])


def _unpacked(packed: memoryview, kind: type[_Row]) -> tuple[Series[_Row], memoryview]:
    shape, (count, row_s) = _shape(kind), _HEAD.unpack_from(packed)
    end = _HEAD.size + count * shape.size
    return Series(list(map(kind._make, shape.iter_unpack(packed[_HEAD.size : end]))), row_s), packed[end:]
