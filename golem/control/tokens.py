"""Bearer tokens. Each is shown once, and only its hash is stored."""

import hashlib
import hmac
import secrets
import time
from dataclasses import dataclass
from enum import StrEnum

from sqlalchemy import insert, select

from golem.store.database import Database
from golem.store.tables import tokens


class Role(StrEnum):
    READ = "read"
    OWNER = "owner"
    OPERATOR = "ops"


@dataclass(frozen=True, slots=True)
class Token:
    id: str
    role: Role
    label: str
    made_at: float


def issue(database: Database, role: Role, label: str = "") -> tuple[Token, str]:
    token, secret = Token(secrets.token_hex(4), role, label, time.time()), f"golem_{role}_{secrets.token_hex(32)}"
    row = {"id": token.id, "sha256": _hash(secret), "role": role.value, "label": label, "made_at": token.made_at}
    with database.write() as connection:
        connection.execute(insert(tokens), row)
    return token, secret


def recognise(database: Database, secret: str) -> Token | None:
    offered = _hash(secret)
    with database.read() as connection:
        rows = connection.execute(select(tokens)).all()
    found = [row for row in rows if hmac.compare_digest(row.sha256, offered)]
    return Token(found[0].id, Role(found[0].role), found[0].label, found[0].made_at) if found else None


def _hash(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
