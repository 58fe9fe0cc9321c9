"""A Golem on each exchange's loopback copy, through the real core, strategy host and paper venue."""

import random
from dataclasses import replace

import pytest

from golem.assembly.planning import make_plan
from golem.assembly.wiring import wire
from golem.control.births import founding
from golem.core.candles import Candle
from golem.core.errors import BadInput, GolemError
from golem.core.payloads import Stage
from golem.markets.live import LiveMarket
from golem.store.database import Database
from golem.store.schema import bring_up_to_date
from golem.strategies.watchdog import Watch
from tests.exchanges import HOUR, MONDAY
from tests.trading_fakes import FREE, NO_BREAKERS, alerts, status, write_strategy
from tests.world import World, write_candles

EAGER = """
    class Eager(Strategy):
        timeframe = "1m"
        exits = Exits(stop_loss=0.05)
        seen = state([])

        def on_candle(self, view):
            self.seen = [*self.seen[-99:], (view.candle.time_s, len(view.candles))]
            return Buy(usd=20)
"""
FILTERED = """
    class Filtered(Strategy):
        timeframe = "1h"
        informative = ("4h",)

        def on_candle(self, view):
            closes, slow = [each.close for each in view.candles][-3:], list(view.informative("4h"))[-3:]
            if view.candle.time_s < 1_672_617_600:
                return None
            rising = slow[-1].close > sum(each.close for each in slow) / 3
            if rising and closes[-1] > closes[0]:
                return Buy()
            return Sell() if closes[-1] < closes[0] else None
"""


class Trading(World):
    """Founded at the server's time."""

    def __init__(self, server, folder, source=EAGER, candle_s=60, **fields):
        self.server, self.candle_s = server, candle_s
        strategy = write_strategy(folder, source)
        settings = [f"market={server.market}", *(() if fields.get("plain") else NO_BREAKERS)]
        super().__init__(settings, market=self._market(900), strategy=strategy, **FREE | fields)
        self.start().step()

    def _market(self, warmup):
        return LiveMarket(self.server.feed(self.candle_s), self.candle_s, warmup, self.server.local_s)

    def _bring_to_life(self, state, windows):
        if not self.lives:
            state.estate.now_s = founded_s = int(self.server.now_s)
            self.charter = replace(self.charter, market=replace(self.charter.market, start_s=founded_s))
            self.market = self._market(self.charter.strategy.history_candles)
        super()._bring_to_life(state, windows)

    def restart(self):
        """As a new worker would: the state is kept, and the strategy and the feed are not."""
        life, self.market = self.life, self._market(self.charter.strategy.history_candles)
        self.lives[-1] = wire(
            self.charter, life.state, life.windows, self.market, self.wallets, life.ports.journal, Watch()
        )

    def run(self, seconds, gap_s=15):
        for _ in range(seconds // gap_s):
            self.server.now_s = (self.server.now_s // gap_s + 1) * gap_s
            self.step()
        return self

    def fills(self):
        return [(entry.fill.time_s, entry.kind, round(entry.fill.price / 1e18)) for entry in self.entries if entry.fill]

    def seen(self):
        return self.life.ports.strategy._running.strategy.seen


def falling_at(time_s, to):
    return lambda now_s: 2000.0 if now_s < time_s else to


FAULTS = {
    "outage": lambda server: server.fail("drop"),
    "errors": lambda server: server.fail((503, b"", {})),
    "429s": lambda server: server.fail(server.throttle(30)),
    "frozen": lambda server: server.frozen.update(candles=server.now_s, ticker=server.now_s),
    "frozen ticker": lambda server: server.frozen.update(ticker=server.now_s),
    "zeros": lambda server: setattr(server, "zeros", True),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_through_a_fault_nothing_trades_at_a_wrong_price_and_no_candle_is_lost(server, tmp_path, fault):
    server.price = falling_at(MONDAY + 160, 1970.0)
    world = Trading(server, tmp_path).run(150)
    before = world.fills()
    assert {fill[1:] for fill in before} == {("buy", 2000)}

    FAULTS[fault](server)
    beat = status(world.run(480, gap_s=30)).heartbeat
    assert world.fills() == before
    assert beat.data_stale
    assert server.market.split(":")[0] in beat.data_trouble.lower()
    assert "entries" in alerts(world, "stale_feed")[0]

    server.broken, server.frozen, server.zeros = {}, {}, False
    beat = status(world.run(180)).heartbeat
    assert (beat.data_stale, beat.data_trouble) == (False, None)
    assert {fill[1:] for fill in world.fills()[len(before) :]} == {("buy", 1970)}
    times_s = [time_s for time_s, _ in world.seen()]
    assert times_s == list(range(times_s[0], MONDAY + 721, 60))
    assert server.refused == 0


@pytest.mark.parametrize("wild", [1880.0, 20_000.0])
def test_one_wild_print_triggers_no_stop_and_moves_no_figure(server, tmp_path, wild):
    world = Trading(server, tmp_path).run(90)
    server.prints = [wild]
    assert "not confirmed" in status(world.run(15)).heartbeat.data_trouble
    assert not status(world.run(90)).heartbeat.data_stale
    assert {fill[1:] for fill in world.fills()} == {("buy", 2000)}
    assert world.state.estate.performance.max_drawdown < 1e-6


def test_a_real_crash_is_stopped_out_at_the_second_reading(server, tmp_path):
    server.price = falling_at(MONDAY + 100, 1400.0)
    world = Trading(server, tmp_path).run(135)
    (sold,) = [fill for fill in world.fills() if fill[1] == "sell"]
    assert sold[2] == 1400
    assert MONDAY + 120 <= sold[0] < MONDAY + 135


def test_stops_work_while_only_the_candles_are_down(server, tmp_path):
    server.price = lambda now_s: 2000.0 - max(0, now_s - MONDAY - 90)
    world = Trading(server, tmp_path).run(90)
    server.fail("drop", ["candles"])
    assert {trade.reason for trade in world.run(150).trades} == {"stop-loss"}


def test_a_kill_in_an_outage_sells_as_soon_as_there_is_a_quote(server, tmp_path):
    world = Trading(server, tmp_path).run(90)
    server.fail("drop")
    world.run(15).command("kill")
    assert (world.run(60).state.stage, world.trades) == (Stage.TERMINAL, [])
    server.broken = {}
    assert (world.run(90).state.stage, world.fills()[-1][1:]) == (Stage.DEAD, ("sell", 2000))


def test_a_restart_whose_history_fails_waits_for_it_rather_than_halting_or_running_short(coinbase, tmp_path):
    world = Trading(coinbase, tmp_path).run(90)
    cursor_s = world.state.estate.last_candle_s
    world.restart()
    coinbase.now_s, coinbase.replies_left = MONDAY + 180, 2  # the second opinion and the new candles, but no more
    world.run(15)
    assert (world.state.estate.last_candle_s, world.state.estate.strategy.fault) == (cursor_s, None)
    assert alerts(world, "feed_outage") == ["Waiting for market data: Coinbase answered HTTP 502."]
    coinbase.replies_left = None
    assert world.run(45).seen()[-2:] == [(MONDAY + 60, 200), (MONDAY + 120, 200)]


def test_downtime_past_krakens_horizon_is_reported(kraken, tmp_path):
    world = Trading(kraken, tmp_path).run(90)
    kraken.now_s += 24 * HOUR
    world.restart()
    short, gap = alerts(world.run(15), "data_gap")[-2:]
    assert "only 0 of the 202 past candles" in short
    assert "lacks 721 candles" in gap


def test_a_strategy_whose_history_is_gone_warms_up_again(kraken, tmp_path):
    world = Trading(kraken, tmp_path, EAGER.replace("exits =", "warmup = 800\n        exits =").replace("-99", "-999"))
    kraken.now_s += 2 * HOUR
    decided = len(world.run(45).seen())
    assert decided > 0
    world.restart()
    assert len(world.run(120).seen()) == decided
    assert world.state.estate.strategy.fault is None


def test_a_restart_after_a_gap_looks_further_back_without_risking_the_strategy(coinbase, tmp_path):
    coinbase.missing = {MONDAY - 60 * minutes for minutes in range(50, 60)}
    world = Trading(coinbase, tmp_path).run(900, gap_s=60)
    world.restart()
    coinbase.now_s, coinbase.replies_left = MONDAY + 1_020, 3
    assert world.run(45).state.estate.strategy.fault is None
    coinbase.replies_left = None
    assert world.run(45).seen()[-1] == (MONDAY + 1_020, 200)


def test_a_strategy_with_a_longer_filter_trades_the_same_from_a_file_and_live(server, tmp_path):
    dice, price, candles = random.Random(7), 2000.0, []
    for hour in range(-240, 73):
        close = round(price * (1 + dice.gauss(0, 0.01)), 2)
        candles.append(Candle(MONDAY + hour * HOUR, price, max(price, close), min(price, close), close, 1.0))
        price = close
    server.hourly = {candle.time_s: candle[1:] for candle in candles}
    server.price = lambda time_s: server.hourly[time_s - time_s % HOUR][0]
    server.now_s += 10
    live = Trading(server, tmp_path, FILTERED, HOUR, plain=True)
    for hour in range(1, 72):
        server.now_s = MONDAY + hour * HOUR
        live.run(45 if live.run(30).state.estate.book.orders else 0)
        if hour % 25 == 0:
            live.restart()

    data = write_candles(tmp_path / "hourly.csv", candles)
    replayed = World(data=data, strategy=tmp_path / "mine.py", plain=True, **FREE).run_to_end()

    def trades(world):
        fills = [entry.fill for entry in world.entries if entry.fill and entry.fill.time_s < MONDAY + 72 * HOUR]
        return [(each.time_s // HOUR, round(each.price / 1e18, 6), round(each.units / 1e18, 6)) for each in fills]

    assert len(trades(replayed)) >= 8
    assert trades(live) == trades(replayed)


@pytest.fixture
def store(tmp_path):
    database = Database(f"sqlite:///{tmp_path / 'golem.db'}")
    bring_up_to_date(database)
    yield database
    database.close()


def test_an_unknown_pair_is_bad_input_at_the_founding(server, store):
    with pytest.raises(BadInput, match="does not list NOPE-USD"):
        founding.found(store, make_plan({"market": f"{server.market.split(':')[0]}:nopeusd"}), 0)


def test_an_unreachable_exchange_founds_nothing_and_names_others_but_does_not_stop_a_resumption(coinbase, store):
    assert founding.found_or_find(store, make_plan({"market": "coinbase:ETH-USD"}), 0, fresh=False).is_new
    coinbase.fail(coinbase.throttle(900))
    assert not founding.found_or_find(store, make_plan({"market": "coinbase:eth/usd"}), 0, fresh=False).is_new
    with pytest.raises(GolemError, match="kraken:BTC-USD or binance:BTC-USDC") as failure:
        founding.found(store, make_plan({"market": "coinbase:BTC-USD"}), 0)
    assert not isinstance(failure.value, BadInput)


@pytest.mark.parametrize(
    ("fields", "said"),
    [
        ({"market": "kraken:ETH-USD", "asset": "BTC"}, "trades ETH"),
        ({"market": "kraken:USDC-USD"}, "is the cash"),
        ({"market": "bitfoo:ETH-USD"}, "names no exchange"),
    ],
)
def test_a_market_that_cannot_work_is_refused(fields, said):
    with pytest.raises(BadInput, match=said):
        make_plan(fields)
