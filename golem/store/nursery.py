"""Live replicants: a row each, made and removed by the parent's commits, and moved on by the replicant's own."""

import time
from collections.abc import Sequence

from sqlalchemy import Connection, delete, func, select, update

from golem.core import bounds
from golem.core.offspring.state import Progress, Run
from golem.store.codec import decode, encode
from golem.store.database import Database
from golem.store.tables import golems, replicants


class SqlNursery:
    def __init__(self, database: Database, golem_id: str) -> None:
        self._database, self._golem_id = database, golem_id

    def has_room(self) -> bool:
        with self._database.read() as connection:
            taken = connection.execute(select(func.count()).select_from(replicants)).scalar_one()
        return taken < bounds.REPLICANTS_A_CLADE

    def progress(self) -> dict[int, Progress]:
        query = select(replicants.c.number, replicants.c.progress).where(replicants.c.golem_id == self._golem_id)
        with self._database.read() as connection:
            return {row.number: decode(Progress, row.progress) for row in connection.execute(query)}


def record(
    database: Database, connection: Connection, golem_id: str, spawned: Sequence[Run], stopped: Sequence[int]
) -> None:
    """Places are unique, so two parents that both saw the last one free cannot both have it."""
    for run in spawned:
        row = {"golem_id": golem_id, "number": run.number, "made_at": time.time(), "version": 0, **_columns(run)}
        for place in range(bounds.REPLICANTS_A_CLADE):
            claim = database.upsert(replicants).returning(replicants.c.place)
            if connection.execute(claim, {**row, "place": place}).first():
                break
    if stopped:
        connection.execute(
            delete(replicants).where(replicants.c.golem_id == golem_id, replicants.c.number.in_(stopped))
        )


def load(connection: Connection, golem_id: str, number: int) -> tuple[Run, int] | None:
    """The run and its version."""
    query = select(replicants).where(replicants.c.golem_id == golem_id, replicants.c.number == number)
    row = connection.execute(query).first()
    return (decode(Run, row.run), row.version) if row else None


def save(connection: Connection, golem_id: str, run: Run, read: int) -> None:
    """Does nothing if another attempt came first, or the parent has stopped it."""
    same = replicants.c.golem_id == golem_id, replicants.c.number == run.number, replicants.c.version == read
    connection.execute(update(replicants).where(*same), {"version": read + 1, **_columns(run)})


def running(connection: Connection, made_before: float) -> list[tuple[str, int, str]]:
    """The parent, number and lineage of each that has not ended."""
    query = (
        select(replicants.c.golem_id, replicants.c.number, golems.c.lineage)
        .join(golems, golems.c.id == replicants.c.golem_id)
        .where(~replicants.c.ended, replicants.c.made_at < made_before)
    )
    return [(row.golem_id, row.number, row.lineage) for row in connection.execute(query)]


def _columns(run: Run) -> dict[str, object]:
    return {"run": encode(run), "progress": encode(run.progress), "ended": run.progress.ending is not None}
