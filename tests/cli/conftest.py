import pytest

from tests.stacks import Home


@pytest.fixture
def home(tmp_path):
    with Home(tmp_path) as empty:
        yield empty
