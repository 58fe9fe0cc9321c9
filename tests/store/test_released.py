"""Homes that released versions wrote. A new format needs its own: see tests/released/record_home.py."""

import gzip
import json
from contextlib import closing

import pytest

from golem.control.home import open_database
from golem.control.settings import Settings
from golem.control.upkeep.backups import restore
from golem.core.payloads import DREAM_STEPS, Stage
from golem.store import tables
from golem.store.model_calls import SqlCallBook
from golem.store.schema import FORMATS
from tests.released.record_home import figures_of, mind_figures_of
from tests.stored import ROOT, Stored, rows_of


@pytest.fixture(params=FORMATS)
def recording(request):
    return ROOT / "tests" / "released" / request.param


@pytest.fixture
def released(recording, database_url, tmp_path):
    """Opened in place on SQLite, and restored into PostgreSQL."""
    (file := tmp_path / "golem.db").write_bytes(gzip.decompress((recording / "golem.db.gz").read_bytes()))
    settings = Settings(home=tmp_path, database_url=database_url)
    if database_url.startswith("postgresql"):
        restore(settings, file)
    with closing(open_database(settings)) as database:
        yield Stored(database)


def test_a_released_home_reads_as_it_did_runs_on_and_is_killed_flat(released, recording):
    expected, database = json.loads((recording / "expected.json").read_text()), released.database
    assert figures_of(released) == expected
    assert len(released.events()) == len(rows_of(database, tables.events, tables.events.c.golem_id.like("alice-%")))
    assert all(event.words() for event in released.events())
    assert expected["balances"]["SYN"] and expected["trade_pnl_micros"]
    assert released.problems == []

    released.run_until(lambda stored: stored.state.heartbeat.tick >= expected["tick"] + 8 and stored.book.positions)
    (in_flight,) = expected["in_flight"]
    assert rows_of(database, tables.orders, tables.orders.c.id == in_flight)[0].status == "filled"
    assert rows_of(database, tables.commands, tables.commands.c.request_id == "waiting")[0].accepted
    assert released.result.trades > len(expected["trade_pnl_micros"])
    assert released.result.strategy_fault is None
    mind = released.load().life.windows
    assert len(mind.grimoire.episodes) > 0
    assert mind.tape.rows >= 8
    assert any(event.mood_acted for event in released.events("permit.decided"))

    released.post("kill")
    released.run_to_end()
    assert released.state.stage is Stage.DEAD
    assert set(released.wallet) == {"USDC"}
    assert released.problems == []


@pytest.mark.parametrize("recording", FORMATS[1:], indirect=True)  # the first had no mind
def test_a_released_mind_reads_as_it_did_finishes_its_dream_and_is_killed_flat(released, recording):
    expected, dreamer = json.loads((recording / "dreamer.json").read_text()), Stored(released.database, name="bob")
    assert mind_figures_of(dreamer) == expected
    assert all((*expected["shelves"].values(), expected["step"], expected["model_calls"]))
    assert all(event.words() for event in dreamer.events())
    for call in rows_of(dreamer.database, tables.model_calls):
        assert SqlCallBook(dreamer.database).recall(call.key).text

    tick = dreamer.start().state.heartbeat.tick
    assert mind_figures_of(dreamer)["steps_done"] == list(DREAM_STEPS)
    dreamer.run_until(lambda stored: stored.state.heartbeat.tick >= tick + 8)
    assert dreamer.state.mind.lost_trials == 0

    dreamer.post("kill")
    assert set(dreamer.run_to_end().wallet) == {"USDC"}
    assert dreamer.problems == []


def test_a_recording_names_no_folder_of_the_machine_that_made_it(recording):
    recorded = gzip.decompress((recording / "golem.db.gz").read_bytes())
    assert [path for path in (b"/tmp/", b"/home/", b"/Users/", b"/tests/") if path in recorded] == []
