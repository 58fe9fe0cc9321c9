import json
import os
import plistlib
import subprocess
import sys

import platformdirs
import psutil
import pytest

from golem.cli import running
from golem.control.service import carried
from golem.control.service.job import STOP_S, Job
from golem.control.service.systemd import Systemd
from golem.control.stack import supervisor
from golem.control.stack.processes import is_alive
from tests.inits import needs_systemd_analyze, own_systemd, pretend_launchd, verify
from tests.stacks import Home, assert_killed, eventually, kill_9

AWKWARD = """50%h of $HOME ${USER} "it's" a\\n <b>&;"""
SECRET = """pass word $x %h "' \\ #\nline"""


@pytest.fixture
def home(tmp_path):
    (tmp_path / AWKWARD).mkdir()
    with Home(tmp_path / AWKWARD, key_password=SECRET, owner_password="typed by the owner") as home:
        home.env |= {"GOLEM_CACHE": str(home.settings.cache), "HOME": str(tmp_path / "user"), "XDG_CONFIG_HOME": ""}
        yield home


@pytest.fixture
def launchd(home, tmp_path):
    with pretend_launchd(tmp_path / "user") as reach:
        home.env |= reach
        yield lambda *words, **options: home.golem("service", *words, "--for", "launchd", **options)


@pytest.mark.parametrize("kind", ["systemd", "launchd"])
def test_printing_shows_no_secret_and_writes_nothing(home, tmp_path, kind):
    before = set(tmp_path.rglob("*"))
    text = home.golem("service", "install", "--print", "--for", kind).out
    assert "golem.control.service" in text and "pass word" not in text
    assert set(tmp_path.rglob("*")) == before


def test_the_launch_agent_holds_an_awkward_home_as_it_is_and_restarts_only_after_a_failure(home):
    agent = plistlib.loads(home.golem("service", "install", "--print", "--for", "launchd").out.encode())
    assert agent["ProgramArguments"] == [sys.executable, "-P", "-m", "golem.control.service", str(home.path)]
    assert (agent["RunAtLoad"], agent["KeepAlive"]) == (True, {"SuccessfulExit": False})


@needs_systemd_analyze
def test_systemd_finds_nothing_wrong_with_a_unit_for_an_awkward_home_and_python(home, tmp_path):
    (unit := tmp_path / "golem.service").write_text(Systemd(Job.of(home.path, f"/{AWKWARD}/python")).text())
    assert verify(unit, "--user") == (0, [])


def test_the_init_system_waits_longer_than_the_supervisor_can_take_to_stop():
    stops_s = supervisor.WORKER_STOP_S + supervisor.API_STOP_S + 2 * supervisor.SERVER_STOP_S
    assert running.LINGER_S + stops_s < STOP_S


def test_the_usual_homes_service_is_called_golem_and_every_other_home_has_another(tmp_path):
    homes = (platformdirs.user_data_path("golem").resolve(), tmp_path / "a", tmp_path / "b")
    names = [Job.of(each).name for each in homes]
    assert names[0] == "golem" and len(set(names)) == 3


def test_a_home_with_a_line_break_cannot_add_lines_to_the_unit(tmp_path):
    refusal = Home(tmp_path, home=tmp_path / "a\nExecStartPre=x").golem("service", "install", "--print", code=2)
    assert "Move it to a plainer path" in refusal.err and refusal.out == ""


def test_a_setting_is_kept_until_it_is_set_to_nothing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    kept = {"GOLEM_KEY_PASSWORD": "old", "GOLEM_LLM_URL": "old", "GOLEM_STYX": "off"}
    shell = {"golem_llm_url": "new", "GOLEM_STYX": "", "GOLEM_TEMPORAL_TLS_CA": "ca.pem", "https_proxy": "proxy"}
    shell |= {"GOLEM_OWNER_PASSWORD": "typed", "AWS_SECRET_ACCESS_KEY": "not Golem's"}
    assert carried.merged(kept, shell) == {
        "GOLEM_KEY_PASSWORD": "old",
        "GOLEM_LLM_URL": "new",
        "GOLEM_TEMPORAL_TLS_CA": str(tmp_path / "ca.pem"),
        "https_proxy": "proxy",
    }


@pytest.mark.parametrize(
    ("content", "words"), [(None, "is missing"), ('{"GOLEM_API": 1}', "not a JSON object of texts")]
)
def test_the_service_does_not_start_on_default_settings_when_its_own_are_lost(tmp_path, content, words):
    if content:
        (tmp_path / "service.json").write_text(content)
    ran = subprocess.run(Job.of(tmp_path).command, capture_output=True, text=True)
    assert (ran.returncode, words in ran.stderr, "Traceback" in ran.stderr) == (1, True, False)


@pytest.mark.parametrize("kind", ["systemd", "launchd"])
@pytest.mark.parametrize("command", ["install", "status", "uninstall"])
def test_without_the_init_system_it_says_so_and_names_another_way(home, tmp_path, kind, command):
    home.env["PATH"] = str(tmp_path)
    refusal = home.golem("service", command, "--for", kind, code=2).err
    assert f"There is no {kind} here" in refusal and "golem up --detach" in refusal
    assert not home.path.exists()


@needs_systemd_analyze
def test_a_systemd_that_is_installed_and_not_running_is_told_apart(home, tmp_path):
    home.env |= {"XDG_RUNTIME_DIR": str(tmp_path), "DBUS_SESSION_BUS_ADDRESS": f"unix:path={tmp_path}/bus"}
    assert "Your systemd does not answer (" in home.golem("service", "install", "--for", "systemd", code=2).err


def test_it_is_not_installed_over_a_stack_that_is_up(home, launchd):
    (role := supervisor.Role(home.settings, "supervisor")).take()
    refusal = launchd("install", code=2).err
    role.give_up()
    assert f"up already, under process {os.getpid()}" in refusal and "golem down" in refusal
    assert launchd("status", "--json", code=1).json["installed"] is False


@pytest.mark.parametrize(("name", "value"), [("GOLEM_API_PORT", "http"), ("GOLEM_DATABASE_URL", "sqlite:///near.db")])
def test_a_setting_that_would_fail_in_the_service_is_refused_before_anything_is_installed(
    home, launchd, monkeypatch, name, value
):
    monkeypatch.chdir(home.folder)
    home.env[name] = value
    assert launchd("install", code=2).err.startswith(name)
    assert not (home.path / "service.json").exists()
    assert launchd("uninstall").out == "This home has no service.\n"


@pytest.mark.slow
def test_a_launch_agent_runs_the_stack_with_its_settings_until_it_is_uninstalled(home, launchd):
    seen = launchd("install", "--json").json
    _assert_carried(home, seen)
    assert launchd("install").out.startswith("Nothing has changed.")
    assert launchd("status", "--json").json == seen

    home.create_holding("alice")
    gone = launchd("uninstall", "--json").json
    assert gone["removed"] and "alice" in gone["warnings"][0]
    assert "Shutdown 10 of 10" in home.log("worker")
    assert (home.processes(), os.path.lexists(seen["file"]), (home.path / "service.json").exists()) == (
        [],
        False,
        False,
    )


@pytest.mark.slow
@pytest.mark.timeout(600)
def test_a_real_systemd_keeps_a_golem_through_a_crash_and_a_new_setting_and_stops_it_gracefully(home, tmp_path):
    def service(*words, **options):
        return home.golem("service", *words, "--for", "systemd", **options)

    def goes_on():
        tick = home.snapshot("alice").heartbeat.tick_number
        eventually(lambda: home.snapshot("alice").heartbeat.tick_number > tick + 2, "alice to go on")

    with own_systemd(tmp_path / "user") as reach:
        home.env |= reach
        first = service("install", "--json").json
        _assert_carried(home, first)
        assert (tmp_path / f"user/.config/systemd/user/default.target.wants/{first['name']}.service").exists()
        assert service("install", "--json").json == first
        home.create_holding("alice")

        worker = home.worker
        kill_9(psutil.Process(first["pid"]))
        eventually(lambda: not is_alive(worker) and home.worker, "systemd to start it again")
        goes_on()

        del home.env["GOLEM_KEY_PASSWORD"]
        home.env["GOLEM_BACKUP_HOURS"] = "1"
        changed = service("install", "--json").json
        _assert_carried(home, changed)
        assert home.worker.environ()["GOLEM_BACKUP_HOURS"] == "1"
        assert home.log("worker").count("Shutdown 10 of 10") == 1
        goes_on()

        home.golem("down")
        state = ["systemctl", "--user", "is-active", first["name"]]
        assert subprocess.run(state, env=os.environ | reach, capture_output=True).stdout == b"inactive\n"
        assert "is not running" in service("status", code=1).out
        service("install")
        home.golem("kill", "alice")
        assert_killed(home, "alice")

        assert service("uninstall").out == "Stopped and removed.\n"
        assert (home.processes(), list((tmp_path / "user").rglob("golem*.service"))) == ([], [])
        assert service("uninstall").out == "This home has no service.\n"


def _assert_carried(home, seen):
    its = home.worker.environ()
    assert (home.worker.ppid(), its["GOLEM_HOME"], its["GOLEM_KEY_PASSWORD"]) == (seen["pid"], str(home.path), SECRET)
    kept = home.path / "service.json"
    assert (kept.stat().st_mode & 0o777, "GOLEM_OWNER_PASSWORD" in json.loads(kept.read_text())) == (0o600, False)
    assert "GOLEM_KEY_PASSWORD" in seen["settings"] and "pass word" not in json.dumps(seen)
