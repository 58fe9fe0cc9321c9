"""What a restore must not take back: a lineage's key, and what that key has done on a chain.

A Golem that went back would make its trades again, so one whose key has signed since the backup stays as it is.
"""

import secrets
from dataclasses import dataclass, field
from typing import Any, Final

from sqlalchemy import ColumnElement, Connection, Table, delete, insert, or_, select

from golem.control.inspection import DAMAGE
from golem.core.errors import BadInput
from golem.core.payloads import Command, CommandKind
from golem.store import inbox, lineages, records, tables
from golem.store.database import Database

_ROWS_AT_ONCE: Final = 2_000
_SIGNED: Final = (tables.chain_accounts, tables.chain_transactions, tables.chain_news)


@dataclass(slots=True)
class Spared:
    kept: list[str] = field(default_factory=list)  # as they are now
    paused: list[str] = field(default_factory=list)  # taken back, though they may have traded since


def carry_over(home: Database, backup: Database) -> Spared:
    """Into `backup`, which has to be a scratch copy."""
    spared = Spared()
    with home.read() as now, backup.write() as then:
        keyed = {row["lineage"]: row for row in _rows(now, tables.chain_accounts)}
        unchanged = []
        for name, account in sorted(keyed.items()):
            _check_it_is_the_same(now, then, name, account["address"])
            if _founded_at(now, name) and _founded_at(then, name) and not _has_signed_since(now, then, name):
                unchanged.append(name)
            elif _is_readable(now, name):
                _replace_lineage(now, then, backup, name)
                spared.kept.append(name)
            then.execute(backup.upsert(tables.chain_accounts, "keystore", "grant_body"), account)
        if versions := _rows(now, tables.chain_keys):
            then.execute(backup.upsert(tables.chain_keys, "version"), versions)
        on_chain = select(tables.chain_accounts.c.lineage)
        alive = select(tables.lineages.c.name).where(~tables.lineages.c.ended, tables.lineages.c.name.in_(on_chain))
        spared.paused = sorted(set(then.execute(alive).scalars()) - {*unchanged, *spared.kept})
        for name in spared.paused:
            inbox.post(then, name, [Command(f"restore-{secrets.token_hex(8)}", CommandKind.PAUSE)])
    return spared


def _check_it_is_the_same(now: Connection, then: Connection, name: str, address: str) -> None:
    births = {_founded_at(now, name), _founded_at(then, name)} - {None}
    if len(births) > 1 or any(row["address"] != address for row in _rows(then, tables.chain_accounts, name)):
        raise BadInput(
            f"This home holds the key of {name}, and the backup has another lineage of that name. Nothing was changed. "
            "Restore it into an empty GOLEM_HOME."
        )


def _founded_at(connection: Connection, name: str) -> float | None:
    return connection.execute(select(tables.lineages.c.founded_at).where(tables.lineages.c.name == name)).scalar()


def _has_signed_since(now: Connection, then: Connection, name: str) -> bool:
    def signed(connection: Connection) -> set[tuple[object, ...]]:
        return {tuple(row.values()) for table in _SIGNED for row in _rows(connection, table, name)}

    return signed(now) != signed(then)


def _is_readable(connection: Connection, name: str) -> bool:
    try:
        lineages.generations(connection, name)
        records.entries(connection, name)
        return lineages.find(connection, name) is not None
    except DAMAGE:
        return False


def _replace_lineage(now: Connection, then: Connection, backup: Database, name: str) -> None:
    its_golems = select(tables.golems.c.id).where(tables.golems.c.lineage == name)
    golem_ids = {*now.execute(its_golems).scalars(), *then.execute(its_golems).scalars()}
    for table in tables.METADATA.sorted_tables:
        if (its_own := _its_own(table, name, golem_ids)) is None:
            continue
        then.execute(delete(table).where(its_own))
        if table is tables.replicants:  # their places are the whole home's, and a parent writes off one that is gone
            continue
        columns = [column for column in table.c if column is not table.autoincrement_column]
        query = select(*columns).where(its_own).order_by(*table.primary_key)
        for batch in now.execute(query.execution_options(yield_per=_ROWS_AT_ONCE)).mappings().partitions():
            then.execute(insert(table), [dict(row) for row in batch])
    lineage, sets = lineages.find(now, name), tables.candle_sets
    assert lineage is not None
    for row in now.execute(select(sets).where(sets.c.sha256 == lineage.charter.market.candles_sha256)).mappings():
        then.execute(backup.upsert(sets), dict(row))


def _its_own(table: Table, name: str, golem_ids: set[str]) -> ColumnElement[bool] | None:
    if table is tables.lineages:
        return table.c.name == name
    if table is tables.bookmarks:  # among them are the delegations that have yet to be revoked
        return or_(table.c.subject == name, table.c.reader == f"reputation/{name}")
    if "lineage" in table.c:
        return table.c.lineage == name
    return table.c.golem_id.in_(golem_ids) if "golem_id" in table.c else None


def _rows(connection: Connection, table: Table, name: str | None = None) -> list[dict[str, Any]]:
    query = select(table).where(table.c.lineage == name) if name else select(table)
    return [dict(row) for row in connection.execute(query).mappings()]
