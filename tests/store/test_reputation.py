"""What others have seen of a lineage is kept, reaches its next step, and shows in golem status."""

from golem.core.reputation import record
from golem.core.reputation.record import Witnessed
from golem.store import reputation
from tests.stored import Stored, golem_command, plan_of, settings_for


def test_awards_and_testimony_add_up_and_a_running_golem_announces_them(database, tmp_path, capsys):
    alice, bob = Stored(database, plan_of(), pace=100_000).start(), Stored(database, plan_of(name="bob")).start()
    for _ in range(2):
        life = bob.load().life
        life.changes.testimony += [record.Testimony("alice", "bob", Witnessed(adopted=2, confirmed=1))] * 2
        life.commit()
        with database.write() as connection:
            reputation.testify(connection, [record.Testimony("alice", "eve", Witnessed(adopted=1))])
            reputation.award(connection, "alice", top_tenth=True)
    with database.write() as connection:
        reputation.award(connection, "alice", reached_lethe=True)
        assert reputation.witnessed(connection, "alice") == Witnessed(True, True, 10, 4, 0)
        assert reputation.witnessed(connection, "bob") == Witnessed()
    alice.run_until(lambda stored: stored.state.heartbeat.tick)
    assert [each.score for each in alice.events("reputation.changed")] == [115, 255]
    assert len(alice.events("heartbeat.complete")) == sum(alice.state.counters.tick_seconds["thriving"].counts) >= 1

    settings = settings_for(tmp_path, database)
    assert (
        "255 of 1,000, sandbox; 7 of 20 milestones; trust 0.29" in golem_command(capsys, settings, "status", "alice")[1]
    )
    assert "reputation" not in golem_command(capsys, settings, "logs", "alice", "--mind")[1]
    assert "Its reputation is 255" in golem_command(capsys, settings, "logs", "alice", "--all")[1]
