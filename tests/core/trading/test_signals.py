import pytest

from golem.strategies import Alert, Buy, Exits, Schedule, Sell, TargetExposure
from tests.trading_fakes import (
    FREE,
    NO_BREAKERS,
    alerts,
    cash,
    clipped,
    coins,
    fills,
    scripted,
    skipped,
    status,
    steps,
)
from tests.world import World, candles_from, write_candles


def test_a_signal_fills_at_the_next_open(tmp_path):
    prices = [100, (125, 130, 120, 128), (140, 150, 130, 131), 131]
    world = scripted(tmp_path, prices, {0: Buy(fraction=0.5), 1: Sell(fraction=0.25)}).run_to_end()
    assert fills(world) == [("buy", 40, 125), ("sell", 10, 140), ("sell", 30, 131)]
    assert [event.words() for event in world.events("performance.trade")][:2] == [
        "Bought 40 ETH at 125.00 (signal).",
        "Sold 10 ETH at 140.00 for a gain of $150.00 (signal).",
    ]


@pytest.mark.parametrize(
    ("command", "script", "reason"),
    [
        (("steer", "stop buying"), {0: Buy()}, "the owner said to stop buying"),
        (("pause",), {0: [Buy(), Alert("look")]}, "the Golem was paused"),
        (("pause",), {0: Buy(scheduled=True)}, "the Golem was paused"),
        (None, {0: Buy(usd=0.5)}, "it was below the venue's smallest order"),
        (None, {0: Buy(), 1: Buy()}, "there was too little cash"),
        (None, {0: Buy(usd=100), 1: [Sell(), Buy()]}, "a sale was still under way"),
        (None, {0: Buy(usd=100), 1: Sell(fraction=0.001)}, "a sale was below the venue's smallest order"),
        (None, {3: Buy()}, "the order was rejected: no candle follows"),
    ],
)
def test_a_skipped_signal_is_counted_with_its_reason(tmp_path, command, script, reason):
    world = scripted(tmp_path, [100] * 4, script)
    if command:
        assert world.command(*command).accepted
    assert status(world.run_to_end()).performance.skipped_signals == {reason: 1}


def test_a_buy_beyond_the_cash_is_clipped_and_counted(tmp_path):
    world = steps(scripted(tmp_path, [100] * 3, {0: Buy(usd=12_000)}), 2)
    assert (coins(world), clipped(world)) == (100, {"there was too little cash": 1})


def test_an_alert_and_a_sale_of_nothing_trade_nothing(tmp_path):
    world = scripted(tmp_path, [100] * 3, {0: [Alert("look\nhere"), Sell()]}).run_to_end()
    assert (alerts(world, "strategy"), fills(world), skipped(world)) == (["look here"], [], {})


@pytest.mark.parametrize("intent", [Buy(usd=4000), TargetExposure(0.4)])
def test_the_owners_risk_scale_sizes_entries(tmp_path, intent):
    world = scripted(tmp_path, [100] * 3, {0: intent})
    world.command("steer", "risk 0.5")
    assert coins(steps(world, 2)) == 20


def test_a_target_exposure_trades_the_difference_and_ignores_small_drift(tmp_path):
    script = {5: TargetExposure(0), "else": TargetExposure(0.5)}
    world = steps(scripted(tmp_path, [100, 100, 101, 200, 200, 200, 200], script), 7)
    assert fills(world) == [("buy", 50, 100), ("sell", 12.5, 200), ("sell", 37.5, 200)]


def test_an_exit_signalled_during_a_pause_is_honoured_on_resuming(tmp_path):
    world = steps(scripted(tmp_path, [100] * 8, {0: Buy(), 2: TargetExposure(0.25)}), 2)
    world.command("pause")
    assert coins(steps(world, 2)) == 100
    world.command("resume")
    assert coins(steps(world, 2)) == 25


def test_a_missed_reduction_never_turns_into_a_buy(tmp_path):
    script = {0: Buy(fraction=0.6), 2: TargetExposure(0.5)}
    world = steps(scripted(tmp_path, [100] * 3 + [40] * 5, script, settings=["stop_loss_pct=off", *NO_BREAKERS]), 2)
    world.command("pause")
    steps(world, 2).command("resume")
    assert fills(steps(world, 2)) == [("buy", 60, 100)]


def test_a_schedule_shows_how_long_it_is_funded_and_warns_a_week_before(tmp_path):
    data = write_candles(tmp_path / "eth.csv", candles_from([100] * 24 * 25))  # from Sunday 1 January
    world = steps(World(template_id="eth-dca", data=data, capital=120, **FREE).start(), 1)
    assert status(world).performance.strategy.funded_until == "2023-01-16T14:00:00Z"

    world.run_until(lambda world: alerts(world, "schedule"))
    assert (status(world).timestamp, cash(steps(world, 1))) == ("2023-01-09T14:00:00Z", 20)
    world.command("deposit", 30)
    assert status(world).performance.strategy.funded_until == "2023-01-23T14:00:00Z"

    first, second = alerts(world.run_to_end(), "schedule")
    assert ("2023-01-16" in first, "2023-01-23" in second) == (True, True)


@pytest.mark.parametrize(
    "build",
    [
        lambda: Buy(fraction=1.5),
        lambda: Buy(usd=-1),
        lambda: Buy(usd=float("nan")),
        lambda: Sell(fraction=float("nan")),
        lambda: TargetExposure(-0.1),
        lambda: Exits(stop_loss=5),
        lambda: Exits(trailing_stop=0),
        lambda: Exits(take_profit=0),
        lambda: Schedule(0, 60, 0),
    ],
)
def test_a_senseless_intent_or_declaration_is_refused_where_it_is_written(build):
    with pytest.raises(ValueError, match=r"fraction|dollars|amount"):
        build()
