"""The ten privacy settings: over HTTP, on the command line, and in what leaves for the clade."""

import json

import pytest

from golem.control import privacy
from golem.core.clade.mail import Alert, Claim
from golem.store import outbox, reputation
from tests.control.test_courier import RARELY, Rig, tick
from tests.servers import Served, data_of
from tests.stored import Stored, golem_command, plan_of, settings_for
from tests.styxes import LoopbackStyx

DEFAULTS = {
    "publish_strategy_metadata": True,
    "publish_strategy_detail": False,
    "leaderboard_opt_out": False,
    "leaderboard_anonymous": False,
    "clade_sharing_enabled": True,
    "clade_sharing_threshold": None,
    "publish_performance": True,
    "publish_trade_count": True,
    "publish_win_rate": True,
    "public_events_enabled": True,
}
WRONG = ({"publish_win_rate": None}, {"publish_win_rate": "no"}, {"publish": True}, {"clade_sharing_threshold": 1.5})


def test_only_the_owner_changes_a_setting_and_a_bad_change_changes_nothing(database, tmp_path):
    Stored(database, plan_of())
    with Served(settings_for(tmp_path, database), database) as served:
        change = {"publish_performance": False, "clade_sharing_threshold": 1}
        assert served.anyone.patch("/api/v1/privacy", json=change).status_code == 401
        assert served.reader.patch("/api/v1/privacy", json=change).status_code == 403
        for wrong in WRONG:
            assert served.owner.patch("/api/v1/privacy", json=change | wrong).status_code == 422
        assert data_of(served.reader.get("/api/v1/privacy")) == DEFAULTS
        data_of(served.owner.patch("/api/v1/privacy", json=change))
        after = data_of(served.owner.patch("/api/v1/privacy", json={"leaderboard_anonymous": True}))
        assert after == DEFAULTS | change | {"leaderboard_anonymous": True}
        assert set(data_of(served.anyone.get("/v1/agents/alice/performance"))) == {
            *("agent_id", "mode", "inception_date", "as_of")
        }


@pytest.fixture
def rig(tmp_path):
    with LoopbackStyx(tmp_path) as styx:
        yield (rig := Rig(styx, tmp_path))
        rig.database.close()


def shared(rig):
    return [each.content for each in rig.styx.owner().clade_entries().entries]


def test_the_command_shows_and_changes_the_settings_and_names_what_is_wrong(rig, capsys):
    rig.born()
    sets = "--set", "publish_win_rate=off", "--set", "clade_sharing_threshold=0.8"
    code, printed = golem_command(capsys, rig.settings, "privacy", "alice-g0", *sets, "--json")
    assert (code, json.loads(printed)) == (0, DEFAULTS | {"publish_win_rate": False, "clade_sharing_threshold": 0.8})
    for wrong, cause in {
        "publish_winrate=true": "publish_win_rate",
        "publish_win_rate=maybe": "true or false",
        "clade_sharing_threshold=nan": "from 0 to 1",
        "clade_sharing_threshold": "KEY=VALUE",
    }.items():
        code, printed = golem_command(capsys, rig.settings, "privacy", "alice", "--set", wrong)
        assert (code, cause in printed) == (2, True)
    assert "0.8" in golem_command(capsys, rig.settings, "privacy", "alice")[1]


def test_with_sharing_turned_off_neither_waiting_letters_nor_a_death_reach_the_clade(rig):
    alice = rig.born(rule=RARELY)
    (claim,) = (letter for letter in rig.letters() if isinstance(letter, Claim))
    privacy.change(rig.database, "alice", {"clade_sharing_enabled": False})
    assert claim not in rig.letters()
    with rig.database.write() as connection:  # from a step that began before the change
        outbox.post(connection, "alice", "alice-g0", [(900, claim), (901, Alert("a", "alice-g0", "death", "ETH"))])
    rig.carry()
    alice.post("kill")
    alice.finish()
    rig.carry()
    owner = rig.styx.owner()
    assert (shared(rig), owner.alerts().alerts, owner.graveyard(), rig.letters()) == ([], [], [], [])
    assert rig.snapshot("alice").death.testament_progress.uploaded_to_styx  # to the owner's own Vault


def test_a_raised_threshold_holds_back_an_insight_that_is_already_waiting(rig):
    rig.born()
    claims = [Claim(f"c{sure}", "alice-g0", "insight", f"{sure} sure", sure / 10, threshold=0.6) for sure in (7, 8)]
    with rig.database.write() as connection:
        outbox.post(connection, "alice", "alice-g0", list(enumerate(claims, start=900)))
    privacy.change(rig.database, "alice", {"clade_sharing_threshold": 0.8})
    rig.carry()
    assert shared(rig) == ["8 sure"]


def test_the_charter_gives_the_clade_settings_until_the_owner_changes_them(rig):
    alice = rig.born(rule=RARELY, clade_sharing_enabled=False, clade_sharing_threshold=0.9, lethe=True)
    before = privacy.change(rig.database, "alice", {"publish_win_rate": False})
    assert (before.clade_sharing_enabled, before.clade_sharing_threshold) == (False, 0.9)
    tick(alice)
    rig.carry()
    assert shared(rig) == []
    privacy.change(rig.database, "alice", {"clade_sharing_enabled": True})
    tick(alice)
    rig.carry()
    assert len(shared(rig)) == 1
    with rig.database.read() as connection:
        assert reputation.witnessed(connection, "alice").reached_lethe
