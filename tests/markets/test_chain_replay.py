from dataclasses import replace
from math import nan

import pytest

from golem.core.calendar import HOUR_S
from golem.core.conditions import Conditions
from golem.core.trading.stakes import Range
from golem.markets.chain_history import ChainHistory, GasRow, PoolRow, RateRow, Series
from golem.markets.chain_replay import ChainReplay
from golem.markets.synthetic import synthetic_candles
from golem.markets.synthetic_yields import synthetic_pool, synthetic_rates
from tests.world import START_S, candles_from

RANGE = Range(0, 100, 3_000)


def series(kind, values, row_s=HOUR_S):
    return Series([kind(START_S + place * row_s, *row) for place, row in enumerate(values) if row], row_s)


def conditions_of(history, candles):
    market = ChainReplay(candles_from([100] * candles), HOUR_S, history, 500)
    return [market.observe(START_S + (place - 1) * HOUR_S).conditions for place in range(candles)]


def pool_of(rows):
    return ChainReplay(candles_from([100]), HOUR_S, ChainHistory(series(PoolRow, rows)), 500)


def test_a_candle_sees_the_last_row_that_closed_with_it_and_nothing_else():
    gas = series(GasRow, [(minute,) for minute in range(150)], row_s=60)
    assert conditions_of(ChainHistory(gas=gas), 2) == [Conditions(gas_gwei=59), Conditions(gas_gwei=119)]


def test_a_row_longer_than_a_candle_is_unknown_until_it_is_over():
    rates = series(RateRow, [(0.03, 1, nan), (0.04, 1, nan)], row_s=2 * HOUR_S)
    assert [each.supply_apy for each in conditions_of(ChainHistory(rates=rates), 4)] == [None, 0.03, 0.03, 0.04]


def test_a_reading_is_left_out_in_a_long_gap():
    gas = series(GasRow, [(1,), None, None, None, (5,)])
    assert [each.gas_gwei for each in conditions_of(ChainHistory(gas=gas), 5)] == [1, 1, None, None, 5]


def test_locked_value_is_given_only_where_the_file_has_it():
    pool = series(PoolRow, [(0, 0, 0, 0, 7, nan), (0, 0, 0, 0, 8, 9e6)])
    assert conditions_of(ChainHistory(pool), 2) == [Conditions(liquidity=7), Conditions(liquidity=8, tvl=9e6)]


def test_a_reserve_is_unhealthy_when_it_is_dry_or_its_index_falls():
    rates = series(RateRow, [(0.03, 1.0, 0.5), (0.03, 1.1, 0.995), (0.03, 1.05, 0.5), (0.03, 1.06, nan)])
    assert [each.protocol_healthy for each in conditions_of(ChainHistory(rates=rates), 4)] == [True, False, False, True]


@pytest.mark.parametrize(
    ("low", "high", "part"),
    [(10, 20, 1), (0, 0, 1), (100, 100, 0), (-1, -1, 0), (90, 109, 0.5), (-100, 299, 0.25), (150, 160, 0)],
)
def test_a_range_earns_its_share_for_the_part_of_a_row_spent_inside_it(low, high, part):
    market = pool_of([(low, high, 8e9, 16e9, 3_000, nan)])  # a quarter of the liquidity, at 0.05%
    assert market.fees(RANGE, 1_000, START_S, START_S + HOUR_S) == (1e6 * part, 2e6 * part)


def test_a_row_that_began_before_the_range_or_has_not_closed_earns_nothing():
    market = pool_of([(5, 5, 8e9 * 10**place, 0, 3_000, nan) for place in range(3)])
    assert market.fees(RANGE, 1_000, START_S + 1, START_S + 3 * HOUR_S - 1) == (10**7, 0)


def test_fees_are_the_same_however_often_and_in_whatever_order_they_were_asked_for():
    rows = [(place % 130, place % 130 + 7, 1e9 / 7 * place, 1e18 / 3, 1e6 / 9, nan) for place in range(200)]
    warm, times = pool_of(rows), [START_S + place * HOUR_S for place in (*range(200), 50, 0, 199)]
    asked = [
        (range_, 12_345, START_S + 5 * HOUR_S, time_s) for range_ in (RANGE, Range(50, 60, 500)) for time_s in times
    ]
    assert [warm.fees(*each) for each in asked] == [pool_of(rows).fees(*each) for each in asked]


def test_an_old_range_reads_only_the_rows_that_are_new():
    class Counted(list):
        read = 0

        def __getitem__(self, at):
            found = super().__getitem__(at)
            self.read += len(found) if isinstance(at, slice) else 1
            return found

    pool = series(PoolRow, [(5, 5, 1e9, 0, 1e6, nan)] * 5_000)
    rows = Counted(pool.rows)
    market = ChainReplay(candles_from([100]), HOUR_S, ChainHistory(replace(pool, rows=rows)), 500)
    market.fees(RANGE, 1_000, START_S, START_S + 4_998 * HOUR_S)
    rows.read = 0
    market.fees(RANGE, 1_000, START_S, START_S + 4_999 * HOUR_S)
    assert 1 <= rows.read <= 15  # one row, and a search for it


@pytest.mark.parametrize("make", [synthetic_pool, synthetic_rates])
def test_a_made_up_history_follows_its_seed_and_not_its_length(make):
    candles = synthetic_candles(0, START_S, 100, HOUR_S)
    assert (
        make(1, candles[:40], HOUR_S).rows == make(1, candles, HOUR_S).rows[:40] != make(2, candles, HOUR_S).rows[:40]
    )
