"""golem backtest, and the flags that it shares with run and create."""

import csv
import json
import re
import subprocess
import sys

import pytest

from tests.stacks import GOLEM, PATIENCE_S, THREE_LIVES

FAULTY = """
from golem.strategies import Strategy

print("loading")


class Faulty(Strategy):
    def on_candle(self, view):
        print("thinking")
        return 1 / 0
"""


def test_a_backtest_shows_its_result_beside_buy_and_hold_and_stores_nothing(home):
    result, out = home.golem("backtest", *THREE_LIVES, "--json").json, home.golem("backtest", *THREE_LIVES).out
    for told in (f"${result['final_equity']:,.2f}", f"{result['buy_and_hold_pct']:+.2f}%", result["digest"]):
        assert told in out
    assert "$0.00 was real money" in out
    assert not home.path.exists()


def test_a_long_lineage_shows_only_its_last_generations(home):
    out = home.golem("backtest", "--name", "long", "--credit", 1, "--to", "2024-03-01").out
    assert re.search(r"The last 12 of \d+ generations", out)
    assert sum(line.startswith("g") for line in out.splitlines()) == 12


def test_a_plain_backtest_speaks_of_no_credit_and_no_generation(home):
    out = home.golem("backtest", "--plain", "--to", "2024-01-09").out
    assert ("Digest" in out, "Credit" in out, "Cause of death" in out) == (True, False, False)


def test_no_respawn_ends_at_the_first_death(home):
    result = home.golem("backtest", *THREE_LIVES, "--no-respawn", "--no-learning", "--json").json
    assert [each["cause"] for each in result["generations"]] == ["credit_exhaustion"]


@pytest.mark.parametrize("reason", ["=1+1", "+1", "-1", "@SUM(A1)"])
def test_the_trades_file_defuses_a_reason_that_looks_like_a_formula(home, reason):
    file, flags = home.folder / "trades.csv", ("--set", "hold=5", "--set", f"why={reason}", "--to", "2024-01-02")
    home.golem("backtest", "--strategy", home.holder, *flags, "--trades", file)
    heading, first, *_ = csv.reader(file.read_text().splitlines())
    assert ",".join(heading) == "entry_time,entry_price,exit_time,exit_price,size,fees,pnl,reason"
    assert (first[0], first[-1]) == ("2024-01-01T01:00:00Z", f"'{reason}")


@pytest.mark.parametrize("command", ["run", "backtest", "create"])
def test_a_dry_run_prints_the_plan_and_starts_nothing(home, command):
    flags = ("--name", "plan", "--template", "eth-dca", "--capital", 3000, "--fee-bps", 7, "--dry-run")
    out = home.golem(command, *flags).out
    for told in ("eth-dca", "$3,000.00 on paper", "7 bps fee", "$100.00 a trade", "none of it real money"):
        assert told in out
    assert home.golem(command, *flags, "--json").json["capital_micros"] == 3000 * 10**6
    assert not home.path.exists()


def test_a_flag_beats_the_manifest(home):
    (manifest := home.folder / "golem.toml").write_text("capital = 500\nseed = 7\n")
    charter = home.golem("backtest", "--manifest", manifest, "--capital", 900, "--dry-run", "--json").json
    assert (charter["capital_micros"], charter["seed"]) == (900 * 10**6, 7)


def test_a_strategy_that_prints_and_raises_exits_1_and_leaves_the_json_whole(home):
    (file := home.folder / "faulty.py").write_text(FAULTY)
    ran = home.golem("backtest", "--strategy", file, "--to", "2024-01-02", "--json", code=1)
    assert "ZeroDivisionError" in json.loads(ran.out)["strategy_fault"]
    assert "The strategy stopped before the end" in ran.err


def test_a_gap_in_a_file_is_named(home):
    rows = [f"2023-01-01T{hour:02}:00:00Z,10,11,9,10,1" for hour in (0, 1, 2, 5, 6, 7)]
    (file := home.folder / "eth-usd.csv").write_text("\n".join(["time,open,high,low,close,volume", *rows]))
    assert "has a gap at 2023-01-01T03:00:00Z" in home.golem("backtest", "--data", file).err


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (("--template", "sma-crss"), "sma-cross"),
        (("--data", "missing.csv"), "missing.csv"),
        (("--strategy", "missing.py"), "missing.py"),
        (("--manifest", "missing.toml"), "missing.toml"),
        (("--set", "fast"), "KEY=VALUE"),
        (("--set", "fsat=3"), "Did you mean fast?"),
        (("--capital", "nan"), "capital"),
        (("--capital", "0"), "capital"),
        (("--credit", "0.01"), "credit"),
        (("--seed", "x"), "--seed"),
        (("--from", "someday"), "from"),
        (("--from", "2024-02-01", "--to", "2024-01-01"), "earlier"),
        (("--name", "../up"), "name"),
        (("--market", "synthetic:live"), "candles that end"),
        (("--trades", "no/such/folder.csv"), "Cannot write"),
        (("--strategy", "holder.py", "--trades", "holder.py"), "one of this run's inputs"),
        (("--no-such-flag",), "--no-such-flag"),
    ],
)
def test_bad_flags_exit_2_with_the_cause(home, monkeypatch, words, cause):
    monkeypatch.chdir(home.folder)
    ran = home.golem("backtest", *words, code=2)
    assert (cause in ran.err, ran.out) == (True, ""), ran.err


@pytest.mark.parametrize(
    ("name", "value"),
    [("STEPS_PER_RUN", "0"), ("HEARTBEAT_URL", "ftp:secret"), ("DATABASE_URL", "secret"), ("HOME", "holder.py/x")],
)
def test_a_bad_setting_is_named_and_never_echoed(home, monkeypatch, name, value):
    monkeypatch.chdir(home.folder)
    home.env[f"GOLEM_{name}"] = value
    err = home.golem("list", code=2).err
    assert (f"GOLEM_{name}" in err, "secret" in err) == (True, False)


def test_the_installed_command_prints_a_cause_and_no_traceback(home):
    assert home.start(GOLEM, "backtest", "--data", "missing.csv").wait(PATIENCE_S) == 2
    assert ("missing.csv" in home.output, "Traceback" in home.output) == (True, False)


@pytest.mark.parametrize("words", [["--help"], ["backtest", "--to", "2024-01-02"]], ids=["help", "backtest"])
def test_help_and_backtest_import_neither_temporal_nor_web3(words):
    command = [sys.executable, "-X", "importtime", "-m", "golem.cli", *words]
    lines = subprocess.run(command, capture_output=True, text=True, check=True, timeout=PATIENCE_S).stderr.splitlines()
    imported = {line.rpartition("|")[2].strip().partition(".")[0] for line in lines}
    assert "typer" in imported
    assert not imported & {"temporalio", "web3"}
