import json
import os
import re
import shlex
import signal
import subprocess
import sys
from html import unescape

import psutil
import pytest
from typer.testing import CliRunner

from golem.cli.main import app
from golem.core.errors import BadInput
from tests.core.mind.rigs import DAY, walk
from tests.trading_fakes import write_strategy
from tests.world import write_candles

SMALL = ("--seeds", 2, "--days", 14, "--candle", "1d", "--credit", 1.5)
HOSTILE = "<img src=x>[red]*a*.csv"


def experiment(*words, processes=1):
    return CliRunner().invoke(
        app, ["experiment", *map(str, (*words, "--processes", processes))], catch_exceptions=False
    )


@pytest.fixture
def data(tmp_path):
    return write_candles(tmp_path / HOSTILE, walk(28, candle_s=DAY))


def test_the_same_plan_gives_the_same_result_on_any_number_of_cores_with_no_run_dropped(data):
    words = (*SMALL, "--market", "moving", "--data", data, "--json")
    alone, together = experiment(*words), experiment(*words, processes=2)
    found = json.loads(alone.stdout)
    assert found == json.loads(together.stdout)
    assert [len(market["runs"]) for market in found["markets"]] == [6 * 2, 6 * 2 * 2]
    assert alone.stderr.startswith(f"Plan {found['plan_sha256']}: 32 runs. The primary market is moving.")


def test_the_report_needs_no_network_and_its_command_makes_the_same_plan(data, tmp_path, monkeypatch):
    experiment(*SMALL, "--data", data, "--to", "2023-01-15", "--ablate", "all", "--report", tmp_path / "it.html")
    page = (tmp_path / "it.html").read_text()
    assert (page.count("<polyline"), page.count('class="dot"')) == (9, 14)
    assert not re.search("<img|https?:", page)
    monkeypatch.chdir(tmp_path)
    command = shlex.split(unescape(re.search("<pre[^>]*>(.*)</pre>", page)[1]))
    assert json.loads(experiment(*command[2:], "--dry-run", "--json").stdout)["plan_sha256"] in page


def test_a_files_name_stays_text_on_the_screen_and_in_markdown(data):
    words = ("--data", data, "--seeds", 1)
    assert f"{HOSTILE}: " in experiment(*words).stdout
    markdown = experiment(*words, "--markdown").stdout
    assert r"### \<img src=x\>[red]\*a\*.csv: " in markdown
    assert "\n| mortal_inherit \N{MINUS SIGN} immortal_decay | " in markdown


def test_a_run_whose_strategy_fails_is_kept_and_named(data, tmp_path):
    source = """
        class Brittle(Strategy):
            def on_candle(self, view):
                print("thinking")
                raise ValueError("no")
    """
    ran = experiment("--data", data, "--seeds", 1, "--strategy", write_strategy(tmp_path, source), "--json")
    faults = [run["fault"] is not None for run in json.loads(ran.stdout)["markets"][0]["runs"]]
    assert (ran.exit_code, faults) == (1, [True] * 5 + [False])


def test_a_report_may_not_overwrite_the_candles(data):
    with pytest.raises(BadInput, match="inputs"):
        experiment("--data", data, "--report", data)


def test_ctrl_c_ends_every_process_without_a_traceback():
    words = [sys.executable, "-m", "golem.cli", "experiment", "--days", "14", "--candle", "1d", "--processes", "2"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(words, start_new_session=True, **pipes) as running:
        assert any("backtests" in line for line in running.stderr)
        children = psutil.Process(running.pid).children()
        os.killpg(running.pid, signal.SIGINT)
        out, err = running.communicate()  # returns only when every process has let go of the pipes
    assert children
    assert (running.returncode, out) == (130, "")
    assert "Stopped" in err
    assert "Traceback" not in err
