"""The live cadence: ticks, the pulses between them, and downtime."""

from itertools import pairwise

import pytest

from golem.core.conditions import Conditions
from golem.core.mortality.vitality import Phase
from tests.core.rigs import HOUR, Live, OnChain, alerts, coins

IDLE = {"settings": ["usd=0"]}


def gaps(steps, kind=None):
    return {later - earlier for earlier, later in pairwise(time_s for time_s, step in steps if kind in (None, step))}


def test_pulses_fill_the_gap_between_ticks():
    assert Live(**IDLE).run(81)[:5] == [
        (0, "tick"),
        (15, "guard_pulse"),
        (30, "guard_pulse"),
        (40, "tick"),
        (55, "guard_pulse"),
    ]


@pytest.mark.parametrize("base_s", [15, 40, 120])
@pytest.mark.parametrize("plain", [False, True])
def test_ticks_keep_their_interval_and_stops_are_never_unwatched_for_over_15_seconds(base_s, plain):
    steps = Live(base_interval_seconds=base_s, plain=plain, **IDLE).run(600)
    assert gaps(steps, "tick") == {base_s}
    assert max(gaps(steps)) == 15


def test_a_failing_golem_ticks_half_as_often():
    live = Live(**IDLE)
    live.world.state.vitality.fitness.value = 0.35
    assert gaps(live.run(400), "tick") == {80}
    assert live.world.state.vitality.phase is Phase.CONSERVATION


def test_a_loan_in_danger_quickens_the_pulse():
    live = Live(ports={"market": OnChain(lambda hour: Conditions(health_factor=1.4))}, **IDLE)
    assert gaps(live.run(100)) == {5}


@pytest.mark.parametrize("paused", [False, True])
def test_a_pulse_sells_at_the_stop_without_waiting_for_a_tick(paused):
    live = Live(base_interval_seconds=120)
    live.run(20)
    assert coins(live.world)
    if paused:
        live.world.command("pause")
    live.price = 89.0
    assert {step for _, step in live.run(15)} == {"guard_pulse"}
    assert [trade.reason for trade in live.world.trades] == ["stop-loss"]
    assert not coins(live.world)


def test_an_hour_costs_and_ages_the_same_at_any_interval():
    for base_s in (15, 120):
        live = Live(base_interval_seconds=base_s, **IDLE)
        live.run(HOUR + 1)
        assert (live.world.state.vitality.lived_s, live.world.state.meter.spent) == (HOUR, {"compute": 7_000})
        assert live.world.state.estate.performance.candles == 3  # two of history, and the one that closed


def test_downtime_beyond_one_late_step_neither_ages_nor_bills_and_is_reported():
    live = Live(**IDLE)
    live.run(60)
    live.now_s += 72 * HOUR
    live.run(60)
    state, (downtime,) = live.world.state, live.world.events("lifecycle.downtime")
    assert state.vitality.lived_s < 300
    assert state.meter.total < 7_000 * 300 / HOUR
    assert downtime.seconds == pytest.approx(72 * HOUR, abs=150)
    assert state.estate.performance.candles == 2 + 72


def test_a_silent_feed_is_called_stale_until_it_speaks_again():
    live = Live(**IDLE)
    live.run(30)
    live.price = None
    live.run(400)
    assert live.world.state.estate.feed_stale
    live.price = 100.0
    live.run(30)
    assert not live.world.state.estate.feed_stale
    assert [alert.severity for alert in alerts(live.world, "stale_feed")] == ["warning", "info"]
