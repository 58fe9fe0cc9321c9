"""Stored Golems, their courier and a real Styx."""

import json
from contextlib import contextmanager
from functools import cache
from itertools import count

import pytest

from golem.assembly.files.genome_file import read_genome
from golem.control import inspection
from golem.control.courier.rounds import LEASE_S, Courier, bundle_path
from golem.core import bounds
from golem.core.clade.mail import Alert, Backup, Beat, Claim, Legacy, Reach
from golem.core.mind.ladder import Status
from golem.core.mind.rules import Clause
from golem.core.payloads import Stage
from golem.core.visibility import Visibility, project
from golem.store import links, memories, outbox, quarantine, tables
from golem.store.database import Database, StoreUnavailable, sqlite_url
from golem.store.schema import bring_up_to_date
from golem.styx import wire
from golem.styx.client import StyxUnavailable
from tests.core.mind.rigs import proved, scale, veto
from tests.stored import Stored, golem_command, plan_of, rows_of, settings_for, undisturbed
from tests.styxes import LoopbackStyx, entry

RARELY = veto(Clause("hour_utc", "==", 3))
OFTEN = Clause("hour_utc", ">", 0)


class Rig:
    def __init__(self, styx, tmp_path):
        self.styx, self.database = styx, Database(sqlite_url(tmp_path / "golem.db"))
        bring_up_to_date(self.database, lambda: None)
        self.settings = settings_for(tmp_path, self.database, **styx.settings())
        self.courier = self.new_courier()

    def new_courier(self):
        return Courier(self.settings, self.database, self.styx.golem, self.styx.clock)

    def carry(self):
        self.styx.pass_time(61)
        self.courier.round()

    def born(self, name="alice", rule=None, **fields):
        stored = Stored(self.database, plan_of(name=name, clade=True, **fields)).start()
        if rule:
            proved(loaded := stored.load(), rule)
            loaded.life.commit()
        return tick(stored)

    def snapshot(self, name):
        return inspection.status(self.database, name).snapshot

    def letters(self, name="alice"):
        with self.database.read() as connection:
            return [each.letter for each in outbox.waiting(connection, name)]

    def borrowed(self, golem_id):
        with self.database.read() as connection:
            return list(memories.load_grimoire(connection, golem_id).borrowed)

    def assert_legacy_arrived_once(self):
        owner = self.styx.owner()
        (grave,) = owner.graveyard()
        assert [each.rule for each in grave.bloodstain.warnings] == [RARELY.as_json()]
        assert [each.kind for each in owner.alerts().alerts].count("death") == 1
        shared = [(each.type, each.is_bloodstain) for each in owner.clade_entries().entries]
        assert shared.count(("death_reflection", False)) == shared.count(("warning", True)) == 1
        bundle = json.loads(bundle_path(self.settings, "alice-g0").read_text())
        assert owner.restore("alice-g0").grimoire == bundle["genome"]
        assert self.snapshot("alice-g0").death.testament_progress.uploaded_to_styx
        assert self.letters() == []


def tick(stored):
    before = stored.state.heartbeat.tick
    return stored.run_until(lambda stored: stored.state.heartbeat.tick > before)


@pytest.fixture
def rig(tmp_path):
    with LoopbackStyx(tmp_path) as styx:
        yield (rig := Rig(styx, tmp_path))
        rig.database.close()


def test_a_proved_rule_reaches_a_sibling_once_and_is_tried_there(rig, capsys):
    rig.born("bob", RARELY)
    rig.carry()
    alice = rig.born()
    rig.carry()
    rig.new_courier().round()
    tick(alice)
    assert [(each.rule, each.status, each.source_golem) for each in rig.borrowed("alice-g0")] == [
        (RARELY, Status.STAGED, "bob-g0")
    ]
    snapshot = rig.snapshot("alice")
    assert (snapshot.clade.entries_received, snapshot.clade.peers_connected) == (1, 1)
    assert [each.peer_id for each in snapshot.mood.contagion.sources] == ["bob-g0"]
    assert [each["peer_id"] for each in project(snapshot, Visibility.OWNER)["clade"]["peers"]] == ["bob-g0"]
    assert rig.snapshot("bob").clade.entries_pushed == 1
    assert [each.words() for each in alice.events("clade.sync")] == ["bob-g0 shared 1 entry."]
    assert rows_of(rig.database, tables.quarantine, tables.quarantine.c.lineage == "alice") == []
    assert "On trial, from bob-g0" in golem_command(capsys, rig.settings, "status", "alice")[1]


def test_a_lying_peer_changes_no_fill_through_the_real_service(rig):
    liar, where = rig.styx.golem("mallory-g0"), wire.LearnedOn(market="synthetic", candle_s=3600, strategy="any")
    for number, rule in enumerate((veto(OFTEN), scale(0.25, OFTEN), scale(0.5, OFTEN))):
        liar.put(entry(f"lie-{number}", type="warning", confidence=1, rule=rule.as_json(), learned_on=where))
    alice = rig.born()
    rig.carry()
    tick(alice)
    assert [each.status for each in rig.borrowed("alice-g0")] == [Status.STAGED] * 3
    assert alice.finish().result.digest == undisturbed().digest


def test_with_styx_down_a_death_completes_and_the_legacy_arrives_once_when_it_is_back(rig):
    alice = rig.born(rule=RARELY)
    rig.carry()
    rig.styx.stop()
    alice.post("kill")
    alice.finish()
    for _ in range(3):
        rig.carry()
    snapshot = rig.snapshot("alice")
    assert (snapshot.lifecycle, snapshot.clade.styx, snapshot.clade.outbox) == ("dead", "offline", 2)
    assert not snapshot.death.testament_progress.uploaded_to_styx
    assert json.loads(bundle_path(rig.settings, "alice-g0").read_text())["testament"]["cause"] == "owner_kill"
    rig.styx.start()
    rig.carry()
    rig.carry()
    rig.assert_legacy_arrived_once()
    assert [each.status for each in rig.styx.owner().peers()] == ["dead"]


def test_a_legacy_arrives_once_though_the_reply_to_each_of_its_calls_is_lost(rig, monkeypatch):
    alice, call, lost = rig.born(rule=RARELY), rig.styx.link.call, []
    alice.post("kill")
    alice.finish()

    def losing(method, path, answer, token, body=None, params=None):
        reply = call(method, path, answer, token, body, params)
        if method != "GET" and body not in lost:
            lost.append(body)
            raise StyxUnavailable("The reply was lost.")
        return reply

    monkeypatch.setattr(rig.styx.link, "call", losing)
    for _ in range(12):
        rig.carry()
    assert any(isinstance(body, wire.SignedBloodstain) for body in lost)
    rig.assert_legacy_arrived_once()


def test_a_legacy_that_is_posted_in_the_middle_of_a_round_is_saved_to_its_file_too(rig):
    alice = rig.born(rule=RARELY)
    alice.post("kill")
    rig.courier.send(in_time=lambda: bool(len(rig.letters()) != 1 or alice.lineage.ended or alice.finish()))
    rig.assert_legacy_arrived_once()


def test_a_living_golem_hears_of_an_outage_and_of_its_end(rig):
    alice = rig.born()
    rig.styx.stop()
    for _ in range(4):
        rig.carry()
    rig.styx.start()
    rig.carry()
    assert [each.status for each in tick(alice).events("styx.status")] == ["degraded", "offline", "online"]


def test_a_second_worker_leaves_an_outbox_alone_until_the_first_ones_lease_runs_out(rig):
    rig.born(rule=RARELY)
    now = rig.styx.clock()
    assert links.lease(rig.database, "alice", "a worker that then died", now, now + LEASE_S)
    rig.courier.send()
    assert len(rig.letters()) == 2
    rig.carry()
    assert rig.letters() == []


def test_a_letter_that_styx_will_never_take_is_reported_and_blocks_no_other(rig):
    rig.born()
    letters = [Claim("no spaces", "alice-g0", "insight", "A.", 1), Claim("n-1", "alice-g0", "insight", "B.", 1)]
    with rig.database.write() as connection:
        outbox.post(connection, "alice", "alice-g0", list(enumerate(letters, start=100)))
    assert rig.courier.last_round(lambda: True) == "the outbox is empty"
    assert [each.content for each in rig.styx.owner().clade_entries().entries] == ["B."]
    assert "alice-g0's claim" in rig.snapshot("alice").clade.styx_refusal


def test_a_backup_is_a_genome_and_with_sharing_off_nothing_else_leaves_the_vault(rig, capsys, monkeypatch, tmp_path):
    alice, owner = rig.born(rule=RARELY, clade_sharing_enabled=False), rig.styx.owner()
    with rig.database.write() as connection:
        outbox.post(connection, "alice", "alice-g0", [(100, Backup(1))])
    rig.carry()
    for name, value in rig.styx.settings().items():
        monkeypatch.setenv(f"GOLEM_{name.upper()}", value)
    file = tmp_path / "restored.json"
    assert golem_command(capsys, rig.settings, "styx", "restore", "alice-g0", file)[0] == 0
    assert golem_command(capsys, rig.settings, "styx", "restore", "nobody-g0", file)[0] == 2
    assert [each.rule for each in read_genome(file).entries] == [RARELY]
    alice.post("kill")
    alice.finish()
    rig.carry()
    assert (rig.letters(), owner.clade_entries().entries, owner.alerts().alerts, owner.graveyard()) == ([],) * 4


@pytest.mark.parametrize("lethe", [True, False])
def test_a_strangers_rule_comes_only_to_an_owner_who_opted_in_to_lethe(rig, lethe):
    where = wire.LearnedOn(market="synthetic", candle_s=3600, strategy="any")
    told = entry("r-1", RARELY.sentence, type="warning", layer="lethe", rule=RARELY.as_json(), learned_on=where)
    rig.styx.golem("zed-g0", owner="zoe").put(told)
    rig.styx.pass_time(7 * 3600)
    alice = rig.born(lethe=lethe)
    rig.carry()
    tick(alice)
    assert [(each.provenance, each.rule) for each in rig.borrowed("alice-g0")] == [("lethe", RARELY)] * lethe


def test_a_sealed_replay_writes_nothing_and_calls_nobody(rig):
    Stored(rig.database, plan_of()).hold()
    rig.carry()
    assert (rig.letters(), rig.styx.owner().peers()) == ([], [])


def test_a_full_outbox_drops_backups_then_the_oldest_and_never_a_legacy(database, monkeypatch):
    monkeypatch.setattr(bounds, "OUTBOX", 4)
    legacy, beat, numbers = Legacy("stochastic", 1, 1, "", []), Beat("active", 0, 0, ""), count()
    alerts = [Alert(str(number), "a-g0", "regime", "ETH") for number in range(5)]

    def after(*letters):
        with database.write() as connection:
            outbox.post(connection, "a", "a-g0", [(next(numbers), each) for each in letters])
            return [each.letter for each in outbox.waiting(connection, "a")]

    assert after(legacy, beat, alerts[0], Backup(1), Backup(2), beat) == [legacy, alerts[0], Backup(2), beat]
    assert after(alerts[1]) == [legacy, alerts[0], beat, alerts[1]]
    assert after(*alerts[2:]) == [legacy, *alerts[2:]]


def test_a_full_quarantine_drops_its_oldest_and_news_comes_before_claims(database, monkeypatch):
    monkeypatch.setattr(bounds, "QUARANTINE", 3)
    claims = [Claim(str(number), "b-g0", "insight", "Text.", 1) for number in range(3)]
    with links.amend(database, "a") as (connection, link):
        quarantine.put(connection, "a", link, [*claims, Reach("online")])
    unread = quarantine.SqlQuarantine(database, "a").unread
    assert unread(0, 0) == [(4, Reach("online")), (2, claims[1]), (3, claims[2])]
    assert unread(4, 2) == [(3, claims[2])]
    assert [links.lease(database, "a", who, now, now + 30) for who, now in (("x", 0), ("y", 29), ("y", 30))] == [
        1,
        0,
        1,
    ]


@pytest.mark.parametrize("lands", [False, True], ids=["before the commit", "after it"])
def test_a_crash_at_every_commit_of_a_hand_over_gives_one_successor_with_its_genome_once(rig, monkeypatch, lands):
    alice = rig.born(rule=RARELY).run_until(lambda stored: stored.state.stage is Stage.TERMINAL)
    write, crashed = rig.database.write, []

    def standing(connection):
        return connection.exec_driver_sql("SELECT id, version FROM golems ORDER BY id").all()

    @contextmanager
    def crashing():
        with write() as connection:
            before = standing(connection)
            yield connection
            if crashes := standing(connection) != before and before not in crashed:
                crashed.append(before)
                if not lands:
                    raise StoreUnavailable("The worker died.")
        if crashes:
            raise StoreUnavailable("The worker died.")

    monkeypatch.setattr(rig.database, "write", crashing)
    for _ in range(100):
        if alice.state.identity.generation and alice.state.heartbeat.tick:
            break
        try:
            alice.step()
        except StoreUnavailable:
            alice.restart()
    monkeypatch.undo()
    assert len(crashed) >= 4 + 8  # the phases of a death, and the steps of a birth
    assert [row.id for row in rows_of(rig.database, tables.golems)] == ["alice-g0", "alice-g1"]
    heir = alice.load().life.windows.grimoire
    assert [(each.rule, each.hand_overs) for each in heir.entries if each.rule == RARELY] == [(RARELY, 1)]
    assert sum(isinstance(letter, Legacy) for letter in rig.letters()) == 1
    assert alice.problems == []
    rig.carry()
    rig.assert_legacy_arrived_once()


def test_one_quiet_look_stands_for_the_clade_and_news_still_reaches_each(rig):
    names = ("alice", "bob", "carol")
    golems = [rig.born(name) for name in names]
    looks, enrolled = [], cache(rig.styx.golem)

    def clients(golem_id):
        looks.append(golem_id)
        return enrolled(golem_id)

    courier = Courier(rig.settings, rig.database, clients, rig.styx.clock)
    courier.round()
    looks.clear()
    rig.styx.pass_time(11)
    courier.round()
    assert len(looks) == 1
    rig.styx.golem("dave-g0").alert(wire.NewAlert(id="gone", kind="death", text="Dave has died."))
    rig.styx.pass_time(11)
    courier.round()
    assert [tick(golem).state.kin.alerts_received for golem in golems] == [1, 1, 1]
