import json
import logging

import pytest
from sqlalchemy import update

from golem.assembly.parting import Parting
from golem.control import inspection
from golem.core.payloads import Stage, Step
from golem.store import tables
from golem.store.paper_wallets import SqlWallets
from tests.stored import Live, Stored, everything_in, golem_command, plan_of, rows_of, settings_for, undisturbed


def phases(stored):
    parting = Parting(stored.database, stored.runner)
    return [parting.triage, parting.close_critical, parting.write_manifests, parting.confirm_seals]


def shut_down(stored, in_time=lambda: True):
    told = [phase(in_time) for phase in phases(stored)]
    stored.restart()
    return told


def manifest_of(stored):
    return inspection.bardo_manifest(stored.database, stored.name)


@pytest.fixture
def live(database):
    """Holding, ten seconds after its last look at the market."""
    live = Live(database).hold()
    live.now_s += 10
    return live


def test_a_routine_restart_sells_nothing_and_says_which_stop_is_unwatched(live, caplog, tmp_path, capsys):
    caplog.set_level(logging.INFO)
    before, live.price, live.health = live.wallet, 91.0, 1.2
    assert shut_down(live) == ["0 in danger", "0 closed", "1 written", "1 sealed"]
    assert live.wallet == before
    assert "alice-g0 still holds SYN, and this worker no longer watches its stop" in caplog.text

    code, told = golem_command(capsys, settings_for(tmp_path, live.database), "bardo", "alice")
    manifest, head = json.loads(told), rows_of(live.database, tables.audit)[-1]
    (deferred,) = manifest["deferred_positions"]
    assert (code, manifest["golem_id"], manifest["settled_positions"]) == (0, "alice-g0", [])
    assert (deferred["asset"], deferred["why"]) == ("SYN", "it is in no danger")
    assert deferred["intended_action"].startswith("watch its stop-loss at 90")
    assert deferred["value_usd"] == pytest.approx(91 * before["SYN"] / 1e18)
    assert (head.kind, manifest["audit_head"]) == ("lifecycle.shutdown", {"seq": head.seq, "hash": head.hash})
    assert head.hash in caplog.text


def test_golem_bardo_says_when_there_is_no_manifest(live, tmp_path, capsys):
    code, told = golem_command(capsys, settings_for(tmp_path, live.database), "bardo", "alice")
    assert code == 2
    assert "alice-g0 has no manifest" in told


@pytest.mark.parametrize(("price", "health", "reason"), [(89.0, None, "stop-loss"), (100.0, 1.19, "health factor")])
def test_a_position_in_danger_is_sold_and_the_golem_lives_on(live, price, health, reason):
    live.price, live.health = price, health
    assert shut_down(live)[:2] == ["1 in danger", "1 closed"]
    assert set(live.wallet) == {"USDC"}
    assert [trade.reason for trade in inspection.trades(live.database, "alice")] == [reason]
    assert (manifest_of(live)["settled_positions"], manifest_of(live)["deferred_positions"]) == (["SYN"], [])
    assert (live.state.stage, live.problems) == (Stage.ACTIVE, [])


def test_a_sale_that_the_venue_misses_is_listed_and_finished_by_the_next_worker(live):
    live.price, live.venue.down = 89.0, True
    for _ in range(2):  # the second shutdown finds the first one's order, and places no other
        assert shut_down(live)[:2] == ["1 in danger", "0 closed"]
        live.now_s += 10
    manifest = manifest_of(live)
    assert (manifest["settled_positions"], manifest["pending_transactions"]) == ([], ["alice-g0/2"])
    assert manifest["deferred_positions"][0]["intended_action"] == "go on selling"

    live.venue.down = False
    live.run_until(lambda live: not live.book.open_positions)
    assert (live.result.sells, live.problems) == (1, [])


def test_a_replay_shut_down_after_every_step_keeps_its_digest(database):
    stored = Stored(database, plan_of(credit=0.4, to="2023-01-01T15:00:00Z"))
    unbroken = Stored(database, plan_of(credit=0.4, to="2023-01-01T15:00:00Z", name="bob")).finish()
    while stored.step() and stored.step():
        assert shut_down(stored)[:3] == ["0 in danger", "0 closed", "1 written"]
    assert stored.result.digest == unbroken.result.digest
    assert len(stored.result.generations) > 1
    assert stored.problems == []


def test_a_resumed_golem_buys_nothing_until_its_wallet_agrees_with_its_books(database):
    def add(micros):
        with SqlWallets(database).hold("paper:alice") as wallet:
            wallet.balances["USDC"] += micros

    live = Live(database)
    live.post("steer", "stop buying")
    live.run_until(lambda live: live.state.heartbeat.tick == 2)
    assert not live.book.unverified
    shut_down(live)
    add(-5_000_000)
    live.post("steer", "resume buying")
    live.run_until(lambda live: live.state.heartbeat.tick == 8)
    assert live.venue.submitted == []
    assert "9995 USDC where the books have 10000 USDC" in live.alerts("balance_mismatch")[0].message
    add(5_000_000)
    assert live.hold().venue.submitted == ["alice-g0/1"]


def test_nothing_is_started_once_time_is_up(live):
    live.price, before = 89.0, everything_in(live.database)
    assert shut_down(live, lambda: False) == ["0 in danger", "0 closed", "0 written", "0 sealed"]
    assert everything_in(live.database) == before


def test_a_golem_that_another_worker_finishes_meanwhile_is_left_dead(live):
    live.price = 89.0
    triage, *rest = phases(live)
    triage(lambda: True)
    live.post("kill")
    before = everything_in(live.run_to_end().database)
    assert [phase(lambda: True) for phase in rest] == ["0 closed", "0 written", "0 sealed"]
    assert everything_in(live.database) == before


def test_a_golem_that_cannot_be_read_does_not_keep_the_next_from_being_sold(database, caplog):
    Live(database, "abel")
    live = Live(database).hold()
    with database.write() as connection:
        connection.execute(update(tables.golems).where(tables.golems.c.id == "abel-g0").values(state="{}"))
    live.now_s, live.price = live.now_s + 10, 89.0
    assert shut_down(live) == ["1 in danger", "1 closed", "1 written", "1 sealed"]
    assert "Left abel-g0 as it was" in caplog.text


def test_a_position_on_its_way_to_a_successor_is_not_listed_as_being_sold(database):
    stored = Stored(database, plan_of()).run_until(lambda stored: stored.state.death)
    shut_down(stored)
    (deferred,) = manifest_of(stored)["deferred_positions"]
    assert deferred["intended_action"] == "hand it to its successor"
    assert stored.finish().result.digest == undisturbed().digest


def test_a_position_that_the_owner_keeps_is_not_listed_as_being_sold(live):
    live.post("destroy_keeping_positions")
    live.step()
    shut_down(live)
    assert manifest_of(live)["deferred_positions"][0]["intended_action"] == "leave it to the owner"


def test_a_settlement_is_retried_through_an_outage_and_a_restart(live):
    live.venue.down = True
    live.post("kill")
    live.run_until(lambda live: live.state.death and live.state.death.settlement.rounds == 3)
    assert (live.outcome.next_step, live.outcome.rest_s) == (Step.SETTLEMENT, 2)
    shut_down(live)
    assert manifest_of(live)["deferred_positions"][0]["intended_action"] == "go on selling"
    live.venue.down = False
    result = live.run_to_end().result
    assert (result.sells, result.still_held, set(live.wallet)) == (1, [], {"USDC"})


def test_a_settlement_that_never_closes_is_reported_and_stays_in_the_manifest_through_a_restart(live):
    held, live.venue.down = live.wallet, True
    live.post("kill")
    live.run_until(lambda live: live.outcome.next_step is Step.REFLECTION)
    shut_down(live)
    result = live.run_to_end().result
    assert (live.wallet, result.sells, result.generations[0].positions_closed) == (held, 0, 0)
    assert [left.what for left in result.still_held] == ["position", "order"]
    assert live.alerts("settlement_failed")[0].message.startswith("NOT CLOSED: 9.98")
    manifest = manifest_of(live)
    assert manifest["settled_positions"] == []
    assert [(each["requires_manual_close"], each["intended_action"]) for each in manifest["deferred_positions"]] == [
        (True, "close it by hand")
    ] * 2
    assert live.problems == []
