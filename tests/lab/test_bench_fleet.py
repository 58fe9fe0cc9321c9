"""The live parts of the benchmark: their arithmetic, and a small fleet on the real stack."""

import psutil
import pytest

from golem.core.errors import BadInput
from golem.lab.bench.soak import growth_of, lateness_s, measure_soak, percentile
from golem.lab.bench.table import measure_parts
from golem.lab.bench.throughput import measure_throughput


@pytest.mark.parametrize(
    ("times_s", "late_s"),
    [
        ([90, 105, 120, 135], 0),
        ([90, 105, 137, 150], 17),
        ([40, 95, 110, 125, 140], 0),  # it was late before the run began
        ([80, 120, 135], 25),
        ([90, 105], 30),  # it stopped
    ],
)
def test_lateness_is_the_longest_gap_past_the_interval(times_s, late_s):
    assert lateness_s(times_s, start_s=100, end_s=150, tick_s=15) == late_s


def test_a_warm_up_is_not_growth_and_a_leak_is():
    assert growth_of([100, 150, 190] + [200] * 37) == 0
    assert growth_of([200 + 2 * step for step in range(40)]) == pytest.approx(275 / 235 - 1)


def test_the_99th_percentile_of_a_hundred_spares_one_and_of_fewer_none():
    assert percentile(range(100, 0, -1), 99) == 99
    assert percentile([3, 9, 1], 99) == 9


def test_an_unknown_part_is_refused_before_anything_runs():
    with pytest.raises(BadInput, match=r"no part named sock\. Its parts are replay, live, soak"):
        measure_parts(["start", "sock"], None, 10, 1, pytest.fail)


def leftovers(tmp_path):
    return [each for each in psutil.process_iter(["cmdline"]) if str(tmp_path) in " ".join(each.info["cmdline"] or ())]


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.setenv("GOLEM_DATABASE_URL", f"sqlite:///{tmp_path}/owners.db")
    yield
    assert leftovers(tmp_path) == [] and list(tmp_path.iterdir()) == []


def test_a_soak_ticks_on_one_feed_and_kills_half_the_fleet_flat(scratch):
    said = []
    late, kills, peak, growth, feed = measure_soak(4, 0.1, said.append, tick_s=1)
    assert "p99 of 2 kills" in kills.work and "of the 2 killed had coins to sell" in said[-1]
    assert None not in (late.met, kills.met, peak.met, growth.met)
    assert int(feed.figure) > 0 and int(feed.baseline_figure) > 0


@pytest.mark.slow
def test_throughput_is_held_against_a_real_empty_workflow(scratch):
    rate, growth, memory = measure_throughput(10, print, turn_s=4)
    assert (rate.baseline, growth.baseline, memory.baseline) == ("an empty workflow", "of 1", "of 1")
    assert rate.ratio > 0 and rate.met == (rate.ratio >= 0.7)
