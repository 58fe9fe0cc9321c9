"""A restore beside a lineage on a real anvil, whose past cannot be taken back."""

from contextlib import closing

import pytest
from sqlalchemy import update

from golem.control import inspection
from golem.control.home import open_database
from golem.control.upkeep.backups import back_up, restore
from golem.core.errors import BadInput
from golem.store import tables
from tests.chained import Chained, candle_file, script_file
from tests.stored import Stored, plan_of, rows_of, settings_for

on_sqlite = pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)


@pytest.fixture
def settings(tmp_path, database):
    return settings_for(tmp_path, database)


@pytest.fixture
def found(devnet, database, tmp_path):
    script = script_file(tmp_path, {2: "Buy(usd=100)", 3: "Sell()", 5: "Buy(usd=50)"})
    return lambda: Chained(
        devnet, database, "embedded", data=candle_file(tmp_path, [2000] * 8), strategy=script, capital=500
    )


@pytest.mark.parametrize("database_url", ["sqlite", pytest.param("postgresql", marks=pytest.mark.slow)], indirect=True)
def test_a_lineage_that_has_traded_since_stays_as_it_is_while_paper_goes_back(found, database, settings):
    golem, paper = found().to_tick(1), Stored(database, plan_of(name="bob")).hold()
    backup, paper_tick = back_up(settings), paper.state.heartbeat.tick
    golem.to_tick(4)
    paper.run_until(lambda stored: stored.result.trades)
    before = golem.state

    restored = restore(settings, backup)

    assert (restored.on_chain.kept, restored.on_chain.paused) == (["alice"], [])
    assert "alice stays as it is now" in restored.chain_notes[0]
    assert (golem.state, paper.state.heartbeat.tick) == (before, paper_tick)
    golem.restart()
    assert [entry.kind for entry in golem.to_end().entries("buy", "sell")] == ["buy", "sell", "buy", "sell"]
    golem.audit()
    assert paper.restart().finish().problems == []


@on_sqlite
def test_a_lineage_founded_since_keeps_its_key_and_its_candles(found, database, settings):
    backup = back_up(settings)
    golem = found().to_tick(1)
    assert restore(settings, backup).on_chain.kept == ["alice"]
    golem.restart()
    golem.to_end().audit()


@on_sqlite
def test_one_that_has_signed_nothing_since_goes_back(found, settings):
    golem = found().to_tick(4)
    backup = back_up(settings)
    golem.tell("steer", "risk 0.5")
    assert restore(settings, backup).chain_notes == []
    assert rows_of(golem.database, tables.commands) == []


@on_sqlite
def test_one_that_cannot_be_kept_goes_back_paused_and_repeats_no_trade(found, database, settings, devnet):
    golem = found().to_tick(1)
    backup = back_up(settings)
    golem.to_tick(4)
    with database.write() as connection:
        connection.execute(update(tables.golems), {"state": "{"})
    sent = devnet.node.number("eth_getTransactionCount", golem.desk.key, "latest")

    [note] = restore(settings, backup).chain_notes

    golem.restart()
    assert "golem recover alice" in note and all(golem.step() for _ in range(4))
    assert golem.state.stage == "paused"
    assert devnet.node.number("eth_getTransactionCount", golem.desk.key, "latest") == sent


@on_sqlite
def test_an_empty_home_pauses_it_and_a_namesake_never_replaces_its_key(found, database, settings, tmp_path):
    golem = found().to_tick(1)
    assert restore(settings_for(tmp_path / "new"), back_up(settings)).on_chain.paused == ["alice"]
    with closing(open_database(other := settings_for(tmp_path / "other"))) as elsewhere:
        Stored(elsewhere, plan_of())
    with pytest.raises(BadInput, match="holds the key of alice"):
        restore(settings, back_up(other))
    assert inspection.find(database, "alice").charter.chain == golem.terms
