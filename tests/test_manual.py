"""The README's and the tutorial's commands, typed into a shell as they are printed. Only the exchange is a stand-in."""

import math
import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.exchanges import Coinbase
from tests.stacks import GOLEM, Home

ROOT = Path(__file__).resolve().parents[1]


class CoinbaseNow(Coinbase):
    now_s = property(lambda self: time.time(), lambda self, _: None)


class Shell:
    def __init__(self, home, **variables):
        path = f"{GOLEM.parent}{os.pathsep}{os.environ['PATH']}"
        self.home, self.env = home, os.environ | home.env | {"PATH": path, "BROWSER": "true"} | variables

    def type(self, line):
        done = subprocess.run(
            ["bash", "-c", line],
            cwd=self.home.folder,
            env=self.env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, (line, done.stdout, done.stderr)
        return done.stdout + done.stderr


def commands_in(page):
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    return [line for block in blocks for line in block.splitlines()]


def said_by(said, start):
    return next(text for line, text in said.items() if line.startswith(start))


@pytest.fixture
def home(tmp_path):
    with Home(tmp_path, api="on") as opened:
        yield opened


def test_the_readme_runs_a_golem_and_the_tests_from_its_first_screen(home):
    if not (uv := os.environ.get("UV") or shutil.which("uv")):
        pytest.skip("uv is not installed")
    commands = commands_in("README.md")
    assert set(commands[:2]) <= set((ROOT / "README.md").read_text().splitlines()[:24])
    shell = Shell(
        home,
        UV_PROJECT=str(ROOT),
        UV_PROJECT_ENVIRONMENT=sys.prefix,
        UV_NO_SYNC="1",
        PYTEST_ADDOPTS=f"-n0 --collect-only {__file__}",  # or it would never end
    )
    shell.env["PATH"] += f"{os.pathsep}{Path(uv).parent}"
    said = {line: shell.type(line) for line in commands}
    story = said_by(said, "uv run golem run")
    assert all(word in story for word in ("made-up", "Dashboard", "-g1")), story
    assert "2 tests collected" in said_by(said, "uv run pytest")
    assert home.processes() == []


def test_the_tutorial_does_what_it_says(home, devnet_cache):
    exchange = CoinbaseNow()
    exchange.price = lambda time_s: 2000 + 150 * math.sin(time_s / 90_000) + 40 * math.sin(time_s / 17_000)
    shell = Shell(home, GOLEM_COINBASE_URL=exchange.url, GOLEM_CACHE=str(devnet_cache))
    try:
        said = {line: shell.type(line) for line in commands_in("docs/tutorial.md")}
    finally:
        exchange.close()

    def digest(start):
        return re.search(r"Digest\s+(\w+)", said_by(said, start))[1]

    assert len((home.folder / "eth-usd-1h.csv").read_text().splitlines()) == 1 + 121 * 24
    assert digest("golem run --name first") == digest("golem backtest")
    assert "cross up" in said_by(said, "golem trades")
    assert "cross down" in (home.folder / "report.html").read_text()
    assert home.golem("status", "alice", "--json").json["lifecycle"] == "dead"
    assert home.golem("trades", "dry", "--json").json
    assert home.processes() == []
