import json
import shlex
from pathlib import Path

import pytest
from typer.testing import CliRunner

from golem.assembly.planning import make_plan
from golem.cli import next_steps
from golem.cli.flags import LifeFlags
from golem.cli.main import app
from golem.cli.running import suggest_next_steps
from golem.control.births import founding
from golem.control.home import open_database
from golem.control.settings import load_settings
from golem.core.errors import BadInput
from golem.markets.synthetic import START_S, synthetic_candles
from tests.world import write_candles


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GOLEM_HOME", str(tmp_path / "home"))
    monkeypatch.delenv("UV_RUN_RECURSION_DEPTH", raising=False)


def golem(*arguments):
    ran = CliRunner().invoke(app, list(arguments), catch_exceptions=False)
    assert ran.exit_code == 0, ran.output
    return ran.stdout


def pasted(text):
    return [shlex.split(line)[1:] for line in text.splitlines() if line.startswith("  golem ")]


@pytest.mark.parametrize(
    ("given", "file"),
    [((), "my_strategy.py"), (("dip",), "dip.py"), (("2 $fast.py",), "2 $fast.py"), (("buy",), "buy.py")],
)
def test_the_new_strategy_trades_with_the_command_that_is_printed(given, file):
    backtest = pasted(golem("new-strategy", *given))[0]
    result = json.loads(golem(*backtest, "--to", "2024-02-01", "--json"))
    assert result["strategy"] == file
    assert result["trades"] > 0


def test_the_new_strategy_trades_on_real_candles(real_data):
    file = json.loads(golem("new-strategy", "--json"))["path"]
    result = golem("backtest", "--strategy", file, "--data", str(real_data / "eth-usdt-1h-2023.csv"), "--json")
    assert json.loads(result)["trades"] > 10


def test_a_file_is_never_overwritten():
    Path("my_strategy.py").write_text("mine")
    with pytest.raises(BadInput, match="exists, and was left as it is"):
        golem("new-strategy")
    assert Path("my_strategy.py").read_text() == "mine"


@pytest.mark.parametrize("name", ["", ".", "ideas/", "a\nb", "notes.txt", "golem", "missing/dip.py"])
def test_a_name_that_cannot_work_is_refused(name, tmp_path):
    with pytest.raises(BadInput):
        golem("new-strategy", name)
    assert not list(tmp_path.iterdir())


def test_the_commands_after_a_bare_run_work_in_order_every_time(capsys):
    write_candles(Path("eth-usd-1h.csv"), synthetic_candles(0, START_S, 300, 3600))  # as the fetch would
    for file in ("my_strategy.py", "my_strategy_2.py"):
        suggest_next_steps(LifeFlags(), scripted=False)
        fetch, new, backtest = pasted(capsys.readouterr().out)
        assert fetch == ["fetch", "coinbase:ETH-USD", "--since", "2023-01-01"]
        golem(*new)
        result = json.loads(golem(*backtest, "--json"))
        assert (result["strategy"], result["market"]) == (file, "eth-usd-1h.csv")


def test_only_a_bare_run_ends_with_commands(capsys):
    suggest_next_steps(LifeFlags(seed=1), scripted=False)
    suggest_next_steps(LifeFlags(), scripted=True)
    assert capsys.readouterr().out == ""


def test_the_commands_follow_a_start_by_uv_run(monkeypatch):
    monkeypatch.setenv("UV_RUN_RECURSION_DEPTH", "1")
    assert next_steps.after_first_run().count("\n  uv run golem ") == 3


def test_a_reload_is_queued_while_the_stack_is_down():
    golem("new-strategy")
    founding.found(open_database(load_settings()), make_plan({"name": "alice", "strategy": "my_strategy.py"}), 0)
    with Path("my_strategy.py").open("a") as file:
        file.write("print('not JSON')\n")
    assert json.loads(golem("reload", "alice", "--json"))["status"] == "queued"
