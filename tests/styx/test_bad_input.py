import json
import random
import zlib

import pytest
from sqlalchemy import text

from golem.core.errors import BadInput
from golem.store.database import Database
from golem.styx import limits, signing, wire
from golem.styx.service import schema, tables
from golem.styx.service.app import routes
from golem.styx.service.river import River
from tests.styxes import NIGHT_RULE, entry, stain

ODD = [
    None,
    True,
    -1,
    2**63,
    10**400,
    float("nan"),
    float("inf"),
    "",
    "\0",
    "\ud800",
    "é" * 9_000,
    "' --",
    [],
    {"\ud800": "\0"},
]


def spoiled(value, draw):
    if isinstance(value, dict | list) and value and draw.random() < 0.9:
        key, copy = draw.choice(list(value) if isinstance(value, dict) else range(len(value))), value.copy()
        copy[key] = spoiled(value[key], draw)
        return copy
    return draw.choice(ODD)


def test_no_odd_value_in_any_field_of_any_route_gives_a_server_error(either_styx):
    styx, draw = either_styx, random.Random(either_styx.database.is_sqlite)
    token, setting = styx.golem("alice-g0").enrol(), wire.LearnedOn(market="m", candle_s=60, strategy="s")
    bodies = {
        "/golems": wire.Enrolment(golem_id="a", life="1", address="0x" + "0" * 40),
        "/entries": entry("e", layer="lethe", rule=NIGHT_RULE, learned_on=setting, pad=wire.Pad()),
        "/snapshot/alice-g0": wire.Snapshot(tick=1, grimoire={"a": [1]}),
        "/clade/heartbeat": wire.Heartbeat(status="active"),
        "/clade/alerts": wire.NewAlert(id="a", kind="crash"),
        "/pheromone/deposit": wire.Deposit(scent="threat", kind="crash", intensity=1),
        "/bloodstain": signing.sign(stain("alice-g0"), b"k" * 32),
    }
    statuses = set()
    for route in routes.routes:
        [method], path = route.methods, route.path.removeprefix(wire.PREFIX).format(golem_id="alice-g0")
        for number in range(0 if method in ("GET", "DELETE") else 40 if path == "/entries" else 8):
            body = bodies[path].model_dump(mode="json") | ({"id": f"e{number}"} if path == "/entries" else {})
            sender = styx.token() if path == "/golems" else token
            statuses.add(styx.request(method, path, sender, content=json.dumps(spoiled(body, draw))).status_code)
    styx.pass_time(6 * 3_600)
    for odd in ("", "%00", "%ff", "-1", "9" * 30, "nan"):
        for path in (
            "query?query=",
            "query?query=a&regime=",
            "query?query=a&min_confidence=",
            "clade/entries?after=",
            "pheromone/sense?regime=",
            "graveyard?skip=",
            "snapshot/",
        ):
            statuses.add(styx.request("GET", f"/{path}{odd}", token).status_code)
    statuses |= {
        styx.request("GET", path, styx.token()).status_code for path in ("/clade/entries", "/query?query=fees")
    }
    assert {200, 422} <= statuses and max(statuses) < 500


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        (b"{", 400, "not JSON"),
        ("{}".encode("utf-16"), 400, "UTF-8"),
        (b"9" * 5_000, 400, "not JSON"),
        (b"", 422, "body: Field required"),
        (b"[" * 33 + b"]" * 33, 422, "nested more than 32"),
        (b"[" * 100_000, 422, "nested more than 32"),
        (json.dumps({"id": '"' + "[" * 99 + "\\", "type": "[" * 99}), 422, "type: Input should be"),
        (b" " * (256 * 2**10 + 1), 413, "over 262,144 bytes"),
        (entry("e").model_dump_json().replace("Fees", "é" * 8_192), 422, "content: it is over 16,384 bytes"),
        (json.dumps(entry("e").model_dump() | {"rule": {"a": "x" * 2_048}}), 422, "rule: it is over 2,048"),
        (json.dumps(entry("e").model_dump() | {"owner": "ben"}), 422, "owner: Extra inputs"),
    ],
    ids=range(11),
)
def test_a_refusal_names_its_cause_and_stores_nothing(styx, body, status, cause):
    answer = styx.request("POST", "/entries", styx.golem("alice-g0").enrol(), content=body)
    assert (answer.status_code, styx.rows("entries")) == (status, []) and cause in answer.json()["styx_error"]


def test_every_route_but_health_needs_a_token(styx):
    for route in routes.routes:
        [method], path = route.methods, route.path.removeprefix(wire.PREFIX).format(golem_id="a")
        assert [styx.request(method, path, each).status_code for each in (None, "guess")] == [
            200 if path == "/health" else 401
        ] * 2


def test_each_rate_holds_back_only_its_own_caller_and_only_for_a_while(styx, monkeypatch):
    alice, bob, eve = styx.golem("alice-g0").enrol(), styx.golem("bob-g0").enrol(), styx.token("eve")
    for name, most in {"GOLEM_RATE": 2, "OWNER_RATE": 3, "STRANGER_RATE": 1}.items():
        monkeypatch.setattr(limits, name, most)

    def statuses(*tokens):
        return [styx.request("GET", "/graveyard", token).status_code for token in tokens]

    assert statuses(alice, alice, alice, bob, bob) == [200, 200, 429, 200, 429]
    assert statuses("guess", "again", eve) == [401, 429, 200]
    styx.pass_time(30)
    assert statuses(alice, alice) == [200, 429]


def test_an_older_format_is_migrated_once_and_a_newer_one_is_left_alone(database_url, monkeypatch):
    database = Database(database_url)
    salted = River(database).salted("x")
    with monkeypatch.context() as later:
        later.setattr(schema, "MIGRATIONS", [lambda connection: connection.execute(text("CREATE TABLE added (a INT)"))])
        assert River(database).salted("x") == River(database).salted("x") == salted
    with database.read() as connection:
        assert connection.execute(text("SELECT * FROM added")).all() == []
    with pytest.raises(BadInput, match="format 2, written by a newer Golem"):
        River(database)
    database.close()


def test_a_change_to_the_tables_comes_with_a_migration():
    shape = sorted(
        f"{each} {each.type} {each.nullable}" for table in tables.metadata.tables.values() for each in table.c
    )
    assert (schema.newest_format(), zlib.crc32(str(shape).encode())) == (1, 2410898460)
