"""One home and one server for all of the owner's routes. Each test founds the lineages that it changes."""

from itertools import count

import pytest

from golem.assembly.planning import make_plan
from golem.control.home import open_database
from tests.servers import Served
from tests.stored import Stored, plan_of, settings_for

_NUMBERS = count()


class Asker:
    """Requests about one Golem, as the owner."""

    def __init__(self, served, golem_id):
        self._client, self.golem_id = served.owner, golem_id

    def get(self, path, **query):
        return self._client.get(f"/api/v1/{path}", params={"golem_id": self.golem_id, **query})

    def send(self, path, method="POST", **body):
        return self._client.request(method, f"/api/v1/{path}", params={"golem_id": self.golem_id}, json=body or None)


@pytest.fixture(scope="session")
def owners_server(tmp_path_factory):
    settings = settings_for(tmp_path_factory.mktemp("owner"))
    database = open_database(settings)
    with Served(settings, database) as served:
        yield served
    database.close()


@pytest.fixture
def about(owners_server):
    return lambda golem_id: Asker(owners_server, golem_id)


@pytest.fixture
def born(owners_server, about):
    """Founds a lineage, of the stepper or of a template. Returns it, to step by hand, and an Asker about it."""

    def found(pace=0, **fields):
        name = f"born{next(_NUMBERS)}"
        plan = make_plan({"name": name, "to": "2024-01-04", **fields}) if "template_id" in fields else None
        return Stored(owners_server.site.database, plan or plan_of(name=name, **fields), pace=pace), about(name)

    return found
