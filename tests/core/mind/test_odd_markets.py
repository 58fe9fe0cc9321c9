"""Odd data must not crash a tick, with rules of every kind on the ladder."""

from math import isfinite

import pytest

from golem.core.mind.rules import Clause
from golem.core.payloads import Stage
from golem.store.codec import encode
from tests.core.mind.rigs import DAY, HOUR, coded, forecast, proved, scale, setting, staged, through, veto, walk
from tests.trading_fakes import Live, fills, steps, write_strategy
from tests.world import World, candles_from, write_candles

BUSY = """
    class Busy(Strategy):
        hold_ticks = {hold}
        timeframe = {timeframe!r}
        every = param(5, low=2, high=50, tunable=True)
        seen = state(0)

        def on_candle(self, view):
            self.seen += 1
            return {{0: Buy(fraction=0.3), 2: Sell()}}.get(self.seen % self.every)
"""
COUNT = 170
MARKETS = {
    "flat": candles_from([100] * COUNT),
    "steady growth": candles_from([100 * 1.001**place for place in range(COUNT)]),
    "a jump after a flat": candles_from(([100] * 40 + [100.000001] * 4 + [170]) * 4),
    "a sawtooth": candles_from([1, 1_000] * (COUNT // 2)),
    "no volume": [candle._replace(volume=0.0) for candle in walk(COUNT)],
    "gaps": [candle for place, candle in enumerate(walk(3 * COUNT)) if place % 90 < 30],
    "daily": walk(COUNT, deviation=0.05, candle_s=DAY),
    "tiny": walk(COUNT, price=2e-8),
    "huge": walk(COUNT, price=5e8),
}


def busy(hold=6, timeframe=None):
    return BUSY.format(hold=hold, timeframe=timeframe)


def plant_one_of_each(world):
    proved(world, scale(0.5, Clause("ret_5", "<", 0)))
    proved(world, setting("every", 6, Clause("hour_utc", "<", 12)))
    proved(world, forecast("up", Clause("vol_ratio", ">", 1), lag=20))
    return staged(world, veto(Clause("weekday", "<", 4)))


def assert_sound(world):
    state, grimoire = world.state, world.life.windows.grimoire
    assert (state.estate.strategy.fault, state.mind.lost_trials) == (None, 0)
    assert all(-1 <= part <= 1 for part in state.mind.daimon.published.pad)
    assert all(isfinite(entry.evidence.log_e) for entry in grimoire.entries)
    assert all(encode(record) for shelf in grimoire.shelves for record in shelf)
    assert fills(world)


@pytest.mark.parametrize("name", MARKETS)
def test_it_lives_and_dreams_to_the_end_of_odd_candles(tmp_path, name):
    data = write_candles(tmp_path / "prices.csv", MARKETS[name])
    world = World(data=data, strategy=write_strategy(tmp_path, busy()), immortal=True).start()
    plant_one_of_each(world)
    assert world.run_to_end().state.death.cause == "data_ended"
    assert_sound(world)


@pytest.mark.parametrize(("hold", "candles"), [(1, 80), (5_000, 1_060)])
def test_trials_settle_with_the_shortest_and_the_longest_holding_time(tmp_path, hold, candles):
    world = coded(tmp_path, busy(hold), walk(candles + 1))
    entry = staged(world, veto())
    assert_sound(through(world, candles))
    assert entry.evidence.trials > 0


def test_a_trial_that_was_open_before_a_pause_settles_after_it(tmp_path):
    world = through(coded(tmp_path, busy(), walk(120)), 25)
    entry = staged(world, veto())
    through(world, 30).command("pause")
    assert steps(world, 60).state.stage is Stage.PAUSED
    world.command("resume")
    assert entry.evidence.trials == 0
    steps(world, 1)
    assert entry.evidence.trials == 1


def test_a_backfill_longer_than_the_tape_opens_no_trade_and_drops_the_trials_that_it_buried(tmp_path):
    # Too poor to review a tick, which would import the search library.
    live = Live(tmp_path, busy(timeframe="1h"), HOUR, max_daily_cost_usd=0.001)
    world, closes = live.world, [candle.close for candle in walk(2_600, price=2_000)]
    entry = plant_one_of_each(world)

    def publish(numbers):
        live.feed.rows += candles_from([closes[each] for each in numbers], HOUR, live.origin_s + numbers[0] * HOUR)
        live.feed.price = closes[numbers[-1]]
        live.jump(len(numbers) * HOUR)
        world.run_until(lambda _: world.state.estate.last_candle_s == live.feed.rows[-1].time_s)

    for number in range(40):
        publish([number])
    assert len(world.life.windows.grimoire.openings)
    trials, buys = entry.evidence.trials, [fill for fill in fills(world) if fill[0] == "buy"]
    publish(range(40, 2_540))
    assert world.life.windows.tape.rows == 2_541
    assert (entry.evidence.trials, [fill for fill in fills(world) if fill[0] == "buy"]) == (trials, buys)
    for number in range(2_540, 2_570):
        publish([number])
    assert_sound(world)
