import asyncio
import json
import logging
import os
import sqlite3
import stat
import subprocess
import sys
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from golem.control.home import connect_database, open_database
from golem.control.settings import Settings
from golem.control.upkeep.backups import back_up, back_up_if_due, keep_backing_up, restore
from golem.core.errors import BadInput, StaleVersion
from golem.store import backups, schema
from tests.stored import Stored, everything_in, golem_command, plan_of, settings_for, undisturbed

HOUR_S = 3_600


@pytest.fixture
def settings(tmp_path, database):
    return settings_for(tmp_path, database)


@pytest.fixture
def home(tmp_path):
    """A home on its own SQLite file, whose Golem holds a position."""
    with closing(open_database(settings := settings_for(tmp_path))) as database:
        yield settings, Stored(database, plan_of()).hold()


def aged(path, hours):
    then = time.time() - hours * HOUR_S
    os.utime(path, (then, then))


def test_a_backup_taken_while_a_golem_commits_is_one_consistent_moment(database, tmp_path):
    stored, taken = Stored(database, plan_of()).hold(), []
    with ThreadPoolExecutor(1) as pool:
        living = pool.submit(stored.run_to_end)
        while not taken or (len(taken) < 4 and not living.done()):
            taken.append(tmp_path / f"{len(taken)}.db")
            backups.back_up(database, taken[-1])
        assert living.result().result.digest == undisturbed().digest
    for path in taken:
        with backups.opened(path) as copy:
            assert Stored(copy).problems == []
            assert Stored(copy).finish().result.digest == undisturbed().digest


@pytest.mark.parametrize("into", ["sqlite", "postgresql"])
def test_a_backup_restores_into_either_database_and_the_lineage_ends_as_it_would_have(
    database, settings, into, request, tmp_path
):
    stored = Stored(database, plan_of())
    stored.post("resume")
    stored.run_until(lambda stored: stored.result.trades and stored.book.orders)
    url = request.getfixturevalue("postgres").new_database(f"t{uuid.uuid4().hex}") if into == "postgresql" else None
    elsewhere = Settings(home=tmp_path / "elsewhere", database_url=url)
    restore(elsewhere, back_up(settings))
    with closing(open_database(elsewhere)) as restored:
        assert everything_in(restored) | {"golems": None} == everything_in(database) | {"golems": None}
        moved = Stored(restored)
        moved.post("resume")
        assert moved.finish().result.digest == undisturbed().digest
        assert moved.problems == []


def test_a_restore_saves_what_was_there_and_shuts_out_attempts_from_before_it(database, settings):
    stored = Stored(database, plan_of()).hold()
    backup, tick, stalled = back_up(settings), stored.state.heartbeat.tick, stored.load()
    before = everything_in(stored.finish().database)
    restored = restore(settings, backup)
    assert (stored.lineage.newest_id, stored.state.heartbeat.tick) == ("alice-g0", tick)
    with backups.opened(restored.previous) as previous:
        assert everything_in(previous) == before
    with pytest.raises(StaleVersion):
        stalled.life.commit()


@pytest.mark.parametrize(("ending", "left"), [("kill", {"USDC"}), ("destroy_keeping_positions", {"USDC", "SYN"})])
def test_a_lineage_ended_after_the_backup_ends_again_as_its_owner_asked(database, settings, ending, left):
    stored, spared = Stored(database, plan_of()).hold(), Stored(database, plan_of(name="bob"))
    backup, buys = back_up(settings), stored.result.buys
    stored.post(ending)
    assert set(stored.run_to_end().wallet) == left
    stored.post("kill")  # too late to mean anything
    assert restore(settings, backup).killed_again == ["alice"]
    assert set(stored.restart().run_to_end().wallet) == left
    assert (stored.result.buys, spared.lineage.killed) == (buys, False)


def from_a_newer_version(path):
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("UPDATE alembic_version SET version_num = '9999'")


def test_what_is_not_a_readable_backup_is_refused_with_nothing_changed(database, settings, tmp_path):
    Stored(database, plan_of()).hold()
    good, before = back_up(settings, tmp_path / "newer").read_bytes(), everything_in(database)
    from_a_newer_version(tmp_path / "newer")
    damaged = {"text": b"hello " * 200, "empty": b"", "cut": good[:-8192], "holed": good[:8192].ljust(len(good), b"x")}
    for name, content in damaged.items():
        (tmp_path / name).write_bytes(content)
    refusals = dict.fromkeys(damaged, "is not a Golem backup") | {"newer": "newer Golem", "missing": "Cannot read"}
    for name, told in refusals.items():
        with pytest.raises(BadInput, match=told):
            restore(settings, tmp_path / name)
    assert everything_in(database) == before
    assert {name: (tmp_path / name).read_bytes() for name in damaged} == damaged


@pytest.mark.parametrize("intact_bytes", [0, 4096, 40_960])
def test_a_restore_replaces_a_corrupt_database_and_sets_it_aside(home, intact_bytes):
    settings, stored = home
    backups.back_up(stored.database, backup := settings.home / "backup.db")
    stored.database.close()
    sound = (file := settings.home / "golem.db").read_bytes()
    file.write_bytes(corrupt := sound[:intact_bytes].ljust(len(sound), b"x"))
    assert restore(settings, backup).previous.read_bytes() == corrupt
    assert stored.finish().result.digest == undisturbed().digest


def test_a_restore_is_refused_while_the_homes_worker_runs(home):
    settings, _ = home
    words = [sys.executable, "-c", "print(flush=True); input()", "-m", "worker", "--stack", settings.home, "nowhere"]
    with subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as lookalike:
        lookalike.stdout.readline()
        with pytest.raises(BadInput, match="golem down"):
            restore(settings, back_up(settings))
        lookalike.communicate(b"\n")


def test_only_its_owner_can_read_a_backup_and_none_overwrites_a_file(settings, tmp_path):
    written = back_up(settings, tmp_path / "mine.db")
    assert stat.S_IMODE(written.stat().st_mode) == 0o600
    with pytest.raises(BadInput, match="exists"):
        back_up(settings, written)
    with pytest.raises(BadInput, match="Cannot write"):
        back_up(settings, tmp_path / "nowhere" / "mine.db")
    assert not list(tmp_path.glob(".backup-*"))


def test_a_backup_is_due_every_six_hours_and_the_newest_eight_are_kept(home):
    settings, stored = home
    manual, made = back_up(settings), []
    for _ in range(10):
        made.append(back_up_if_due(settings, stored.database))
        aged(made[-1], 5.9)
        assert back_up_if_due(settings, stored.database) is None
        aged(made[-1], 6.1)
    assert set(settings.home.glob("backups/*")) == {manual, *made[-8:]}


def test_the_schedule_outlasts_a_backup_that_fails(home, caplog):
    async def until_logged(words):
        while words not in caplog.text:
            assert not schedule.done()
            await asyncio.sleep(0.01)

    async def scenario():
        nonlocal schedule
        schedule = asyncio.create_task(keep_backing_up(settings, home[1].database))
        await until_logged("Could not back up")
        obstacle.unlink()
        await until_logged("Backed up to")

    caplog.set_level(logging.INFO)
    schedule, settings = None, home[0].model_copy(update={"backup_hours": 0.02 / HOUR_S})
    (obstacle := settings.home / "backups").touch()
    asyncio.run(scenario())
    assert list(settings.home.glob("backups/scheduled-*.db"))


def test_golem_backup_and_restore_say_where_things_are_and_what_stays_killed(home, capsys, tmp_path):
    settings, stored = home
    assert golem_command(capsys, settings, "backup", tmp_path / "a.db") == (0, f"Backed up to {tmp_path / 'a.db'}\n")
    backup = json.loads(golem_command(capsys, settings, "backup", "--json")[1])["path"]
    stored.post("kill")
    code, told = golem_command(capsys, settings, "restore", backup)
    assert code == 0
    assert "alice was killed after that backup, and stays killed" in told
    restored = json.loads(golem_command(capsys, settings, "restore", tmp_path / "a.db", "--json")[1])
    assert Path(restored["previous"]).is_file()
    assert restored["killed_again"] == ["alice"]


def test_of_two_workers_that_share_a_home_one_makes_the_scheduled_backup(home):
    settings, stored = home
    with ThreadPoolExecutor(2) as workers:
        made = list(workers.map(lambda _: back_up_if_due(settings, stored.database), range(2)))
    assert made.count(None) == 1
    assert len(list(settings.home.glob("backups/scheduled-*"))) == 1


def test_migrating_twice_backs_an_older_database_up_once_and_leaves_it_in_the_newest_format(tmp_path, capsys):
    settings = settings_for(tmp_path)
    with closing(connect_database(settings)) as database:
        with database.write() as connection:
            schema.migrate(connection, "0001")
        for _ in range(2):
            code, said = golem_command(capsys, settings, "migrate", "--json")
            assert (code, json.loads(said)) == (0, {"format": schema.FORMATS[-1]})
        with database.read() as connection:
            assert schema.format_of(connection) == schema.FORMATS[-1]
    assert len(list(settings.home.glob("backups/before-migration-*"))) == 1
