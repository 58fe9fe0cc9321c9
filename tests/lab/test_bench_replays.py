"""The benchmarks of replays and of size: that they run, and that they would notice other trades."""

import pytest

from golem.core.candles import Candle
from golem.lab.bench.hoard import genome_of
from golem.lab.bench.replays import RoundTrip, count_differing, measure_backtests, measure_durable
from golem.lab.bench.sample import sample_candles, write_candles, write_sample
from golem.lab.bench.scaling import Sizes, measure_scaling
from golem.markets.candle_file import read_candles

FIRST, LAST = RoundTrip(300, 10.0, 900, 11.0), RoundTrip(1_200, 12.0, 3_000, 13.0)


def test_the_sample_reads_back_as_the_candles_that_were_made(tmp_path):
    assert read_candles(write_sample(tmp_path, 500)) == (sample_candles(500), 300)


@pytest.mark.parametrize(
    ("theirs", "differing"),
    [
        ([FIRST, LAST], 0),
        ([FIRST, LAST._replace(exit_price=12.5)], 0),  # sold where the data ends
        ([FIRST._replace(exit_price=11.01), LAST], 1),
        ([FIRST._replace(entry_s=600), LAST], 1),
        ([FIRST], 1),
    ],
)
def test_a_trade_that_differs_from_the_rivals_is_counted(theirs, differing):
    assert count_differing([FIRST, LAST], theirs, last_s=3_000) == differing


def test_a_made_up_genome_has_as_many_different_entries_as_were_asked_for():
    assert len({gene.content for gene in genome_of(2_000).entries}) == 2_000


def v_shaped(folder, top, step):
    """It falls, lies flat until the averages tie, and rises: one trade, through a tie."""
    depths = [*range(100), *[100] * 60, *range(99, 39, -1)]
    closes = [top - step * depth for depth in depths]
    return write_candles(folder / "v.csv", [Candle(300 * at, *[close] * 4, 1.0) for at, close in enumerate(closes)])


def test_backtests_are_timed_beside_a_rival_that_trades_alike_even_through_a_tie(tmp_path):
    said = []
    rows = measure_backtests(v_shaped(tmp_path, 200.1, 0.7), said.append, rounds=1)
    assert [row.target for row in rows] == ["1.00 or more, same trades"] * 2 + ["0.10 or more"]
    assert said == ["Backtesting 220 candles..."]


@pytest.mark.slow
def test_the_plain_rows_are_missed_where_the_rival_trades_otherwise(tmp_path):
    said = []  # at this price the rival cannot afford its smallest unit
    rows = measure_backtests(v_shaped(tmp_path, 1e12, 1e6), said.append, rounds=1)
    assert [row.verdict for row in rows[:2]] == ["MISSED", "MISSED"]
    assert "differ from those of backtesting.py" in said[-1]


@pytest.mark.slow
def test_a_durable_replay_is_timed_beside_its_backtest(tmp_path):
    rows = measure_durable(write_sample(tmp_path, 600), print)
    assert [(row.baseline, row.target) for row in rows] == [("backtest, the loop", ""), ("backtest", "0.33 or more")]


@pytest.mark.slow
def test_every_size_is_measured_beside_a_tenth_of_it():
    rows = measure_scaling(print, Sizes(plain_candles=200, mindful_candles=100, entries=8, life_candles=200, turns=1))
    assert [row.baseline for row in rows] == ["200"] * 2 + ["100"] * 2 + ["8"] * 4
    assert [row.work for row in rows if row.work.startswith("search")] == ["search, 80 entries"]
