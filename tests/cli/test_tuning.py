import json
import os
import shlex
import signal
import subprocess
import sys

import psutil
import pytest
from typer.testing import CliRunner

from golem.cli.main import app
from golem.core.errors import BadInput
from tests.lab.tuning.calibration import log_returns, write_market
from tests.trading_fakes import write_strategy

GOLEM = [sys.executable, "-m", "golem.cli"]
CHATTY = """
import os, time

class Chatty(Strategy):
    mood = param("calm")

    def on_candle(self, view):
        print("thinking", flush=True)
        if self.mood == "stuck":
            time.sleep(500)
        if self.mood == "fatal":
            os._exit(3)
        if self.mood == "[red]cross":
            raise ValueError("no")
"""


def golem(*words):
    return CliRunner().invoke(app, [str(word) for word in words], catch_exceptions=False)


@pytest.fixture
def data(tmp_path):
    return write_market(tmp_path / "my prices.csv", log_returns(0, 400))


@pytest.fixture
def chatty(tmp_path, data):
    return ["tune", "--data", data, "--to", "2023-01-03", "--strategy", write_strategy(tmp_path, CHATTY)]


def test_the_command_to_paste_backtests_the_winner_with_the_same_flags(data):
    flags = ["--data", data, "--fee-bps", 0, "--plain", "--set", "fast=9", "--set", "slow=30"]
    ran = golem("tune", *flags, "--param", "fast=3..8", "--trials", 3, "--processes", 1, "--json")
    found = json.loads(ran.stdout)
    assert (type(found["real"]), found["trials"], found["untuned"]) == (bool, 3, {"fast": 9})
    assert "0 of 7 backtests" in ran.stderr
    result = json.loads(golem(*shlex.split(found["command"])[1:], "--json").stdout)
    assert (result["fee_bps"], result["plain"], result["candles"]) == (0, True, 400)
    assert result["parameters"] == {"slow": 30, "stop_loss_pct": 0.1, **found["winner"]}


def test_the_screen_leads_with_unseen_results_and_ends_with_the_verdict(data):
    text = golem("tune", "--data", data, "--trials", 5, "--processes", 1).stdout
    parts = ["On unseen data", "Walk-forward", "Holdout", "Winner:", "golem backtest", "Trials", "Neighbour", "Verdict"]
    places = [text.index(part) for part in parts]
    assert places == sorted(places)
    assert places[0] == 0


def test_a_faulted_trial_is_shown_as_text(chatty):
    text = golem(*chatty, "--param", "mood=calm,[red]cross", "--processes", 1).stdout
    assert "1, not ranked: mood=[red]cross" in text
    assert "thinking" not in text


def test_a_holdout_that_is_no_share_is_refused():
    with pytest.raises(BadInput, match="holdout"):
        golem("tune", "--holdout", "nan")


def test_a_language_model_is_refused():
    with pytest.raises(BadInput, match="Drop --llm"):
        golem("tune", "--llm", "--to", "2024-02-01")


def test_a_strategy_that_kills_its_process_ends_the_search_with_a_message(chatty):
    ran = subprocess.run([*GOLEM, *chatty, "--param", "mood=fatal", "--processes", "2"], capture_output=True, text=True)
    assert (ran.returncode, ran.stdout) == (1, "")
    assert "A backtest's process died" in ran.stderr


def test_ctrl_c_stops_every_process_without_a_traceback(chatty):
    words = [*GOLEM, *chatty, "--param", "mood=stuck", "--set", "strategy_timeout_seconds=600", "--processes", "2"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(words, start_new_session=True, **pipes) as running:
        assert any("thinking" in line for line in running.stderr)
        children = psutil.Process(running.pid).children()
        os.killpg(running.pid, signal.SIGINT)
        out, err = running.communicate()  # returns only when every process has let go of the pipes
    assert children
    assert (running.returncode, out) == (130, "")
    assert "Stopped" in err
    assert "Traceback" not in err
