import os
import uuid
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=60,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")

SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


# These repeat, at length, lines that other tests cover. Measuring coverage in them would double their time.
UNTRACED = (
    "postgresql",
    "tests/assembly/test_stored_mind.py",
    "tests/core/mind/test_trials.py::test_a_trial_comes_to_the_real_difference",
    "tests/lab/test_backtest.py",
    "tests/lab/test_api.py::test_candles_in_memory",
    "tests/strategies/test_agreement.py",
    "tests/strategies/test_host.py::test_a_host_rebuilt",
    "test_a_long_run_is_thinned",
    "test_any_json_in_any_place",
)


def pytest_collection_modifyitems(config, items):
    if config.getoption("cov_source", None):
        for item in items:
            if any(part in item.nodeid for part in UNTRACED):
                item.add_marker(pytest.mark.no_cover)


@pytest.fixture(scope="session")
def real_data():
    """The folder of real candles, which is not ours to redistribute."""
    if not SHARED_DATA.is_dir():
        pytest.skip("the real market data (../shared/data) is not on this machine")
    return SHARED_DATA


@pytest.fixture(scope="session")
def postgres():
    from golem.lab.postgres import ScratchPostgres, find_programs

    if find_programs() is None:
        assert not os.environ.get("CI"), "CI must test against a real PostgreSQL"
        pytest.skip("PostgreSQL's server programs (initdb) are not installed")
    with ScratchPostgres() as server:
        yield server


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request, tmp_path):
    """An empty database of each kind."""
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path / 'golem.db'}"
    return request.getfixturevalue("postgres").new_database(f"test_{uuid.uuid4().hex}")


@pytest.fixture
def database(database_url):
    from golem.store.database import Database
    from golem.store.schema import bring_up_to_date

    opened = Database(database_url)
    bring_up_to_date(opened)
    yield opened
    opened.close()


@pytest.fixture(autouse=True, scope="session")
def _away_from_the_developers_own_golems(tmp_path_factory):
    with pytest.MonkeyPatch.context() as environment:
        for name in [name for name in os.environ if name.startswith("GOLEM_") and name != "GOLEM_CACHE"]:
            environment.delenv(name)
        environment.setenv("GOLEM_HOME", str(tmp_path_factory.mktemp("home")))
        yield
