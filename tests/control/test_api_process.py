import asyncio
import json
import socket

import httpx
import pytest

from golem.control.cluster import Cluster
from golem.control.stack import api_home, crashes, launch, supervisor
from golem.control.stack.api_door import ApiDoor
from golem.control.stack.processes import claimed_ports, find_api
from golem.control.upkeep import doctor
from tests.stacks import GOLEM, Home, eventually, kill_9


def get(url, token, path):
    return httpx.get(url + path, headers={"Authorization": f"Bearer {token}"}, trust_env=False, timeout=60)


async def workflow_id_of_run(home, run_id):
    client = (await Cluster.connect(home.settings)).client
    assert run_id
    return (await client.get_workflow_handle("golem/alice-g0", run_id=run_id).describe()).id


def test_golem_up_serves_restarts_the_server_on_its_port_and_stops_it_under_an_open_stream(tmp_path):
    with Home(tmp_path, api="on") as home:
        up = home.up()
        url, token = up["api"], up["owner_token"]
        assert get(url, token, "/api/v1/golems").status_code == get(url, "none", "/health/ready").status_code == 200
        assert home.golem("dashboard").out == f"{url}/#token={token}\n"
        assert url in home.golem("create", "--name", "alice").out
        run_id = get(url, token, "/api/v1/status").json()["data"]["run_id"]
        assert asyncio.run(workflow_id_of_run(home, run_id)) == "golem/alice-g0"
        assert "served already" in home.golem("serve", code=2).err

        kill_9(find_api(home.path))
        eventually(lambda: crashes.recorded(home.settings), "the supervisor to notice")
        assert [(each.process, each.exit_code) for each in crashes.recorded(home.settings)] == [("api", -9)]
        assert api_home.await_answer(home.settings) == url
        assert doctor._server(home.settings) == ("ok", f"{url} answers")

        headers = {"Authorization": f"Bearer {token}"}
        with httpx.stream("GET", f"{url}/api/v1/events", headers=headers, trust_env=False, timeout=60) as stream:
            home.golem("down")
            assert b"snapshot" in stream.read()  # which raises if the stream was cut, and not ended
        assert home.processes() == [] and "not running" in home.golem("dashboard", code=2).err
        assert not any(token in log.read_text() for log in (home.path / "logs").iterdir())
        assert all(json.loads(line)["level"] for name in ("api", "worker") for line in home.log(name).splitlines())


def test_behind_its_door_the_server_starts_only_when_called(tmp_path, monkeypatch):
    spawned = []
    monkeypatch.setattr(launch, "spawn", lambda _, name, *command, **options: spawned.append(name))
    with Home(tmp_path, api="on") as home:
        door = ApiDoor(home.settings, print)
        door.tend()
        door.tend()
        assert spawned == [] and not api_home.answers(api_home.BOARD.url(home.settings), patience_s=0.05)
        door.tend()
        assert spawned == ["api"] and "server is running" in home.golem("restore", "any.db", code=2).err
        door.close()
        assert api_home.BOARD.url(home.settings) is None


@pytest.mark.slow
def test_golem_serve_runs_alone_is_left_alone_by_a_supervisor_and_stops_at_golem_down(tmp_path):
    with Home(tmp_path, api="on") as home:
        process = home.start(GOLEM, "serve")
        url = eventually(lambda: api_home.await_answer(home.settings), "the server")
        ApiDoor(home.settings, print, at_once=True).tend()
        assert len(home.processes()) == 1 and get(url, home.golem("token").out.strip(), "/api/v1/golems").is_success
        assert supervisor.bring_down(home.settings) and process.wait() == 0
        assert url in home.output and "golem_owner_" not in home.output and "Traceback" not in home.output


def test_a_home_keeps_the_port_that_it_had_to_take(tmp_path, monkeypatch):
    with Home(tmp_path) as home:
        with socket.create_server(("127.0.0.1", 0)) as usual:
            monkeypatch.setattr(api_home, "PORT", usual.getsockname()[1])
            with api_home.listen(home.settings) as listener:
                taken = listener.getsockname()[1]
        with api_home.listen(home.settings) as listener:
            assert listener.getsockname()[1] == taken != api_home.PORT


def test_a_port_that_was_asked_for_and_is_busy_is_said_once_and_stops_nothing(tmp_path):
    with (
        socket.create_server(("127.0.0.1", 0)) as busy,
        Home(tmp_path, api="on", api_port=busy.getsockname()[1]) as home,
    ):
        said = []
        door = ApiDoor(home.settings, said.append, at_once=True)
        door.tend()
        door.tend()
        assert len(said) == 1 and "already in use" in said[0] and home.processes() == []
        findings = {each["check"]: each["detail"] for each in home.golem("doctor", "--json", code=1).json}
        assert "GOLEM_API_PORT" in findings["server"]


@pytest.mark.parametrize("name", ["api", "api_port", "api_url", "log_format"])
def test_a_wrong_server_setting_is_reported_and_stands_in_no_commands_way(tmp_path, name):
    with Home(tmp_path, **{name: "nonsense"}) as home:
        home.golem("list")
        level, detail = doctor._server(home.settings)
        assert level == "problem" and detail.startswith(f"GOLEM_{name.upper()}")


def test_listening_beyond_loopback_is_warned_of(tmp_path):
    warned = [
        api_home.warnings(Home(tmp_path, api="on", api_host=host).settings) for host in ("::1", "localhost", "0.0.0.0")
    ]
    assert warned[:2] == [[], []] and "unencrypted" in warned[2][0]


def test_a_temporal_that_is_not_listening_yet_still_has_its_ports_to_itself(tmp_path):
    with Home(tmp_path) as home:
        (tmp_path / "server").write_text("sleep 60")
        home.start("sh", "server", "start-dev", "--port", port := launch._free_port(0, set()))
        eventually(lambda: port in claimed_ports(), "the process to show its command line")
        assert launch._free_port(port, set()) == port != launch._free_port(port, claimed_ports())
