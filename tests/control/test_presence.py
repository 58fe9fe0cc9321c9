"""Whether a sibling is online, offline or dying, as a Golem's owner is told it through a real Styx."""

import pytest

from golem.styx import wire
from tests.control.test_courier import Rig
from tests.stored import golem_command
from tests.styxes import LoopbackStyx

HOUR_S = 3_600


@pytest.fixture
def rig(tmp_path):
    with LoopbackStyx(tmp_path) as styx:
        (rig := Rig(styx, tmp_path)).born()
        yield rig
        rig.database.close()


def bob_as_seen(rig, capsys):
    rig.carry()
    (peer,) = rig.snapshot("alice").clade.peers
    return peer.presence, golem_command(capsys, rig.settings, "status", "alice")[1]


def test_a_sibling_that_falls_silent_is_offline_and_then_dying_once_it_gives_notice(rig, capsys):
    bob = rig.styx.golem("bob-g0")
    bob.heartbeat(wire.Heartbeat(status="active"))
    presence, screen = bob_as_seen(rig, capsys)
    assert presence == "online" and "bob-g0" in screen and "bob-g0 (" not in screen
    rig.styx.pass_time(5 * HOUR_S)
    presence, screen = bob_as_seen(rig, capsys)
    assert presence == "offline" and "bob-g0 (offline)" in screen
    bob.alert(wire.NewAlert(id="death-1", kind="death"))
    presence, screen = bob_as_seen(rig, capsys)
    assert presence == "dying" and "bob-g0 (dying)" in screen


def test_a_notice_that_comes_again_does_not_raise_the_dead(rig, capsys):
    bob = rig.styx.golem("bob-g0")
    bob.heartbeat(wire.Heartbeat(status="dead"))
    bob.alert(wire.NewAlert(id="death-1", kind="death"))
    presence, screen = bob_as_seen(rig, capsys)
    assert presence == "offline" and "bob-g0 (dead)" in screen


def test_with_styx_out_of_reach_no_sibling_is_online(rig, capsys):
    rig.styx.golem("bob-g0").heartbeat(wire.Heartbeat(status="active"))
    assert bob_as_seen(rig, capsys)[0] == "online"
    rig.styx.stop()
    assert [bob_as_seen(rig, capsys)[0] for _ in range(3)][-1] == "offline"
