from dataclasses import replace
from pathlib import Path

import pytest

from golem.assembly.planning import make_plan
from golem.core.money import UNITS
from golem.lab.backtest import backtest
from golem.strategies.host import Host
from golem.strategies.templates import TEMPLATES
from golem.strategies.watchdog import Watch
from tests.trading_fakes import FREE, alerts, exits_taken, fills, replay, steps, write_strategy
from tests.world import World, candles_from, write_candles

EXAMPLES = sorted((Path(__file__).parents[2] / "examples").glob("*.py"))
TWO_TIMEFRAMES = """
    from collections import deque

    class Mine(Strategy):
        informative = ("4h",)
        slow = indicator(EMA(3), timeframe="4h")
        strength = indicator(RSI(5))
        recent = state(deque(maxlen=3))

        def on_candle(self, view):
            longer = view.informative("4h")
            self.recent.append(self.strength.value)
            seen = len(view.candles), view.candles[0], len(longer), longer[-1], self.slow.value, sum(self.recent)
            return [Alert(str(hash(seen))), TargetExposure(self.strength.value / 100)]
"""


def misbehaving(statement):
    """Buys on the first candle, does `statement` on the third, and would buy on every later one."""
    return f"""
        class Mine(Strategy):
            size = param(1000)
            seen = state(0)
            kept = state(None)

            def on_candle(self, view):
                self.seen += 1
                if self.seen == 3 and self.size == 1000:
                    {statement}
                return None if self.seen == 2 else Buy(usd=self.size)
    """


def said(world):
    return alerts(world.run_to_end(), "strategy")


@pytest.mark.parametrize("choice", [*TEMPLATES, *EXAMPLES, None], ids=lambda choice: Path(choice or "4h").name)
def test_a_host_rebuilt_from_saved_state_before_every_candle_decides_the_same(tmp_path, choice):
    path = choice or write_strategy(tmp_path, TWO_TIMEFRAMES)
    fields = {"template_id" if choice in TEMPLATES else "strategy": path, "to": "2024-01-15", "seed": 3, **FREE}
    if Path(path).stem.startswith("dip"):
        fields["seed"] = 7  # they wait for a rising market
    warm, cold = World(**fields).run_to_end(), World(**fields).start()
    while cold.step():
        cold.life.ports = replace(cold.life.ports, strategy=Host(cold.charter, cold.state.estate, cold.market, Watch()))
    assert warm.trades or alerts(warm, "strategy")
    assert cold.events() == warm.events()
    assert cold.state.estate.strategy == warm.state.estate.strategy


@pytest.mark.parametrize(
    ("declaration", "first"),
    [("pass", 1), ("warmup = 4", 4), ("mean = indicator(SMA(3))", 3), ("mean = indicator(SMA(2), timeframe='2h')", 4)],
)
def test_the_first_decision_waits_for_the_warm_up(tmp_path, declaration, first):
    source = f"class Mine(Strategy):\n {declaration}\n def on_candle(self, view): return Alert(str(view.candle.close))"
    assert said(replay(tmp_path, range(1, 7), source)) == [f"{close}.0" for close in range(first, 7)]


def test_an_informative_timeframe_shows_only_closed_candles(tmp_path):
    source = """
        class Mine(Strategy):
            informative = ("3h",)
            def on_candle(self, view):
                return Alert(" ".join(f"{candle.close:g}" for candle in view.informative("3h")))
    """
    assert said(replay(tmp_path, range(1, 8), source)) == ["", "", "3", "3", "3", "3 6", "3 6"]


def test_the_view_shows_the_time_the_price_and_the_holdings(tmp_path):
    source = """
        class Mine(Strategy):
            def on_candle(self, v):
                shown = f"{v.time:%H:%M}", v.price, v.cash, v.held, v.holding, v.equity, v.entry_price
                return [Alert(" ".join(map(str, shown))), Buy(usd=1000)]
            def features(self):
                return {"edge": 2, "unknown": float("nan")}
    """
    world = replay(tmp_path, [90, (100, 110, 100, 110)], source)
    assert said(world) == ["01:00 90.0 10000.0 0.0 False 10000.0 None", "02:00 110.0 9000.0 10.0 True 10100.0 100.0"]
    assert world.events("action.start")[0].features == {"edge": 2}


@pytest.mark.parametrize("number", ["Decimal", "Fraction", "numpy.float32"])
def test_any_kind_of_number_may_size_an_intent_an_exit_or_a_schedule(tmp_path, number):
    source = f"""
        import numpy
        from decimal import Decimal
        from fractions import Fraction
        N = {number}
        SCRIPT = [Buy(fraction=N("0.5")), Sell(fraction=N("0.5")), TargetExposure(N("0.75")), Buy(usd=N("12.5"))]

        class Mine(Strategy):
            exits = Exits(N("0.25"), N("0.5"), N("0.5"))
            schedule = Schedule(N("12.5"), 3600, 0)
            def on_candle(self, view):
                return SCRIPT[view.time.hour - 1 : view.time.hour]
    """
    world = replay(tmp_path, [100] * 5 + [150], source).run_to_end()
    assert [size for _, size, _ in fills(world)] == [50, 25, 50, 0.125, 75.125]


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("1 / 0", 'File "mine.py", line 11, in on_candle\n    1 / 0\nZeroDivisionError'),
        ("raise SystemExit(3)", "SystemExit: 3"),
        ("self.typo = 1", "typo is undeclared, and a restart would lose it. Add typo = state(...) to Mine"),
        ("self.size = 5", "size is a parameter"),
        ("view.cash = 5", "AttributeError"),
        ("view.candles[3]", "IndexError"),
        ("view.informative('1d')", "declare informative = ('1d',)"),
        ("return 'buy'", "on_candle returned 'buy'"),
        ("return [Buy()] * 9", "over the limit of 8"),
        ("self.kept = print", "kept cannot be saved"),
        ("self.kept = print; return None", "kept cannot be saved"),
    ],
)
def test_a_strategy_that_fails_stops_entries_keeps_its_stops_and_tells_the_owner(tmp_path, statement, message):
    world = replay(tmp_path, [100] * 5 + [80, 80], misbehaving(statement)).run_to_end()
    (report,) = alerts(world, "strategy_fault")
    assert message in report
    assert "host.py" not in report
    assert exits_taken(world) == [("stop-loss", 80)]


@pytest.mark.parametrize("statement", ["while True: pass", "__import__('threading').Event().wait(5)"])
def test_a_strategy_that_hangs_stops_entries_keeps_its_stops_and_shows_where(tmp_path, statement):
    data = write_candles(tmp_path / "a.csv", candles_from([100] * 5 + [80, 80]))
    strategy = write_strategy(tmp_path, misbehaving(statement))
    test = backtest(make_plan({"data": data, "strategy": strategy, **FREE}, ["strategy_timeout_seconds=1"]))
    assert f"line 11, in on_candle\n    {statement}\nIt gave no answer" in test.result.strategy_fault
    assert [(trade.reason, trade.exit_price / UNITS) for trade in test.trades] == [("stop-loss", 80)]


def test_a_steer_gives_a_halted_strategy_another_try(tmp_path):
    world = steps(replay(tmp_path, [100] * 8, misbehaving("1 / 0")), 5)
    assert world.command("steer", "size=300").accepted
    assert [size for _, size, _ in fills(steps(world, 2))] == [10, 3]


def test_retuning_keeps_the_state_and_warms_the_new_indicators_on_past_candles(tmp_path):
    source = """
        class Mine(Strategy):
            period = param(1)
            mean = indicator(lambda self: SMA(self.period))
            seen = state(0)
            def on_candle(self, view):
                self.seen += 1
                return Alert(f"{self.seen}: {self.mean.value:g}")
    """
    world = steps(replay(tmp_path, [10, 20, 30, 40, 50], source), 3)
    assert not world.command("steer", "period=0").accepted
    steps(world, 1)
    assert world.command("steer", "period=5").accepted
    assert said(world)[2:] == ["3: 30", "4: 40", "5: 30"]
