import stat
import subprocess
import sys
from contextlib import ExitStack, closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text

from golem.control.home import connect_database, open_database
from golem.control.settings import Settings
from golem.core.errors import BadInput
from golem.store import backups, schema, tables
from tests.stored import ROOT, Stored, everything_in, golem_command, plan_of, settings_for

CREATE_ON_CUE = """
import alembic.command, alembic.config
from golem.control.home import open_database
from golem.control.settings import Settings
while True:
    print("ready", flush=True)
    home, url = input().split("|")
    open_database(Settings(home=home, database_url=url or None)).close()
"""


def test_the_migrations_build_exactly_the_declared_tables(database):
    with database.read() as connection:
        context = MigrationContext.configure(connection, opts={"compare_type": True})
        assert compare_metadata(context, tables.METADATA) == []
        assert schema.format_of(connection) == schema.FORMATS[-1]


def test_every_migration_is_a_listed_format():
    scripts = sorted((ROOT / "golem/store/migrations/versions").glob("*.py"))
    assert tuple(script.name.partition("_")[0] for script in scripts) == schema.FORMATS


def test_two_processes_can_create_one_home_at_once(tmp_path, postgres):
    homes = [(tmp_path / str(number), "") for number in range(5)] + [(tmp_path, postgres.new_database("raced"))]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "cwd": ROOT}
    with ExitStack() as stack:
        pair = [stack.enter_context(subprocess.Popen([sys.executable, "-c", CREATE_ON_CUE], **pipes)) for _ in "ab"]
        for process in pair:
            stack.callback(process.kill)
            assert process.stdout.readline() == "ready\n"
        for home, url in homes:
            for process in pair:
                print(f"{home}|{url}", file=process.stdin, flush=True)
            assert [process.stdout.readline() for process in pair] == ["ready\n"] * 2
            with closing(connect_database(Settings(home=home, database_url=url or None))) as made, made.read() as sql:
                assert sql.execute(text("SELECT version_num FROM alembic_version")).all() == [(schema.FORMATS[-1],)]
                assert url or sql.execute(text("PRAGMA journal_mode")).scalar() == "wal"


def test_a_database_from_a_newer_version_is_refused_untouched(database, tmp_path, capsys):
    Stored(database, plan_of()).hold()
    with database.write() as connection:
        connection.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    rows = everything_in(database)
    database.close()
    files = {path: path.read_bytes() for path in tmp_path.glob("golem.db")}
    code, told = golem_command(capsys, settings_for(tmp_path, database), "audit", "alice")
    assert code == 2
    assert "format 9999, written by a newer Golem" in told
    assert {path: path.read_bytes() for path in files} == files
    assert everything_in(database) == rows


def test_a_backup_is_made_before_a_migration_and_a_failed_one_changes_nothing(database, tmp_path):
    def next_format(connection, target):
        connection.execute(text("DROP TABLE ledger"))
        raise InterruptedError

    Stored(database, plan_of()).hold()
    settings, before = settings_for(tmp_path, database), everything_in(database)
    open_database(settings).close()
    assert not list(settings.home.glob("backups/*"))
    with pytest.MonkeyPatch.context() as release, pytest.raises(InterruptedError):
        release.setattr(schema, "FORMATS", (*schema.FORMATS, "next"))
        release.setattr(schema, "migrate", next_format)
        open_database(settings)
    (saved,) = settings.home.glob("backups/before-migration-*.db")
    with backups.opened(saved) as backup:
        assert everything_in(backup) == before == everything_in(database)


def test_only_its_owner_can_enter_a_new_home(tmp_path):
    open_database(settings := settings_for(tmp_path)).close()
    assert stat.S_IMODE(settings.home.stat().st_mode) == 0o700


def test_only_its_owner_can_read_the_database_in_a_folder_that_others_can_enter(tmp_path):
    (tmp_path / "home").mkdir(mode=0o755)
    with closing(open_database(settings_for(tmp_path))):
        modes = {path.name: stat.S_IMODE(path.stat().st_mode) for path in tmp_path.glob("home/golem.db*")}
    assert modes["golem.db"] == 0o600
    assert set(modes.values()) == {0o600}


def test_a_home_that_is_a_file_is_refused(tmp_path):
    (tmp_path / "home").touch()
    with pytest.raises(BadInput, match="as GOLEM_HOME"):
        open_database(settings_for(tmp_path))
