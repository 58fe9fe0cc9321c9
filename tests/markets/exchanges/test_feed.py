from email.utils import formatdate

import pytest

from golem.core.candles import Candle
from golem.core.errors import BadInput, VenueUnavailable
from golem.core.trading.orders import Order, Side
from golem.markets.exchanges.feed import Patience
from golem.markets.exchanges.listing import parse_listing
from golem.markets.live import Doubted, FeedUnavailable, LiveMarket
from tests.exchanges import HOUR, MONDAY


def rising(time_s):
    """Ten dollars an hour, stepping up at half past."""
    return 50_000.0 + 10 * ((time_s - MONDAY + 1_800) // HOUR)


def hours(candles):
    return [(candle.time_s - MONDAY) // HOUR for candle in candles]


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        *((f"coinbase:{pair}", "coinbase:ETH-USD") for pair in ("ETH-USD", "eth/usd", "ETH_USD", "ethusd")),
        ("Kraken:XBTUSD", "kraken:BTC-USD"),
        ("kraken:XETHZUSD", "kraken:ETH-USD"),
        ("binance:ETHUSDC", "binance:ETH-USDC"),
        ("binance:btcfdusd", "binance:BTC-FDUSD"),
        ("binance:1INCHUSDT", "binance:1INCH-USDT"),
    ],
)
def test_the_usual_spellings_of_a_pair_mean_the_same(text, meant):
    assert str(parse_listing(text)) == meant


@pytest.mark.parametrize("text", ["coinbse:ETH-USD", "ETH-USD", "coinbase", "coinbase:ETH", "coinbase:../x-y"])
def test_anything_else_is_refused_with_an_example(text):
    with pytest.raises(BadInput, match="coinbase:ETH-USD"):
        parse_listing(text)


def test_each_exchanges_rows_become_the_same_candles_and_quote(server):
    server.price, server.now_s = rising, MONDAY + 600
    feed = server.feed()
    assert feed.candles(MONDAY - HOUR, MONDAY) == [Candle(MONDAY - HOUR, 49_990, 50_001, 49_989, 50_000, 5)]
    assert feed.quote(0) == pytest.approx(50_000)


def test_a_long_history_is_paged_within_the_rate_limit(server):
    count = 700 if server.market.startswith("kraken") else 5_000
    server.now_s = MONDAY + 600
    assert hours(server.feed().candles(MONDAY - count * HOUR, MONDAY - HOUR)) == list(range(-count, 0))
    assert server.refused == 0


def test_a_timeframe_that_the_exchange_lacks_is_merged_and_never_part_built(server):
    server.price, server.now_s = rising, MONDAY + 5 * HOUR + 600
    assert server.feed(3 * HOUR).candles(MONDAY, MONDAY + 3 * HOUR) == [
        Candle(MONDAY, 50_000, 50_031, 49_999, 50_030, 15)
    ]


def test_a_merged_candle_whose_last_part_never_comes_closes_after_a_wait(coinbase):
    coinbase.missing, coinbase.now_s = {MONDAY - HOUR}, MONDAY + 60
    feed = coinbase.feed(4 * HOUR)
    assert feed.candles(MONDAY - 4 * HOUR, MONDAY - 4 * HOUR) == []
    coinbase.now_s = MONDAY + 150
    assert [candle.volume for candle in feed.candles(MONDAY - 4 * HOUR, MONDAY - 4 * HOUR)] == [15]


def test_krakens_horizon_leaves_no_part_built_first_candle(kraken):
    kraken.now_s = MONDAY + 600
    first = kraken.feed(3 * HOUR).candles(MONDAY - 900 * HOUR, MONDAY)[0]
    assert (hours([first]), first.volume) == ([-717], 15)


@pytest.mark.parametrize("skew_s", [-90, 0, 90, 1_500])
def test_a_candle_is_seen_only_once_the_exchange_has_closed_it_whatever_the_local_clock_says(server, skew_s):
    server.price, server.skew_s = (lambda time_s: 2000.0 if time_s < MONDAY - 30 else 2010.0), skew_s
    market = LiveMarket(server.feed(), HOUR, 5, server.local_s)
    server.now_s = MONDAY - 60
    assert market.observe(MONDAY - 2 * HOUR).candles == []
    server.now_s = MONDAY + 100
    assert [candle.close for candle in market.observe(MONDAY - 2 * HOUR).candles] == [2010]


def test_a_candle_that_froze_while_forming_is_not_taken_for_finished(server):
    server.frozen, server.now_s = {"candles": MONDAY - 600}, MONDAY + 1_800
    assert hours(server.feed().candles(MONDAY - 2 * HOUR, MONDAY - HOUR)) == [-2]


def test_a_candle_that_is_published_late_is_waited_for_and_not_skipped(server):
    server.missing, server.now_s = {MONDAY - 120}, MONDAY + 30
    feed = server.feed(60)
    with pytest.raises(FeedUnavailable):
        feed.candles(MONDAY - 120, MONDAY - 60)
    server.missing, server.now_s = set(), MONDAY + 45
    assert [candle.time_s - MONDAY for candle in feed.candles(MONDAY - 120, MONDAY - 60)] == [-120, -60]


def test_idle_stretches_longer_than_a_page_are_crossed(coinbase):
    coinbase.missing, coinbase.now_s = {MONDAY - n * HOUR for n in range(3, 1_000)}, MONDAY + 600
    assert hours(coinbase.feed().candles(MONDAY - 1_001 * HOUR, MONDAY - HOUR)) == [-1_001, -1_000, -2, -1]


def test_a_backfill_that_breaks_halfway_gives_nothing_and_then_everything(coinbase):
    coinbase.replies_left, coinbase.now_s = 2, MONDAY + 600
    market = LiveMarket(coinbase.feed(), HOUR, 5, coinbase.local_s)
    coinbase.replies_left = 2
    seen = market.observe(MONDAY - 1_001 * HOUR)
    assert (seen.candles, seen.outage) == ((), "Coinbase answered HTTP 502")
    coinbase.replies_left, coinbase.now_s = None, MONDAY + 615
    assert hours(market.observe(MONDAY - 1_001 * HOUR).candles) == list(range(-1_000, 0))


def test_an_empty_reply_is_not_taken_for_an_empty_past(coinbase):
    coinbase.fail((200, [], {}))
    feed = coinbase.feed()
    with pytest.raises(FeedUnavailable):
        feed.candles(MONDAY - 400 * HOUR, MONDAY - 3 * HOUR)
    coinbase.broken, coinbase.now_s = {}, MONDAY + 15
    assert len(feed.candles(MONDAY - 400 * HOUR, MONDAY - 3 * HOUR)) == 398


@pytest.mark.parametrize(
    ("reply", "said"),
    [
        ("drop", "cannot be reached"),
        ((503, b"<html>", {}), "HTTP 503"),
        ((302, b"", {"Location": "/elsewhere"}), "HTTP 302"),
        ((200, b"<html>", {}), "documented form"),
        ((200, {}, {}), "documented form"),
        ((200, [[1, 2]], {}), "documented form"),
        ((200, b"[" * 100_000, {}), "documented form"),
        ((200, b" " * 3_000_000, {}), "more than 2 MB"),
    ],
    ids=range(8),
)
def test_a_broken_reply_is_an_outage_that_names_its_cause(server, reply, said):
    server.fail(reply)
    feed = server.feed()
    with pytest.raises(FeedUnavailable, match=said):
        feed.quote(0)
    with pytest.raises(FeedUnavailable, match=said):
        feed.candles(MONDAY - 9 * HOUR, MONDAY)


def test_kraken_reports_errors_under_http_200(kraken):
    kraken.fail((200, {"error": ["EService:Unavailable"], "result": {}}, {}))
    with pytest.raises(FeedUnavailable, match="EService:Unavailable"):
        kraken.feed().quote(0)


def requests_in(server, feed, seconds):
    before = len(server.requests)
    for _ in range(seconds):
        server.now_s += 1
        with pytest.raises(FeedUnavailable):
            feed.quote(0)
    return len(server.requests) - before


def test_no_request_is_sent_for_as_long_as_the_exchange_asks(server):
    feed = server.feed()
    server.fail(server.throttle(101))
    assert requests_in(server, feed, 100) == 1
    server.broken, server.now_s = {}, server.now_s + 3
    assert feed.quote(0) == pytest.approx(2000)


@pytest.mark.parametrize(("retry_after", "quiet_s"), [(formatdate(MONDAY + 50, usegmt=True), 49), ("1e99", 3_600)])
def test_retry_after_may_be_a_date_and_is_obeyed_for_an_hour_at_most(coinbase, retry_after, quiet_s):
    feed = coinbase.feed()
    coinbase.fail((429, b"", {"Retry-After": retry_after}))
    assert requests_in(coinbase, feed, 1) == 1
    coinbase.now_s += quiet_s - 2
    assert [requests_in(coinbase, feed, 1) for _ in range(2)] == [0, 1]


def test_a_failing_route_is_tried_less_and_less_often(coinbase):
    feed = coinbase.feed()
    coinbase.fail((500, b"", {}))
    requests_in(coinbase, feed, 16)
    assert [time_s - MONDAY for time_s, _, _ in coinbase.requests] == [1, 2, 4, 8, 12, 16]


def test_a_hung_exchange_is_given_up_on_and_its_late_candles_are_used(coinbase):
    coinbase.answering.clear()
    coinbase.now_s = MONDAY + 600
    link = coinbase.link(Patience(0.05, 0.05))
    market = LiveMarket(coinbase.feed(link=link), HOUR, 5, coinbase.local_s)
    for _ in range(3):
        assert market.observe(MONDAY - 3 * HOUR).outage == "Coinbase is slow to answer"
    link.patience = Patience(30, 30)
    coinbase.answering.set()
    assert hours(market.observe(MONDAY - 3 * HOUR).candles) == [-2, -1]
    assert sum(query.get("granularity") == "3600" for _, _, query in coinbase.requests) == 1


def test_a_hundred_golems_ask_no_more_than_one(coinbase):
    coinbase.now_s = MONDAY + 600
    link = coinbase.link()
    for _ in range(100):
        assert len(LiveMarket(coinbase.feed(link=link), HOUR, 50, coinbase.local_s).observe(None).candles) == 50
    assert len(coinbase.requests) == 3  # a quote, a second opinion on it, and the candles


def readings(server, feed, count, gap_s=15):
    said = []
    for _ in range(count):
        server.now_s += gap_s
        quote = feed.quote(0)
        said.append(("doubted", quote.price and round(quote.price)) if isinstance(quote, Doubted) else round(quote))
    return said


def test_a_wild_first_quote_is_caught_by_the_candles(server):
    server.prints = [200.0]
    assert readings(server, server.feed(), 2) == [("doubted", None), 2000]


def test_with_no_candles_two_readings_that_agree_give_a_first_price(coinbase):
    coinbase.fail("drop", ["candles"])
    coinbase.prints = [200.0]
    assert readings(coinbase, coinbase.feed(), 3) == [("doubted", None), ("doubted", None), 2000]


def test_a_ticker_that_insists_against_the_candles_serves_stops_but_no_entry(coinbase):
    coinbase.prints = [2000.0, *[1500.0] * 9]
    expected = [2000, *[("doubted", None)] * 3, *[("doubted", 1500)] * 6, 2000]
    assert readings(coinbase, coinbase.feed(), 11) == expected


def test_a_crash_is_believed_without_candles_once_the_ticker_has_insisted(coinbase):
    feed = coinbase.feed()
    readings(coinbase, feed, 1)
    coinbase.fail("drop", ["candles"])
    coinbase.price = lambda _: 1500.0
    assert readings(coinbase, feed, 4) == [*[("doubted", None)] * 3, 1500]


def test_a_still_ticker_in_a_quiet_market_serves_sales_but_no_entry(coinbase):
    coinbase.frozen = {"ticker": MONDAY}
    feed = coinbase.feed()
    assert readings(coinbase, feed, 6, gap_s=60) == [*[2000] * 5, ("doubted", 2000)]
    market = LiveMarket(feed, HOUR, 5, coinbase.local_s)
    assert market.deal_for(Order("a", Side.SELL, "ETH", 1, MONDAY, 0, "")).price == pytest.approx(2000)
    with pytest.raises(VenueUnavailable, match="frozen"):
        market.deal_for(Order("b", Side.BUY, "ETH", 1, MONDAY, 0, ""))


def test_a_clock_that_is_minutes_off_is_named(coinbase):
    coinbase.skew_s = -600
    coinbase.now_s += 15
    assert "clock is 10 minutes behind Coinbase's" in coinbase.feed().quote(0).why
