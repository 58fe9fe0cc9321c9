from math import inf, nan

import pytest

from golem.core.calendar import DAY_S, HOUR_S, WEEK_S, iso
from golem.core.candles import Candle, Resampler, flaw_of, resample
from tests.world import START_S, candles_from


@pytest.mark.parametrize(
    ("values", "flaw"),
    [
        ((5, 5, 5, 5, 0), None),
        ((5, 6, 4, 0, 1), "close is 0"),
        ((nan, 6, 4, 5, 1), "open is nan"),
        ((5, inf, 4, 5, 1), "high is inf"),
        ((5, 4, 6, 5, 1), "high 4 is below low 6"),
        ((7, 6, 4, 5, 1), "open 7 is outside low 4 and high 6"),
        ((5, 6, 4, 3, 1), "close 3 is outside low 4 and high 6"),
        ((5, 6, 4, 5, -1), "volume is -1"),
        ((5, 6, 4, 5, nan), "volume is nan"),
    ],
)
def test_an_impossible_candle_is_told_apart_with_its_flaw(values, flaw):
    assert flaw_of(Candle(0, *values)) == flaw


def test_a_longer_candle_comes_out_only_when_its_last_part_has_closed():
    resampler = Resampler(HOUR_S, 3 * HOUR_S)
    parts = candles_from([(5, 7, 4, 6), (6, 9, 6, 8), (8, 8, 2, 3), 3])
    assert [resampler.add(part) for part in parts] == [[], [], [Candle(START_S, 5, 9, 2, 3, 3)], []]


def test_a_gap_does_not_merge_two_periods():
    first, _, _, last = candles_from([1, 2, 3, 4])
    assert resample([first, last], HOUR_S, 2 * HOUR_S) == [first, last._replace(time_s=START_S + 2 * HOUR_S)]


def test_weeks_start_on_monday():
    weeks = resample(candles_from(range(1, 16), DAY_S, START_S + DAY_S), DAY_S, WEEK_S)
    assert [(iso(week.time_s)[:10], week.open, week.close) for week in weeks] == [
        ("2023-01-02", 1, 7),
        ("2023-01-09", 8, 14),
    ]
