import configparser
import sys

import pytest

from tests.composed import INFRA, copy_of_infra, seconds, services_of
from tests.inits import needs_systemd_analyze, verify

UNITS = {"worker": "golem-worker@.service", "server": "golem-server.service", "styx": "golem-styx.service"}


@needs_systemd_analyze
@pytest.mark.parametrize("name", UNITS.values())
def test_systemd_finds_nothing_wrong_with_the_unit(name, tmp_path):
    text = (INFRA / "systemd" / name).read_text()
    (unit := tmp_path / name.replace("@", "@1")).write_text(text.replace("/opt/golem", sys.prefix))
    assert verify(unit) == (0, [])


@pytest.mark.parametrize("role", UNITS)
def test_a_unit_runs_what_compose_runs_with_the_same_time_to_stop_and_the_same_secrets(role, tmp_path):
    unit = configparser.ConfigParser(strict=False, interpolation=None)
    unit.read(INFRA / "systemd" / UNITS[role])
    own, composed = unit["Service"], services_of(copy_of_infra(tmp_path))[role]
    command = own["ExecStart"].removeprefix("/opt/golem/bin/").replace("${STYX_HOST}", "0.0.0.0")
    assert command.split() == composed["command"]
    assert int(own["TimeoutStopSec"]) == seconds(composed.get("stop_grace_period", "10s"))
    assert own.get("UnsetEnvironment", "").split() == [k for k, value in composed["environment"].items() if not value]
