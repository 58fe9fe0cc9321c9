import asyncio
import csv
import gc
import json
import re
import subprocess
import sys
from datetime import UTC, date, datetime
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import golem
from golem.cli.main import app
from golem.markets.synthetic import START_S, synthetic_candles
from golem.strategies import Buy, Strategy
from tests.world import candles_from, write_candles

ROOT = Path(__file__).resolve().parents[2]
CANDLES = synthetic_candles(3, START_S, 400, 3600)
CELL = """
from golem.strategies import Buy, Strategy, state

class Once(Strategy):
    done = state(False)

    def on_candle(self, view):
        if not self.done:
            self.done = True
            return Buy(usd={usd})
"""


def from_a_cell(usd):
    names = {"__name__": "__main__"}
    exec(compile(CELL.format(usd=usd), "<cell>", "exec"), names)
    return names["Once"]


def frame():
    table = pd.DataFrame(CANDLES, columns=["time", "Open", "High", "Low", "Close", "Volume"])
    return table.set_index(pd.to_datetime(table.pop("time"), unit="s"))


def test_it_gives_what_the_command_gives(tmp_path):
    file, trades = write_candles(tmp_path / "prices.csv", CANDLES), tmp_path / "trades.csv"
    flags = "--set fast=5 --set max_trade_usd=700 --capital 2000 --fee-bps 7 --from 2024-01-02 --immortal --json"
    ran = CliRunner().invoke(app, ["backtest", "--data", str(file), "--trades", str(trades), *flags.split()])
    result = golem.backtest(
        file,
        "sma-cross",
        params={"fast": np.int64(5)},
        limits={"max_trade_usd": 700},
        capital=2000,
        fee_bps=7,
        start=date(2024, 1, 2),
        settings={"immortal": True},
    )
    assert result.to_dict() | {"ticks_per_second": 0} == json.loads(ran.stdout) | {"ticks_per_second": 0}
    rows = list(csv.DictReader(trades.read_text().splitlines()))
    assert rows
    assert list(result.trades_frame().columns) == list(rows[0])
    assert list(result.trades_frame()["pnl"]) == [float(row["pnl"]) for row in rows]


@pytest.mark.parametrize(
    "data",
    [
        lambda: CANDLES,
        frame,
        lambda: frame().tz_localize("UTC").tz_convert("Asia/Kolkata"),
        lambda: frame().rename_axis("date").reset_index(),
        lambda: pd.concat({"ETH-USD": frame()}, axis=1).swaplevel(axis=1),
    ],
)
def test_candles_in_memory_live_the_same_life_as_their_file(tmp_path, data):
    expected = golem.backtest(write_candles(tmp_path / "prices.csv", CANDLES))
    assert expected.trades
    assert golem.backtest(data()).digest == expected.digest


def test_trades_and_equity_are_in_dollars_coins_and_datetimes():
    prices = candles_from([100, 100, 110, 120])
    result = golem.backtest(prices, from_a_cell(500), capital=1000, fee_bps=0, slippage_bps=0)
    (trip,) = result.round_trips
    assert trip.entry_time == datetime(2023, 1, 1, 1, tzinfo=UTC)
    assert (trip.entry_price, trip.exit_price, trip.size, trip.pnl) == (100, 120, 5, 100)
    assert list(result.equity_frame()["equity"]) == [1000, 1000, 1050, 1100]
    assert "+10.00% (buy and hold +20.00%)" in repr(result)


def test_a_class_lives_the_same_life_as_its_file_through_successors(tmp_path):
    (tmp_path / "once.py").write_text(CELL.format(usd=500))
    by_class, by_file = (
        golem.backtest(CANDLES, strategy, settings={"credit": 1})
        for strategy in (from_a_cell(500), tmp_path / "once.py")
    )
    assert len(by_class.generations) > 1
    assert by_class.digest == by_file.digest


def test_a_redefined_class_is_picked_up_inside_a_running_loop():
    async def notebook():
        prices = candles_from([100] * 3)
        return [golem.backtest(prices, from_a_cell(usd), fee_bps=0, slippage_bps=0).round_trips for usd in (100, 300)]

    assert [trip.size for (trip,) in asyncio.run(notebook())] == [1, 3]


class Broken(Strategy):
    def on_candle(self, view):
        return Buy(usd=1 / 0)


def with_a_zero():
    table = frame()
    table.iloc[7, 3] = 0
    return table


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"data": with_a_zero()}, "DataFrame, row 7: close is 0"),
        ({"data": frame().drop(columns="Close")}, "close"),
        ({"data": frame().reset_index(drop=True)}, "time"),
        ({"data": []}, "candles"),
        ({"data": [1, 2]}, "row 0: 1 is not a Candle"),
        ({"data": 5}, "not a int"),
        ({"data": "missing.csv"}, "missing.csv"),
        ({"strategy": "sma-cros"}, "Did you mean sma-cross"),
        ({"strategy": int}, "extends golem.strategies.Strategy"),
        ({"strategy": Broken, "data": CANDLES}, r"(?s)usd=1 / 0.*ZeroDivisionError"),
        ({"params": {"fats": 3}}, "Did you mean fast"),
        ({"params": ["fast=3"]}, "must be a dict"),
        ({"capital": -1}, "capital"),
        ({"manifest": 3}, "must be a path"),
    ],
)
def test_whatever_is_wrong_is_bad_input(arguments, cause):
    with pytest.raises(golem.BadInput, match=cause):
        golem.backtest(**arguments)


def test_the_report_of_a_class_can_be_written_later(tmp_path):
    result = golem.backtest(CANDLES, from_a_cell(500))
    gc.collect()
    assert "Once on candles" in result.write_report(tmp_path / "report.html").read_text()


def test_a_gap_is_a_warning():
    with pytest.warns(UserWarning, match="a gap at 2024-01-01T05:00:00Z"):
        golem.backtest(CANDLES[:5] + CANDLES[6:20])


def test_importing_golem_loads_nothing_else():
    code = "import sys, golem; assert 'backtest' in dir(golem); print([m for m in sys.modules if 'golem.' in m])"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, cwd=ROOT).stdout == "[]\n"


def test_the_manuals_example_runs(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    write_candles(tmp_path / "eth-usd-1h.csv", CANDLES)
    names = {"__name__": "__main__"}
    exec(re.search(r"```python\n(.*?)```", (ROOT / "docs" / "python.md").read_text(), re.DOTALL)[1], names)
    assert "Backtest of AboveAverage (period=200)" in capsys.readouterr().out
    assert names["daily_equity"].iloc[-1] == names["result"].final_equity != 5_000
