"""Things that an owner's own actions must not set off."""

import pytest

from golem.core.candles import Candle
from golem.core.results import summarise
from golem.core.state import founder
from golem.markets.live import FeedUnavailable
from golem.strategies import Buy, Sell, TargetExposure
from golem.strategies.watchdog import Watch
from tests.trading_fakes import Live, alerts, coins, fills, scripted, steps
from tests.world import World


def test_a_partial_sale_spares_a_buy_that_is_on_its_way(tmp_path):
    world = scripted(tmp_path, [100] * 8, {0: Buy(usd=1_000), 2: [Buy(usd=3_000), Sell(fraction=0.1)]})
    assert coins(steps(world, 6)) == pytest.approx(10 + 30 - 1)


def test_lowering_the_risk_sells_nothing_and_shrinks_the_next_buy(tmp_path):
    script = {0: TargetExposure(0.8), 2: TargetExposure(0.8), 4: TargetExposure(0), 6: TargetExposure(0.8)}
    world = steps(scripted(tmp_path, [100] * 10, script), 2)
    world.command("steer", "risk 0.5")
    assert fills(steps(world, 6)) == [("buy", 80, 100), ("sell", 80, 100), ("buy", 40, 100)]


def test_a_withdrawal_does_not_trip_the_lineage_loss_limit(tmp_path):
    prices = [100, 100, 95, 95, 95, 92, 92]
    world = steps(scripted(tmp_path, prices, {0: Buy(usd=1_000)}, limits={"lineage_loss_pct": 0.02}), 3)
    assert world.command("withdraw", 9_000).accepted
    assert alerts(steps(world, 2), "lineage_loss") == []
    assert len(alerts(steps(world, 1), "lineage_loss")) == 1


def test_a_steer_says_when_the_cage_will_blunt_it():
    world = steps(World(template_id="eth-dca").start(), 1)
    assert "cut to $100.00" in world.command("steer", "weekly_amount=200").text
    assert not world.command("steer", "slippage_tolerance=0.001").accepted


def test_candles_that_arrive_together_do_not_each_buy(tmp_path):
    source = """
        class Eager(Strategy):
            def on_candle(self, view):
                return Buy(fraction=0.5) if view.candle.close > 2000 and not view.holding else None
    """
    live = Live(tmp_path, source, candle_s=60)
    for number in range(3):
        live.publish(number, 2001.0)
    live.jump(180)
    live.run(60)
    assert [side for side, _, _ in fills(live.world)] == ["buy"]


BUYS_ONCE = """
    class Once(Strategy):
        period = param(2)
        bought = state(False)

        def on_candle(self, view):
            if not self.bought:
                self.bought = True
                return Buy(usd=100)
"""


def test_candles_from_before_the_founding_use_up_no_signal(tmp_path):
    live = Live(tmp_path, BUYS_ONCE, candle_s=60)
    state = live.world.state.estate
    host = live.world.life.ports.strategy
    founded_s = live.world.charter.market.start_s
    fresh = type(host)(live.world.charter, founder(live.world.charter, "").estate, live.world.market, Watch())
    before, after = (Candle(founded_s + shift, 1, 1, 1, 1, 1) for shift in (-120, 0))
    assert fresh.decide(before, 1, state.book, None) == ()
    assert fresh.decide(after, 1, state.book, None) == [Buy(usd=100)]


def test_a_steer_waits_for_history_and_a_pause_goes_past_it(tmp_path):
    live = Live(tmp_path, BUYS_ONCE, candle_s=60)

    def slow(start_s, end_s):
        raise FeedUnavailable("still loading")

    live.feed.candles = slow
    assert [live.world.command("steer", f"period={period}") for period in (5, 7)] == [None, None]
    assert live.world.command("pause").accepted
    del live.feed.candles
    live.jump(15)
    assert [event.argument for event in live.world.events("owner.command")] == ["", "period=5", "period=7"]


def test_sharpe_counts_the_day_that_is_still_open(tmp_path):
    prices = [100 + hour / 24 for hour in range(8 * 24)] + [50] * 3
    world = scripted(tmp_path, prices, {0: Buy()}, plain=True).run_to_end()
    assert summarise(world.charter, [world.state], world.entries, world.trades, 1).sharpe < 0
