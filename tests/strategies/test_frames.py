from dataclasses import replace

import pytest

from golem.core.calendar import HOUR_S
from golem.markets.live import LiveMarket
from golem.markets.synthetic import synthetic_candles
from golem.strategies import Buy, FrameStrategy, on_timeframe
from golem.strategies.host import Host
from golem.strategies.running import Running
from golem.strategies.watchdog import Watch
from tests.trading_fakes import FREE, FakeFeed, alerts, exits_taken, replay, write_strategy
from tests.world import START_S, World, write_candles

FILTERED = """
    class Mine(Strategy):
        timeframe = "1h"
        strength = indicator(RSI(5))
        trend = indicator(SMA(5), timeframe="4h")

        def on_candle(self, view):
            if view.holding:
                return Sell() if self.strength.value > 60 else None
            return Buy() if self.strength.value < 50 and view.informative("4h")[-1].close > self.trend.value else None
"""
FRAMED = """
    import talib

    class Mine(FrameStrategy):
        timeframe = "1h"

        @on_timeframe("4h", warmup=5)
        def trend(self, f):
            f["up"] = f.close > f.close.rolling(5).mean()

        def populate_indicators(self, f):
            rsi = talib.RSI(f.close, 5)
            return f.assign(enter_long=(rsi < 50) & f.up_4h, exit_long=rsi > 60)
"""


def said(folder, prices, source):
    return alerts(replay(folder, prices, source).run_to_end(), "strategy")


def test_a_frame_ends_on_the_closed_candle_and_holds_only_longer_candles_that_have_closed(tmp_path):
    source = """
        class Mine(FrameStrategy):
            informative = ("4h",)

            def on_candle(self, view):
                row = view.row
                return Alert(f"{row.date:%H %Z} {row.close:g} {row['date_4h']:%H} {view.frame.high_4h.tolist()[2:]}")
    """
    lines = said(tmp_path, range(1, 10), source)
    assert lines[0] == "03 UTC 4 00 [nan, 4.0]"
    assert lines[3:5] == ["06 UTC 7 00 [nan, 4.0, 4.0, 4.0, 4.0]", "07 UTC 8 04 [nan, 4.0, 4.0, 4.0, 4.0, 8.0]"]


def test_a_frame_grows_to_four_warmups_but_waits_for_only_one():
    class Mine(FrameStrategy):
        warmup = 600

        @on_timeframe("4h", warmup=100)
        def trend(self, f):
            f["rows"] = len(f)

    running = Running(Mine, {}, HOUR_S, None)
    ready = [running.feed(candle) for candle in synthetic_candles(2, START_S, 2500, HOUR_S)]
    assert ready.index(True) == 599
    assert (len(running.frames.frame()), running.frames.row()["rows_4h"]) == (2400, 400)


@pytest.mark.parametrize(("days", "window"), [(10, 200), (300, 831), (833, 833)])
def test_headroom_stops_at_the_history_that_is_kept(days, window):
    class Mine(FrameStrategy):
        @on_timeframe("1d", warmup=days)
        def trend(self, f):
            return f

    assert Running(Mine, {}, HOUR_S, None).longer["1d"].window == window


def test_a_peek_that_the_check_misses_still_finds_no_future(tmp_path):
    source = """
        class Mine(FrameStrategy):
            def on_candle(self, view):
                return Alert(f"{view.frame.close.shift(-1).iloc[-1]} {view.frame.close.max():g}")
    """
    assert said(tmp_path, [1, 2, 9], source)[:2] == ["nan 1", "nan 2"]


def test_columns_drive_the_trades_and_tags_name_them(tmp_path):
    source = """
        class Mine(FrameStrategy):
            stake = 0.5

            def populate_entry_trend(self, f, metadata):
                f.loc[f.close.isin([101, 102]), ["enter_long", "enter_tag"]] = (1, "cheap")
                return f

            def populate_exit_trend(self, f, metadata):
                f.loc[f.close.isin([101, 104]), ["exit_long", "exit_tag"]] = (1, "dear")
                return f
    """
    world = replay(tmp_path, [101, 103, 102, 100, 101, 104, 105, 106], source).run_to_end()
    assert exits_taken(world) == [("dear", 105)]
    assert world.trades[0].pnl_micros == 250_000_000


def test_the_profit_target_falls_as_the_position_ages(tmp_path):
    source = """
        class Mine(FrameStrategy):
            minimal_roi = Roi({"0": 0.10, "180": 0.02})

            def populate_entry_trend(self, f):
                return f.assign(enter_long=f.close == 99)
    """
    world = replay(tmp_path, [99, 100, 103, 103, 104, 105], source).run_to_end()
    assert exits_taken(world) == [("roi", 104)]


def test_the_view_says_how_long_a_position_is_held_and_how_it_has_done(tmp_path):
    source = f"""
        class Mine(Strategy):
            def on_candle(self, view):
                profit = view.profit and round(view.profit, 4)
                told = Alert(f"{{view.held_minutes}} {{profit}} {{view.peak_price}}")
                return told if view.holding else [told, {Buy(usd=1010)!r}]
    """
    world = replay(tmp_path, [100, 100, (100, 130, 100, 121.2), 100], source, fee_bps=100).run_to_end()
    assert alerts(world, "strategy")[:3] == ["None None None", "60.0 -0.0099 100.0", "120.0 0.2 130.0"]


def test_a_plain_strategy_that_asks_for_a_frame_is_told_what_to_extend(tmp_path):
    world = replay(tmp_path, [1, 2], "class Mine(Strategy):\n def on_candle(self, view): view.row").run_to_end()
    assert "extends FrameStrategy" in world.state.estate.strategy.fault


def served_live(strategy, candles, known):
    """Each later candle is published as it closes, with the unfinished one, and the quote is that one's open."""
    feed = FakeFeed()
    market = LiveMarket(feed, HOUR_S, warmup=1000, clock=lambda: feed.now_s)
    world = World(["market=synthetic:live"], market=market, strategy=strategy, **FREE)
    shift_s = (world.charter.market.start_s // (24 * HOUR_S) + 1) * 24 * HOUR_S - START_S
    for place in range(known, len(candles)):
        feed.rows = [each._replace(time_s=each.time_s + shift_s) for each in candles[: place + 1]]
        feed.now_s, feed.price = feed.rows[-1].time_s, candles[place].open
        world.start().run_until(lambda it: it.state.estate.last_candle_s == feed.rows[-2].time_s)
        yield world, shift_s


@pytest.mark.parametrize("source", [FILTERED, FRAMED], ids=["indicators", "frames"])
def test_an_hourly_strategy_with_a_four_hour_filter_trades_the_same_from_a_file_and_live(tmp_path, source):
    candles, strategy = synthetic_candles(2, START_S, 200, HOUR_S), write_strategy(tmp_path, source)
    del candles[90:93]
    filed = World(data=write_candles(tmp_path / "prices.csv", candles), strategy=strategy, **FREE).run_to_end()
    *_, (live, shift_s) = served_live(strategy, candles, known=1)
    moved = [replace(each, entry_s=each.entry_s - shift_s, exit_s=each.exit_s - shift_s) for each in live.trades]
    assert len(moved) >= 3
    assert moved == filed.trades[: len(moved)]
    assert len(filed.trades) - len(moved) <= 1  # the end of a file closes what is open


def test_a_full_frame_is_the_same_after_a_cold_load_on_a_live_market_with_a_gap(tmp_path):
    source = """
        class Mine(FrameStrategy):
            timeframe = "1h"

            def on_candle(self, view):
                if view.now_s > view.candles[0].time_s + 500 * 3600:
                    return Alert(f"{len(view.frame)} {view.frame.close.sum()}")
    """
    candles, strategy = synthetic_candles(2, START_S, 540, HOUR_S), write_strategy(tmp_path, source)
    del candles[300:310]
    *_, (warm, _) = served_live(strategy, candles, known=525)
    for cold, _ in served_live(strategy, candles, known=525):
        cold.life.ports = replace(cold.life.ports, strategy=Host(cold.charter, cold.state.estate, cold.market, Watch()))
    assert [line.split()[0] for line in alerts(warm, "strategy")] == ["500"] * 5
    assert alerts(cold, "strategy") == alerts(warm, "strategy")
