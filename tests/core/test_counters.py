"""What is counted for metrics, and the alerts that say when a trouble begins and ends."""

from golem.core.heartbeat.timing import record_tick
from tests.core.rigs import Faulty, Live, Refusing, alerts, replay


def test_a_tick_is_counted_under_the_first_bound_that_holds_it():
    world = replay().start()
    for took_s in (0.001, 0.0011, 60):
        record_tick(world.life, took_s)
    (histogram,) = world.state.counters.tick_seconds.values()
    assert (histogram.counts, round(histogram.sum_s, 4)) == ([1, 1, 0, 0, 0, 0, 0, 1], 60.0021)


def test_orders_are_counted_by_how_they_end_and_trades_by_what_they_made():
    venue = Refusing()
    venue.refusals = 1
    counters = replay([100, 100, 100, 85, 85, 90], ports={"venue": venue}).run_to_end().state.counters
    assert (counters.orders, counters.trades) == ({"rejected": 1, "filled": 4}, {"loss": 1, "win": 1})


def test_a_stuck_order_is_told_once_and_again_when_it_ends():
    venue = Faulty()
    live = Live(ports={"venue": venue}, settings=["usd=0"])
    live.run(3_500)
    live.world.command("steer", "usd=1000")
    venue.go_down()
    live.run(150)
    assert live.world.state.estate.book.orders and alerts(live.world, "stuck_order") == []
    live.run(600)
    assert [each.severity for each in alerts(live.world, "stuck_order")] == ["urgent"]
    venue.failing.clear()
    live.run(60)
    assert [each.severity for each in alerts(live.world, "stuck_order")] == ["urgent", "info"]


def test_a_silent_feed_is_told_once_and_again_when_it_speaks():
    live = Live()
    live.run(60)
    live.price = None
    live.run(900)
    assert [each.severity for each in alerts(live.world, "stale_feed")] == ["warning"]
    live.price = 100.0
    live.run(60)
    assert [each.severity for each in alerts(live.world, "stale_feed")] == ["warning", "info"]
