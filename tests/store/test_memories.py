import pytest
from sqlalchemy import event

from golem.core import bounds
from golem.core.mind import admission, oversight
from golem.core.mind.entries import Proposal, Source
from golem.core.mind.episodes import remember
from golem.core.mind.records import Sample
from golem.core.payloads import Step
from golem.store import memories
from tests.minds import give_a_head_start
from tests.stored import Live, Stored, plan_of


@pytest.fixture
def life(database, monkeypatch):
    give_a_head_start(monkeypatch)
    return Stored(database, plan_of()).start().load().life


def numbers_kept(database, shelf):
    with database.read() as connection:
        return [record.number for record in memories.stored(connection, "alice-g0", shelf)]


def test_pruning_keeps_the_newest_episodes_and_any_that_an_entry_cites(database, life):
    admission.note(life, Proposal(None, Source.MINER, content="Nights are bad.", episode_ids=(7,)), "n-1")
    for number in range(1, 301):
        remember(life, "observation", "Something happened.")
        if number % 30 == 0:
            life.commit()
    assert numbers_kept(database, life.windows.grimoire.episodes) == [7, *range(301 - bounds.EPISODES_KEPT, 301)]
    reloaded = Stored(database).load().life.windows.grimoire
    assert list(reloaded.episodes.items) == list(range(301 - bounds.EPISODES_AT_HAND, 301))


def test_outcomes_forgotten_at_a_reload_are_not_replaced_by_older_ones_from_the_store(database, life):
    for number in range(1, 2 * bounds.SAMPLES):
        life.windows.grimoire.samples.put(Sample(number, 0, 1.0, [], 0.0))
        life.commit()
    oversight.forget_strategy(life)
    life.commit()
    assert list(Stored(database).load().life.windows.grimoire.samples) == []


def test_a_quiet_live_tick_writes_no_memory_and_a_few_kilobytes(database):
    live = Live(database).hold()
    live.run_until(lambda _: live.state.heartbeat.tick >= 30 and live.outcome.next_step is Step.TICK)
    written = []

    @event.listens_for(database.engine, "before_cursor_execute")
    def note(connection, cursor, statement, values, *_):
        if statement.startswith(("INSERT", "UPDATE", "DELETE")):
            written.append((statement, len(repr(values))))

    live.step()
    assert live.state.heartbeat.firings == []
    assert [statement for statement, _ in written if "memories" in statement] == []
    assert 0 < sum(size for _, size in written) < 12_000
