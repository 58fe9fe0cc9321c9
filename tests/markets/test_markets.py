from itertools import pairwise

import pytest

from golem.core.calendar import HOUR_S
from golem.core.candles import flaw_of
from golem.core.conditions import Deal
from golem.core.errors import VenueUnavailable
from golem.core.trading.orders import Order, Side, Touch
from golem.markets.live import LiveMarket
from golem.markets.pinning import pack, pin, unpack
from golem.markets.replay import ReplayMarket
from golem.markets.synthetic import SyntheticFeed, synthetic_candles
from tests.trading_fakes import FakeFeed
from tests.world import START_S, candles_from

CANDLES = candles_from([(hour, hour + 1, hour, hour + 0.5) for hour in range(1, 6)])
GAPPED = CANDLES[:2] + CANDLES[3:]


def order_at(hour, touch=None):
    return Order("a/1", Side.SELL, "ETH", 1, START_S + hour * HOUR_S, 0, "", touch)


def test_a_replay_answers_by_the_question_and_not_by_what_was_asked_before():
    market = ReplayMarket(GAPPED, HOUR_S)
    for after, expected in [(1, 3), (1, 3), (None, 0), (3, 4), (0, 1)]:
        seen = market.observe(None if after is None else CANDLES[after].time_s)
        assert (list(seen.candles), seen.now_s) == ([CANDLES[expected]], START_S + (expected + 1) * HOUR_S)
    assert market.observe(CANDLES[-1].time_s) is None


def test_a_replays_history_ends_where_it_is_asked_to():
    market = ReplayMarket(GAPPED, HOUR_S)
    assert market.history(CANDLES[3].time_s, 2) == [CANDLES[1], CANDLES[3]]
    assert market.history(CANDLES[1].time_s, 99) == CANDLES[:2]


@pytest.mark.parametrize(
    ("order", "deal"),
    [
        pytest.param(order_at(1), Deal(START_S + HOUR_S, 2), id="the next open"),
        pytest.param(order_at(2), Deal(START_S + 3 * HOUR_S, 4), id="the open after a gap"),
        pytest.param(order_at(5), Deal(START_S + 4 * HOUR_S, 5.5, closing=True), id="the last close"),
        pytest.param(order_at(2, Touch(START_S, 1.25)), Deal(START_S, 1.25), id="where a stop was touched"),
    ],
)
def test_a_replay_deals_at(order, deal):
    assert ReplayMarket(GAPPED, HOUR_S).deal_for(order) == deal


def test_a_live_market_passes_on_only_new_closed_sound_candles_in_order():
    rows = [CANDLES[4], CANDLES[3], CANDLES[2]._replace(close=0.0), CANDLES[1], CANDLES[1], CANDLES[0]]
    feed = FakeFeed(START_S + 5 * HOUR_S - 1, 7.0, rows)
    market = LiveMarket(feed, HOUR_S, 200, lambda: feed.now_s)
    seen = market.observe(CANDLES[0].time_s)
    assert (seen.candles, seen.span.close) == ([CANDLES[1], CANDLES[3]], 7)
    assert seen.complaints == ["Skipped the candle of 2023-01-01T02:00:00Z: close is 0."]
    assert market.history(CANDLES[1].time_s, 2) == CANDLES[:2]


def test_a_live_order_deals_at_the_quote_or_not_at_all():
    feed = FakeFeed(START_S, 7.0)
    market = LiveMarket(feed, HOUR_S, 200, lambda: feed.now_s)
    assert market.deal_for(order_at(0, Touch(0, 99))) == Deal(START_S, 7)
    for feed.price in (None, 0.0, float("nan")):
        with pytest.raises(VenueUnavailable):
            market.deal_for(order_at(0))


def test_a_live_market_fetches_the_warm_up_ahead():
    market = LiveMarket(SyntheticFeed(1, HOUR_S), HOUR_S, 50, lambda: START_S + 90)
    assert [candle.time_s for candle in market.observe(None).candles] == [
        START_S - n * HOUR_S for n in range(50, 0, -1)
    ]


@pytest.mark.parametrize(
    "make",
    [
        lambda seed: synthetic_candles(seed, START_S, 200, HOUR_S),
        lambda seed: SyntheticFeed(seed, HOUR_S).candles(START_S, START_S + 199 * HOUR_S),
    ],
    ids=["replay", "live"],
)
def test_synthetic_candles_are_sound_continuous_and_set_by_the_seed(make):
    candles = make(1)
    assert [flaw_of(candle) for candle in candles] == [None] * 200
    assert all((later.time_s - one.time_s, later.open) == (HOUR_S, one.close) for one, later in pairwise(candles))
    assert candles == make(1) != make(2)


def test_pinned_candles_come_back_exactly_and_any_change_shows():
    candles = synthetic_candles(0, START_S, 20, HOUR_S)
    assert unpack(pack(candles)) == candles
    assert pin(candles) != pin([*candles[:-1], candles[-1]._replace(volume=0.0)])
