import json

import pytest
from typer.testing import CliRunner

from golem.cli.main import app
from golem.core.errors import BadInput
from tests.lab.report.pages import Page
from tests.trading_fakes import write_strategy
from tests.world import candles_from, write_candles

CHATTY = """
from golem.strategies import Strategy
class Chatty(Strategy):
    def on_candle(self, view):
        print("thinking")
        assert view.candle.close != 13
"""


def golem(line):
    return CliRunner().invoke(app, line.split())


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_candles(tmp_path / "prices.csv", candles_from([100, 101, 102]))
    write_strategy(tmp_path, CHATTY)
    (tmp_path / "beside.py").write_text("")
    (tmp_path / "run.toml").write_text('data = "prices.csv"')
    (tmp_path / "link.html").symlink_to("prices.csv")
    (tmp_path / "loop.html").symlink_to("loop.html")
    return tmp_path


def test_a_report_leaves_stdout_to_the_json_even_if_the_strategy_prints(folder):
    done = golem("backtest --data prices.csv --strategy mine.py --report out.html --json")
    assert json.loads(done.stdout)["digest"] in Page((folder / "out.html").read_text()).text


def test_a_failed_strategy_still_gets_its_report(folder):
    write_candles(folder / "prices.csv", candles_from([100, 13, 102]))
    assert golem("backtest --data prices.csv --strategy mine.py --report out.html").exit_code == 1
    assert "AssertionError" in Page((folder / "out.html").read_text()).text


@pytest.mark.parametrize("command", ["backtest", "run --dry-run"])
@pytest.mark.parametrize(
    ("flags", "complaint"),
    [
        ("--report missing/out.html", "Cannot write"),
        ("--report .", "Cannot write"),
        ("--report loop.html", "Cannot write"),
        (f"--report {'x' * 300}.html", "Cannot write"),
        ("--data prices.csv --report prices.csv", "inputs"),
        ("--data prices.csv --report link.html", "inputs"),
        ("--manifest run.toml --report run.toml", "inputs"),
        ("--manifest run.toml --report prices.csv", "inputs"),
        ("--set data=prices.csv --report prices.csv", "inputs"),
        ("--strategy mine.py --report beside.py", "inputs"),
        ("--trades out --report ./out", "both name"),
    ],
)
def test_a_path_that_would_fail_or_destroy_something_is_refused_first(folder, command, flags, complaint):
    before = (folder / "prices.csv").read_text()
    failure = golem(f"{command} {flags}").exception
    assert isinstance(failure, BadInput)
    assert complaint in str(failure)
    assert (folder / "prices.csv").read_text() == before
