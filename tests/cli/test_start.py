"""What a command may not load. A start is mostly imports, so these hold its time without a clock."""

import gc
import os
import subprocess
import sys

import pytest
from typer.main import get_command

from golem.cli import main
from golem.control.importing import lasting_imports
from tests.stored import Stored, plan_of

NEVER = ("temporalio", "web3", "eth_account", "numpy", "pyarrow", "qdrant_client", "fastapi", "httpx", "alembic")
ORM = ("sqlmodel", "sqlalchemy.orm")
ON_EACH_DATABASE = pytest.mark.parametrize(
    "database_url", ["sqlite", pytest.param("postgresql", marks=pytest.mark.slow)], indirect=True
)
TELLING = "import atexit, sys; atexit.register(lambda: print(*sys.modules)); from golem.cli.main import main; main()"


def loaded_by(*words, unwanted, code=0, **settings):
    command = [sys.executable, "-c", TELLING, *words]
    ran = subprocess.run(command, env=os.environ | settings, capture_output=True, text=True, check=False)
    assert ran.returncode == code, ran.stderr
    loaded = set(ran.stdout.splitlines()[-1].split())
    assert "golem.cli.main" in loaded
    return sorted(loaded.intersection(unwanted))


def test_help_loads_no_library_but_typer_and_no_rule_of_trading():
    unwanted = (*NEVER, "sqlalchemy", "pydantic_settings", "psutil", "golem.core.state", "golem.core.charter")
    assert loaded_by("--help", unwanted=unwanted) == []


@ON_EACH_DATABASE
def test_status_loads_neither_the_orm_nor_what_it_takes_to_live(database, database_url):
    Stored(database, plan_of()).start()
    living = ("golem.core.life", "golem.core.events", "golem.assembly", "golem.strategies", "golem.cli.lives")
    assert loaded_by("status", "alice", unwanted=(*NEVER, *ORM, *living), GOLEM_DATABASE_URL=database_url) == []


@ON_EACH_DATABASE
def test_a_kill_loads_nothing_heavy_but_temporals_client(database, database_url):
    Stored(database, plan_of()).start()
    assert loaded_by("kill", "alice", unwanted=(*NEVER, *ORM), code=3, GOLEM_DATABASE_URL=database_url) == [
        "temporalio"
    ]


def test_a_plain_backtest_loads_no_database():
    unwanted = (*NEVER, "sqlalchemy", "pydantic_settings")
    assert loaded_by("backtest", "--plain", "--to", "2024-01-03", unwanted=unwanted) == []


def test_each_shortcut_leads_to_the_command_that_the_whole_program_has():
    whole = get_command(main.app).commands
    for name, group in main._SHORTCUTS.items():
        assert get_command(main._app_of((group,))).commands[name].help == whole[name].help


def test_the_collector_runs_again_after_an_import_that_fails():
    with pytest.raises(ImportError), lasting_imports():
        assert not gc.isenabled()
        raise ImportError
    assert gc.isenabled()
