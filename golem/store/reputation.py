"""What others have seen of a lineage. Each witness has a row of its own, so no two writers ever meet."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from sqlalchemy import Connection, bindparam, select

from golem.core.charter import Charter
from golem.core.privacy import Privacy
from golem.core.reputation.record import UNWITNESSED, Testimony, Witnessed
from golem.core.reputation.standing import Reputation, reputation_of
from golem.core.state import GolemState
from golem.store import bookmarks, privacy, tables
from golem.store.codec import decode, encode

if TYPE_CHECKING:
    from golem.core.life import Life

_WITNESSES = select(tables.bookmarks.c.body).where(tables.bookmarks.c.reader == bindparam("reader"))


def reputation(connection: Connection, name: str, state: GolemState) -> Reputation:
    return reputation_of(state.estate, _privacy(connection, name), witnessed(connection, name))


def witnessed(connection: Connection, name: str) -> Witnessed:
    bodies = connection.execute(_WITNESSES, {"reader": _reader(name)}).scalars()
    return sum((decode(Witnessed, body) for body in bodies), UNWITNESSED)


def brief(connection: Connection, life: "Life") -> None:
    """Give a loaded Golem what is kept outside its state, and may have changed since its last step."""
    name = life.charter.name
    life.chosen_privacy, life.witnessed = privacy.stored(connection, name), witnessed(connection, name)


def award(connection: Connection, name: str, *, top_tenth: bool = False, reached_lethe: bool = False) -> None:
    """For good. No lineage's name has a slash, so these are no sibling's rows."""
    if top_tenth:
        _keep(connection, name, "/ranking", Witnessed(top_tenth=True))
    if reached_lethe:
        _keep(connection, name, "/lethe", Witnessed(reached_lethe=True))


def testify(connection: Connection, testimony: Iterable[Testimony]) -> None:
    """In the transaction of the step that saw it, so that a repeated step adds nothing."""
    for each in testimony:
        before = bookmarks.find(connection, _reader(each.author), each.witness, Witnessed) or UNWITNESSED
        _keep(connection, each.author, each.witness, before + each.seen)


def _keep(connection: Connection, name: str, witness: str, seen: Witnessed) -> None:
    from sqlalchemy.dialects import postgresql, sqlite  # slow to import, and a reader needs only its own

    insert = sqlite.insert if connection.dialect.name == "sqlite" else postgresql.insert
    row = insert(tables.bookmarks).values(reader=_reader(name), subject=witness, body=encode(seen))
    connection.execute(row.on_conflict_do_update(index_elements=["reader", "subject"], set_={"body": encode(seen)}))


def _reader(name: str) -> str:
    return f"reputation/{name}"


def _privacy(connection: Connection, name: str) -> Privacy:
    if chosen := privacy.stored(connection, name):
        return chosen
    charter = select(tables.lineages.c.charter).where(tables.lineages.c.name == name)
    return privacy.founded_with(decode(Charter, connection.execute(charter).scalar_one()))
