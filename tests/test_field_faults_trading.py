"""Faults that other trading bots have had in the field, each with its right result."""

import pytest

from golem.core.calendar import HOUR_S, MINUTE_S
from golem.core.payloads import Stage
from golem.strategies import Buy, Exits, Sell, memory
from tests.trading_fakes import (
    FlakyVenue,
    Live,
    alerts,
    cash,
    coins,
    fills,
    script_source,
    scripted,
    skipped,
    status,
    steps,
)


def candles_seen(world):
    return memory.load(world.state.estate.strategy.memory, "")["closes"]


def test_a_request_that_timed_out_is_looked_up_and_not_sent_again(tmp_path):
    venue = FlakyVenue(lost_replies=1)
    world = steps(scripted(tmp_path, [2000] * 5, {0: Buy(usd=2000)}, ports={"venue": venue.around}), 4)
    assert [call for call in venue.calls if call in ("submit", "lookup")] == ["submit", "lookup"]
    assert (coins(world), cash(world)) == (1, 8000)
    assert venue.balances() == {"ETH": 10**18, "USDC": 8000 * 10**6}


def holding_two_and_wanting_more(tmp_path, venue):
    script = {0: Buy(usd=4000), "else": Buy(usd=100)}
    world = steps(scripted(tmp_path, [2000] * 20, script, ports={"venue": venue.around}), 1)
    venue.lost_requests = 1  # so that the next buy is still open when the owner speaks
    steps(world, 1)
    assert coins(world) == 2
    assert world.state.estate.book.orders
    venue.down = True
    world.command("kill")
    venue.down = False
    return world


def test_closing_out_ends_flat_though_the_entry_signal_is_always_true(tmp_path):
    venue = FlakyVenue()
    world = holding_two_and_wanting_more(tmp_path, venue).run_to_end()
    assert fills(world) == [("buy", 2, 2000), ("sell", 2, 2000)]
    assert (world.state.stage, world.state.estate.book.orders) == (Stage.DEAD, [])
    assert venue.balances() == {"USDC": 10_000 * 10**6}


@pytest.mark.parametrize(("fault", "why"), [("refusals", "the pool is thin"), ("down", "did not answer")])
def test_a_close_out_whose_sale_fails_says_what_is_still_held(tmp_path, fault, why):
    venue = FlakyVenue()
    world = holding_two_and_wanting_more(tmp_path, venue)
    setattr(venue, fault, 100)
    warning = alerts(world.run_to_end(), "settlement_failed")[0]
    assert "2 ETH" in warning
    assert why in warning
    assert (world.state.stage, fills(world)) == (Stage.DEAD, [("buy", 2, 2000)])


def test_a_close_out_that_keeps_the_position_says_what_is_still_held(tmp_path):
    world = steps(scripted(tmp_path, [2000] * 5, {0: Buy(usd=4000)}), 2)
    assert world.command("destroy_keeping_positions", "alice").accepted
    (kept,) = world.run_to_end().state.death.settlement.leftovers
    assert (kept.size, kept.asset, coins(world)) == ("2", "ETH", 2)


def test_a_fee_in_the_bought_coin_leaves_dust_that_is_counted_and_blocks_nothing(tmp_path):
    script = {0: Buy(usd=4000), 1: Sell(), 2: Sell(), 3: Sell(), 6: Buy(usd=4000), 7: Sell()}
    world = steps(scripted(tmp_path, [2000] * 12, script, fee_bps=10, fee_asset="coin", lot_step=0.01), 6)
    assert fills(world) == [("buy", 2, 2000), ("sell", 1.99, 2000)]
    assert len(world.events("action.start")) == 2
    shown = status(world).performance
    assert (shown.dust, shown.positions) == ({"ETH": 0.008}, [])
    assert shown.nav_usdc == 9992.02  # 6,000 + 3,980 less its fee of 3.98 + 16 of dust
    assert len(alerts(world, "dust")) == 1

    assert fills(steps(world, 4))[2:] == [("buy", 2, 2000), ("sell", 2, 2000)]
    assert status(world).performance.dust == {"ETH": 0.006}


def test_a_forming_candle_is_seen_once_and_only_when_it_has_closed(tmp_path):
    source = """
        class Above(Strategy):
            timeframe = "1h"
            closes = state([])

            def on_candle(self, view):
                self.closes.append((view.candle.time_s, view.candle.close))
                return Buy() if view.candle.close > 105 else None
    """
    live = Live(tmp_path, source, HOUR_S, price=100.0)
    live.publish(0, 110.0)
    live.run(HOUR_S - 15)
    assert candles_seen(live.world) == [(live.origin_s - HOUR_S, 100)]
    live.publish(0, 100.0)
    live.run(5 * MINUTE_S)
    assert candles_seen(live.world)[1:] == [(live.origin_s, 100)]
    assert live.world.events("action.start") == []


def test_zero_nan_and_empty_prices_are_logged_and_never_used(tmp_path):
    live = Live(tmp_path, script_source({0: Buy(usd=2000)}, timeframe="1h"), HOUR_S)
    world, equities = live.world, []
    for live.feed.price in (2000.0, 0.0, float("nan"), None, 2001.0):
        live.jump(15)
        equities.append(status(world).performance.nav_usdc)
    assert status(world).performance.positions[0].stop_price == 1800
    assert equities == [10_000, 10_000, 10_000, 10_000, 10_001]
    assert len(alerts(world, "bad_data")) == 3
    assert (fills(world), world.state.estate.performance.max_drawdown) == ([("buy", 1, 2000)], 0)


def test_a_frozen_feed_stops_entries_shows_its_age_and_recovers_by_itself(tmp_path):
    live = Live(tmp_path, script_source({"else": Buy(usd=100)}, timeframe="1m"), MINUTE_S)
    world = live.world
    live.run(15)
    live.feed.price = 1900.0
    live.run(45 * MINUTE_S - 15)
    beat = status(world).heartbeat
    assert (beat.data_stale, beat.data_age_seconds) == (True, 45 * MINUTE_S)
    assert len(world.events("action.start")) == 1

    live.publish(45, 1900.0)
    live.run(3 * MINUTE_S)
    assert not status(world).heartbeat.data_stale
    assert [price for _, _, price in fills(world)] == [2000, 1900]
    assert len(alerts(world, "stale_feed")) == 2


def test_fresh_candles_without_a_fresh_quote_open_nothing(tmp_path):
    live = Live(tmp_path, script_source({1: Buy()}, timeframe="1h"), HOUR_S)
    live.feed.price = None
    live.publish(0, 2000.0)
    live.jump(HOUR_S)
    live.run(MINUTE_S)
    assert skipped(live.world) == {"the market data was stale": 1}
    assert live.world.events("action.start") == []


def asleep_for_nine_hours(tmp_path, script, wakes_at=2000.0, **fields):
    live = Live(tmp_path, script_source(script, Exits(stop_loss=0.05), "1h"), HOUR_S, **fields)
    live.run(MINUTE_S)
    for hour in range(9):
        live.publish(hour, 2000.0)
    live.feed.price = wakes_at
    live.jump(9 * HOUR_S + 10 * MINUTE_S)
    live.run(MINUTE_S)
    return live.world


def test_waking_backfills_reports_the_gap_and_opens_nothing_on_a_stale_signal(tmp_path):
    world = asleep_for_nine_hours(tmp_path, {3: Buy(), 9: Buy()})
    assert len(candles_seen(world)) == 10
    assert (fills(world), skipped(world)) == ([], {"the signal came during downtime": 2})
    assert any("9 hours" in event.words() for event in world.events())


def test_downtime_neither_ages_nor_bills(tmp_path):
    world = asleep_for_nine_hours(tmp_path, {}, immortal=False)
    assert 0 < world.state.vitality.lived_s < 10 * MINUTE_S
    assert world.state.meter.spent["compute"] < 7_000 / 6  # ten minutes at $0.007 an hour


@pytest.mark.parametrize(
    ("script", "wakes_at", "expected"),
    [
        ({0: Buy(usd=2000)}, 1850.0, [("buy", 1, 2000), ("sell", 1, 1850)]),
        ({0: Buy(usd=2000), 2: Sell(fraction=0.5), 5: Sell()}, 1990.0, [("buy", 1, 2000), ("sell", 1, 1990)]),
        (dict.fromkeys((2, 4, 6), Buy(usd=100, scheduled=True)), 2500.0, [("buy", 0.04, 2500)]),
    ],
    ids=["checks its stops", "honours the latest exit", "makes one missed scheduled buy"],
)
def test_waking_catches_up_at_the_present_price(tmp_path, script, wakes_at, expected):
    assert fills(asleep_for_nine_hours(tmp_path, script, wakes_at)) == expected
