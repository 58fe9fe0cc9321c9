"""Reading and changing a lineage's privacy settings."""

import secrets
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, Final

from sqlalchemy import Connection, select

from golem.control.courier.delivery import is_withheld
from golem.control.inspection import locate
from golem.core.errors import BadInput, suggestion
from golem.core.privacy import Privacy
from golem.store import bookmarks, lineages, outbox, tables
from golem.store import privacy as kept
from golem.store.codec import decode, encode
from golem.store.database import Database

SETTINGS: Final = tuple(each.name for each in fields(Privacy))
THRESHOLD: Final = "clade_sharing_threshold"
_PSEUDONYMS: Final = "pseudonym"


@dataclass(frozen=True, slots=True)
class _Pseudonym:
    name: str


def privacy_of(connection: Connection, name: str) -> Privacy:
    """`name` is a lineage's."""
    if privacy := kept.stored(connection, name):
        return privacy
    lineage = lineages.find(connection, name)
    return kept.founded_with(lineage.charter) if lineage else Privacy()


def pseudonym_of(connection: Connection, name: str) -> str | None:
    found = bookmarks.find(connection, _PSEUDONYMS, name, _Pseudonym)
    return found.name if found else None


def read(database: Database, name: str) -> Privacy:
    with database.read() as connection:
        return privacy_of(connection, locate(connection, name)[0].name)


def change(database: Database, name: str, changes: Mapping[str, Any]) -> Privacy:
    """All of the changes or none. They need no worker, and hold for the dead too."""
    for setting, value in changes.items():
        _check(setting, value)
    table = tables.privacy
    with database.write() as connection:
        lineage, _ = locate(connection, name)
        first = {"lineage": lineage.name, "body": encode(kept.founded_with(lineage.charter))}
        connection.execute(database.upsert(table), first)
        ours = select(table.c.body).where(table.c.lineage == lineage.name).with_for_update()
        privacy = replace(decode(Privacy, connection.execute(ours).scalar_one()), **changes)
        connection.execute(database.upsert(table, "body"), first | {"body": encode(privacy)})
        terms = kept.in_force(connection, lineage.charter).clade
        for posted in outbox.waiting(connection, lineage.name):  # or switching sharing on again would send them
            if is_withheld(posted.letter, terms):
                outbox.remove(connection, lineage.name, posted.number)
        if privacy.leaderboard_anonymous and pseudonym_of(connection, lineage.name) is None:
            # Random, since anyone could try every name against a hash.
            drawn = _Pseudonym(f"Anonymous {secrets.token_hex(4)}")
            bookmarks.keep(database, connection, _PSEUDONYMS, lineage.name, drawn)
    return privacy


def _check(setting: str, value: object) -> None:
    if setting not in SETTINGS:
        raise BadInput(f"There is no privacy setting {setting[:60]!r}.{suggestion(setting, SETTINGS)}")
    if setting != THRESHOLD:
        if not isinstance(value, bool):
            raise BadInput(f"{setting} is true or false.")
    elif value is not None and (isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value <= 1):
        raise BadInput(f"{THRESHOLD} is a number from 0 to 1, or null to let it move with the Golem's phase.")
