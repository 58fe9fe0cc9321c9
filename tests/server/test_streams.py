"""The streams, over real sockets, of a Golem that the test steps by hand."""

import json
import shutil
import socket
import time
from contextlib import ExitStack, closing, suppress

import httpx
import pytest
from sqlalchemy import delete, update

from golem.control import privacy, tokens
from golem.control.tokens import Role
from golem.core import bounds
from golem.core.events.event import CATALOGUE
from golem.core.payloads import Stage
from golem.core.visibility import Visibility
from golem.server.streams import frames, hub, sockets
from golem.store import backups, event_log, tables
from golem.store.database import Database, StoreUnavailable, sqlite_url
from golem.store.schema import bring_up_to_date
from tests.listening import Socket, Sse, controls, sequences
from tests.servers import Served, data_of
from tests.stored import Stored, plan_of, rows_of, settings_for

PUBLIC = "/v1/agents/alice/events"
REPLAY = ["reconnect.replay_start", "reconnect.replay_end"]
SMALL_WINDOW = [(socket.SOL_SOCKET, socket.SO_RCVBUF, 65_536)]
either = pytest.mark.parametrize("client", [Sse, Socket])


class Scene:
    def __init__(self, served, database):
        self.served, self.database, self.url = served, database, served.url
        self.alice, self.token = Stored(database), served.secrets[Role.OWNER]

    @property
    def latest(self):
        return self.alice.state.seq

    def open(self, client=Sse, role=Role.OWNER, **asked):
        return client(self.url, self.served.secrets[role], **asked)

    def tick(self, times=1):
        until = self.alice.state.heartbeat.tick + times
        self.alice.run_until(lambda alice: alice.state.heartbeat.tick >= until)

    def alert(self, count=1, message="Look."):
        """Commits owner-tier events, and returns the last one's sequence."""
        life = self.alice.load().life
        for _ in range(count):
            life.alert("test", message)
        life.commit()
        return life.state.seq

    def logged(self, after=0, viewer=Visibility.OWNER, golem_id="alice-g0"):
        rows = rows_of(self.database, tables.events, tables.events.c.golem_id == golem_id)
        return [row.sequence for row in rows if row.sequence > after and CATALOGUE[row.type].visibility <= viewer]

    def wait_until(self, condition):
        for _ in range(6_000):
            if condition(self.served.app.state.hub):
                return
            time.sleep(0.01)
        raise AssertionError("it never happened")

    def restore(self, backup):
        with backups.opened(backup) as source:
            backups.replace_contents(self.database, source)
        self.alice.restart()


def begin(database):
    Stored(database, plan_of(), pace=bounds.PACE_HIGH).run_until(lambda alice: alice.state.heartbeat.tick >= 3)


@pytest.fixture(scope="module")
def young(tmp_path_factory):
    folder = tmp_path_factory.mktemp("young")
    with closing(Database(sqlite_url(folder / "live.db"))) as database:
        bring_up_to_date(database)
        begin(database)
        backups.back_up(database, folder / "young.db")
    return folder / "young.db"


@pytest.fixture(scope="module")
def server(young, tmp_path_factory):
    folder, now = tmp_path_factory.mktemp("served"), [time.time()]
    with closing(Database(sqlite_url(shutil.copy(young, folder / "golem.db")))) as database:
        bring_up_to_date(database)
        with Served(settings_for(folder, database), database, lambda: now[0]) as served:
            served.now = now
            yield served


@pytest.fixture
def scene(server, young):
    """The same server each time, with Alice three ticks old again."""
    database = server.site.database
    with backups.opened(young) as source:
        backups.replace_contents(database, source)
    with database.write() as connection:
        connection.execute(delete(tables.bookmarks))
        connection.execute(delete(tables.privacy))
    yield (made := Scene(server, database))
    made.wait_until(lambda hub: not hub.subscribers and not hub.readers)


@pytest.fixture(autouse=True)
def _brisk(monkeypatch):
    monkeypatch.setattr(hub, "LOOK_EVERY_S", 0.03)


@either
def test_with_no_cursor_a_snapshot_is_followed_by_every_later_event(scene, client):
    with scene.open(client) as stream:
        snapshot, before = stream.next(), scene.latest
        assert (snapshot["type"], snapshot["golem_id"], snapshot["payload"]["seq"]) == ("snapshot", "alice-g0", before)
        state = data_of(scene.served.owner.get("/api/v1/state"))
        assert snapshot["payload"]["heartbeat"] == state["heartbeat"]
        scene.tick(2)
        heard = stream.until(sequence=scene.alert())
    assert [frame["sequence"] for frame in heard] == scene.logged(before)
    assert heard[-1] == {
        "type": "owner.alert",
        "golem_id": "alice-g0",
        "sequence": scene.latest,
        "tick": 5,
        "timestamp": scene.alice.state.estate.now_s * 1000,
        "payload": {"rule": "test", "severity": "warning", "message": "Look."},
        "words": scene.alice.alerts("test")[0].words(),
    }


def test_a_replay_joins_the_live_events_on_either_database(database, tmp_path):
    begin(database)
    backups.back_up(database, tmp_path / "backup.db")
    with Served(settings_for(tmp_path, database), database) as served:
        scene = Scene(served, database)
        with scene.open(after=4) as stream:
            replay, replayed = stream.until("reconnect.replay_end"), scene.logged(4)
            live = stream.until(sequence=scene.alert(3))
            assert (controls(replay), sequences(replay)) == (REPLAY, replayed)
            assert sequences(replay + live) == scene.logged(4)
            scene.restore(tmp_path / "backup.db")
            assert stream.next()["payload"]["reason"] == "restored"


def test_the_header_wins_over_after(scene):
    with scene.open(after=2, last=9) as stream:
        assert sequences(stream.until("reconnect.replay_end")) == scene.logged(9)


def test_a_cursor_10000_behind_gets_all_of_them_though_they_exceed_4_mb_and_one_more_gets_a_reset(scene):
    cursor = scene.alert()
    latest = scene.alert(10_000, "x" * 200)
    with scene.open(Socket, after=cursor, batch=True) as stream:
        replay = stream.until("reconnect.replay_end")
    assert sequences(replay) == list(range(cursor + 1, latest + 1))
    assert len(json.dumps(replay, separators=(",", ":"))) > 5 * 2**20
    with scene.open(after=cursor - 1) as stream:
        reset, snapshot = stream.next(), stream.next()
        assert reset["payload"] == {"reason": "behind", "oldest_sequence": cursor + 1, "latest_sequence": latest}
        assert (reset["type"], snapshot["type"], snapshot["payload"]["seq"]) == ("reconnect.reset", "snapshot", latest)
        assert sequences(stream.until(sequence=scene.alert())) == [latest + 1]


def test_a_cursor_ahead_of_the_log_gets_a_reset_and_one_at_its_end_an_empty_replay(scene):
    with scene.open(after=scene.latest + 1) as ahead, scene.open(after=scene.latest) as level:
        assert ahead.next()["payload"] == {"reason": "ahead", "oldest_sequence": 1, "latest_sequence": scene.latest}
        assert [frame["type"] for frame in level.until("reconnect.replay_end")] == REPLAY


@pytest.mark.parametrize(
    "harm", [delete(tables.events), update(tables.events).values(payload="{"), update(tables.events).values(type="a.b")]
)
def test_a_replay_is_never_partial(scene, harm):
    with scene.database.write() as connection:
        connection.execute(harm.where(tables.events.c.sequence == 7))
    with scene.open(after=5) as across, scene.open(after=7) as past:
        assert across.next()["payload"] == {"reason": "missing", "oldest_sequence": 8, "latest_sequence": scene.latest}
        assert controls(past.until("reconnect.replay_end")) == REPLAY


@either
def test_topics_filter_replayed_and_live_events(scene, client):
    with scene.open(client, after=0, topics=["owner", "lifecycle,tx"]) as stream:
        heard = stream.until("reconnect.replay_end")
        scene.tick()
        heard += stream.until(sequence=scene.alert())
    assert {frame["type"].partition(".")[0] for frame in heard} == {"reconnect", "owner", "lifecycle"}


@pytest.mark.parametrize(
    ("asked", "status", "words"),
    [
        ({"topics": "trades"}, 422, "no topic 'trades'"),
        ({"after": -1}, 422, "take a sequence"),
        ({"after": 10**30}, 422, "take a sequence"),
        ({"golem_id": "bob"}, 404, "no Golem named 'bob'"),
    ],
)
def test_a_bad_request_is_refused_in_words(scene, asked, status, words):
    for client, code in ((Sse, status), (Socket, 4000 + status)):
        refusal = scene.open(client, **asked).refusal()
        assert refusal[0] == code and words in refusal[1]


def test_each_token_gets_its_own_tier_and_the_public_route_only_the_public_one(scene):
    with ExitStack() as stack:
        streams = [scene.open(role=role, after=0) for role in (Role.OPERATOR, Role.READ)]
        streams.append(scene.open(role=Role.OPERATOR, path=PUBLIC, after=0))
        operator, reader, public = (stack.enter_context(each).until("reconnect.replay_end") for each in streams)
    assert sequences(operator) == list(range(1, scene.latest + 1))
    assert sequences(operator) != sequences(reader) == scene.logged()
    assert sequences(public) == scene.logged(viewer=Visibility.PUBLIC)
    assert not any("words" in frame for frame in public)
    update = next(frame["payload"] for frame in public if frame["type"] == "vitality.update")
    assert "composite" in update and "credit_balance" not in update


def test_privacy_settings_apply_to_open_streams_replays_and_snapshots(scene):
    def kinds(heard):
        return {frame["type"] for frame in heard}

    with Sse(scene.url, path=PUBLIC) as stream:
        shown = stream.next()["payload"]
        scene.tick()
        stream.until("performance.nav")
        privacy.change(scene.database, "alice", {"publish_performance": False, "publish_strategy_metadata": False})
        scene.tick(2)
        last = max(row.sequence for row in rows_of(scene.database, tables.events) if row.type == "vitality.update")
        assert "performance.nav" not in kinds(stream.until(sequence=last))
        with Sse(scene.url, path=PUBLIC, after=0) as replay, Sse(scene.url, path=PUBLIC) as fresh:
            assert "performance.nav" not in kinds(replay.until("reconnect.replay_end"))
            assert "strategy_type" in shown["identity"].keys() - fresh.next()["payload"]["identity"].keys()
        privacy.change(scene.database, "alice", {"public_events_enabled": False})
        assert list(stream)[-1]["payload"]["reason"] == "turned_off"
    off, unknown = (Sse(scene.url, path=path).refusal() for path in (PUBLIC, "/v1/agents/alic/events"))
    assert off == unknown and off[0] == 404


@either
def test_revoking_a_token_ends_its_stream_and_no_other(scene, client):
    token, secret = tokens.issue(scene.database, Role.READ)
    with client(scene.url, secret) as revoked, scene.open() as other:
        revoked.next(), other.next()
        tokens.revoke(scene.database, token.id)
        assert [frame["payload"]["reason"] for frame in revoked] == ["revoked"]
        assert other.until(sequence=scene.alert())
    assert client(scene.url, secret).refusal()[0] % 4000 == 401


def test_thirty_seconds_of_silence_bring_a_keep_alive(scene):
    with scene.open() as sse, scene.open(Socket) as web:
        sse.next(), web.next()
        scene.served.now[0] += 29
        for _ in range(2):  # a round after the clock moved, and none was due
            last = scene.alert()
            assert controls(sse.until(sequence=last) + web.until(sequence=last)) == []
        scene.served.now[0] += 30
        assert (sse.next()["type"], web.next()["type"]) == ("comment keep-alive", "stream.keep_alive")


def test_a_lineages_stream_goes_on_with_the_successor_and_no_cursor_lands_on_the_wrong_golem(scene):
    with scene.open(golem_id="alice", after=0) as lineage, scene.open(Socket, golem_id="alice-g0") as single:
        lineage.next(), single.next()
        scene.alice.run_until(lambda alice: alice.state.identity.generation == 1 and alice.state.stage is Stage.ACTIVE)
        last = scene.alert()
        first, second = lineage.until("stream.dead"), lineage.until("reconnect.replay_end")
        second += [] if last in sequences(second) else lineage.until(sequence=last)
        assert (first[-2]["type"], first[-1]["payload"]) == ("death.completed", {"successor_id": "alice-g1"})
        assert (sequences(first), sequences(second)) == (scene.logged(), scene.logged(golem_id="alice-g1"))
        assert {frame["golem_id"] for frame in second} == {"alice-g1"}
        single.until("stream.dead")
        scene.served.now[0] += 30
        assert single.next()["type"] == "stream.keep_alive"
    for golem_id, after in (("alice", 3), ("alice", "bob-g0:3"), ("alice-g1", "alice-g0:3")):
        with scene.open(golem_id=golem_id, after=after) as stream:
            reset = stream.next()
            assert (reset["golem_id"], reset["payload"]["reason"]) == ("alice-g1", "other_golem")
    with scene.open(golem_id="alice", after="alice-g0:3") as stream:
        assert sequences(stream.until("stream.dead")) == scene.logged(3)
        assert stream.next()["golem_id"] == "alice-g1"
    with Sse(scene.url, path="/v1/agents/alice-g0/events") as public:
        assert public.until("stream.dead")[-1]["payload"] == {}


def test_a_restore_resets_old_cursors_even_after_the_log_has_grown_past_them(scene, young):
    cursor = scene.alert(50, "In the history that is lost.")
    scene.restore(young)
    scene.restore(young)  # the second must not forget what the first noted
    latest = scene.alert(60, "In the new history.")
    with scene.open(after=cursor) as old, scene.open(after=cursor + 1) as new:
        assert old.next()["payload"]["reason"] == "restored"
        assert sequences(new.until("reconnect.replay_end")) == list(range(cursor + 2, latest + 1))


def test_a_stream_ends_if_a_restore_takes_its_golem_away(scene, young):
    scene.alice.run_until(lambda alice: alice.state.identity.generation == 1)
    scene.alert()
    with scene.open(golem_id="alice-g1") as stream:
        stream.next()
        scene.restore(young)
        assert list(stream)[-1]["payload"]["reason"] == "gone"
    with scene.open(golem_id="alice", after=scene.alert(1_000)) as stream:
        assert stream.next()["payload"]["reason"] == "other_golem"


def test_a_client_that_stops_reading_is_dropped_and_the_others_miss_nothing(scene):
    with scene.open(sock=SMALL_WINDOW) as slow, scene.open(Socket) as stuck, scene.open() as healthy:
        slow.next(), stuck.next(), healthy.next()
        first, heard = scene.latest + 1, []
        while len(scene.served.app.state.hub.subscribers) > 1:
            heard += sequences(healthy.until(sequence=scene.alert(10, "x" * 50_000)))  # 1 MB, with its words
            assert len(heard) < 2_000
        assert heard == list(range(first, scene.latest + 1)) and len(heard) > 40
        got = []
        with suppress(httpx.RemoteProtocolError):
            got.extend(frame["sequence"] for frame in slow if "sequence" in frame)
    assert got == heard[: len(got)] and len(got) < len(heard) - 40
    with scene.open(last=got[-1]) as again:
        assert got + sequences(again.until("reconnect.replay_end")) == heard


def test_what_waits_for_a_slow_stranger_is_not_sent_once_the_settings_change(scene):
    life = scene.alice.load().life
    for _ in range(100):
        life.emit(CATALOGUE["death.initiated"](*["x" * 100_000] * len(CATALOGUE["death.initiated"].__slots__)))
    life.commit()
    with Sse(scene.url, path=PUBLIC, after=0, sock=SMALL_WINDOW) as slow:
        slow.next()
        privacy.change(scene.database, "alice", {"publish_performance": False})
        scene.wait_until(lambda hub: not hub.subscribers)


def test_an_event_is_read_and_projected_once_however_many_subscribe(scene, monkeypatch):
    projected, project = [], frames.project_event
    with ExitStack() as stack:
        kinds = [(Sse, {}), (Sse, {"topics": "owner"}), (Socket, {}), (Socket, {"batch": True})] * 2
        streams = [stack.enter_context(scene.open(client, **asked)) for client, asked in kinds]
        assert {stream.next()["type"] for stream in streams} == {"snapshot"}
        monkeypatch.setattr(frames, "project_event", lambda *given: projected.append(given) or project(*given))
        last = scene.alert(5)
        assert {len(stream.until(sequence=last)) for stream in streams} == {5}
    assert len(projected) == 5


def test_the_anonymous_and_readers_cannot_take_the_owners_seats(scene, monkeypatch):
    monkeypatch.setattr(hub, "SEATS", dict.fromkeys(hub.SEATS, 1))
    with Sse(scene.url, path=PUBLIC), scene.open(role=Role.READ):
        assert Sse(scene.url, path=PUBLIC).refusal()[0] == 429
        assert scene.open(Socket, Role.READ).refusal()[0] == 4429
        with scene.open() as owner:
            assert owner.next()["type"] == "snapshot"
    scene.wait_until(lambda hub: not hub.subscribers)
    with Sse(scene.url, path=PUBLIC) as later:
        assert later.next()["type"] == "snapshot"


@pytest.mark.parametrize(
    ("first", "code"),
    [
        ('{"type": "subscribe"}', 4401),
        ("hello", 4422),
        (b"\xff", 4422),
        ("[" * 4_000, 4422),
        ('{"type": "subscribe", "token": "TOKEN", "after": 1.5}', 4422),
        ('{"type": "subscribe", "TOKEN": 1}', 4422),
    ],
    ids=lambda each: str(each)[:30],
)
def test_a_bad_first_message_is_refused_and_not_quoted(scene, first, code):
    first = first.replace("TOKEN", scene.token) if isinstance(first, str) else first
    refusal = Socket(scene.url, first=first).refusal()
    assert refusal[0] == code and scene.token[-20:] not in refusal[1]


def test_a_message_over_4_kb_closes_the_socket(scene):
    with scene.open(Socket, topics=["owner"] * 500) as stream:
        assert (list(stream), stream.socket.close_code) == ([], 1009)


def test_a_socket_may_give_its_token_as_a_header_but_not_in_the_url(scene):
    with Socket(scene.url, headers={"Authorization": f"Bearer {scene.token}"}) as stream:
        assert stream.next()["type"] == "snapshot"
    assert Socket(scene.url, golem_id=f"alice&token={scene.token}").refusal()[0] == 4401


def test_silent_sockets_are_closed_and_cannot_keep_the_owner_out(scene, monkeypatch):
    monkeypatch.setattr(sockets, "STRANGERS", 1)
    monkeypatch.setattr(sockets, "FIRST_MESSAGE_S", 600)
    silent = Socket(scene.url, first=False)
    with scene.open(Socket) as owner:
        assert (owner.next()["type"], silent.refusal()[0]) == ("snapshot", 4408)
    with Socket(scene.url, first=False):
        pass
    monkeypatch.setattr(sockets, "FIRST_MESSAGE_S", 0.01)
    assert Socket(scene.url, first=False).refusal()[0] == 4408


def test_failed_tries_and_one_addresss_public_streams_are_limited_but_the_owner_gets_in(scene, tmp_path, monkeypatch):
    monkeypatch.setattr(hub, "SEATS_AN_ADDRESS", 1)
    with Served(settings_for(tmp_path, scene.database), scene.database, lambda: 0.0, rationed=True) as served:
        assert [Socket(served.url, "wrong").refusal()[0] for _ in range(11)] == [4401] * 10 + [4429]
        with Sse(served.url, path=PUBLIC), Socket(served.url, scene.token) as owner:
            assert "Your address" in Sse(served.url, path=PUBLIC).refusal()[1]
            assert owner.next()["type"] == "snapshot"


def test_a_stream_outlasts_a_database_outage_and_ends_on_any_other_failure(scene, monkeypatch):
    failures, head_of = [], event_log.head_of

    def failing(*given):
        if failures:
            raise failures.pop()
        return head_of(*given)

    monkeypatch.setattr(event_log, "head_of", failing)
    with scene.open() as stream:
        stream.next()
        failures += [StoreUnavailable("locked")] * 2
        last = scene.alert(2)
        assert sequences(stream.until(sequence=last)) == [last - 1, last]
        failures.append(ZeroDivisionError())
        assert [frame["payload"]["reason"] for frame in stream] == ["failure"]


def test_streams_are_told_when_the_server_stops(scene, tmp_path):
    with Served(settings_for(tmp_path, scene.database), scene.database) as served:
        sse, web = Sse(served.url, scene.token), Socket(served.url, scene.token)
        sse.next(), web.next()
    with sse, web:
        assert [frame["payload"]["reason"] for frame in sse] == ["shutdown"]
        list(web)
        assert web.socket.close_code == 1012
