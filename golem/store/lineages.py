"""Founding lineages, finding them, and loading their Golems."""

import time
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, Row, bindparam, insert, select, update
from sqlalchemy.exc import IntegrityError

from golem.core.audit import GENESIS
from golem.core.candles import Candle
from golem.core.charter import Charter, HistoryChoice
from golem.core.errors import BadInput
from golem.core.mind.genome import Genome
from golem.core.payloads import Stage
from golem.core.state import GolemState
from golem.core.windows import Windows
from golem.markets.chain_history import ChainHistory, unpack_history
from golem.markets.pinning import pack, unpack
from golem.store.candles import pinned as pinned_bytes
from golem.store.codec import decode, encode
from golem.store.database import Database
from golem.store.heads import Head
from golem.store.series import load_windows
from golem.store.tables import candle_sets, documents, golems, lineages

_VERSION_AND_PACE = (
    select(golems.c.version, lineages.c.pace)
    .join(lineages, lineages.c.name == golems.c.lineage)
    .where(golems.c.id == bindparam("golem"))
)


class NameTaken(BadInput):
    """A lineage of that name exists."""


@dataclass(frozen=True, slots=True)
class Lineage:
    name: str
    charter: Charter
    fingerprint: str
    pace: float
    newest_id: str
    killed: bool
    ended: bool
    founded_at: float = 0.0


@dataclass(frozen=True, slots=True)
class Heading:
    """What is known of a lineage without its charter."""

    name: str
    newest_id: str
    killed: bool
    ended: bool


@dataclass(frozen=True, slots=True)
class StoredGolem:
    head: Head
    state: GolemState
    committed_at: float
    trouble: str | None


def found(
    database: Database,
    charter: Charter,
    fingerprint: str,
    pace: float,
    founder: GolemState,
    candles: Sequence[Candle],
    windows: Windows | None = None,
    genome: Genome | None = None,
    also: Callable[[Connection], None] | None = None,
    history: ChainHistory | None = None,
) -> None:
    """`windows` are the founder's, if it has any; `genome` is what it was seeded from; `also` joins the commit."""
    from golem.store.journal import insert_golem  # it loads every event and port, which a reader does not need

    row = {
        "name": charter.name,
        "charter": encode(charter),
        "fingerprint": fingerprint,
        "pace": pace,
        "founded_at": time.time(),
        "newest_id": founder.identity.golem_id,
    }
    pinned = {"sha256": charter.market.candles_sha256, "packed": zlib.compress(pack(candles), 1)}
    try:
        with database.write() as connection:
            connection.execute(insert(lineages), row)
            insert_golem(connection, charter.name, founder, windows or Windows.empty(charter.market.candle_s))
            if genome:
                seed = {"golem_id": founder.identity.golem_id, "kind": "seed", "body": encode(genome)}
                connection.execute(insert(documents), seed | {"audit_seq": 0, "audit_hash": GENESIS})
            if candles:
                connection.execute(database.upsert(candle_sets), pinned)
            if history:
                beside = {"sha256": history.pin(), "packed": zlib.compress(history.pack(), 1)}
                connection.execute(database.upsert(candle_sets), beside)
            if also:
                also(connection)
    except IntegrityError:
        raise NameTaken(f"There is already a lineage named {charter.name}. Choose another name.") from None


def find(connection: Connection, name: str) -> Lineage | None:
    row = connection.execute(select(lineages).where(lineages.c.name == name)).first()
    return _lineage(row) if row else None


def heading(connection: Connection, name: str) -> Heading | None:
    query = select(lineages.c.name, lineages.c.newest_id, lineages.c.killed, lineages.c.ended)
    row = connection.execute(query.where(lineages.c.name == name)).first()
    return Heading(*row) if row else None


def every(connection: Connection) -> list[Lineage]:
    return [_lineage(row) for row in connection.execute(select(lineages).order_by(lineages.c.founded_at))]


def names(connection: Connection, living_first: bool = False) -> list[str]:
    """Oldest first; or the living first, and the newest of those. No charter is read, so none can fail it."""
    order = (lineages.c.ended, lineages.c.founded_at.desc()) if living_first else (lineages.c.founded_at,)
    return list(connection.execute(select(lineages.c.name).order_by(*order, lineages.c.name)).scalars())


def name_of(connection: Connection, golem_id: str) -> str | None:
    return connection.execute(select(golems.c.lineage).where(golems.c.id == golem_id)).scalar()


def living(connection: Connection) -> list[tuple[str, str]]:
    """The id and lineage of every Golem that is not dead."""
    query = select(golems.c.id, golems.c.lineage).where(golems.c.lifecycle != Stage.DEAD.value)
    return [(row.id, row.lineage) for row in connection.execute(query)]


def set_pace(connection: Connection, name: str, pace: float) -> None:
    connection.execute(update(lineages).where(lineages.c.name == name), {"pace": pace})


def note_trouble(connection: Connection, golem_id: str, trouble: str) -> None:
    """The dead have no next commit that would clear it."""
    alive = golems.c.lifecycle != Stage.DEAD.value
    connection.execute(update(golems).where(golems.c.id == golem_id, alive), {"trouble": trouble})


def version_and_pace(connection: Connection, golem_id: str) -> tuple[int, float] | None:
    row = connection.execute(_VERSION_AND_PACE, {"golem": golem_id}).first()
    return (row.version, row.pace) if row else None


def golem(connection: Connection, golem_id: str) -> StoredGolem:
    return _golem(connection.execute(select(golems).where(golems.c.id == golem_id)).one())


def generations(connection: Connection, name: str) -> list[StoredGolem]:
    query = select(golems).where(golems.c.lineage == name).order_by(golems.c.generation)
    return [_golem(row) for row in connection.execute(query)]


def windows_of(connection: Connection, lineage: Lineage, golem_id: str) -> Windows:
    return load_windows(connection, golem_id, lineage.charter.market.candle_s)


def pinned_candles(database: Database, sha256: str) -> list[Candle]:
    with database.read() as connection:
        return unpack(pinned_bytes(connection, sha256))


def pinned_history(database: Database, choice: HistoryChoice | None) -> ChainHistory | None:
    """None unless it came from files."""
    if choice is None or choice.sha256 is None:
        return None
    with database.read() as connection:
        return unpack_history(pinned_bytes(connection, choice.sha256))


def _lineage(row: Row[Any]) -> Lineage:
    charter = decode(Charter, row.charter)
    return Lineage(row.name, charter, row.fingerprint, row.pace, row.newest_id, row.killed, row.ended, row.founded_at)


def _golem(row: Row[Any]) -> StoredGolem:
    head = Head(row.id, row.lineage, row.version, row.audit_seq, row.audit_hash, row.busy_s)
    return StoredGolem(head, decode(GolemState, row.state), row.committed_at, row.trouble)
