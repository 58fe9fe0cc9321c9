import shutil

import pytest

from golem.store import bindings
from golem.store.bindings import Binding
from golem.store.database import Database, sqlite_url
from golem.store.schema import bring_up_to_date
from tests.chat_services import Services
from tests.world import START_S


@pytest.fixture(scope="session")
def _empty_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("chat") / "golem.db"
    database = Database(sqlite_url(path))
    bring_up_to_date(database)
    database.close()
    return path


@pytest.fixture
def sqlite(_empty_file, tmp_path):
    database = Database(sqlite_url(shutil.copy(_empty_file, tmp_path / "chat.db")))
    yield database
    database.close()


@pytest.fixture
def services():
    with Services() as running:
        yield running


class Clock:
    now = float(START_S)

    def __call__(self):
        return self.now


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def bind():
    def bind(database, platform="telegram", user_id="7", permissions=("read", "control"), at=START_S, **choices):
        with database.write() as connection:
            bindings.keep(database, connection, Binding(platform, user_id, permissions, at, **choices))

    return bind
