"""A replay that also plays a chain's history: the conditions at each close, and what stakes would have earned."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from math import isnan
from operator import itemgetter
from typing import Final, TypeVar

from golem.core.calendar import HOUR_S
from golem.core.candles import Candle
from golem.core.conditions import Conditions, Observation
from golem.core.money import PPM, UNITS, exact
from golem.core.trading.stakes import RAY, Range
from golem.markets.chain_history import ChainHistory, GasRow, PoolRow, RateRow, Series
from golem.markets.replay import ReplayMarket

STALE_S: Final = HOUR_S  # in a gap, a reading is left out once the next is this late
DRY_UTILIZATION: Final = 0.99  # lenders could not all leave

_TIME = itemgetter(0)
_Row = TypeVar("_Row", PoolRow, RateRow, GasRow)


@dataclass(frozen=True, slots=True)
class _Tally:
    """A range's fees up to a row. Rows are added one by one, so where it was last left changes no digit."""

    stake: tuple[Range, int, int]
    rows: int
    micros: float = 0.0
    units: float = 0.0


class ChainReplay(ReplayMarket):
    def __init__(self, candles: Sequence[Candle], candle_s: int, chain: ChainHistory, pool_fee_ppm: int) -> None:
        super().__init__(candles, candle_s)
        self._chain = chain
        self._fee = pool_fee_ppm / PPM
        self._tally: _Tally | None = None  # a Golem has one range at a time

    @property
    def has_pool(self) -> bool:
        return bool(self._chain.pool.rows)

    @property
    def has_rates(self) -> bool:
        return bool(self._chain.rates.rows)

    def observe(self, after_s: int | None) -> Observation | None:
        if seen := super().observe(after_s):
            seen.conditions = self._conditions(seen.now_s)
        return seen

    def index_at(self, time_s: int) -> int | None:
        """In rays. None before the first row has closed."""
        row = self._chain.rates.newest(time_s)
        return exact(row.share_value) * (RAY // UNITS) if row else None

    def fees(self, range_: Range, liquidity: int, opened_s: int, through_s: int) -> tuple[int, int]:
        """The micros and the units earned in the rows that lie wholly between the two times."""
        pool, stake = self._chain.pool, (range_, liquidity, opened_s)
        end, tally = pool.closed_by(through_s), self._tally
        if tally is None or tally.stake != stake or tally.rows > end:
            tally = _Tally(stake, bisect_left(pool.rows, opened_s, key=_TIME))
        micros, units = tally.micros, tally.units
        for row in pool.rows[tally.rows : end]:
            inside = min(row.high_tick + 1, range_.upper_tick) - max(row.low_tick, range_.lower_tick)
            if inside > 0:
                part = inside / (row.high_tick + 1 - row.low_tick) * liquidity / (liquidity + row.liquidity) * self._fee
                micros, units = micros + part * row.micros_in, units + part * row.units_in
        self._tally = _Tally(stake, max(end, tally.rows), micros, units)
        return int(micros), int(units)

    def _conditions(self, now_s: int) -> Conditions:
        chain = self._chain
        pool, rate, gas = _fresh(chain.pool, now_s), _fresh(chain.rates, now_s), _fresh(chain.gas, now_s)
        return Conditions(
            gas_gwei=gas.gwei if gas else None,
            liquidity=pool.liquidity if pool else None,
            tvl=pool.tvl if pool and not isnan(pool.tvl) else None,
            supply_apy=rate.supply_rate if rate else None,
            utilization=rate.utilization if rate and not isnan(rate.utilization) else None,
            protocol_healthy=self._is_healthy(rate, now_s) if rate else None,
        )

    def _is_healthy(self, rate: RateRow, now_s: int) -> bool:
        """Deposits have lost nothing during this candle, and there is cash left to withdraw."""
        before = self._chain.rates.newest(now_s - self._candle_s) or rate
        return rate.share_value >= before.share_value and not rate.utilization >= DRY_UTILIZATION


def _fresh(series: Series[_Row], now_s: int) -> _Row | None:
    row = series.newest(now_s)
    return row if row and now_s - row.time_s < 2 * series.row_s + STALE_S else None
