import asyncio
import logging
import threading
import time
from contextlib import closing
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from sqlalchemy import update

from golem.control.upkeep.monitor import keep_pinging
from golem.core.errors import ClusterUnavailable
from golem.store.database import Database, sqlite_url
from golem.store.tables import golems
from tests.stored import Stored, plan_of

PATH = "/ping/hunter2"


class Monitor(HTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Answer)
        self.pings, self.status = [], 200
        self.url = f"http://127.0.0.1:{self.server_port}{PATH}"


class Answer(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.pings.append(self.path)
        if self.server.status:
            self.send_response_only(self.server.status)
            self.end_headers()


@pytest.fixture
def monitor(monkeypatch, caplog):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    caplog.set_level(logging.DEBUG)
    with Monitor() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()
    assert not [record for record in caplog.get_records("call") if "hunter2" in record.getMessage()]


class Over(Exception):
    pass


class ScriptedCluster:
    """Before each of the monitor's rounds it runs the next act, and notes how many pings there have been."""

    def __init__(self, monitor, acts):
        self._monitor, self._acts, self.totals = monitor, list(acts), []

    async def pollers(self):
        self.totals.append(len(self._monitor.pings))
        if not self._acts:
            raise Over
        self._acts.pop(0)()
        return ["worker"]


def pings_after(monitor, database, *acts):
    cluster = ScriptedCluster(monitor, acts)
    with pytest.raises(Over):
        asyncio.run(keep_pinging(monitor.url, 0, database, cluster))
    return [after - before for before, after in zip(cluster.totals, cluster.totals[1:], strict=False)]


def nothing():
    pass


def setting(database, **values):
    def act():
        with database.write() as connection:
            connection.execute(update(golems).values(values))

    return act


def test_it_pings_while_all_is_well_and_not_while_the_cluster_is_down(monitor, database, caplog):
    def outage():
        raise ClusterUnavailable("Temporal does not answer.")

    Stored(database, plan_of()).start()
    assert pings_after(monitor, database, nothing, outage, nothing) == [1, 0, 1]
    assert monitor.pings == [PATH, PATH]
    assert "Not pinging the monitor: Temporal does not answer." in caplog.text


def test_it_is_silent_while_a_living_golem_is_and_not_for_a_dead_one(monitor, database, caplog):
    stored, long_ago = Stored(database, plan_of()).start(), setting(database, committed_at=time.time() - 600)
    assert pings_after(monitor, database, long_ago, stored.step, stored.finish, long_ago) == [0, 1, 1, 1]
    assert "alice-g0 has gone silent" in caplog.text


def test_a_golem_that_cannot_be_read_silences_the_monitor_without_ending_it(monitor, database):
    Stored(database, plan_of())
    assert pings_after(monitor, database, setting(database, state="{}"), nothing) == [0, 0]


def test_it_is_silent_while_the_database_is_out_of_reach(monitor, tmp_path, caplog):
    with closing(Database(sqlite_url(tmp_path / "unmounted" / "golem.db"))) as database:
        assert pings_after(monitor, database, nothing, nothing) == [0, 0]
    assert "unable to open database file" in caplog.text


def test_a_monitor_that_errs_or_hangs_up_is_reported_and_tried_again(monitor, database, caplog):
    answers = [lambda status=status: setattr(monitor, "status", status) for status in (500, None, 200)]
    assert pings_after(monitor, database, *answers) == [1, 1, 1]
    warned = [record.getMessage() for record in caplog.records if record.name == "golem.monitor"]
    assert warned == ["The monitor answered 500", "Could not ping the monitor: RemoteProtocolError"]
