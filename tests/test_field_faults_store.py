"""Faults that other trading bots have had with their databases, here with real processes."""

import subprocess
import sys
from contextlib import closing, contextmanager

from golem.control import inspection
from golem.control.home import open_database
from golem.store import tables
from tests.stored import ROOT, Stored, Watched, plan_of, rows_of, settings_for, undisturbed

WAIT_ONCE_THE_VENUE_HAS_AN_ORDER = """
import sys
from golem.store.database import Database
from tests.stored import Stored, Watched
venue = Watched(after_submit=lambda order: (print(order.id, flush=True), input()))
Stored(Database(sys.argv[1]), ports={"venue": venue}).run_to_end()
"""
HOLD_THE_WRITE_LOCK = """
import pathlib, sqlite3, sys, time
connection = sqlite3.connect(sys.argv[1], isolation_level=None)
connection.execute("BEGIN IMMEDIATE")
print("locked", flush=True)
time.sleep(10)
pathlib.Path(sys.argv[2]).touch()
connection.execute("COMMIT")
"""
POLL_THE_STATUS = """
import select, sys
from golem.control import inspection
from golem.store.database import Database
database = Database(sys.argv[1])
print(inspection.status(database, "alice").snapshot.lifecycle, flush=True)
while not select.select([sys.stdin], [], [], 0)[0]:
    inspection.status(database, "alice")
print(inspection.status(database, "alice").snapshot.lifecycle, flush=True)
"""


@contextmanager
def running(script, *arguments):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "cwd": ROOT}
    with subprocess.Popen([sys.executable, "-c", script, *arguments], **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


def is_stored(database, order):
    return bool(rows_of(database, tables.orders, tables.orders.c.id == order.id))


def test_an_order_that_the_venue_had_when_the_process_was_killed_is_not_sent_again(database, database_url):
    venue = Watched()
    stored = Stored(database, plan_of(), ports={"venue": venue})
    with running(WAIT_ONCE_THE_VENUE_HAS_AN_ORDER, database_url) as worker:
        assert worker.stdout.readline() == "alice-g0/1\n"
        worker.kill()
    bought = stored.wallet
    assert "SYN" in bought and not stored.book.positions

    stored.hold()
    assert venue.submitted == []
    assert [entry.order_id for entry in inspection.fills(database, "alice")] == ["alice-g0/1"]
    assert stored.book.balances() == stored.wallet == bought
    assert stored.finish().result.digest == undisturbed().digest


def test_a_write_lock_held_for_ten_seconds_across_a_buy_signal_only_delays_the_order(tmp_path):
    settings, released, sent = settings_for(tmp_path), tmp_path / "released", []
    with closing(open_database(settings)) as database:
        venue = Watched(before_submit=lambda order: sent.append((released.exists(), is_stored(database, order))))
        stored = Stored(database, plan_of(), ports={"venue": venue})
        stored.run_until(lambda stored: stored.state.heartbeat.tick == 2)
        assert sent == []
        with running(HOLD_THE_WRITE_LOCK, settings.home / "golem.db", released) as rival:
            assert rival.stdout.readline() == "locked\n"
            stored.step()
        assert sent == [(True, True)]
        assert stored.hold().book.balances() == stored.wallet
        assert stored.finish().result.digest == undisturbed().digest


def test_a_status_reader_in_a_tight_loop_disturbs_no_order_and_is_never_refused(database, database_url):
    sent = []
    venue = Watched(before_submit=lambda order: sent.append(is_stored(database, order)))
    stored = Stored(database, plan_of(), ports={"venue": venue})
    with running(POLL_THE_STATUS, database_url) as reader:
        assert reader.stdout.readline() == "provisioning\n"
        stored.run_to_end()
        assert reader.communicate("\n")[0] == "dead\n"
    assert sent and all(sent)
    assert stored.book.balances() == stored.wallet
    assert stored.result.digest == undisturbed().digest
