"""A shadow trial against the truth: two real Golems, one with the rule and one without."""

import pytest

from golem.assembly.planning import make_plan
from golem.core.mind.rules import Clause
from golem.lab.backtest import backtest
from golem.strategies import Buy, Sell
from tests.core.mind.rigs import (
    NO_RATE_LIMITS,
    coded,
    following,
    golem,
    proved,
    scale,
    setting,
    staged,
    through,
    veto,
    walk,
)
from tests.trading_fakes import alerts, cash, coins, exits_taken, fills, write_strategy
from tests.world import candles_from, write_candles

COSTS = {"fee_bps": 10, "slippage_bps": 5}
EVENING = Clause("hour_utc", ">", 7)
STEPPED = """
    class Stepped(Strategy):
        hold_ticks = 12
        average = indicator(lambda self: SMA(6))

        def on_candle(self, view):
            return TargetExposure(0.6 if view.candle.close > self.average.value else {low})
"""
STOPPED = """
    class Stopped(Strategy):
        hold_ticks = 30
        exits = Exits({exits})

        def on_candle(self, view):
            return Buy(fraction=0.5) if not view.holding and view.candle.time_s % 36_000 == 0 else None
"""
FRAMES = """
    class Frames(FrameStrategy):
        warmup = 5
        hold_ticks = 12

        def populate_indicators(self, dataframe, metadata):
            dataframe["mean"] = dataframe["close"].rolling(5).mean()
            return dataframe

        def populate_entry_trend(self, dataframe, metadata):
            dataframe.loc[dataframe["close"] > dataframe["mean"], "enter_long"] = 1
            return dataframe

        def populate_exit_trend(self, dataframe, metadata):
            dataframe.loc[dataframe["close"] < dataframe["mean"], "exit_long"] = 1
            return dataframe
"""
TREND = ["lookback_period_hours=4", "entry_momentum_threshold=0.006", "stop_loss_pct=0.01", "take_profit_pct=0.012"]
STRATEGIES = {
    "crossings": {"settings": ["fast=3", "slow=8"]},
    "a level": {"template_id": "trend-following", "settings": TREND},
    "a stop": {"source": STOPPED.format(exits="stop_loss=0.003")},
    "a trailing stop": {"source": STOPPED.format(exits="trailing_stop=0.006")},
    "a take-profit": {"source": STOPPED.format(exits="take_profit=0.003")},
    "a target or nothing": {"source": STEPPED.format(low=0)},
    "two targets": {"source": STEPPED.format(low=0.2)},
    "frames": {"source": FRAMES},
}


def worth(world, candle):
    return cash(world) + coins(world) * candle.close * (1 - 0.0015)


def first_trial(make, rule, candles):
    """The trial's result, and what the rule really made by the trial's last candle. Advice keeps mood out of it."""
    trying, obeying = (through(make(learning="advise"), 30) for _ in range(2))
    entry = staged(trying, rule)
    assert obeying.command("approve", proved(obeying, rule).id).accepted
    trying.run_until(lambda _: entry.evidence.trials)
    without, last = through(make(learning="off"), entry.free_from), candles[entry.free_from]
    return entry.evidence.gain, worth(through(obeying, entry.free_from), last) - worth(without, last)


@pytest.mark.parametrize("rule", [veto(EVENING), scale(0.5, EVENING)], ids=["veto", "half"])
@pytest.mark.parametrize("name", STRATEGIES)
def test_a_trial_comes_to_the_real_difference_that_the_rule_makes(tmp_path, name, rule):
    candles, fields = walk(400, seed=len(name)), dict(STRATEGIES[name])
    settings = [*fields.pop("settings", ()), *NO_RATE_LIMITS]
    if source := fields.pop("source", None):
        fields["strategy"] = write_strategy(tmp_path, source)
    on_paper, real = first_trial(lambda **more: golem(candles, settings, **COSTS, **fields, **more), rule, candles)
    assert abs(real) > 0.05
    assert on_paper == pytest.approx(real, abs=0.001)


@pytest.mark.parametrize(("exits", "reason"), [("stop_loss=0.003", "stop-loss"), ("take_profit=0.003", "take-profit")])
def test_a_raise_is_tried_through_the_exit_that_really_ended_the_trade(tmp_path, exits, reason):
    candles, worlds = walk(200, seed=3), []

    def make(**more):
        worlds.append(coded(tmp_path, STOPPED.format(exits=exits), candles, NO_RATE_LIMITS, **COSTS, **more))
        return worlds[-1]

    on_paper, real = first_trial(make, scale(1.5), candles)
    assert on_paper == pytest.approx(real, abs=0.001)
    assert exits_taken(worlds[1])[-1][0] == reason


def test_a_parameter_is_tried_as_a_steer_to_that_value_would_have_gone():
    candles, settings = walk(200, seed=5), ["fast=4", "slow=8", *NO_RATE_LIMITS]
    trying = through(golem(candles, settings, learning="advise", **COSTS), 30)
    entry = staged(trying, setting("slow", 10))
    trying.run_until(lambda _: entry.evidence.trials)
    last = entry.free_from
    steered, left = (through(golem(candles, settings, learning="off", **COSTS), last - 48) for _ in range(2))
    assert steered.command("steer", "slow=10").accepted
    real = worth(through(steered, last), candles[last]) - worth(through(left, last), candles[last])
    assert entry.evidence.gain == pytest.approx(real, abs=0.001)


@pytest.mark.parametrize(("staged_after", "trials"), [(29, 1), (30, 0), (40, 0)])
def test_a_signal_from_before_the_staging_is_no_evidence_though_it_settles_later(tmp_path, staged_after, trials):
    world = through(following(tmp_path, {30: Buy(usd=100), 45: Sell()}), staged_after)
    entry = staged(world, veto())
    through(world, 110)
    assert entry.evidence.trials == trials


def test_a_rule_has_one_trial_open_at_a_time(tmp_path):
    buy = Buy(usd=100)
    world = through(following(tmp_path, {30: buy, 33: buy, 36: buy, 40: Sell(), 44: buy, 47: Sell()}), 25)
    entry = staged(world, veto())
    through(world, 110)
    assert entry.evidence.trials == 2


def test_a_rule_that_would_change_nothing_has_no_trial(tmp_path):
    world = through(following(tmp_path, {30: Buy(), 35: Sell()}), 25)
    silent, capped = staged(world, veto(Clause("hour_utc", "<", 2))), staged(world, scale(1.5))
    through(world, 110)
    assert (silent.evidence.trials, capped.evidence.trials) == (0, 0)


def test_an_active_rule_is_still_tried_and_is_credited_with_what_it_saved(tmp_path):
    candles = walk(120)
    world = through(following(tmp_path, {30: Buy(usd=1_000), 35: Sell()}, candles), 25)
    entry = proved(world, veto())
    through(world, 110)
    assert (fills(world), entry.evidence.trials) == ([], 34)
    assert entry.attribution_usd == pytest.approx(1_000 * (1 - candles[36].open / candles[31].open), abs=0.001)


ONLY_IN_A_FORK = """
    import time

    class Mine(Strategy):
        hold_ticks = 5
        seen = state(0)

        def on_candle(self, view):
            self.seen += 1
            if self.seen % 20 == 13 and self.seen > 20 and not view.holding:
                {trouble}
            return {{11: Buy(usd=100), 15: Sell()}}.get(self.seen % 20)
"""


def test_a_strategy_that_raises_only_in_a_fork_loses_the_trial_and_trades_on(tmp_path):
    source = ONLY_IN_A_FORK.format(trouble="raise ValueError('not holding')")
    world = through(coded(tmp_path, source, walk(100)), 25)
    entry = staged(world, veto(Clause("hour_utc", "==", 7)))  # the signal at candle 30, and no other
    other = staged(world, scale(0.5))
    through(world, 98)
    assert (world.state.estate.strategy.fault, len(fills(world))) == (None, 10)
    (told,) = alerts(world, "shadow_trial")
    assert "not holding" in told
    assert entry.evidence.trials == 0
    assert other.evidence.trials > 0


def test_a_strategy_that_hangs_only_in_a_fork_trades_as_if_it_had_no_mind(tmp_path):
    """It hangs when one attempt meets a candle for the second time."""
    marks = tmp_path / "marks"
    source = f"""
        import pathlib, threading, time

        class Mine(Strategy):
            hold_ticks = 5
            seen = state(0)

            def on_candle(self, view):
                self.seen += 1
                mark = pathlib.Path({str(marks)!r}) / f"{{threading.current_thread().name}} {{self.seen}}"
                while self.seen == 33 and mark.exists():
                    time.sleep(0.01)
                mark.touch()
                return {{11: Buy(usd=100), 15: Sell()}}.get(self.seen % 20)
    """
    marks.mkdir()
    data, strategy = write_candles(tmp_path / "prices.csv", walk(60)), write_strategy(tmp_path, source)
    fields = {"name": "alice", "data": data, "strategy": strategy, "strategy_timeout_seconds": 1, "immortal": True}
    lived = backtest(make_plan(fields, []))
    (state,) = lived.states
    assert (state.estate.strategy.fault, len(lived.trades)) == (None, 3)
    assert state.mind.lost_trials > 0


def test_a_veto_gets_no_credit_for_skipping_a_winner_that_is_held_longer_than_anyone_declared(tmp_path):
    """It gains 0.4% in 100 candles and costs 0.3%, so after 48 it looks like a loser."""
    steady = walk(330, deviation=0.00002)
    candles = candles_from([candle.close * 1.00004**place for place, candle in enumerate(steady)])
    script = {0: Buy(usd=1_000), 100: Sell(), 102: Buy(usd=1_000), 202: Sell()}
    world = through(following(tmp_path, script, candles, learning="advise", **COSTS), 101)
    entry = staged(world, veto())
    assert [trade.pnl_micros > 0 for trade in through(world, 328).trades] == [True, True]
    assert entry.evidence.gain < 0
