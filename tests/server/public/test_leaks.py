"""Every route of the running server, called at each tier, on a Golem with markers planted in all that is private."""

import json
import re
from contextlib import closing
from dataclasses import asdict, replace

import pytest
from starlette.routing import WebSocketRoute
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from golem.control import privacy
from golem.control.chat import reports
from golem.core.errors import BadInput, GolemError
from golem.core.mind.rules import Clause
from golem.core.privacy import Privacy
from golem.core.visibility import Visibility
from golem.store import bindings, lineages
from golem.store.database import Database, StoreUnavailable, sqlite_url
from golem.store.schema import bring_up_to_date
from tests.core.mind.rigs import proved, veto
from tests.server.public import public_fields as public
from tests.server.public.public_fields import open_under, paths_in
from tests.servers import Served, data_of
from tests.stored import Stored, everything_in, plan_of, settings_for

STRATEGY = '''
from golem.strategies import Buy, Sell, Strategy, param, state


class Quiet(Strategy):
    """MARK_SOURCE"""

    usd = param(731.0, low=10)
    motto = param("MARK_PARAMETER")
    seen = state(0)

    def on_candle(self, view):
        self.seen += 1
        return {1: Buy(usd=self.usd, reason="MARK_REASON"), 3: Sell(), 5: Buy(usd=self.usd)}.get(self.seen)
'''
FLIPS = [{}, *({name: not on} for name, on in asdict(Privacy()).items() if isinstance(on, bool))]
ASKED = {"/v1/leaderboard": {"mode": "synthetic", "metric": "tvl"}}
LAST_ROLL = 0.918273645


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("leaks")
    (source := folder / "quiet.py").write_text(STRATEGY)
    with closing(Database(sqlite_url(folder / "golem.db"))) as database:
        bring_up_to_date(database)
        alice = Stored(database, plan_of(source, credit=77.123456), pace=1_000).start()  # paced, for routine events
        alice.post("steer", "motto=MARK_STEER", "MARK_REQUEST")
        alice.run_until(lambda stored: stored.state.heartbeat.tick >= 8)
        loaded = alice.load()
        proved(loaded, veto(Clause("rsi14", ">", 97.531)))
        for entry in loaded.life.windows.grimoire.entries:
            entry.content, entry.note = "MARK_GRIMOIRE", "MARK_PLAYBOOK"
            loaded.life.windows.grimoire.entries.put(entry)
        loaded.life.state.vitality.last_roll = LAST_ROLL
        loaded.life.commit()
        with database.write() as connection:
            for platform, user_id in (("telegram", "555000111222"), ("discord", "555000333444")):
                bindings.keep(database, connection, bindings.Binding(platform, user_id, ("read",), 1.0))
        with Served(settings_for(folder, database), database) as served:
            state = data_of(served.owner.get("/api/v1/state"))
            money, served.address = state["performance"], state["identity"]["wallet_address"]
            (held,) = money["positions"]
            amounts = money["cash_usdc"], state["economic"]["balance_usdc"], held["size"], held["value_usdc"]
            texts = (f"MARK_{name}" for name in ("REASON", "STEER", "GRIMOIRE", "PLAYBOOK"))
            served.markers = {*map(repr, amounts), *texts, "555000111222", "555000333444"}
            served.never = {alice.state.identity.secret, *served.secrets.values()}
            yield served


def routes_of(router):
    """However they were added, so that none escapes."""
    for route in router.routes:
        if inner := getattr(route, "original_router", None):
            yield from routes_of(inner)
        else:
            yield route


def requests_of(home):
    routes = [each for each in routes_of(home.app) if not isinstance(each, WebSocketRoute)]
    return [(method, route.path) for route in routes for method in sorted(route.methods)]


def call(home, client, method, path):
    """The status, and the body; of a stream, its snapshot and its whole replay."""
    names = {"agent_id": "alice-g0", "address": home.address, "request_id": "MARK_REQUEST", "path:path": "index.html"}
    url = re.sub(r"{(.*?)}", lambda part: names.get(part[1], "1"), path)
    if not path.endswith("/events"):
        answer = client.request(method, url, params=ASKED.get(path), json=None if method in ("GET", "HEAD") else {})
        return answer.status_code, answer.text
    frames = []
    for params, last in (({}, "snapshot"), ({"after": 0}, "reconnect.replay_end")):
        with client.stream(method, url, params=params) as answer:
            if answer.status_code != 200:
                return answer.status_code, answer.read().decode()
            for line in answer.iter_lines():
                if line.startswith("data: "):
                    frames.append(json.loads(line.removeprefix("data: ")))
                    if frames[-1]["type"] == last:
                        break
    return 200, json.dumps(frames)


def assert_unmarked(home, text):
    assert [each for each in (*home.markers, *home.never, "MARK_", "97.531", str(LAST_ROLL)) if each in text] == []


def test_without_a_token_every_route_not_listed_as_open_answers_401_and_nothing_changes(home):
    requests, before = requests_of(home), everything_in(home.site.database)
    is_open = {*public.ROUTES, public.STREAM, *public.IMPERSONAL}
    assert {path for _, path in requests} >= is_open | public.INTERNAL_ROUTES | {"/api/v1/kill"}
    for method, path in requests:
        status, text = call(home, home.anyone, method, path)
        assert status == 401 or path in is_open, (method, path)
        assert_unmarked(home, text)
        assert "alice-g0" not in text or path.startswith("/v1/") or path in ("/openapi.json", "/docs")
    assert everything_in(home.site.database) == before


def test_without_a_token_a_socket_says_nothing_of_any_golem(home):
    assert {each.path for each in routes_of(home.app) if isinstance(each, WebSocketRoute)} == public.SOCKETS
    with connect(f"ws://127.0.0.1:{home.port}/api/v1/ws?golem_id=alice", proxy=None) as socket:
        socket.send(json.dumps({"type": "subscribe", "after": 0}))
        assert json.loads(socket.recv(30))["payload"]["code"] == "UNAUTHORIZED"
        with pytest.raises(ConnectionClosed):
            socket.recv(30)


def test_the_owners_tokens_see_every_marker_but_nothing_internal_and_a_reader_changes_nothing(home):
    before, seen = everything_in(home.site.database), {}
    for role, client in {"reader": home.reader, "owner": home.owner, "operator": home.operator}.items():
        for method, path in requests_of(home):
            if path in public.IMPERSONAL or (method != "GET" and role != "reader"):
                continue
            status, text = call(home, client, method, path)
            if method != "GET" or (path in public.INTERNAL_ROUTES and role != "operator"):
                assert status == 403, (role, method, path)
            if path.startswith("/v1/"):  # a token opens nothing there
                assert_unmarked(home, text)
            seen[role] = seen.get(role, "") + text
    assert everything_in(home.site.database) == before
    for role, text in seen.items():
        assert [each for each in home.markers if each not in text] == []
        assert [each for each in home.never if each in text] == []
        internal = [each for each in (str(LAST_ROLL), *public.INTERNAL_EVENTS) if each in text]
        assert (str(LAST_ROLL) in internal) if role == "operator" else internal == []


@pytest.mark.parametrize("flip", FLIPS, ids=lambda flip: "".join(flip) or "defaults")
def test_under_each_setting_the_public_gets_what_is_listed_and_no_marker(home, flip):
    settings = privacy.change(home.site.database, "alice", asdict(replace(Privacy(), **flip)))
    try:
        answers = {path: call(home, home.anyone, "GET", path) for path in (*public.ROUTES, public.STREAM)}
        said_in_a_group = reports.status(home.site.database, "alice", Visibility.PUBLIC)
    finally:
        privacy.change(home.site.database, "alice", asdict(Privacy()))
    assert_unmarked(home, f"{answers} {said_in_a_group}")
    assert ("$" in said_in_a_group) == settings.publish_performance
    status, streamed = answers.pop(public.STREAM)
    for path, (_, text) in answers.items():
        expected = open_under(public.ROUTES[path], settings)
        if path == "/v1/leaderboard" and settings.leaderboard_opt_out:
            expected = {each for each in expected if not each.startswith("items.")}
        assert paths_in(json.loads(text)["data"]) == expected, path
    assert status == (200 if settings.public_events_enabled else 404)
    if status == 200:
        snapshot, _, *events, _ = json.loads(streamed)
        assert paths_in(snapshot["payload"]) == open_under(public.SNAPSHOT, settings)
        assert any(each["type"] == "performance.nav" for each in events) == settings.publish_performance
        for each in events:
            assert set(each) == {"type", "golem_id", "sequence", "tick", "timestamp", "payload"}
            assert set() != paths_in(each["payload"]) == open_under(public.EVENTS[each["type"]], settings)


def test_the_owners_snapshot_has_the_homes_bindings(home):
    identity = data_of(home.reader.get("/api/v1/state"))["identity"]
    alike = {"wallet_address": home.address, "bound_at": "1970-01-01T00:00:01Z", "permissions": ["read"]}
    assert identity["telegram_binding"] == {"telegram_user_id": "555000111222", **alike}
    assert identity["discord_binding"] == {"discord_user_id": "555000333444", **alike}


@pytest.mark.parametrize("failure", [BadInput, GolemError, StoreUnavailable, ValueError])
def test_a_failure_on_a_public_route_does_not_tell_its_cause(home, monkeypatch, failure):
    def fail(*_):
        raise failure("MARK_CAUSE")

    monkeypatch.setattr(lineages, "find", fail)
    for path in (*public.ROUTES, public.STREAM):
        status, text = call(home, home.anyone, "GET", path)
        assert status != 200 or "{" not in path
        assert_unmarked(home, text)
