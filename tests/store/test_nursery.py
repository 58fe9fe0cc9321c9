"""Stored replicants: in step with a replay, and in rows of their own beside a live parent."""

import json

import pytest

from golem.assembly.planning import make_plan
from golem.assembly.replicating import take_stride
from golem.core.offspring.state import Ending
from golem.core.payloads import ReplicantInput
from golem.lab.backtest import backtest
from golem.store import nursery, tables
from golem.store.database import Database, sqlite_url
from golem.store.schema import bring_up_to_date
from tests.broods import REPLICATING, LiveParent, clockwork
from tests.stored import Stored, golem_command, rows_of, settings_for

FIRST = ReplicantInput("alice-g0", 1)


@pytest.fixture
def sqlite(tmp_path):
    bring_up_to_date(database := Database(sqlite_url(tmp_path / "golem.db")))
    yield database
    database.close()


def parent(database, tmp_path, odd="pass", **fields):
    return LiveParent(database, strategy=clockwork(tmp_path, odd), **REPLICATING | fields).spawn()


def after_minutes(alice, minutes):
    alice.now_s += 60 * (minutes - 1)  # waiting for the tick takes the last
    return alice.tick()


@pytest.mark.parametrize("cold", [False, True], ids=["warm", "cold"])
def test_a_stored_replay_has_the_backtests_digest_and_reports(sqlite, tmp_path, capsys, cold):
    plan = make_plan({"name": "alice", "strategy": clockwork(tmp_path), "to": "2024-01-04", **REPLICATING})
    lived, stored = backtest(plan), Stored(sqlite, plan, cold=cold).finish()
    assert (stored.result.digest, stored.state.brood) == (lived.result.digest, lived.states[0].brood)
    assert (stored.problems, rows_of(sqlite, tables.replicants)) == ([], [])
    settings = settings_for(tmp_path, sqlite)
    listed = json.loads(golem_command(capsys, settings, "replicants", "alice", "--json")[1])["replicants"]
    assert [(each["variant"], each["ticks"], each["ending"]) for each in listed[:2]] == [
        ("hours = 8", 48, "parent_died"),
        ("the template trend-following", 48, "parent_died"),
    ]
    assert "g0/1 ended early: its parent died." in golem_command(capsys, settings, "replicants", "alice")[1]
    assert "Replicants" in golem_command(capsys, settings, "status", "alice")[1]


def test_a_live_replicant_follows_its_parents_candles_and_a_kill_settles_it(database, tmp_path):
    alice = after_minutes(parent(database, tmp_path), 30)
    assert (alice.outcome.replicants, alice.problems) == ([1], [])
    version = alice.golem.head.version
    assert [take_stride(database, FIRST).rest_s for _ in range(3)] == [0, 60, 60]
    assert alice.golem.head.version == version
    alice.post("kill")
    assert take_stride(database, FIRST).rest_s is None
    (replicant,) = alice.run_to_end().state.brood.replicants
    assert (replicant.progress.ending, replicant.progress.ticks, replicant.cost_micros) == ("parent_died", 30, 30 * 78)
    assert (rows_of(database, tables.replicants), alice.problems) == ([], [])
    assert take_stride(database, FIRST).rest_s is None


def test_a_stride_that_comes_second_changes_nothing(sqlite, tmp_path):
    after_minutes(parent(sqlite, tmp_path), 5)
    with sqlite.read() as connection:
        stale, version = nursery.load(connection, "alice-g0", 1)
    take_stride(sqlite, FIRST)
    with sqlite.write() as connection:
        nursery.save(connection, "alice-g0", stale, version)
        assert nursery.load(connection, "alice-g0", 1)[0].progress.ticks == 5


def test_a_live_parent_never_runs_its_variant_and_hears_that_it_hung(sqlite, tmp_path):
    ran = tmp_path / "ran"
    odd = f"open({str(ran)!r}, 'w').close(); time.sleep(3)"
    alice = after_minutes(parent(sqlite, tmp_path, odd, strategy_timeout_seconds=1), 30)
    assert not ran.exists()
    assert take_stride(sqlite, FIRST).rest_s is None
    assert ran.exists()
    (replicant,) = alice.tick().state.brood.replicants
    assert (replicant.progress.ending, replicant.cost_micros, alice.outcome.replicants) == (Ending.FAULT, 0, [])
    assert (alice.state.estate.strategy.fault, alice.problems) == (None, [])


def test_a_home_holds_twenty_even_when_two_parents_both_saw_room(database, tmp_path, monkeypatch):
    parent(database, tmp_path)
    with database.write() as connection:
        run, _ = nursery.load(connection, "alice-g0", 1)
        for other in range(19):
            nursery.record(database, connection, f"other{other}-g0", [run], [])
    bob = LiveParent(database, "bob", strategy=clockwork(tmp_path), **REPLICATING).tick().tick()
    assert bob.state.brood.replicants == []
    monkeypatch.setattr(nursery.SqlNursery, "has_room", lambda _: True)
    (replicant,) = bob.spawn().tick().state.brood.replicants
    assert (replicant.progress.ending, replicant.cost_micros) == (Ending.CLADE_FULL, 0)
    assert (len(rows_of(database, tables.replicants)), bob.problems) == (20, [])
