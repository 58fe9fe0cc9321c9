from random import Random

import numpy as np
import pytest

from golem.assembly.runner import Runner
from golem.control.upkeep.doctor import examine
from golem.core.mind import reviews
from golem.core.mind.daimon import NEUTRAL
from golem.core.mind.episodes import remember
from golem.core.mind.features import REGISTRY, situation
from golem.core.mind.grimoire import Grimoire
from golem.core.mind.records import Episode
from golem.store import index, lineages, qdrant_server
from golem.store.database import Database, sqlite_url
from golem.store.index import QdrantIndex
from golem.store.points import LocalCollection
from golem.store.qdrant_server import COLLECTION, QdrantServer
from golem.store.schema import bring_up_to_date
from tests.qdrants import FakeQdrant
from tests.stored import Live, Stored, plan_of, settings_for, undisturbed
from tests.world import World


def row(seed):
    draw = Random(seed)
    return [draw.uniform(30, 70) if name == "rsi_extreme" else draw.uniform(0.1, 3) for name in REGISTRY]


def grimoire_of(numbers, seed=0):
    grimoire = Grimoire()
    for number in numbers:
        features = row(f"{seed}/{number}")
        grimoire.episodes.put(Episode(number, number, number, "observation", "", "", features, 0.5, NEUTRAL))
    return grimoire


def assert_finds_the_nearest(searched, grimoire):
    query = situation(row("query"))
    episodes = list(grimoire.episodes)
    vectors = np.array([situation(episode.features) for episode in episodes])
    cosines = vectors @ query / np.linalg.norm(vectors, axis=1) / np.linalg.norm(query)
    order = np.argsort(-cosines)[:5]
    found = searched.nearest(grimoire, query, 5)
    assert [memory for memory, _ in found] == [episodes[place] for place in order]
    assert [cosine for _, cosine in found] == pytest.approx(cosines[order])


@pytest.fixture
def fake(monkeypatch):
    monkeypatch.setattr(qdrant_server, "PATIENCE_S", 30)  # a busy machine is not a lost server
    with FakeQdrant() as serving:
        yield serving


@pytest.fixture
def only_the_server(monkeypatch):
    monkeypatch.setattr(LocalCollection, "search", lambda *_: pytest.fail("it searched in memory"))


@pytest.fixture(params=["local", "server"])
def server(request):
    if request.param == "local":
        return None
    request.getfixturevalue("only_the_server")
    return QdrantServer(request.getfixturevalue("fake").url)


def test_it_finds_the_nearest_as_episodes_come_and_go(server):
    for start in range(0, 280, 40):
        assert_finds_the_nearest(QdrantIndex("alice", server), grimoire_of(range(start, start + 60)))


def test_episodes_that_were_rolled_back_are_not_found_when_their_numbers_are_used_again(server):
    for seed in ("lost", "retried"):
        assert_finds_the_nearest(QdrantIndex("alice", server), grimoire_of(range(40), seed))


def test_a_golem_finds_only_its_own_memories(server):
    for name in ("alice", "bob", "alice"):
        assert_finds_the_nearest(QdrantIndex(name, server), grimoire_of(range(40), name))


def test_a_process_keeps_a_bounded_number_of_collections(monkeypatch):
    monkeypatch.setattr(index, "LOCAL_COLLECTIONS", 2)
    index._collections.clear()
    for name in ("a", "b", "c", "a"):
        assert_finds_the_nearest(QdrantIndex(name), grimoire_of(range(10), name))
    assert list(index._collections) == ["c", "a"]


def test_only_new_memories_are_uploaded(fake, only_the_server):
    searched = QdrantIndex("alice", QdrantServer(fake.url))
    assert_finds_the_nearest(searched, grimoire_of(range(40)))
    assert_finds_the_nearest(searched, grimoire_of(range(2, 43)))
    assert (fake.uploaded, fake.store.count(COLLECTION).count) == (43, 41)


def test_a_worker_repairs_what_another_left_on_the_server(fake, only_the_server):
    one, other = (QdrantIndex("alice", QdrantServer(fake.url)) for _ in range(2))
    for worker, seed in ((one, "committed"), (other, "stalled"), (one, "committed")):
        assert_finds_the_nearest(worker, grimoire_of(range(40), seed))


def test_a_dropped_collection_is_built_again(fake):
    clock = [0]
    searched = QdrantIndex("alice", QdrantServer(fake.url, monotonic=lambda: clock[0]))
    assert_finds_the_nearest(searched, grimoire_of(range(40)))
    fake.store.delete_collection(COLLECTION)
    for clock[0] in (1, 60):
        assert_finds_the_nearest(searched, grimoire_of(range(40)))
    assert fake.store.count(COLLECTION).count == 40


@pytest.mark.parametrize("fault", [500, 401, "garbage", "drip"])
def test_a_failing_server_is_asked_ever_more_seldom_and_the_search_goes_on(fake, fault, monkeypatch, caplog):
    if fault == "drip":
        monkeypatch.setattr(qdrant_server, "PATIENCE_S", 0.1)
    fake.fault, clock, asked_at = fault, [0], []
    searched = QdrantIndex("alice", QdrantServer(fake.url, monotonic=lambda: clock[0]))
    for clock[0] in range(0, 110, 5):
        caplog.clear()
        assert_finds_the_nearest(searched, grimoire_of(range(10)))
        asked_at += clock * ("Searching in memory" in caplog.text)
    assert asked_at == [0, 15, 45, 105]
    assert len(fake.calls) <= 4


def test_a_broken_library_recalls_nothing_and_raises_nothing(monkeypatch):
    monkeypatch.setattr(LocalCollection, "search", lambda *_: 1 / 0)
    assert QdrantIndex("alice").nearest(grimoire_of(range(5)), situation(row(1)), 5) == []


@pytest.mark.filterwarnings("ignore:Api key is used with an insecure connection")
def test_doctor_tries_the_server_and_quotes_no_key(fake, tmp_path):
    def finding(**fields):
        return next(each for each in examine(settings_for(tmp_path, **fields)) if each.check == "index")

    fake.api_key = "right-key"
    assert finding(qdrant_url=fake.url, qdrant_api_key="right-key").level == "ok"
    refused = finding(qdrant_url=fake.url, qdrant_api_key="wrong-key")
    assert refused.level == "problem" and "refused GOLEM_QDRANT_API_KEY" in refused.detail
    assert "wrong-key" not in refused.detail
    assert "is not an address" in finding(qdrant_url="qdrant:6333").detail


def test_an_offline_replay_has_no_index_and_a_live_golem_has_one(database):
    assert World(to="2023-01-02", **{"from": "2023-01-01"}).life.ports.index is None
    assert Live(database).load().life.ports.index is not None


def test_a_review_recalls_earlier_ticks_and_not_its_own():
    world = World(llm=True, to="2023-01-04", **{"from": "2023-01-01"})
    life = world.run_until(lambda world: world.state.heartbeat.tick == 40).life
    now, earlier = remember(life, "observation", "Now."), remember(life, "observation", "Earlier.")
    now.surprise, earlier.surprise, earlier.tick = 1.0, 1.0, 39
    recalled = reviews.recall(life)
    assert earlier in recalled and now not in recalled


@pytest.mark.parametrize("fault", [None, 503])
def test_a_stored_life_trades_the_same_with_the_server_up_or_down(fake, fault, tmp_path):
    database = Database(sqlite_url(tmp_path / "golem.db"))
    bring_up_to_date(database)
    fake.fault, stored = fault, Stored(database, plan_of(llm=True))
    stored.runner = Runner(database, qdrant=QdrantServer(fake.url))
    stored.run_to_end()
    assert stored.result.digest == undisturbed().digest
    assert fake.calls and bool(fake.uploaded) == (fault is None)
    with database.read() as connection:
        assert any(golem.state.mind.recalled for golem in lineages.generations(connection, "alice"))
    database.close()
