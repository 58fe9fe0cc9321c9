from sqlmodel import Session, select

from golem.store import tables
from golem.store.tables import CommandRow, LineageRow
from tests.stored import Stored, plan_of


def test_a_program_reads_and_writes_a_home_through_the_sqlmodel_classes(database):
    Stored(database, plan_of())
    with Session(database.engine) as session:
        alice = session.exec(select(LineageRow).where(LineageRow.name == "alice")).one()
        assert (alice.newest_id, alice.killed) == ("alice-g0", False)
        session.add(order := CommandRow(lineage="alice", request_id="r", kind="pause", argument="", posted_at=1.0))
        session.commit()
        assert (order.id, order.accepted) == (1, None)


def test_every_table_has_a_class():
    assert {model.__tablename__ for model in tables.Row.__subclasses__()} == set(tables.METADATA.tables)
