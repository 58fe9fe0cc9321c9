import os
import shlex
import sqlite3
import subprocess
from contextlib import closing

import pytest
from typer.testing import CliRunner

from golem.cli.completing import lineage_names
from golem.cli.main import app
from tests.stacks import GOLEM
from tests.stored import Stored, plan_of


def offered(line):
    """As bash asks for it."""
    asking = {"_GOLEM_COMPLETE": "complete_bash", "COMP_WORDS": line, "COMP_CWORD": str(line.count(" "))}
    return CliRunner().invoke(app, [], env=asking, prog_name="golem").stdout.split()


@pytest.fixture
def alice_and_bob(database, database_url, monkeypatch):
    monkeypatch.setenv("GOLEM_DATABASE_URL", database_url)
    for name in ("bob", "alice"):
        Stored(database, plan_of(name=name))


def test_commands_flags_and_templates_are_offered():
    assert offered("golem back") == ["backtest", "backup"]
    assert offered("golem backtest --pla") == ["--plain"]
    assert offered("golem run --template s") == ["sma-cross", "stablecoin-yield"]


def test_lineages_are_offered_wherever_a_name_is_asked_for(alice_and_bob):
    assert offered("golem status ") == ["alice", "bob"]
    for asking in ("kill", "persona", "run --name"):
        assert offered(f"golem {asking} a") == ["alice"]


@pytest.mark.parametrize("url", ["", "sqlite:///{}/golem.db"])
def test_a_key_press_creates_no_home_and_no_database(url, tmp_path, monkeypatch):
    monkeypatch.setenv("GOLEM_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("GOLEM_DATABASE_URL", url.format(tmp_path))
    assert (lineage_names(""), list(tmp_path.iterdir())) == ([], [])


def test_a_damaged_or_empty_database_offers_nothing_and_is_left_alone(tmp_path, monkeypatch):
    monkeypatch.setenv("GOLEM_HOME", str(tmp_path))
    (tmp_path / "golem.db").write_text("not a database, but long enough to be read as one" * 9)
    assert lineage_names("") == []
    (tmp_path / "golem.db").write_text("")
    assert lineage_names("") == []
    with closing(sqlite3.connect(tmp_path / "golem.db")) as connection:
        assert connection.execute("SELECT name FROM sqlite_master").fetchall() == []


def test_bash_completes_with_the_script_that_golem_installs(tmp_path):
    script = f"""
        {shlex.quote(str(GOLEM))} --install-completion >&2
        source ~/.bashrc
        COMP_WORDS=(golem stat) COMP_CWORD=1
        $(complete -p golem | grep -o '_[a-z_]*') {shlex.quote(str(GOLEM))}
        echo "${{COMPREPLY[@]}}"
    """
    settings = os.environ | {"HOME": str(tmp_path)}
    ran = subprocess.run(["bash", "-c", script], env=settings, capture_output=True, text=True, check=True)
    assert ran.stdout == "status\n", ran.stderr
