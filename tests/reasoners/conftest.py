import shutil
from contextlib import closing

import pytest

from golem.store.database import Database, sqlite_url
from golem.store.schema import bring_up_to_date
from tests.models import ModelServer


@pytest.fixture
def server():
    with ModelServer() as started:
        yield started


@pytest.fixture(scope="session")
def _empty_home(tmp_path_factory):
    path = tmp_path_factory.mktemp("empty") / "golem.db"
    with closing(Database(sqlite_url(path))) as made:
        bring_up_to_date(made)
    return path


@pytest.fixture
def sqlite(_empty_home, tmp_path):
    """For what does not turn on the kind of database. Copying is quicker than migrating."""
    with closing(Database(sqlite_url(shutil.copyfile(_empty_home, tmp_path / "calls.db")))) as opened:
        yield opened
