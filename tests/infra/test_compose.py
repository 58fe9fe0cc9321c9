import json
import re
import shutil
import subprocess

import httpx
import psycopg
import pytest
from playwright.sync_api import expect

from golem.control.settings import Settings
from golem.core import payloads
from golem.lab.postgres import find_programs
from tests.browsers import Visit, chromium
from tests.composed import INFRA, Composed, copy_of_infra, seconds, services_of, variables_in
from tests.stacks import HOLDER, eventually, kill_9


@pytest.fixture
def infra(tmp_path):
    return copy_of_infra(tmp_path)


def test_each_installation_gets_secrets_of_its_own_which_are_private_and_never_replaced(infra, tmp_path):
    first, other = variables_in(infra / ".env"), variables_in(copy_of_infra(tmp_path / "other") / ".env")
    assert len({*first.values(), *other.values()}) == 10 and min(map(len, first.values())) == 43
    assert [(infra / name).stat().st_mode & 0o777 for name in (".env", "golem.env")] == [0o600, 0o600]
    (infra / "golem.env").write_text("GOLEM_STYX=off\n")
    subprocess.run([infra / "make-env.sh"], check=True)
    assert (variables_in(infra / ".env"), variables_in(infra / "golem.env")) == (first, {"GOLEM_STYX": "off"})


def test_no_secret_has_a_default(infra):
    required = re.findall(r"\$\{(\w+):\?", (INFRA / "compose.yaml").read_text())
    secrets = variables_in(infra / ".env")
    assert set(required) == set(secrets)
    for service in services_of(infra).values():
        for name, value in service["environment"].items():
            if value and re.search("PASSWORD|PWD|KEY|TOKEN|DATABASE_URL", name):
                assert any(secret in value for secret in secrets.values()), name


def test_only_the_dashboard_and_temporals_ui_are_published_and_only_on_loopback(infra):
    published = {name: service["ports"] for name, service in services_of(infra).items() if "ports" in service}
    assert published == {"server": ["127.0.0.1:8402:8402"], "temporal-ui": ["127.0.0.1:8233:8080"]}


def test_only_workers_and_the_owners_commands_can_open_a_golems_key(infra):
    (infra / "golem.env").write_text("GOLEM_KEY_PASSWORD=a long password\n")
    services = services_of(infra)
    assert {name for name, each in services.items() if each["environment"].get("GOLEM_KEY_PASSWORD")} == {
        "worker",
        "cli",
    }


def test_every_golem_setting_in_the_file_exists(infra):
    ours = [each["environment"] for each in services_of(infra).values() if each["image"] == "golem:local"]
    assert len(ours) == 5
    assert {name for each in ours for name in each} <= {f"GOLEM_{name.upper()}" for name in Settings.model_fields}


def test_a_worker_is_given_longer_than_its_shutdown_takes(infra):
    from worker.shutdown import phases_of

    budget_s = sum(phase.budget_s for phase in phases_of(None, None, None, None))
    assert budget_s < seconds(services_of(infra)["worker"]["stop_grace_period"])


def test_the_namespace_gets_the_search_attributes_that_workflows_set():
    made = re.findall(r"--name (\w+) --type Keyword", (INFRA / "temporal" / "namespace.sh").read_text())
    assert set(made) == {value for name, value in vars(payloads).items() if name.endswith("_ATTRIBUTE")}


@pytest.mark.skipif(not shutil.which("docker-compose"), reason="docker-compose is not on the PATH")
def test_compose_accepts_the_file_and_reads_it_as_these_tests_do(infra):
    (infra / "golem.env").write_text("GOLEM_KEY_PASSWORD=a long password\n")
    command = [shutil.which("docker-compose"), "--profile", "cli", "config", "--format", "json"]
    read = json.loads(subprocess.run(command, cwd=infra, env={}, check=True, capture_output=True).stdout)["services"]

    def essence(services):
        return {name: (each["environment"], each.get("command")) for name, each in services.items()}

    assert essence(read) == essence(services_of(infra))
    (infra / ".env").unlink()
    assert b"run infra/make-env.sh" in subprocess.run(command, cwd=infra, env={}, capture_output=True).stderr


@pytest.mark.slow
@pytest.mark.timeout(900)
@pytest.mark.skipif(find_programs() is None, reason="PostgreSQL's server programs are not installed")
def test_the_topology_keeps_a_golem_through_a_dead_worker_and_a_restart_and_kills_it_flat(tmp_path):
    (tmp_path / "holder.py").write_text(HOLDER)
    with Composed(tmp_path, embedding_folder=tmp_path) as stack:
        stack.up()
        url, token = f"http://127.0.0.1:{stack.ports['server']}", stack.golem("token").out.strip()

        def state():
            return httpx.get(f"{url}/api/v1/state", headers={"Authorization": f"Bearer {token}"}).json()["data"]

        def goes_on(why):
            tick = state()["heartbeat"]["tick_number"]
            eventually(lambda: state()["heartbeat"]["tick_number"] > tick + 20, f"alice to go on {why}")

        stack.golem("create", "--name", "alice", "--strategy", "holder.py", "--pace", 5, "--clade")
        eventually(lambda: state()["performance"]["positions"], "alice to buy")
        _assert_joined_up(stack)

        # Either may hold her, so each dies in turn.
        for number in (0, 1):
            kill_9(stack.running["worker"][number])
            goes_on(f"without worker {number}")
            stack.restart("worker", number)

        codes = stack.stop()
        assert (codes["worker"], codes["server"]) == ([0, 0], [0])
        assert all("Shutdown 10 of 10" in stack.log("worker", number) for number in (0, 1))
        stopped = stack.check_health("worker")
        assert (stopped.code, stopped.err.startswith("Temporal does not answer")) == (1, True)

        stack.up()
        goes_on("after a restart")
        link = stack.golem("dashboard", "--no-open", inside="server").out.strip()
        assert link == f"{url}/#token={token}"
        with chromium() as browser, Visit(browser, url) as visit:
            visit.page.goto(link)
            expect(visit.page.get_by_role("link", name="alice").first).to_be_visible()
            visit.assert_well_behaved()

        stack.golem("kill", "alice")
        last = stack.golem("status", "alice", "--json").json
        assert (last["lifecycle"], last["performance"]["positions"]) == ("dead", [])
        assert len(stack.golem("trades", "alice", "--json").json) == 1
        stack.golem("audit", "alice")
        eventually(lambda: stack.golem("styx", "status", "--json").json["graveyard"], "her grave in Styx")

        backup = stack.golem("backup", "--json").json["path"]
        stack.stop(only=("worker", "server", "styx"))
        stack.golem("restore", backup)
        stack.golem("audit", "alice")
        logs = "".join(path.read_text() for path in tmp_path.glob("*.log"))
        assert [name for name, secret in variables_in(stack.infra / ".env").items() if secret in logs] == []
        assert token not in logs


def _assert_joined_up(stack):
    findings = {each["check"]: each["level"] for each in stack.golem("doctor", "--json", inside="server").json}
    assert [findings[check] for check in ("database", "stack", "index", "styx")] == ["ok"] * 4
    query = ["temporal", "workflow", "list", "--query", "GolemLineage='alice'"]
    eventually(lambda: "golem/alice-g0" in stack.run("temporal-namespace", query).out, "her search attribute")

    elsewhere = stack.run("worker", ["env", "GOLEM_TASK_QUEUE=idle", "python", "-P", "-m", "worker.probe"])
    assert (elsewhere.code, elsewhere.err.startswith("No worker on")) == (1, True)

    address = f"127.0.0.1:{stack.ports['postgres']}"
    temporal = f"postgresql://temporal:{stack.services['temporal']['environment']['POSTGRES_PWD']}@{address}"
    with psycopg.connect(f"{temporal}/temporal_visibility") as connection:
        connection.execute("CREATE EXTENSION btree_gin")  # as Temporal's schema does
    with pytest.raises(psycopg.OperationalError, match="permission denied"):
        psycopg.connect(f"{temporal}/golem")
