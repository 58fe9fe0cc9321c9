"""Looking at Golems. It all reads SQL, so it works with the stack down."""

import struct
import zlib
from dataclasses import asdict
from typing import Final

from sqlalchemy import func, select
from sqlalchemy.exc import NoResultFound

from golem.control.status import Status as Status
from golem.control.status import locate as locate
from golem.control.status import outline as outline
from golem.control.status import outline_of as outline_of
from golem.control.status import status as status
from golem.control.views.event_reader import EventReader as EventReader
from golem.control.views.event_reader import generation_in as generation_in
from golem.control.views.event_reader import golem_ids_of
from golem.control.views.event_reader import owners_event_types as owners_event_types
from golem.control.views.reorgs import standing
from golem.core.bardo import BardoManifest
from golem.core.death.testament import Testament
from golem.core.errors import BadInput
from golem.core.payloads import CommandKind
from golem.core.results import Result, summarise
from golem.core.trading.ledger import Entry
from golem.core.trading.positions import Trade
from golem.store import lineages, records, tables
from golem.store.audit import AuditReport
from golem.store.audit import audit as audit_records
from golem.store.database import Database
from golem.store.lineages import Lineage

DAMAGE: Final = (ValueError, struct.error, zlib.error, NoResultFound)  # what reading a damaged record raises


def find(database: Database, name: str) -> Lineage | None:
    with database.read() as connection:
        return lineages.find(connection, name)


def extensions(database: Database, name: str) -> int:
    """How often the owner has added to a lineage's credit."""
    given = tables.commands.c
    query = select(func.count()).where(given.lineage == name, given.kind == CommandKind.TOP_UP.value, given.accepted)
    with database.read() as connection:
        return connection.execute(query).scalar_one()


def living_names(database: Database) -> list[str]:
    with database.read() as connection:
        return sorted(name for _, name in lineages.living(connection))


def any_dying_by_order(database: Database) -> bool:
    with database.read() as connection:
        dying = select(tables.lineages.c.name).where(tables.lineages.c.killed, ~tables.lineages.c.ended)
        return connection.execute(dying).first() is not None


def statuses(database: Database, living_only: bool = False) -> list[Status]:
    with database.read() as connection:
        every = lineages.every(connection)
    return [status(database, lineage.name) for lineage in every if not (living_only and lineage.ended)]


def readable_statuses(database: Database) -> tuple[list[Status], dict[str, str]]:
    """Of every lineage that can be read; and for each of the others, why not."""
    with database.read() as connection:
        names = lineages.names(connection)
    found, unreadable = [], {}
    for name in names:
        try:
            found.append(status(database, name))
        except DAMAGE as damage:
            unreadable[name] = damage_text(name, damage)
    return found, unreadable


def damage_text(name: str, damage: Exception) -> str:
    cause = " ".join(str(damage).split())[:200]
    return f"The records of {name} cannot be read ({cause}). Restore a backup, or use the version that wrote them."


def trouble(database: Database, name: str) -> str | None:
    """Why a Golem's current step keeps failing, if it does."""
    with database.read() as connection:
        return lineages.golem(connection, locate(connection, name)[1]).trouble


def trades(database: Database, name: str) -> list[Trade]:
    """A lineage's round trips, or those that one Golem closed."""
    with database.read() as connection:
        lineage, golem_id = locate(connection, name)
        return records.trades(connection, lineage.name, None if name == lineage.name else golem_id)


def fills(database: Database, name: str) -> list[Entry]:
    with database.read() as connection:
        lineage, golem_id = locate(connection, name)
        found = [entry for entry in standing(records.entries(connection, lineage.name)) if entry.fill]
    return [entry for entry in found if name == lineage.name or str(entry.order_id).startswith(f"{golem_id}/")]


def result(database: Database, name: str) -> Result:
    with database.read() as connection:
        lineage, _ = locate(connection, name)
        golems = lineages.generations(connection, lineage.name)
        entries, closed = records.entries(connection, lineage.name), records.trades(connection, lineage.name)
    busy_s = sum(golem.head.busy_s for golem in golems)
    return summarise(lineage.charter, [golem.state for golem in golems], entries, closed, busy_s)


def testament(database: Database, name: str) -> Testament:
    """For a lineage, the newest that has been written."""
    with database.read() as connection:
        for golem_id in reversed(golem_ids_of(connection, name)):
            if found := records.document(connection, golem_id, "testament", Testament):
                return found
    raise BadInput(f"{name} has no testament: one is written at death.")


def bardo_manifest(database: Database, name: str) -> dict[str, object]:
    with database.read() as connection:
        _, golem_id = locate(connection, name)
        if (manifest := records.document(connection, golem_id, "manifest", BardoManifest)) is None:
            raise BadInput(f"{golem_id} has no manifest: a shutdown writes one, as does a settlement.")
        seq, audit_hash = records.seal_of(connection, golem_id, "manifest")
    deferred = [
        {"protocol": each.protocol, **asdict(each.held), "intended_action": each.intended_action}
        for each in manifest.deferred_positions
    ]
    return asdict(manifest) | {"deferred_positions": deferred, "audit_head": {"seq": seq, "hash": audit_hash}}


def audit(database: Database, name: str) -> AuditReport:
    with database.read() as connection:
        return audit_records(connection, locate(connection, name)[0].name)
