"""kill -9 in the transaction that ends a life and records its successor."""

import sqlite3
from contextlib import closing

import pytest

from golem.control.styx_access import owner_client
from golem.core.mind.rules import Clause
from tests.core.mind.rigs import proved, veto
from tests.stacks import eventually
from tests.stored import Stored

RULE = veto(Clause("hour_utc", "==", 3))
HANG = (
    "CREATE TRIGGER hang AFTER INSERT ON golems WHEN NEW.generation = 1 BEGIN "
    "SELECT count(*) FROM (WITH RECURSIVE up(n) AS (SELECT 1 UNION ALL SELECT n FROM up) SELECT n FROM up); END"
)


def is_locked(home):
    with closing(sqlite3.connect(home.path / "golem.db", timeout=1)) as connection:
        try:
            connection.execute("BEGIN IMMEDIATE")
        except sqlite3.OperationalError:
            return True
    return False


@pytest.mark.slow
def test_kill_9_inside_the_hand_over_leaves_one_successor_one_genome_and_one_bloodstain(home):
    flags = {"credit": 1, "end": "2024-01-06", "clade": True, "settings": ["fast=3", "slow=8"]}
    home.live_without_a_stack("alice", lambda seen: seen.death.phase == "legacy", **flags)
    proved(dying := Stored(home.database).load(), RULE)
    dying.life.commit()
    home.hurry("alice")
    with home.database.write() as connection:
        connection.exec_driver_sql(HANG)
    home.up()
    eventually(lambda: is_locked(home), "the successor's row to be written")
    home.crash()
    assert home.sql("SELECT id, lifecycle FROM golems") == [("alice-g0", "terminal")]
    with home.database.write() as connection:
        connection.exec_driver_sql("DROP TRIGGER hang")
    home.up()
    first, second = home.await_end("alice").generations
    assert (first.id, second.id) == ("alice-g0", "alice-g1")
    assert second.inherited == first.genome_entries == 1
    heir = Stored(home.database).load().life.windows.grimoire
    assert [each.rule for each in (*heir.entries, *heir.ended) if each.hand_overs] == [RULE]
    eventually(lambda: not home.snapshot("alice").clade.outbox, "the outbox to drain")
    graves = owner_client(home.settings).graveyard()
    assert sorted(grave.bloodstain.golem_id for grave in graves) == ["alice-g0", "alice-g1"]
    assert home.golem("audit", "alice", code=None).code == 0
