import sys

import pytest

from golem.assembly.planning import make_plan
from golem.core.errors import BadInput
from tests.trading_fakes import write_strategy
from tests.world import candles_from, write_candles


def plan(folder, body, decorator="", **fields):
    source = f"""
        import numpy as np
        import talib

        class Mine(FrameStrategy):
            seen = state(0)

            {decorator}
            def {"longer" if decorator else "populate_indicators"}(self, f):
                f["honest"] = f.close.diff()
                {body}
                return f

            def on_candle(self, view):
                return None
    """
    return make_plan({"strategy": write_strategy(folder, source), **(fields or {"market": "synthetic:live"})})


@pytest.mark.parametrize(
    "column",
    [
        "f.close.shift(-1)",
        "f.close / f.close.max()",
        "f.close / f.close.min()",
        "f.close.rolling(9, center=True).mean()",
        "f.close - f.close.mean()",
        "f.close.rolling(20).mean().bfill()",
        "f.close.where(f.close > f.open).interpolate()",
        "f.close.rank(pct=True)",
        "f.groupby(f.date.dt.date).high.transform('max')",
        "np.where(f.close.shift(-3) > f.close, 'up', 'down')",
        "f.close.shift(-1) > f.close * 1.025",
        "(f.close < f.open * 0.98) & ~(f.close.shift(-1) < f.close)",
    ],
)
def test_a_column_that_peeks_is_refused_by_name(tmp_path, column):
    with pytest.raises(BadInput, match=r"mine\.py: column 'x' looks ahead"):
        plan(tmp_path, f"f['x'] = {column}")


@pytest.mark.parametrize("column", ["f.close.shift(-1)", "f.close.rolling(20).mean().bfill()"])
def test_a_peek_on_a_longer_timeframe_is_refused_too(tmp_path, column):
    with pytest.raises(BadInput, match="column 'x_4h' looks ahead"):
        plan(tmp_path, f"f['x'] = {column}", "@on_timeframe('4h')")


def test_a_peek_that_shows_on_one_candle_of_the_file_is_found(tmp_path):
    data = write_candles(tmp_path / "prices.csv", candles_from([100] * 777 + [200] * 400))
    with pytest.raises(BadInput, match="column 'enter_long' looks ahead: its value for 2023-02-02T08:00:00Z"):
        plan(tmp_path, "f.loc[f.close.shift(-1) > 1.9 * f.close, 'enter_long'] = 1", data=data)


HONEST = """f = f.assign(
    ema=f.close.ewm(span=20).mean(), rsi=talib.RSI(f.close), sar=talib.SAR(f.high, f.low), sd=f.close.rolling(20).std(),
    top=f.close / f.close.expanding().max(), obv=(np.sign(f.honest) * f.volume).cumsum(),
    back=f.close.shift(2).fillna(0),
    day=f.groupby(f.date.dt.date).high.cummax(), slow=talib.EMA(f.close, 150), mark=f.close.where(f.honest > 40),
    up=f.honest > 0, tag=np.where(f.honest > 9, 'up', None), count=(f.honest > 0).astype('Int64'),
)""".replace("\n", "")


@pytest.mark.parametrize("decorator", ["", "@on_timeframe('4h')"])
def test_honest_code_is_let_through(tmp_path, decorator):
    assert plan(tmp_path, HONEST, decorator, to="2024-01-20").charter.strategy.history_candles >= 500


def test_signals_on_averages_that_start_with_the_frame_are_let_through(tmp_path):
    body = (
        "up = talib.EMA(f.close, 50) > talib.EMA(f.close, 200); f['cross'] = up & ~up.shift(fill_value=True); "
        "f['sell'] = talib.RSI(f.close) > 75; f['slow'] = f.close > f.close.ewm(span=400).mean()"
    )
    assert plan(tmp_path, body)


def test_a_signal_that_a_longer_frame_is_too_short_for_is_refused_until_it_has_its_warmup(tmp_path):
    body = "mean = f.close.rolling(200).mean(); f['x'] = mean > mean.shift()"
    with pytest.raises(BadInput, match=r"column 'x_4h' needs more .* never fire"):
        plan(tmp_path, body, "@on_timeframe('4h')", to="2024-01-03")
    assert plan(tmp_path, body, "@on_timeframe('4h', warmup=200)", to="2024-01-03")


def test_a_column_that_waits_for_a_rare_event_is_not_taken_for_one_that_is_always_empty(tmp_path):
    data = write_candles(tmp_path / "prices.csv", candles_from([100] * 600 + [200] + [100] * 600))
    assert plan(tmp_path, "f['x'] = f.close.where(f.close == 200).ffill()", data=data)


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("f['x'] = np.random.rand(len(f))", "column 'x' differs between two runs"),
        ("f['x'] = f.close.rolling(600).mean()", "column 'x' needs more candles than its frame holds"),
        ("f['x'] = f.close > f.close.rolling(600).mean()", "column 'x' needs more .* never fire. Set warmup"),
        ("f.loc[f.close.rolling(600).mean() > 0, 'x'] = 1", "column 'x' needs more candles"),
        ("f['x'] = f.close.rolling(600).mean() > 0", "column 'x' needs more .* never fire"),
        ("f['x'] = f.close / f.close.iloc[10]", r"line 12: .* It was given 1 candles. If it needs more, set warmup"),
        ("f['x'] = f['rsi']", "line 12: KeyError: 'rsi'"),
        ("f = f.dropna()", "drop no row"),
        ("f = f.close", "returned a Series"),
        ("f = f[['close', 'close']]", "two columns named close"),
        ("f['x'] = self.seen", "not read self.seen"),
        ("self.seen = 1", "not set self.seen"),
    ],
)
def test_a_frame_that_could_not_be_trusted_is_refused_with_the_cause(tmp_path, body, cause):
    with pytest.raises(BadInput, match=cause):
        plan(tmp_path, body)


@pytest.mark.parametrize(
    ("member", "cause"),
    [
        ("stoploss = -0.1", r"stoploss would do nothing in Golem. Write exits = Exits\("),
        ("minimal_roi = {'0': 0.1}", "Write minimal_roi = Roi"),
        ("minimal_roi = Roi({-1: 0.1})", "minutes held"),
        ("stake_amount = 100", "stake_amount would do nothing"),
        ("def custom_stake_amount(self): pass", "custom_stake_amount would do nothing"),
        ("def adjust_trade_position(self): pass", "adjust_trade_position would do nothing"),
        ("exit_profit_only = True", "exit_profit_only would do nothing"),
        ("use_exit_signal = False", "use_exit_signal would do nothing"),
        ("use_exit_signal, exit_profit_only = True, False", "it would never buy"),
        ("def populate_indicators(self, f): f['buy'] = 1", "column 'buy' .* Name it enter_long"),
        ("def populate_indicators(self, f): f['enter_long'] = f['sell'] = 1", "column 'sell' .* Name it exit_long"),
        ("pass", "it would never buy"),
    ],
)
def test_a_half_ported_file_is_told_what_is_left_to_do(tmp_path, member, cause):
    with pytest.raises(BadInput, match=cause):
        make_plan({"strategy": write_strategy(tmp_path, f"class Mine(FrameStrategy):\n {member}"), "to": "2024-01-03"})


def test_without_pandas_the_install_command_is_given(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pandas", None)
    monkeypatch.delitem(sys.modules, "golem.strategies.frames.window", raising=False)
    with pytest.raises(BadInput, match=r"needs pandas, which is not installed\. Run: .* install .*pandas"):
        make_plan({"strategy": write_strategy(tmp_path, "class Mine(FrameStrategy): pass"), "to": "2024-01-03"})
