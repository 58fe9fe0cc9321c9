import socket
import traceback

import pytest
from sqlalchemy import func, insert, select, text, update
from sqlalchemy.exc import IntegrityError

from golem.control.births.founding import found
from golem.core.errors import BadInput
from golem.core.state import GolemState
from golem.store import lineages, tables
from golem.store.codec import decode, encode
from golem.store.database import Database, StoreDamaged, StoreUnavailable, sqlite_url
from golem.store.paper_wallets import SqlWallets
from tests.stored import Stored, everything_in, plan_of, rows_of


def in_full(raised):
    """As a log would have it, less the lines of the test's own source."""
    told = traceback.format_exception(raised.value)
    return "".join(part for part in told if not part.startswith(f'  File "{__file__}"'))


@pytest.mark.parametrize(
    ("url", "told"),
    [
        ("golem:hunter2", "is not a URL"),
        ("postgresql://golem:hunter2@localhost:port/golem", "is not a URL"),
        ("postgresql://golem:my@hunter2@localhost/golem", "%40"),
        ("postgresql://golem:my@own/hunter2@localhost/golem", "%40"),
        ("mysql://golem:hunter2@localhost/golem", "postgresql or sqlite"),
        ("sqlite://", "must name a file"),
    ],
)
def test_an_unusable_url_is_refused_without_repeating_its_password(url, told):
    with pytest.raises(BadInput, match=told) as raised:
        Database(url)
    assert "hunter2" not in in_full(raised)


def test_a_server_that_is_down_is_named_without_its_password():
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        database = Database(f"postgres://golem:hunter2@127.0.0.1:{deaf.getsockname()[1]}/prod")
        with pytest.raises(StoreUnavailable, match="PostgreSQL database prod") as raised, database.read():
            pass
    assert "hunter2" not in in_full(raised)


def test_neither_a_failed_statement_nor_an_unreadable_state_quotes_a_secret(database):
    state = Stored(database, plan_of()).start().state
    with pytest.raises(IntegrityError) as repeated:
        row = rows_of(database, tables.golems)[0]._asdict()
        with database.write() as connection:
            connection.execute(insert(tables.golems), row)
    with pytest.raises(ValueError, match="born_s") as unreadable:
        decode(GolemState, encode(state).replace('"born_s"', '"born"'))
    told = in_full(repeated) + in_full(unreadable) + repr(unreadable.value) + repr(state)
    for secret in (state.identity.secret, state.identity.root_secret):
        assert secret[:8] not in told and secret[-8:] not in told


def test_a_file_that_is_no_database_points_to_restore(tmp_path):
    (path := tmp_path / "golem.db").write_text("not a database " * 100)
    with pytest.raises(StoreDamaged, match="golem restore"), Database(sqlite_url(path)).read() as connection:
        connection.execute(text("SELECT * FROM golems"))


def test_a_reader_sees_one_moment_and_holds_up_no_writer(database):
    Stored(database, plan_of())
    pace = select(func.max(tables.lineages.c.pace))
    with database.read() as reader:
        assert reader.execute(pace).scalar() == 0
        with database.write() as writer:
            writer.execute(update(tables.lineages), {"pace": 5})
        assert reader.execute(pace).scalar() == 0
    assert rows_of(database, tables.lineages)[0].pace == 5


def test_a_name_that_is_taken_is_refused_and_its_lineage_left_alone(database):
    Stored(database, plan_of()).start()
    before = everything_in(database)
    with pytest.raises(lineages.NameTaken, match="alice"):
        found(database, plan_of(seed=2), 0)
    assert everything_in(database) == before


def test_a_late_registration_does_not_revive_a_dead_golems_identity(database):
    with SqlWallets(database).hold("paper:alice") as wallet:
        numbers = {wallet.register("alice-g0", active) for active in (True, False, True)}
    assert [(row.id, row.active) for row in rows_of(database, tables.paper_identities)] == [(*numbers, False)]
