import asyncio

import pytest

from golem.control.upkeep.reconciler import RUNNING_A_ROUND, reconcile
from golem.store.database import Database, sqlite_url
from golem.store.schema import bring_up_to_date
from tests.stored import Stored, plan_of

IDS = [f"golem{number}-g0" for number in range(2 * RUNNING_A_ROUND + 3)]


class Workflows:
    def __init__(self, running):
        self.running, self.asked = set(running), []

    async def is_running(self, golem_id):
        self.asked.append(golem_id)
        return golem_id in self.running

    async def start_life(self, golem_id, lineage):
        self.running.add(golem_id)
        return True


@pytest.fixture(scope="module")
def fleet(tmp_path_factory):
    database = Database(sqlite_url(tmp_path_factory.mktemp("fleet") / "golem.db"))
    bring_up_to_date(database)
    golems = [Stored(database, plan_of(name=golem_id.removesuffix("-g0"))) for golem_id in IDS]
    yield database, golems
    database.close()


def test_a_large_fleet_is_asked_after_a_few_at_a_time_and_all_in_turn(fleet):
    workflows, seen_at = Workflows(IDS), {"dead-g0": 1.0}
    for rounds in (1, 2, 3):
        assert asyncio.run(reconcile(fleet[0], workflows, seen_at)) == []
        assert len(workflows.asked) == rounds * RUNNING_A_ROUND
    assert set(workflows.asked) == set(seen_at) == set(IDS)


def test_when_temporal_has_lost_them_all_one_round_starts_them_all(fleet):
    assert sorted(asyncio.run(reconcile(fleet[0], Workflows([]), {}))) == sorted(IDS)


def test_the_golem_that_has_stopped_committing_is_found_in_the_first_round(fleet):
    database, golems = fleet
    for golem in (golems[-1], *golems[:-1]):
        golem.load().life.commit()
    assert asyncio.run(reconcile(database, Workflows(IDS[:-1]), {})) == [IDS[-1]]
