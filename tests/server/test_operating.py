import json
import logging
import sys

import psutil
import pytest

from golem.control.commanding import commands
from golem.control.home import open_database
from golem.control.stack import crashes
from golem.control.stack.log_lines import Lines
from golem.server import health
from golem.store import lineages
from tests.servers import Served, data_of
from tests.stored import Stored, plan_of, settings_for


@pytest.fixture
def served(tmp_path):
    settings = settings_for(tmp_path)
    with Served(settings, open_database(settings), clock=lambda: served.now) as served:
        served.now = 0
        yield served
    served.site.database.close()


def test_a_read_only_token_is_shown_once_reads_and_can_be_revoked(served):
    made = data_of(served.owner.post("/api/v1/tokens", json={"label": "the wall screen"}), 201)
    listed = served.owner.get("/api/v1/tokens")
    assert [each["label"] for each in data_of(listed)["items"]] == ["", "the wall screen"]
    assert made["token"].startswith("golem_read_") and made["token"] not in listed.text
    with served.client(made["token"]) as guest:
        assert [guest.get(f"/api/v1/{path}").status_code for path in ("golems", "tokens")] == [200, 403]
        path = f"/api/v1/tokens/{made['id']}"
        assert [served.owner.delete(path).status_code for _ in range(2)] == [200, 404]
        assert guest.get("/api/v1/golems").status_code == 401


def test_probes_give_anyone_the_bare_status_and_the_operator_the_cause(served):
    assert (
        data_of(served.anyone.get("/health/live")) == data_of(served.anyone.get("/health/startup")) == {"status": "ok"}
    )
    for client in (served.anyone, served.owner):
        answer = client.get("/health/ready")
        assert (answer.status_code, answer.json()["error"]["details"]) == (503, {"status": "unavailable"})
    checks = served.operator.get("/health/ready").json()["error"]["details"]["checks"]
    assert [(each["name"], each["ok"]) for each in checks] == [("database", True), ("temporal", False)]

    stored = Stored(served.site.database, plan_of())
    assert served.anyone.get("/health/startup").status_code == 200  # kept from a moment ago
    served.now += health.FRESH_S
    assert served.anyone.get("/health/startup").status_code == 503
    stored.run_until(lambda stored: stored.state.heartbeat.tick)
    served.now += health.FRESH_S
    assert served.anyone.get("/health/startup").status_code == 200


def test_the_operator_sees_restarts_and_failing_steps_and_a_reload_wakes_the_living(served, monkeypatch):
    settings, database = served.site.settings, Stored(served.site.database, plan_of()).database
    with database.write() as connection:
        lineages.note_trouble(connection, "alice-g0", "tick failed")
    (settings.home / "run").mkdir(exist_ok=True)
    monkeypatch.setattr(crashes, "KEPT", 2)
    for name in ("temporal", "api", "worker"):
        crashes.record(settings, name, psutil.Process())
    report = data_of(served.operator.get("/internal/crashes"))
    assert [each["process"] for each in report["restarts"]] == ["worker", "api"]
    assert [(each["golem_id"], each["trouble"]) for each in report["failing_steps"]] == [("alice-g0", "tick failed")]

    assert data_of(served.operator.post("/internal/reload"))["trouble"] == "Temporal is not running."
    woken = []
    monkeypatch.setattr(commands, "wake", lambda _, golems: woken.extend(golems))
    assert data_of(served.operator.post("/internal/reload"))["woken"] == ["alice-g0"]
    assert woken == [("alice-g0", "alice")]


@pytest.mark.parametrize("form", ["json", "text"])
def test_a_log_line_names_its_golem_and_holds_no_secret(tmp_path, form):
    bot, owner = "123456:a-bot's-token", "golem_owner_" + "0" * 64
    lines = Lines(settings_for(tmp_path, telegram_token=bot, log_format=form))
    try:
        raise ValueError(f"/bot{bot}/getUpdates")
    except ValueError:
        record = logging.LogRecord("golem", logging.ERROR, "", 0, "golem/my-bob-g12 sent %s", (owner,), sys.exc_info())
    line = lines.format(record)
    assert "123456" not in line and owner not in line and "/bot[hidden]/getUpdates" in line
    if form == "json":
        assert "\n" not in line and json.loads(line)["golem_id"] == "my-bob-g12"
        assert (
            json.loads(lines.format(logging.makeLogRecord({"golem_id": "al-g0", "levelname": "INFO"})))["golem_id"]
            == "al-g0"
        )
