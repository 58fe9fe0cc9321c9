import json
import socket
from contextlib import suppress

import pytest

from golem.control import styx_access, styx_hosting
from golem.control.stack import styx_home, supervisor
from golem.control.stack.styx_door import StyxDoor
from golem.control.upkeep import doctor
from golem.core.errors import BadInput
from golem.styx import wire
from golem.styx.client import OwnerClient
from golem.styx.errors import StyxUnavailable
from golem.styx.link import Link
from golem.styx.service import serving
from tests.stacks import Home, eventually
from tests.styxes import LoopbackStyx, entry, stain


def verdict(home):
    return doctor._styx(home.settings)


def test_the_homes_own_starts_on_first_need_and_its_port_outlasts_either_process(tmp_path, monkeypatch):
    monkeypatch.setattr(styx_access, "START_S", 0.1)
    with Home(tmp_path, embedding_folder=tmp_path) as home:
        said = []
        door, owner = StyxDoor(home.settings, said.append), styx_access.owner_client(home.settings)
        with pytest.raises(StyxUnavailable, match="golem up starts it"):
            owner.health()
        door.tend()
        door.tend()
        url = styx_home.url_in_use(home.settings)
        assert url.startswith("http://127.0.0.1:") and home.processes() == []

        def stored():
            door.tend()
            with suppress(StyxUnavailable):
                return owner.golem("alice-g0", "1").put(entry("e"))

        eventually(stored, "Styx to start")
        door.close()
        heir = StyxDoor(home.settings, said.append)
        heir.tend()
        assert styx_home.url_in_use(home.settings) == url and len(home.processes()) == 1

        assert supervisor.bring_down(home.settings)
        door.tend()
        assert styx_home.url_in_use(home.settings) == url and "Styx has stopped" in said[0]
        door.close()
        assert (home.processes(), styx_home.url_in_use(home.settings)) == ([], None)
        found = home.golem("styx", "query", "fees", "--json")
        assert [each["id"] for each in found.json["items"]] == ["e"] and "by words" in found.err
        assert verdict(home)[1].endswith("styx.db, format 1")
        assert (home.path / "styx" / "owner.token").stat().st_mode & 0o077 == 0
        owner.link.close()


def test_a_joined_home_looks_into_styx_and_others_text_stays_text(tmp_path):
    with LoopbackStyx(tmp_path) as styx, Home(tmp_path, **styx.settings()) as home:
        alice, loud = styx.golem("alice-g0"), "[red]Fees[/red] \x1b[2J bite"
        alice.put(entry("e", loud))
        alice.heartbeat(wire.Heartbeat(status="dead", pleasure=-0.5))
        alice.leave_bloodstain(stain("alice-g0", warnings=[wire.Lesson(content=loud)]))
        status, found = home.golem("styx", "status").out, home.golem("styx", "query", "fees").out
        assert all("[red]Fees[/red]" in each and "\x1b" not in each for each in (status, found))
        assert all(word in status for word in ("-0.50", "threat", "stochastic", styx.url))
        assert home.golem("styx", "query", "fees", "--layer", "lethe").out == "Nothing matches.\n"
        assert verdict(home) == ("ok", f"{styx.url} accepts the token, and lists 1 of your Golems")
        home.golem("styx", "revoke", "alice-g0", "--golem")
        assert home.golem("styx", "status", "--json").json["peers"] == []
        assert "no Golem bob-g0" in home.golem("styx", "revoke", "bob-g0", "--golem", code=2).err
        home.env["GOLEM_STYX_TOKEN"] = "wrong"
        assert "GOLEM_STYX_TOKEN" in home.golem("styx", "status", code=2).err


def test_an_operator_admits_renews_and_revokes_owners(tmp_path, monkeypatch):
    def answers(styx, listener):
        with serving.on_loopback(styx) as url:
            link = Link(url, 30)
            assert OwnerClient(link, renewed).query(wire.Query(query="a", layers=["lethe"])).items == []
            with pytest.raises(StyxUnavailable, match="does not know"):
                OwnerClient(link, first).peers()
            link.close()

    with Home(tmp_path) as home:
        assert "No owners yet" in home.golem("styx", "owners").out
        first = home.golem("styx", "add-owner", "ann", "--json").json["token"]
        renewed = home.golem("styx", "renew", "ann").out.strip().removeprefix("GOLEM_STYX_TOKEN=")
        home.golem("styx", "set-tier", "ann", "basic")
        monkeypatch.setattr(serving, "serve", answers)
        monkeypatch.setattr(styx_hosting, "start_logging", lambda: None)
        served = home.golem("styx", "serve", "--port", 0, "--lethe-tier", "basic", "--json")
        assert json.loads(served.out)["styx"].startswith("http://127.0.0.1:")
        home.golem("styx", "revoke", "ann")
        assert home.golem("styx", "owners").out.split()[4:] == ["ann", "basic", "0", "revoked"]
        for words, cause in {
            ("add-owner", "ann"): "already an owner",
            ("add-owner", "(home)"): "1 to 48 letters",
            ("add-owner", "ben", "--tier", "verfied"): "Did you mean verified?",
            ("revoke", "anne"): "Did you mean ann?",
            ("revoke", "../x", "--golem"): "not a Golem's id",
            ("query", "x", "--limit", 101): "--limit: Input should be less than or equal to 100",
        }.items():
            assert cause in home.golem("styx", *words, code=2).err


def test_a_busy_port_is_an_error_only_if_it_was_asked_for(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        monkeypatch.setattr(styx_hosting, "PORT", port := busy.getsockname()[1])
        with styx_hosting.listen("127.0.0.1", None) as other:
            assert other.getsockname()[1] != port
        with pytest.raises(BadInput, match="in use"):
            styx_hosting.listen("127.0.0.1", port)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"styx": "off"}, "Styx is off"),
        ({"styx_url": "nowhere", "styx_token": "t"}, "GOLEM_STYX_URL is not an address"),
        ({"styx_url": "http://styx.invalid"}, "GOLEM_STYX_TOKEN must hold"),
        ({"styx_database_url": "mysql://x"}, "GOLEM_STYX_DATABASE_URL names mysql"),
    ],
)
def test_wrong_settings_are_named(tmp_path, settings, cause):
    with Home(tmp_path, **settings) as home:
        assert cause in home.golem("styx", "status", code=2).err


def test_turned_off_there_is_no_client_and_no_port(tmp_path):
    with Home(tmp_path, styx="off") as home:
        StyxDoor(home.settings, print).tend()
        assert styx_access.client_for(home.settings, None, "alice-g0") is None
        assert (styx_home.embedded_url(home.settings), verdict(home)) == (None, ("ok", "off"))


def test_a_served_styx_takes_the_token_in_the_settings_only_when_told_to(tmp_path):
    token = "styx_owner_" + "a" * 43
    settings = Home(tmp_path, styx_token=token, embedding_folder=tmp_path).settings
    with serving.on_loopback(styx_hosting.open_styx(settings, print)) as url, pytest.raises(StyxUnavailable):
        OwnerClient(Link(url), token).peers()
    with serving.on_loopback(styx_hosting.open_styx(settings, print, admit_token=True)) as url:
        assert OwnerClient(Link(url), token).peers() == []


def test_a_token_that_could_be_guessed_is_not_admitted(tmp_path):
    refusal = Home(tmp_path, styx_token="styx_owner_1234").golem("styx", "serve", "--port", 0, "--admit-token", code=2)
    assert "43 random letters" in refusal.err and "1234" not in refusal.err
