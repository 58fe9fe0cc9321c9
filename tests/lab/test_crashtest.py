import json
import subprocess
import sys

import pytest


def crashtest(*flags):
    command = [sys.executable, "-m", "golem.cli", "crashtest", "--json", *flags]
    done = subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return json.loads(done.stdout)


@pytest.mark.timeout(600)
def test_real_kills_on_the_embedded_stack_change_no_life():
    found = crashtest("--kills", "4")
    assert found["failures"] == []
    assert found["kills"] == {"worker": 3, "temporal": 1}
    assert found["stalls"] == 1
    assert found["fills"] > 0


@pytest.mark.timeout(600)
@pytest.mark.usefixtures("postgres")
@pytest.mark.slow
def test_real_kills_of_two_workers_and_postgresql_change_no_life():
    found = crashtest("--kills", "4", "--postgres")
    assert found["failures"] == []
    assert found["kills"] == {"worker": 2, "temporal": 1, "database": 1}
    assert found["fills"] > 0
