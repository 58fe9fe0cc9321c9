"""Who may talk to the home's Golems in chat, and the codes that let them in."""

from dataclasses import dataclass

from sqlalchemy import Connection, delete, insert, select

from golem.store.codec import decode, encode
from golem.store.database import Database
from golem.store.tables import binding_codes, bindings


@dataclass(frozen=True, slots=True)
class Binding:
    platform: str
    user_id: str
    permissions: tuple[str, ...]
    bound_at: float
    muted: tuple[str, ...] = ()
    opted_in: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Grant:
    """What a code is good for."""

    platform: str
    permissions: tuple[str, ...]


def every(connection: Connection, locked: bool = False) -> list[Binding]:
    query = select(bindings.c.body).with_for_update() if locked else select(bindings.c.body)
    found = [decode(Binding, body) for body in connection.execute(query).scalars()]
    return sorted(found, key=lambda binding: binding.bound_at)


def find(connection: Connection, platform: str, user_id: str, locked: bool = False) -> Binding | None:
    query = select(bindings.c.body).where(bindings.c.platform == platform, bindings.c.user_id == user_id)
    body = connection.execute(query.with_for_update() if locked else query).scalar()
    return decode(Binding, body) if body else None


def keep(database: Database, connection: Connection, binding: Binding) -> None:
    row = {"platform": binding.platform, "user_id": binding.user_id, "body": encode(binding)}
    connection.execute(database.upsert(bindings, "body"), row)


def remove(connection: Connection, platform: str, user_id: str) -> None:
    connection.execute(delete(bindings).where(bindings.c.platform == platform, bindings.c.user_id == user_id))


def add_code(connection: Connection, sha256: str, grant: Grant, expires_at: float, kept: int) -> None:
    """Only the newest `kept` codes stay."""
    newest = select(binding_codes.c.sha256).order_by(binding_codes.c.expires_at.desc()).limit(kept - 1)
    connection.execute(delete(binding_codes).where(binding_codes.c.sha256.not_in(newest)))
    connection.execute(insert(binding_codes), {"sha256": sha256, "expires_at": expires_at, "body": encode(grant)})


def find_code(connection: Connection, sha256: str, now: float) -> Grant | None:
    query = select(binding_codes.c.body).where(binding_codes.c.sha256 == sha256, binding_codes.c.expires_at > now)
    body = connection.execute(query).scalar()
    return decode(Grant, body) if body else None


def spend_code(connection: Connection, sha256: str) -> bool:
    """True for the one caller that got there first."""
    return bool(connection.execute(delete(binding_codes).where(binding_codes.c.sha256 == sha256)).rowcount)
