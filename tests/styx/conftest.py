import pytest

from tests.styxes import LoopbackStyx, WordCounts

NOON_S = 1_800_000_000 // 86_400 * 86_400 + 12 * 3_600


@pytest.fixture(scope="session")
def _one_styx(tmp_path_factory):
    with LoopbackStyx(tmp_path_factory.mktemp("styx"), open_model=WordCounts, now_s=NOON_S + 754) as styx:
        styx.tend()
        yield styx


@pytest.fixture
def styx(_one_styx):
    """One server for every test, emptied before each."""
    _one_styx.empty()
    return _one_styx


@pytest.fixture
def either_styx(database_url, tmp_path):
    with LoopbackStyx(tmp_path, database_url, WordCounts, now_s=NOON_S + 754) as styx:
        yield styx
