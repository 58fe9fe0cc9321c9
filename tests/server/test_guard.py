import json
import socket
from dataclasses import dataclass

import pytest
from pydantic import BaseModel
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from golem.control.home import open_database
from golem.core.errors import BadInput
from golem.core.visibility import Public
from golem.server import app, guard
from golem.server.access import Access
from golem.server.parts import Part
from golem.server.routing import Routes
from golem.store.database import StoreUnavailable
from tests.servers import Served, data_of
from tests.stored import settings_for

OPEN, CLOSED = Routes("/v1", Access.ANYONE, "Trial"), Routes("/api/v1", Access.COMMAND, "Trial")
FAILURES = {"bug": KeyError("/etc/private"), "store": StoreUnavailable("/etc/private"), "input": BadInput("Say more.")}


@dataclass
class Said:
    text: Public[str]


class Saying(BaseModel):
    text: str


@OPEN.get("/echo")
def echo(text: str = "half \ud800") -> Said:
    return Said(text)


@OPEN.get("/fail")
def fail(how: str) -> Said:
    raise FAILURES[how]


@CLOSED.route("POST", "/say")
def say(saying: Saying) -> Said:
    return Said(saying.text)


class Clock:
    now = 1_000.0

    def __call__(self):
        return self.now


def serving(folder, **settings):
    settings = settings_for(folder, **settings)
    return Served(settings, open_database(settings), Clock(), rationed=True)


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(app, "PARTS", (Part([OPEN, CLOSED]), *app.PARTS))
        with serving(tmp_path_factory.mktemp("guard"), api_url="https://Golem.example.org:443/, nonsense") as served:
            yield served
        served.site.database.close()


@pytest.fixture
def served(shared):
    shared.site.clock.now += 600  # every allowance is whole again
    return shared


def refusal_of(response):
    body = response.json()
    assert (body["ok"], set(body), set(body["error"])) == (
        False,
        {"ok", "error", "meta"},
        {"code", "message", "details"},
    )
    return response.status_code, body["error"]["code"]


@pytest.mark.parametrize("path", ["/v1/echo", "/health/live", "/docs"])
def test_it_answers_only_to_loopback_and_the_names_it_was_given(served, path):
    def status(host):
        return served.owner.get(path, headers={"Host": host}).status_code

    assert {status(host) for host in ("localhost:1", "127.0.0.1", "[::1]:8402", "GOLEM.example.org")} == {200}
    strangers = ("evil.test", "localhost.evil.test", "evil.test@localhost", "localhost:1@evil.test", "192.0.2.1", "[")
    assert {status(host) for host in strangers} == {403}


def test_a_server_on_the_network_answers_to_its_numbers_and_still_to_no_strange_name(tmp_path):
    with serving(tmp_path, api_host="0.0.0.0") as served:  # only the setting: the test's socket is on loopback
        answers = [
            served.anyone.get("/health/live", headers={"Host": host}) for host in ("192.0.2.1:8402", "evil.test")
        ]
    served.site.database.close()
    assert [answer.status_code for answer in answers] == [200, 403]


def test_another_sites_page_is_refused_even_with_the_token(served):
    def status(origin):
        return served.owner.post("/api/v1/say", json={"text": "hi"}, headers={"Origin": origin}).status_code

    assert [status(served.url), status("https://golem.example.org")] == [200, 200]
    assert {
        status(each) for each in ("https://evil.test", "null", "http://127.0.0.1:1", "http://golem.example.org")
    } == {403}


def test_a_websocket_passes_the_same_checks(served):
    url = served.url.replace("http", "ws") + "/api/v1/ws"
    with connect(url, origin=served.url, proxy=None):
        pass
    with pytest.raises(InvalidStatus, match="403"), connect(url, origin="https://evil.test", proxy=None):
        pass


def test_without_a_token_nothing_of_the_body_is_looked_at(served):
    secret = served.secrets["owner"]
    for headers in ({}, {"Authorization": f"Bearer {secret[:-1]}x"}, {"Authorization": f"Basic {secret}"}):
        for _ in range(5):  # beyond a stranger's burst, it is still the token that is wanting
            answer = served.anyone.post(f"/api/v1/say?token={secret}", content=b"[" * 99, headers=headers)
            assert refusal_of(answer) == (401, "UNAUTHORIZED") and answer.headers["www-authenticate"] == "Bearer"


@pytest.mark.parametrize(("who", "a_minute", "burst"), [("anyone", 30, 10), ("reader", 300, 50), ("owner", 1000, 100)])
def test_each_caller_has_its_burst_and_then_its_rate(served, who, a_minute, burst):
    client = getattr(served, who)
    answers = [client.get("/v1/echo") for _ in range(burst + 1)]
    assert [each.status_code for each in answers] == [200] * burst + [429]
    assert [int(each.headers["x-ratelimit-remaining"]) for each in answers] == [*range(burst - 1, -1, -1), 0]
    last = answers[-1].headers
    assert (int(last["x-ratelimit-limit"]), int(last["x-ratelimit-reset"])) == (a_minute, 60 * burst // a_minute)
    assert refusal_of(answers[-1]) == (429, "RATE_LIMITED")
    assert {client.get(path).status_code for path in ("/health/live", "/docs.css", "/")} == {200}
    stops = {client.post(f"/api/v1/{verb}", json={}).status_code for verb in ("pause", "kill")}
    assert (429 in stops) == (who == "reader")
    served.site.clock.now += int(last["retry-after"])
    assert client.get("/v1/echo").status_code == 200


def test_the_operator_has_no_limit_and_a_reload_lifts_the_others(served):
    assert "x-ratelimit-limit" not in served.operator.get("/v1/echo").headers
    assert [served.anyone.get("/v1/echo").status_code for _ in range(11)][-1] == 429
    assert data_of(served.operator.post("/internal/reload"))["allowances_reset"] >= 1
    assert served.anyone.get("/v1/echo").status_code == 200


@pytest.mark.parametrize(
    ("body", "status", "words"),
    [
        (json.dumps({"text": "x" * guard.BODY_BYTES}), 413, "262,144 bytes"),
        ("[" * 100_000, 422, "nested more than 32"),
        ("{", 422, "not JSON"),
        (b'{"text": "\xff"}', 422, "not JSON"),
        ('{"text": "a\\u0000"}', 422, "NUL"),
        ('{"text": "a", "more": [{"\\udc00": 1}]}', 422, "surrogate"),
        ('{"text": 1e999}', 422, "not finite"),
        ('{"text": ["a secret"]}', 422, "text: Input should be a valid string."),
    ],
    ids=range(8),
)
def test_a_bad_body_is_refused_with_its_cause(served, body, status, words):
    answer = served.owner.post("/api/v1/say", content=body)
    assert refusal_of(answer)[0] == status and words in answer.text and "a secret" not in answer.text


def test_json_is_taken_whatever_it_calls_itself_with_whole_surrogate_pairs_and_brackets_in_its_text(served):
    text = "\U0001f5ff" + "[" * 50
    assert data_of(served.owner.post("/api/v1/say", content=json.dumps({"text": text}))) == {"text": text}


def test_a_body_that_never_comes_is_given_up(served, monkeypatch):
    monkeypatch.setattr(guard, "BODY_WAIT_S", 0.05)
    with socket.create_connection(("127.0.0.1", served.port)) as line:
        line.sendall(b"POST /v1/echo HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n{")
        assert line.recv(12) == b"HTTP/1.1 408"


@pytest.mark.parametrize(
    ("path", "refusal"),
    [
        ("/v1/nothing", (404, "NOT_FOUND")),
        ("/api/v1/say", (405, "METHOD_NOT_ALLOWED")),
        ("/v1/fail", (422, "INVALID_REQUEST")),
        ("/v1/echo?text=a%00", (422, "INVALID_REQUEST")),
        ("/static/a%00", (422, "INVALID_REQUEST")),
        ("/v1/echo?text=" + "a" * 9_000, (422, "INVALID_REQUEST")),
        ("/v1/fail?how=input", (422, "INVALID_REQUEST")),
        ("/v1/fail?how=store", (503, "UNAVAILABLE")),
        ("/v1/fail?how=bug", (500, "INTERNAL_ERROR")),
    ],
    ids=range(9),
)
def test_every_failure_is_in_the_envelope_with_the_security_headers(served, caplog, path, refusal):
    answer = served.owner.get(path)
    assert refusal_of(answer) == refusal
    assert "private" not in answer.text and ("private" in caplog.text) == (refusal[0] >= 500)
    policy = answer.headers["content-security-policy"]
    assert "default-src 'self'" in policy and "unsafe" not in policy and "access-control" not in str(answer.headers)


def test_text_that_utf8_cannot_carry_is_still_answered(served):
    assert data_of(served.anyone.get("/v1/echo")) == {"text": "half ?"}
