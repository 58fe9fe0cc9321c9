import pytest

from golem.core.calendar import HOUR_S, iso
from golem.core.conditions import Conditions
from golem.strategies import Buy
from tests.trading_fakes import FREE, alerts, exits_taken, fills
from tests.world import World, candles_from, write_candles


@pytest.fixture
def living(tmp_path):
    def start(template, prices, *settings):
        data = write_candles(tmp_path / "a.csv", candles_from(prices))
        return World(settings, template_id=template, data=data, **FREE).start()

    return start


def test_sma_cross_trades_changes_of_side_and_not_the_first_side_or_a_tie(living):
    world = living("sma-cross", [99, 100, 98, 98, 99, 100, 100, 99, 98], "fast=1", "slow=2").run_to_end()
    assert fills(world) == [("buy", 100, 100), ("sell", 100, 98)]


@pytest.mark.parametrize(
    ("later", "expected"),
    [
        ([(100, 107, 100, 100)], ("take-profit", 106)),
        ([(100, 100, 96, 100)], ("stop-loss", 97)),
        ([101, 98, 98.5], ("momentum reversed", 98.5)),
    ],
)
def test_trend_following_buys_a_rise_with_40_percent_and_leaves_by_its_rules(living, later, expected):
    world = living("trend-following", [96, 97, 100, 100, *later], "lookback_period_hours=1").run_to_end()
    assert (fills(world)[0], exits_taken(world)) == (("buy", 2, 100), [expected])


@pytest.mark.parametrize(
    ("settings", "told", "sides"),
    [([], 1, []), (["auto_trade=true", "alert_on_opportunity=false"], 0, ["buy", "sell"])],
)
def test_the_observer_reports_a_rise_once_and_trades_only_if_told_to(living, settings, told, sides):
    prices = [100] * 6 + [101, 102, 103, 104, 105, 104, 103, 102, 101, 100]
    world = living("market-observer", prices, "observation_period_hours=4", *settings).run_to_end()
    assert (len(alerts(world, "strategy")), [side for side, _, _ in fills(world)]) == (told, sides)
    assert {reason for reason, _ in exits_taken(world)} <= {"the rise has faded"}


def test_dca_waits_out_dear_gas_and_then_returns_to_its_schedule(living):
    world = living("eth-dca", [100] * 240)
    host, bought = world.life.ports.strategy, []
    for hour, candle in enumerate(world.plan.candles):
        for intent in host.decide(candle, 100, world.state.estate.book, Conditions(gas_gwei=9 if hour < 40 else 5)):
            assert intent == Buy(usd=50, scheduled=True, reason="weekly buy")
            bought.append(iso(candle.time_s + HOUR_S))
    assert bought == ["2023-01-02T17:00:00Z", "2023-01-09T14:00:00Z"]
