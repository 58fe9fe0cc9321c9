"""Promises that hold for every route there is, found from the OpenAPI document."""

import json
import re
from contextlib import ExitStack, closing, suppress
from unittest import SkipTest

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis.errors import Unsatisfiable
from jsonschema import Draft202012Validator
from schemathesis import GenerationMode

from golem.control.home import open_database
from tests.exchanges import Binance, Coinbase, Kraken
from tests.servers import Served
from tests.stored import Stored, everything_in, plan_of, settings_for

METHODS = ("get", "post", "put", "patch", "delete")
ENDINGS = ("/api/v1/kill", "/api/v1/destroy")  # after either, commands are answered 503 by design
BY_DESIGN = ("/health/ready", "/health/startup")  # 503: there is no Temporal here, and no worker to tick


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    home = settings_for(tmp_path_factory.mktemp("routes"))
    database = open_database(home)
    Stored(database, plan_of()).run_until(lambda stored: stored.lineage.newest_id == "alice-g1").start().hold()
    with Served(home, database) as served:
        served.document = served.anyone.get("/openapi.json").json()
        yield served
    database.close()


@pytest.fixture
def exchanges(monkeypatch):
    """Creating a Golem on a live market asks its exchange."""
    with ExitStack() as servers:
        for kind in (Coinbase, Kraken, Binance):
            monkeypatch.setenv(f"GOLEM_{kind.__name__.upper()}_URL", servers.enter_context(closing(kind())).url)
        yield


def operations(served, *prefixes):
    return [
        (method, path, operation)
        for path, methods in served.document["paths"].items()
        for method, operation in methods.items()
        if path.startswith(prefixes) and not path.endswith("/events")
    ]


def filled(path):
    return re.sub(r"{[^}]*}", "alice-g1", path)


def test_every_route_is_closed_but_for_those_meant_for_anyone(served):
    for _, path, operation in operations(served, "/"):
        assert ("security" in operation) != path.startswith(("/v1/", "/health/", "/chat/discord")), path


def test_without_a_token_every_owner_route_answers_401_and_changes_nothing(served):
    before, paths = (
        everything_in(served.site.database),
        [path for _, path, _ in operations(served, "/api/", "/in", "/m")],
    )
    assert {"/api/v1/state", "/api/v1/kill", "/internal/reload", "/metrics"} <= set(paths)
    for path in {*paths, "/api/v1/events", "/api/v1/ws"}:
        for method in METHODS:
            answer = served.anyone.request(method, filled(path), json={"request_id": "r", "confirm": "alice"})
            assert answer.status_code == 401, (method, path)
    assert everything_in(served.site.database) == before


def test_only_the_owner_commands_and_only_the_operator_operates(served):
    before = everything_in(served.site.database)
    for method, path, _ in operations(served, "/api/"):
        for client in (served.reader, served.operator) if method != "get" else ():
            assert client.request(method, filled(path), json={}).status_code == 403, (method, path)
    for method, path, _ in operations(served, "/internal/", "/metrics"):
        assert {client.request(method, path).status_code for client in (served.reader, served.owner)} == {403}, path
    assert everything_in(served.site.database) == before


def test_answers_are_what_the_document_says_and_no_more(served):
    named = served.document["components"]["schemas"]
    closed = {name: {"additionalProperties": False, **schema} for name, schema in named.items()}
    checked = set()
    for method, path, operation in operations(served, "/"):
        schema = operation["responses"].get("200", {}).get("content", {}).get("application/json", {}).get("schema")
        for golem_id in ("alice-g0", "alice-g1") if method == "get" and schema else ():
            client = served.operator if path.startswith("/internal/") else served.owner
            if (answer := client.get(filled(path), params={"golem_id": golem_id})).status_code == 200:
                Draft202012Validator({**schema, "components": {"schemas": closed}}).validate(answer.json())
                checked.add(path)
    assert {"/api/v1/state", "/api/v1/testament", "/v1/agents", "/internal/crashes"} <= checked


def test_the_docs_page_names_every_route_and_needs_nothing_from_elsewhere(served):
    page = served.anyone.get("/docs").text
    assert all(f"<code>{path}</code>" in page for path in served.document["paths"])
    assert "<script" not in page and not re.search(r'(href|src)="(https?:)?//', page)
    assert set(re.findall(r'href="#([^"]+)"', page)) <= set(re.findall(r'id="([^"]+)"', page))


@pytest.mark.no_cover
@pytest.mark.parametrize("examples", [2, pytest.param(25, marks=[pytest.mark.slow, pytest.mark.timeout(1800)])])
def test_schemathesis_finds_no_5xx(served, exchanges, examples):
    schema, failures, reached = schemathesis.openapi.from_dict(served.document), [], set()
    modes = GenerationMode.POSITIVE, GenerationMode.NEGATIVE
    for method, path, _ in sorted(operations(served, "/"), key=lambda each: each[1] in ENDINGS):
        client = served.operator if path.startswith(("/internal/", "/metrics")) else served.owner
        for mode in () if path in BY_DESIGN else modes[: 1 if examples < 10 and method == "get" else 2]:
            for answer in fuzzed(served, client, schema[path][method], mode, examples):
                reached.add(path)
                if answer.status_code >= 500 and not (path in ENDINGS and "GOLEM_DYING" in answer.text):
                    failures.append((method, str(answer.url), answer.request.content[:300], answer.text))
    assert failures == []
    assert reached == {path for _, path, _ in operations(served, "/")} - set(BY_DESIGN)


def fuzzed(served, client, operation, mode, examples):
    """Each case as made, and again about a Golem that exists, which chance would never name."""
    answers = []

    @settings(max_examples=examples, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
    @given(operation.as_strategy(generation_mode=mode))
    def ask(case):
        answers.append(send(case))
        case.query = {**(case.query or {}), "golem_id": "alice"}
        case.path_parameters = {
            name: "alice-g1" if "agents" in operation.path else value for name, value in case.path_parameters.items()
        }
        answers.append(send(case))

    def send(case):
        asked = case.as_transport_kwargs(base_url=served.url)
        return client.request(asked["method"], asked["url"], params=asked["params"], content=body_of(asked))

    with suppress(SkipTest, Unsatisfiable):  # a route with no input has no wrong one
        ask()
    return answers


def body_of(asked):
    return json.dumps(asked["json"]) if "json" in asked else asked.get("data")
