import os
import signal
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


# These repeat, at length, lines that other tests cover. Measuring coverage would double their time, and that of the
# processes which they start.
UNTRACED = (
    "[postgresql",
    "tests/assembly/test_stored_mind.py",
    "tests/lab/test_backtest.py",
    "tests/strategies/test_agreement.py",
    "tests/strategies/test_porting_page.py",
    "tests/test_field_faults_store.py",
    "tests/test_manual.py",
    "tests/workflows/test_dreams.py",
    "test_a_host_rebuilt",
    "test_a_long_run_is_thinned",
    "test_a_run_killed_three_times",
    "test_a_seed_gives_the_same_run",
    "test_a_strong_edge_is_found",
    "test_a_thousand_signals",
    "test_a_trial_comes_to_the_real_difference",
    "test_any_json_in_any_place",
    "test_candles_in_memory",
    "test_deleting_temporals_database",
    "test_it_seldom_calls_the_winner",
    "test_loading_from_sql_before_every_step",
    "test_mypy_rejects",
    "test_no_fault_loses_or_doubles",
    "test_the_first_run_proves",
    "test_the_new_strategy_trades_on_real_candles",
    "test_the_same_prompt_finds",
    "give_up_without_cancelling",
)
# Started last, one of these files would leave a core idle for a minute or two.
LONGEST_FIRST = (
    "tests/test_manual.py",
    "tests/workflows/",
    "tests/lab/test_crashtest",
    "tests/lab/test_simulator",
    "tests/cli/test_run",
    "tests/worker/",
    "tests/server/test_dashboard.py",
)


# With all of these CI would not end in 15 minutes. Run them with: uv run pytest -m slow
SLOW = (
    "tests/workflows/test_dreams.py",
    "test_a_host_rebuilt",
    "test_a_long_run_is_thinned",
    "test_a_run_killed_three_times",
    "test_a_seed_gives_the_same_run",
    "test_a_thousand_signals",
    "test_changing_later_candles_changes_no_earlier_trade[dip_frames",
    "test_deleting_temporals_database",
    "test_it_seldom_calls_the_winner",
    "test_loading_from_sql_before_every_step",
    "test_the_ageing_benchmark",
    "test_the_new_strategy_trades_on_real_candles",
    "test_the_same_prompt_finds",
    "give_up_without_cancelling",
)
SLOW_ON_POSTGRESQL = (
    "tests/assembly/",
    "tests/control/test_reloading.py",
    "tests/store/test_audit.py",
    "tests/test_field_faults_store.py",
)


def pytest_configure():
    # A shell's `&` ignores SIGINT, and so would every process that a test starts in order to interrupt it.
    if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:
        signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.hookimpl(tryfirst=True)  # before -m chooses
def pytest_collection_modifyitems(config, items):
    for item in items:
        repeats = item.nodeid.startswith(SLOW_ON_POSTGRESQL) and "[postgresql" in item.nodeid
        if repeats or any(part in item.nodeid for part in SLOW):
            item.add_marker(pytest.mark.slow)
    items.sort(key=lambda item: not item.nodeid.startswith(LONGEST_FIRST))
    if config.getoption("cov_source", None):
        for item in items:
            if any(part in item.nodeid for part in UNTRACED):
                item.add_marker(pytest.mark.no_cover)


@pytest.fixture(autouse=True)
def _untraced_processes(request, monkeypatch):
    if request.node.get_closest_marker("no_cover"):
        monkeypatch.delenv("COVERAGE_PROCESS_CONFIG", raising=False)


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


@pytest.fixture(scope="session")
def devnet_cache():
    """A cache folder that holds anvil and the contracts."""
    from tests.devnets import filled_cache

    return filled_cache()


@pytest.fixture(scope="session")
def anvil(devnet_cache):
    """A bare chain, which this process's tests share."""
    from golem.venues.devnet.anvil import Anvil

    with Anvil(devnet_cache) as chain:
        yield chain


@pytest.fixture(scope="session")
def _deployed_devnet(devnet_cache):
    from tests.devnets import started_devnet

    with started_devnet(devnet_cache) as staged:
        yield staged


@pytest.fixture
def devnet(_deployed_devnet):
    """A chain of its own with every contract on it, as just deployed at a price of 2,000."""
    _deployed_devnet.reset()
    return _deployed_devnet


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
