import pytest

from golem.strategies import Buy, Exits
from tests.trading_fakes import NO_BREAKERS, coins, exits_taken, scripted, steps

ENDED = "settlement: data ended"
BRACKET = Exits(stop_loss=0.05, take_profit=0.10)
TRAILING = Exits(trailing_stop=0.05)


@pytest.mark.parametrize(
    ("exits", "candles", "expected"),
    [
        pytest.param(BRACKET, [(100, 101, 94, 100)], ("stop-loss", 95), id="the low triggers, not the close"),
        pytest.param(BRACKET, [(100, 100, 95, 100)], ("stop-loss", 95), id="a low exactly on the stop"),
        pytest.param(BRACKET, [(100, 109.99, 95.01, 100)], (ENDED, 100), id="a cent short of both"),
        pytest.param(BRACKET, [100, (92, 99, 91, 98)], ("stop-loss", 92), id="a gap down fills at the open"),
        pytest.param(BRACKET, [(100, 110, 99, 100)], ("take-profit", 110), id="a high exactly on the target"),
        pytest.param(BRACKET, [100, (115, 116, 99, 100)], ("take-profit", 115), id="a gap up fills at the open"),
        pytest.param(BRACKET, [(100, 120, 90, 118)], ("stop-loss", 95), id="the stop beats the take-profit"),
        pytest.param(Exits(), [(100, 100, 80, 99)], ("stop-loss", 90), id="the cage's own stop"),
        pytest.param(
            TRAILING, [(100, 120, 100, 118), (118, 119, 110, 117)], ("trailing stop", 114), id="trails the high"
        ),
        pytest.param(TRAILING, [(100, 120, 99, 119), 119], (ENDED, 119), id="a high does not trail its own low"),
    ],
)
def test_a_position_bought_at_100_leaves_where_its_exits_say(tmp_path, exits, candles, expected):
    world = scripted(tmp_path, [100, *candles], {0: Buy(usd=1000)}, exits).run_to_end()
    assert exits_taken(world) == [expected]


def test_a_stop_is_measured_from_the_mean_entry(tmp_path):
    script = {0: Buy(usd=1000), 1: Buy(usd=1200)}
    world = scripted(tmp_path, [100, 100, 120, (120, 120, 90, 120)], script).run_to_end()
    assert exits_taken(world) == [("stop-loss", 99), ("stop-loss", 99)]


def test_a_new_position_does_not_trail_the_peak_of_the_last(tmp_path):
    script = {0: Buy(usd=1000), 3: Buy(usd=1000)}
    world = scripted(tmp_path, [100, 100, 200, 150, 150, 151], script, TRAILING).run_to_end()
    assert exits_taken(world) == [("trailing stop", 150), (ENDED, 151)]


@pytest.mark.parametrize(("buy", "plain"), [(Buy(scheduled=True), False), (Buy(), True)], ids=["scheduled", "plain"])
def test_no_stop_covers_a_scheduled_buy_or_a_plain_run(tmp_path, buy, plain):
    world = scripted(tmp_path, [100, 100, 50, 200, 60], {0: buy}, BRACKET, plain=plain).run_to_end()
    assert exits_taken(world) == [(ENDED, 60)]


def test_a_stop_sells_the_traded_lot_and_spares_the_older_scheduled_one(tmp_path):
    script = {0: Buy(usd=500, scheduled=True), 1: Buy(usd=2000)}
    world = steps(scripted(tmp_path, [50, 50, 100, 80, 20, 20], script, settings=NO_BREAKERS), 5)
    assert [(trade.entry_price, trade.pnl_micros) for trade in world.trades] == [(100 * 10**18, -400 * 10**6)]
    assert coins(world) == 10


def test_stops_are_watched_while_paused(tmp_path):
    world = steps(scripted(tmp_path, [100, 100, 85, 85], {0: Buy(usd=1000)}), 2)
    world.command("pause")
    assert exits_taken(steps(world, 1)) == [("stop-loss", 85)]
    assert [event.words() for event in world.events("performance.stop_loss")] == [
        "ETH met its stop-loss at 85 (-15.0%)."
    ]
