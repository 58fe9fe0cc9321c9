"""One Golem as it stands, from SQL. Apart from `inspection`, so that `golem status` loads only what it shows."""

from dataclasses import dataclass

from sqlalchemy import Connection, func, select

from golem.control.commanding.naming import identify
from golem.control.views.bound_snapshot import with_bindings
from golem.core.calendar import DAY_S
from golem.core.reputation.standing import Reputation
from golem.core.snapshot.build import SHELVES, snapshot_of
from golem.core.snapshot.components import Snapshot
from golem.core.snapshot.fitting import fitted
from golem.core.windows import Windows
from golem.store import lineages, memories, tables
from golem.store import reputation as reputations
from golem.store.database import Database
from golem.store.lineages import Lineage, StoredGolem
from golem.store.trades import trades


@dataclass(frozen=True, slots=True)
class Status:
    lineage: Lineage
    golem: StoredGolem
    snapshot: Snapshot
    reputation: Reputation | None = None


def locate(connection: Connection, name: str) -> tuple[Lineage, str]:
    """A lineage's name means its newest Golem, and a Golem's id means that one."""
    named = identify(connection, name)
    lineage = lineages.find(connection, named.lineage.name)
    assert lineage is not None
    return lineage, named.golem_id


def status(database: Database, name: str) -> Status:
    with database.read() as connection:
        return _status(connection, *locate(connection, name))


def outline(database: Database, name: str) -> Status:
    """Far cheaper than `status`. Its snapshot lacks what comes from the long series, the trades and the Grimoire."""
    with database.read() as connection:
        lineage, golem_id = locate(connection, name)
        return outline_of(lineage, lineages.golem(connection, golem_id))


def outline_of(lineage: Lineage, golem: StoredGolem) -> Status:
    charter = lineage.charter
    return Status(lineage, golem, snapshot_of(charter, golem.state, Windows.empty(charter.market.candle_s), ()))


def _status(connection: Connection, lineage: Lineage, golem_id: str) -> Status:
    golem = lineages.golem(connection, golem_id)
    now_s, windows = golem.state.estate.now_s, lineages.windows_of(connection, lineage, golem_id)
    recent = trades(connection, lineage.name, between_s=(now_s - 30 * DAY_S, now_s))
    windows.grimoire = memories.load_grimoire(connection, golem_id, SHELVES)
    kept = tables.memories.c
    size = connection.execute(select(func.sum(func.length(kept.body))).where(kept.golem_id == golem_id)).scalar()
    snapshot = snapshot_of(lineage.charter, golem.state, windows, recent, size or 0)
    if lineage.charter.joins_clade:
        from golem.core.snapshot.kindred import with_clade
        from golem.store import links

        link = links.find(connection, lineage.name)
        snapshot = with_clade(snapshot, lineage.charter, golem.state, windows.grimoire, link)
    standing = reputations.reputation(connection, lineage.name, golem.state)
    return Status(lineage, golem, fitted(with_bindings(connection, snapshot)), standing)
